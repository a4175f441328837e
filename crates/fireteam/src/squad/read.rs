//! Reads each `ticket`.

use fireteam_kdl::{Fact, Fields};

use super::{About, Fit, TicketKind};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::math::{self, LARGEST};
use crate::base::tag::TagTable;
use crate::defs::find_tag;

const SUBJECTS: [(&str, About); 4] =
    [("objective", About::Objective), ("contested", About::Contested), ("ally", About::Ally), ("enemy", About::Enemy)];

const FITS: [(&str, Fit); 4] = [
    ("nearest", Fit::Nearest),
    ("farthest", Fit::Farthest),
    ("healthiest", Fit::Healthiest),
    ("weakest", Fit::Weakest),
];

pub(crate) fn ticket(name: &str, mut fields: Fields<'_>, tags: &TagTable) -> TicketKind {
    const PLACES: &str = "objectives";
    fields.note("places", || Fact::Default(PLACES.into()));
    let about = fields.choice_or_first("for", &SUBJECTS);
    let is_for_place = matches!(about, About::Objective | About::Contested);
    let mut share = |name| if is_for_place { None } else { fields.number(name, 0.0..=1.0) };
    let (below, retire) = (share("below").unwrap_or(f32::INFINITY), share("retire"));
    if retire.is_some_and(|retire| retire < below) {
        fields.report.error(&fields.node.place, "`retire` needs a `below` that is no higher");
    }
    TicketKind {
        name: name.into(),
        priority: fields.count_or("priority", 0..=1_000_000, 0),
        cap: fields.count_or("cap", 1..=1_000_000, 1),
        team_cap: fields.count("team-cap", 1..=1_000_000).unwrap_or(u32::MAX),
        about,
        fit: fields.choice_or_first("fit", &FITS),
        below,
        retire: math::max(retire.unwrap_or(below), below),
        within: fields.number_or("within", NOT_NEGATIVE, LARGEST),
        radius: fields.number_or("radius", NOT_NEGATIVE, if about == About::Ally { 1.5 } else { 3.0 }),
        needs: fields.prop("needs").and_then(|entry| find_tag(entry, tags, fields.report)),
        places: fields.text("places").unwrap_or(PLACES).into(),
    }
}
