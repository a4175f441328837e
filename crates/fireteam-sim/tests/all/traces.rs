//! Capturing a scene.

use fireteam_sim::{Scene, World};

#[test]
fn capturing_changes_no_result() {
    for name in Scene::demos() {
        let scene = Scene::demo(name).unwrap();
        let mut plain = World::new(&scene, 3);
        let mut watched = World::new(&scene, 3);
        let mut trace = watched.trace(name);
        while !plain.is_over() && plain.time() < 12.0 {
            watched.capture(&mut trace).unwrap();
            plain.step();
            watched.step();
            assert_eq!(plain.ai().events(), watched.ai().events());
        }
        assert_eq!(plain.state_hash(), watched.state_hash(), "{name}");
    }
}
