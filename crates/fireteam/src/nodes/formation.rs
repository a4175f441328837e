//! Nodes that keep an agent in a formation.

use super::movement::GAITS;
use crate::Gait;
use crate::node::{Condition, Context, Formation, FormationShape, Number, Params, Place, Setting, Status, Task, Who};

const SHAPES: [(&str, FormationShape); 4] = [
    ("ring", FormationShape::Ring),
    ("wedge", FormationShape::Wedge),
    ("line", FormationShape::Line),
    ("file", FormationShape::File),
];

pub(crate) struct KeepFormation {
    shape: FormationShape,
    around: Place,
    spacing: Number,
    /// The radius, the arc, the bearing and the spin, where they are given.
    ring: [Option<Number>; 4],
    turns: bool,
    gait: Option<Gait>,
}

impl Task for KeepFormation {
    const HELP: &'static str = "keeps to a slot in a formation until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        let shape =
            params.required_choice(Setting::new("shape", "how the slots lie"), &SHAPES).unwrap_or(FormationShape::Ring);
        let around = params.place_key(Setting::new("around", "the target or the leader; the default is `target`"));
        let spacing = params.number(Setting::metres("spacing", "how far apart neighbours are"), Some(1.5), 0.1..=100.0);
        let spin = Setting::new("spin", "how fast a whole ring goes round").in_unit("degrees a second");
        let ring = [
            params.optional_number(
                Setting::metres("radius", "how far out the innermost ring is; the default is 3"),
                0.1..=1000.0,
            ),
            params.optional_number(
                Setting::degrees("arc", "how much of a circle a ring takes up; the default is all"),
                1.0..=360.0,
            ),
            params.optional_number(
                Setting::degrees("bearing", "how far to the right of the anchor's facing that arc's middle is"),
                -360.0..=360.0,
            ),
            params.optional_number(spin, -90.0..=90.0),
        ];
        if shape != FormationShape::Ring && ring.iter().any(Option::is_some) {
            params.error("`radius`, `arc`, `bearing` and `spin` are for a `ring`");
        }
        let turns = Setting::new(
            "turns",
            "whether it comes round after an anchor who turns on the spot, as it does by default",
        );
        Self {
            shape,
            around: around.unwrap_or(Place::TARGET),
            spacing,
            ring,
            turns: params.optional(turns).unwrap_or(true),
            gait: params.choice(
                Setting::new("gait", "the fastest that it goes; the default is that of `keep-gait`, or else `sprint`"),
                &GAITS,
            ),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let mut formation = Formation::new(self.shape);
        let [radius, arc, bearing, spin] = self.ring.map(|number| number.map(|number| cx.number(number)));
        formation.spacing = cx.number(self.spacing);
        formation.radius = radius.unwrap_or(formation.radius);
        formation.arc = arc.unwrap_or(formation.arc);
        formation.bearing = bearing.unwrap_or(formation.bearing);
        formation.spin = spin.unwrap_or(formation.spin);
        formation.turns = self.turns;
        formation.gait = self.gait.or(cx.usual_gait()).unwrap_or(formation.gait);
        cx.join_formation(self.around, formation)
    }
}

pub(crate) struct InFormation;

impl Condition for InFormation {
    const HELP: &'static str = "passes if the agent is within a metre of its slot in a formation";
    const POLLED: bool = false;

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.is_in_formation()
    }
}

pub(crate) struct Follow {
    leader: Who,
    distance: Number,
}

impl Task for Follow {
    const HELP: &'static str = "keeps beside a leader, at its pace and out of its way, until it is aborted";
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        params.require_legs();
        Self {
            leader: params.required(Setting::new("key", "whom it follows")),
            distance: params.number(Setting::metres("distance", "how far off it keeps"), Some(2.5), 0.1..=1000.0),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.follow(self.leader.into(), cx.number(self.distance))
    }
}
