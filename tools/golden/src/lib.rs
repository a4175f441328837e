//! Plays `fight.kdl` and hashes its whole log, which ends with the state's own hash.

use fireteam_sim::{Scene, World};

/// The hash. It is exported by this name so that Node can call it in the WebAssembly build.
#[allow(unsafe_code)] // nothing else in the program has this name
#[unsafe(no_mangle)]
pub extern "C" fn fireteam_golden_hash() -> u64 {
    let scene = Scene::parse("fight.kdl", include_str!("../fight.kdl"), "").expect("the scene has no errors");
    let (mut world, mut log) = (World::new(&scene, 7), Vec::new());
    while !world.is_over() {
        world.step();
        world.log_tick(&mut log).expect("memory takes any write");
    }
    world.log_end(&mut log).expect("memory takes any write");
    xxhash_rust::xxh3::xxh3_64(&log)
}

#[test]
fn this_build_gives_the_golden_hash() {
    assert_eq!(format!("{:016x}", fireteam_golden_hash()), include_str!("../hash.txt").trim());
}
