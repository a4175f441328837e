//! Reads each `ticket`, and each pool of `tokens`.

use std::collections::BTreeMap;

use fireteam_kdl::{Fact, Fields, Report, Setting};

use super::tokens::PoolScope;
use super::{About, Amount, Fit, MAX_TICKET_KINDS, PoolDef, TicketKind};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::math::{self, LARGEST};
use crate::base::tag::TagTable;
use crate::defs::{Catalog, definition, find_tag};

const SUBJECTS: [(&str, About); 4] =
    [("objective", About::Objective), ("contested", About::Contested), ("ally", About::Ally), ("enemy", About::Enemy)];

const FITS: [(&str, Fit); 4] = [
    ("nearest", Fit::Nearest),
    ("farthest", Fit::Farthest),
    ("healthiest", Fit::Healthiest),
    ("weakest", Fit::Weakest),
];

/// Reads every `ticket`, in order of name.
pub(crate) fn tickets(catalog: &Catalog, tags: &TagTable, report: &Report) -> Vec<TicketKind> {
    if let Some((_, extra)) = catalog.all("ticket").nth(MAX_TICKET_KINDS) {
        report.error(&extra.place, format!("there are more than the limit of {MAX_TICKET_KINDS} kinds of ticket"));
    }
    catalog.all("ticket").map(|(name, node)| ticket(name, definition(node, report), tags)).collect()
}

fn ticket(name: &str, mut fields: Fields<'_>, tags: &TagTable) -> TicketKind {
    const LENGTH_UNIT: &str = "metres (tiles in a battle)";
    const PLACES: &str = "objectives";
    fields.help("a job on a team's board, which goes to those who fit it best");
    let about = fields.choice_or_first(Setting::new("for", "what one is raised for"), &SUBJECTS);
    let is_for_place = matches!(about, About::Objective | About::Contested);
    let mut share = |name, help| if is_for_place { None } else { fields.number(Setting::new(name, help), 0.0..=1.0) };
    let below = share("below", "the share of its subject's health below which it is raised").unwrap_or(f32::INFINITY);
    let retire = share("retire", "the share from which it is retired");
    if retire.is_some_and(|retire| retire < below) {
        fields.report.error(&fields.node.place, "`retire` needs a `below` that is no higher");
    }

    let priority = Setting::new("priority", "a holder gives up a lower one for a higher");
    let team_cap = Setting::new("team-cap", "how many may hold it for all subjects together");
    let within = Setting::new("within", "nobody further off can take it").in_unit(LENGTH_UNIT);
    let radius = Setting::new("radius", "how near to its subject counts as there").in_unit(LENGTH_UNIT);
    let needs = Setting::new("needs", "a tag that its holder must have");
    let places = Setting::new("places", "the set of places that are its objectives in real time");
    let kind = TicketKind {
        name: name.into(),
        priority: fields.count_or(priority, 0..=1_000_000, 0),
        cap: fields.count_or(Setting::new("cap", "how many may hold it for one subject"), 1..=1_000_000, 1),
        team_cap: fields.count(team_cap, 1..=1_000_000).unwrap_or(u32::MAX),
        about,
        fit: fields.choice_or_first(Setting::new("fit", "who suits it best"), &FITS),
        below,
        retire: math::max(retire.unwrap_or(below), below),
        within: fields.number_or(within, NOT_NEGATIVE, LARGEST),
        radius: fields.number_or(radius, NOT_NEGATIVE, if about == About::Ally { 1.5 } else { 3.0 }),
        needs: fields.prop(needs).and_then(|entry| find_tag(entry, tags, fields.report)),
        places: fields.text(places).unwrap_or(PLACES).into(),
    };
    fields.declare(needs, || Fact::Takes("a tag".into()));
    fields.declare(places, || Fact::default(PLACES));
    kind
}

/// How many pools of tokens and shared cooldowns there can be.
const MAX_POOLS: usize = 60_000;

/// Reads every `tokens`, in order of name. A `shared-cooldown` whose name is none of those has a pool of one for each squad.
pub(crate) fn pools(catalog: &Catalog, report: &Report) -> Vec<PoolDef> {
    let mut pools =
        BTreeMap::from_iter(catalog.all("tokens").map(|(name, node)| (name, pool(name, definition(node, report)))));
    catalog.walk(&mut |node| {
        let name = node.prop("name").or(node.args.first()).and_then(|entry| entry.as_text());
        let Some(name) = name.filter(|name| node.name == "shared-cooldown" && !name.starts_with('$')) else { return };
        if pools.len() >= MAX_POOLS && !pools.contains_key(name) {
            return report.error(&node.place, format!("there are more than the limit of {MAX_POOLS} pools of tokens"));
        }
        let size = Amount::Number(1.0);
        pools.entry(name).or_insert(PoolDef {
            name: name.into(),
            scope: PoolScope::Squad,
            size,
            cooldown: Amount::Number(0.0),
        });
    });
    pools.into_values().collect()
}

fn pool(name: &str, mut fields: Fields<'_>) -> PoolDef {
    fields.help("a pool of tokens, which rations some kind of attack");
    let scopes = [("target", PoolScope::Target), ("squad", PoolScope::Squad), ("team", PoolScope::Team)];
    PoolDef {
        name: name.into(),
        scope: fields.choice_or_first(Setting::new("for", "what has one such pool"), &scopes),
        size: amount(&mut fields, Setting::new("size", "how many tokens it has"), 1.0),
        cooldown: amount(
            &mut fields,
            Setting::seconds("cooldown", "how long a token is out of use after it is returned"),
            0.0,
        ),
    }
}

fn amount(fields: &mut Fields<'_>, setting: Setting<'_>, default: f32) -> Amount {
    fields.declare(setting, || Fact::Number(NOT_NEGATIVE));
    fields.declare(setting, || Fact::Tunable);
    fields.declare(setting, || Fact::default(default));
    let Some(entry) = fields.prop(setting) else { return Amount::Number(default) };
    match entry.as_text().and_then(|text| text.strip_prefix('$')) {
        Some(name) => Amount::Tuning(name.into()),
        None => Amount::Number(entry.quantity(fields.report, NOT_NEGATIVE, setting.unit()).unwrap_or(default)),
    }
}
