//! The level of the samples in `samples/v1-fort`, and all that the public calls can tell of an AI, as text.

use std::fmt::Write;

use fireteam::nav::{BakeDef, DeviceId, DoorDef, LiftDef, LinkDef, LinkId, LinkKind, Navigation};
use fireteam::{Ai, AiDef, Level, Library, Mesh, Team};

pub(crate) const DEFINITIONS: &str = include_str!("../samples/v1-fort/fort.kdl");

pub(crate) struct Fort {
    pub(crate) ai: Ai,
    pub(crate) level: Level,
    pub(crate) door: DeviceId,
    pub(crate) lift: DeviceId,
    pub(crate) link: LinkId,
}

/// Two yards with a door between them, a lift to a gallery, and nobody in it yet.
pub(crate) fn empty_fort() -> Fort {
    let mut mesh = Mesh::new();
    let boxes = [
        ([-20.0, -1.0, -12.0], [20.0, 0.0, 12.0]),
        ([-0.2, 0.0, -12.0], [0.2, 3.0, -1.0]),
        ([-0.2, 0.0, 1.0], [0.2, 3.0, 12.0]),
        ([13.0, 3.7, -12.0], [20.0, 4.0, -4.0]),
    ];
    for (min, max) in boxes {
        mesh.add_box(min, max, Mesh::DEFAULT_LAYER).unwrap();
    }
    let mut navigation = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
    let door = navigation.add_door(&DoorDef::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0])).unwrap();
    let lift = LiftDef::new(1.0).stop([12.0, 0.0, -8.0], [10.0, 0.0, -8.0], None);
    let lift = navigation.add_lift(&lift.stop([12.0, 4.0, -8.0], [14.0, 4.0, -8.0], None)).unwrap();
    let top = navigation.add_waypoint([16.0, 4.0, -5.0]).unwrap();
    let bottom = navigation.add_waypoint([16.0, 0.0, -3.0]).unwrap();
    let link = navigation.add_link(LinkDef::new(LinkKind::Walk, top, bottom)).unwrap();

    let library = Library::builder().presets().source("fort.kdl", DEFINITIONS).build().unwrap();
    let mut ai = Ai::new(library, AiDef::default().seed(11));
    ai.set_navigation(navigation).unwrap();
    Fort { ai, level: Level::new(&mesh), door, lift, link }
}

/// A line for each fact that must outlast a restart of every brain.
pub(crate) fn facts(ai: &Ai) -> String {
    let mut text = format!("tick {}\n", ai.tick());
    let mut say = |line: String| writeln!(text, "{line}").unwrap();
    say(format!("teams 0 and 2 are {:?}", ai.relation(Team(0), Team(2))));
    say(format!("alpha is after {:?}", ai.squad_enemy("alpha")));
    for (obstacle, centre) in ai.navigation().unwrap().obstacles() {
        say(format!("{obstacle:?} at {centre:?}"));
    }
    for link in ai.navigation().unwrap().links() {
        say(format!("{link:?}"));
    }
    for (index, mut item) in ai.inspect_devices().into_iter().enumerate() {
        // The stored account has the wording of its release.
        item.name = format!("device {index}");
        say(format!("{} is {}: {:?}", item.name, item.text, item.shape));
    }
    for actor in ai.actors() {
        say(format!("{actor} is a {:?}, entity {:?}", ai.definition(actor).unwrap(), ai.entity(actor).unwrap()));
        say(format!("  at {:?}, of size {:?}", ai.position(actor).unwrap(), ai.size(actor).unwrap()));
        say(format!("  {:?}, alive {}", ai.team(actor).unwrap(), ai.is_alive(actor).unwrap()));
        say(format!("  player {}", ai.is_player(actor).unwrap()));
        for tag in ["Veteran", "Rank", "Zeal"] {
            if ai.has_tag(actor, tag).unwrap() {
                say(format!("  tag {tag}"));
            }
        }
        let Ok(intent) = ai.intent(actor) else { continue };
        say(format!("  faces {:?}, yaw {:.3}, pitch {:.3}", intent.facing, intent.yaw, intent.pitch));
        say(format!("  {:?}, script {:?}", ai.lod(actor).unwrap(), ai.script(actor).unwrap()));
        say(format!("  patrol {:?}", Vec::from_iter(ai.patrol(actor).unwrap())));
        for key in ["target", "mood", "alert", "friend", "post", "goal"] {
            if let Ok(value) = ai.key(actor, key) {
                say(format!("  key {key} = {value:?}"));
            }
        }
        for number in ["move.run", "sight.radius"] {
            if let Ok(value) = ai.number(actor, number) {
                say(format!("  number {number} = {value}"));
            }
        }
        for ability in ["gun", "rifle", "pistol"] {
            if let Ok(rounds) = ai.rounds(actor, ability) {
                say(format!("  {ability} has {rounds:?}"));
            }
        }
        for upgrade in ai.upgrades(actor).unwrap() {
            say(format!("  offered {} at level {}", upgrade.name, upgrade.level));
        }
        for contact in ai.contacts(actor).unwrap() {
            say(format!("  {contact:?}"));
        }
    }
    text
}
