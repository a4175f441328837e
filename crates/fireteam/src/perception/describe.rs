//! Says whom an agent knows of, and why it has not noticed the rest.

use super::awareness::{Appearance, Eye, Factor};
use super::{Buffers, Clarity, MemoryRecord, Observer, Sight, gaze};
use crate::base::id::ActorId;
use crate::host::item::{Item, Shape, Topic};
use crate::host::{Body, Describer, Relation, Sense};

/// How many others that it knows nothing of are named.
const UNNOTICED: usize = 3;

/// For how many seconds the way that a sound took is shown.
const WAY_TIME: f32 = 1.5;

fn word(relation: Relation) -> &'static str {
    match relation {
        Relation::Enemy => "enemy",
        Relation::Neutral => "neutral",
        Relation::Friend => "friend",
    }
}

/// The lines of an explanation: one for each contact, and then for the nearest that it has not noticed.
pub(crate) fn lines<A: Observer>(agent: &A, def: &A::Def, clarity: &Clarity, say: &Describer<'_>) -> Vec<String> {
    let distance = |position| say.view.me.position.distance(position);
    let mut lines = Vec::new();
    for record in agent.memory().records() {
        let mut line = format!(
            "{}, {} {:.1} m away at {}, {}",
            say.name(record.actor),
            status(record, say),
            distance(record.position),
            say.point(record.position),
            say.ago(record.sensed_at)
        );
        if !record.is_noticed {
            line += &format!("; not noticed yet, awareness {:.2}", record.awareness);
        }
        lines.push(line);
        lines.extend(progress(agent, def, record, clarity, say).map(|text| format!("  {text}")));
    }
    for (other, why) in unnoticed(agent, def, clarity, say) {
        lines.push(format!("{}, {why}; {:.1} m away", say.name(other.id), distance(other.position)));
    }
    lines.extend(why_no_enemy(say));
    lines
}

/// A game that has left its player on the enemy's team sees only an agent that does nothing.
fn why_no_enemy(say: &Describer<'_>) -> Option<String> {
    let view = &say.view;
    let others =
        || view.world.bodies.iter().filter(|other| other.id != view.me.id && view.world.living(other.id).is_some());
    let player = others().find(|other| other.is_player)?;
    let has_enemy = others().any(|other| view.relation_to(other) == Relation::Enemy);
    (!has_enemy).then(|| {
        format!("nobody is its enemy: by their teams, {} is a {}", say.name(player.id), word(view.relation_to(player)))
    })
}

/// How fast the awareness of one who is not noticed yet is building, factor by factor, or when it fades.
fn progress<A: Observer>(
    agent: &A,
    def: &A::Def,
    record: &MemoryRecord,
    clarity: &Clarity,
    say: &Describer<'_>,
) -> Option<String> {
    let view = &say.view;
    let senses = agent.senses(def);
    let sight = senses.def.sight.as_ref().filter(|_| record.awareness < 1.0)?;
    let other = view.world.living(record.actor)?;
    if !record.is_visible() {
        let left = senses.def.fade_delay - view.seconds_since(record.sensed_at);
        return Some(if left > 0.0 {
            format!("that begins to fade in {left:.1} s")
        } else {
            "that is fading".to_owned()
        });
    }

    let eye = Eye { position: senses.def.eye_of(view.me), gaze: gaze(agent, sight, view.me) };
    let appearance = Appearance::new(other, record.points_shown, eye, sight, clarity, view);
    let is_alert = agent.memory().is_alert(sight, view);
    let mut parts = Vec::new();
    for ((factor, ..), measure) in Factor::ALL.into_iter().zip(appearance.measures) {
        let value = sight.factor(factor, measure, senses.numbers[sight.radius]);
        let measure = match factor {
            Factor::Distance => format!("{measure:.1} m"),
            Factor::Angle => format!("{measure:.0}°"),
            Factor::Speed => format!("{measure:.1} m/s"),
            Factor::Exposure | Factor::Stance | Factor::Visibility => format!("{:.0}%", 100.0 * measure),
        };
        if value != 1.0 || sight.curve(factor).is_some() {
            parts.push(format!("{} {measure} ×{value:.2}", <&str>::from(factor)));
        }
    }
    parts.extend((appearance.haze < 1.0).then(|| format!("haze ×{:.2}", appearance.haze)));
    parts.extend(is_alert.then(|| format!("alert ×{:.2}", senses.numbers[sight.alerted])));
    let build_up = senses.numbers[sight.build_up];
    let rate = sight.keenness(&appearance, is_alert, &senses) / crate::base::math::max(build_up, f32::EPSILON);
    Some(format!("it builds by {rate:.2} a second: build-up {build_up} s, {}", parts.join(", ")))
}

/// The way that the last sound took to an agent, if that was lately.
pub(crate) fn sound_item(agent: ActorId, buffers: &Buffers, say: &Describer<'_>) -> Option<Item> {
    let world = say.view.world;
    let way = buffers.hearing.ways.iter().rfind(|way| way.listener == agent)?;
    let points =
        [say.view.me.above_feet(0.0)].into_iter().chain(way.arrival.corners.iter().copied()).chain([way.source]);
    let text = format!("came {:.1} m, with its losses, of the {:.1} m that it carries", way.arrival.length, way.range);
    let item = Item::new(Topic::Hearing, "last sound", text)
        .shape(Shape::Line(points.map(|point| world.space.point_out(point)).collect()));
    (world.rate.seconds(world.tick.since(way.tick)) <= WAY_TIME)
        .then_some(Item { tick: Some(way.tick.0.into()), ..item })
}

/// Adds the sight cone, the contacts, and how near it is to noticing an enemy.
pub(crate) fn items<A: Observer>(
    agent: &A,
    def: &A::Def,
    clarity: &Clarity,
    say: &Describer<'_>,
    items: &mut Vec<Item>,
) {
    let senses = agent.senses(def);
    let space = say.space();
    if let Some(sight) = senses.def.sight.as_ref().filter(|_| !agent.is_halted()) {
        items.push(Item::new(Topic::Sight, "cone", "").shape(Shape::Cone {
            apex: space.point_out(senses.def.eye_of(say.view.me)),
            direction: space.direction_out(gaze(agent, sight, say.view.me)),
            radius: space.length_out(senses.numbers[sight.radius]),
            half_angle: senses.numbers[sight.half_angle],
        }));
    }
    for record in agent.memory().records() {
        let text = status(record, say) + if record.is_noticed { "" } else { "; not noticed yet" };
        let item = Item::new(Topic::Contacts, say.name(record.actor), text).at(record.position, space);
        let tick = (!record.is_visible()).then(|| agent.clock().step_tick(record.sensed_at).0.into());
        items.push(Item { tick, ..item });
        let progress = progress(agent, def, record, clarity, say);
        items.extend(
            progress.map(|text| Item::new(Topic::Contacts, format!("awareness of {}", say.name(record.actor)), text)),
        );
    }
    if let Some(suspect) = agent.memory().suspect() {
        items.push(Item::new(Topic::Body, "awareness", format!("{:.2}", suspect.awareness)));
    }
    for (other, why) in unnoticed(agent, def, clarity, say) {
        items.push(Item::new(Topic::Contacts, say.name(other.id), why));
    }
}

/// What a contact is to the agent, whether it is in view, and how it is known.
fn status(record: &MemoryRecord, say: &Describer<'_>) -> String {
    let sight = match record.sight {
        Sight::Visible if !record.is_freshly_seen(say.view.now) => {
            "in view at the last look, which is too old to fire on"
        }
        sight => sight.describe(),
    };
    let how = match record.sense {
        Sense::Sight => "seen",
        Sense::Hearing => "heard",
        Sense::Damage => "shot from",
        Sense::Told => "reported",
    };
    format!("{}: {sight}; {how}", word(record.relation))
}

/// For one that can see and knows of no enemy: the nearest that it would look out for, enemies first, and why it has
/// not seen each.
fn unnoticed<'a, A: Observer>(
    agent: &A,
    def: &A::Def,
    clarity: &Clarity,
    say: &Describer<'a>,
) -> Vec<(&'a Body, String)> {
    let view = &say.view;
    let senses = agent.senses(def);
    let is_at_ease = !agent.is_halted() && agent.memory().contacts().all(|record| record.relation != Relation::Enemy);
    let Some(sight) = senses.def.sight.as_ref().filter(|_| is_at_ease) else { return Vec::new() };
    let is_enemy = |other: &Body| view.relation_to(other) == Relation::Enemy;
    let is_sought =
        |other: &Body| other.alive && other.id != view.me.id && (is_enemy(other) || sight.filter.accepts(view, other));
    let mut others = Vec::from_iter(
        view.world.bodies.iter().filter(|other| is_sought(other) && agent.memory().find(other.id).is_none()),
    );

    // A trace asks on every tick, so only the few that are named are put in order.
    let rank =
        |other: &&Body| (!is_enemy(other), other.position.distance_squared(view.me.position).to_bits(), other.id.index);
    if others.len() > UNNOTICED {
        others.select_nth_unstable_by_key(UNNOTICED, rank);
        others.truncate(UNNOTICED);
    }
    others.sort_unstable_by_key(rank);

    let radius = senses.numbers[sight.radius];
    let half_angle = senses.numbers[sight.half_angle];
    let in_cone = sight.cone(senses.def.eye_of(view.me), gaze(agent, sight, view.me), half_angle);
    let why = |other: &Body| match sight.judge(other, radius, &in_cone, view) {
        Sight::TooFar => format!("beyond its sight radius of {radius} m"),
        Sight::OutsideCone => format!("outside its sight cone of {half_angle}° each way"),
        Sight::Blocked if sight.is_too_faint(other, senses.def.eye_of(view.me), clarity, view) => {
            format!(
                "too faint: its visibility of {:.2}, after any haze, is below {}",
                clarity.visibility(other.id),
                sight.faintest
            )
        }
        Sight::Blocked => "in its sight cone, so hidden behind something, or not looked for yet".to_owned(),
        verdict => verdict.describe().to_owned(),
    };
    others
        .into_iter()
        .map(|other| (other, format!("{}: unnoticed: {}", word(view.relation_to(other)), why(other))))
        .collect()
}
