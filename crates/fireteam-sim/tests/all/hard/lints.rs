//! Scenes that load, and do not suit their levels.

use fireteam_sim::Scene;

/// A wall with a gap of 1 m, a block, and a platform.
const LEVEL: &str = "box { min -12 -1 -6; max 12 0 6 }
box { min 0 0 -6; max 0.4 3 -0.5 }; box { min 0 0 0.5; max 0.4 3 6 }
box { min -10 0 2; max -7 3 5 }; box { min 8 0 -5; max 10 1.5 -3 }
agent ogre extends=walker { body radius=0.7 }
";

#[test]
fn each_mistake_is_named_with_its_line() {
    let cases = [
        ("spawn a is=walker team=red { at -5 0 0; patrol { point 5 0 0; point -5 0 4 } }", ""),
        ("spawn a is=walker team=red { at -5 2 0 }; spawn b is=turret team=red { at 0 2 3; up -1 0 0 }", ""),
        ("spawn a is=turret team=red { at -8.5 0 3.5 }", "`a` starts inside a wall"),
        ("spawn a is=walker team=red { at 0.2 0 3 }", "`a` starts inside a wall"),
        ("spawn a is=walker team=red { at 40 0 0 }", "`a` has nowhere to stand"),
        ("spawn a is=walker team=red { at 9 1.5 -4 }", "`a` is on an island of 2 m²"),
        (
            "spawn a is=walker team=red { at 5 0 0; patrol { point 9 1.5 -4 } }",
            "patrol point at 9.0 1.5 -4.0: no floor or link",
        ),
        ("spawn a is=walker team=red { at 5 0 0; goal 5 9 0 }", "its goal at 5.0 9.0 0.0: there is nowhere to stand"),
        ("spawn a is=walker team=red { at 5 0 0; goal -8.5 0 3.5 }", "it is inside a solid"),
        ("spawn a is=ogre team=red { at -5 0 0; goal 5 0 0 }", "is too narrow for a radius of 0.7 m"),
        ("spawn a is=ogre team=red { at -5 0 0 }", "`a` is too wide for the gap near 0."),
        ("spawn a is=ogre team=red { at -5 0 0 }; door { min 0 0 -0.5; max 0.4 2 0.5 }", "this door is 1.00 m wide"),
        ("spawn a is=walker team=red { at 5 0 0 }; pickup 9 1.5 -4 health=5", "nobody can reach this pickup"),
        ("spawn a is=walker team=red { at -5 0 0; goal 5 0 0 }; obstacle o { min -1 0 -1; max 1 2 1 }", "never opened"),
        (
            "spawn a is=walker team=red { at -5 0 0; goal 5 0 0 }; obstacle o { min -1 0 -1; max 1 2 1 }; timeline { at 2 { open o } }",
            "",
        ),
        (
            "spawn a is=walker team=red { at 5 0 0 }; timeline { at 2 { set a goal 9 1.5 -4 } }",
            "its goal at 9.0 1.5 -4.0",
        ),
        ("spawn a is=walker team=red { at 5 0 0 }; place respawn 40 0 0", "at the respawn place 40.0 0.0 0.0"),
        ("spawn a is=walker team=red { at 5 0 0 }; place respawn -8.5 0 3.5", "at the respawn place -8.5"),
        ("spawn a is=turret team=red { at 5 0 0 }; timeline { at 31 { stun a 1 } }", "after the scene has ended"),
    ];
    for (line, words) in cases {
        let warnings = Scene::parse("a.kdl", format!("{LEVEL}{line}"), "").unwrap().warnings();
        let is_named = warnings.iter().any(|warning| warning.starts_with("a.kdl:5: ") && warning.contains(words));
        assert!(if words.is_empty() { warnings.is_empty() } else { is_named }, "{line}: {warnings:?}");
    }
}

#[test]
fn the_demos_have_none() {
    for name in Scene::demos() {
        assert_eq!(Scene::demo(name).unwrap().warnings(), [""; 0], "{name}");
    }
}
