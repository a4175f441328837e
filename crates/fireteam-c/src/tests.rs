//! What every call does with bad arguments, and what handles do.

use std::collections::BTreeMap;
use std::ffi::CStr;

use fireteam::nav::{BakeDef, Navigation};
use fireteam::{ActorDef, Level, Mesh, Team};

use crate::boundary::{FtHandle, FtResult, create, ft_destroy, ft_error, guard};
use crate::calls::{ai, baking, battles, levels, library, paths, recordings, replication};
use crate::exports::*;

/// Makes any argument of a call.
struct Junk {
    /// What every byte of a plain value is, but for an actor.
    byte: u8,
    actor: u64,
    /// What a pointer leads to. With `None`, it is NULL.
    memory: Option<Vec<Vec<u32>>>,
}

impl Junk {
    fn make<T: Copy + 'static>(&mut self, name: &str) -> T {
        let bytes = match (std::any::type_name::<T>().starts_with('*'), &mut self.memory) {
            (true, Some(memory)) => {
                // As text this is empty, and as a struct it has a size that is too small.
                memory.push(vec![if std::any::type_name::<T>().contains("::Ft") { 3 } else { 0 }; 1024]);
                memory.last_mut().unwrap().as_mut_ptr().expose_provenance() as u64
            }
            (true, None) => 0,
            _ if name == "capacity" || name.ends_with("_count") || name.ends_with("_length") => 3,
            _ if name == "agent" || name == "actor" => self.actor,
            _ => return unsafe { std::mem::transmute_copy(&[self.byte; 256]) },
        };
        unsafe { std::mem::transmute_copy(&bytes) }
    }
}

type Row = (&'static str, &'static [&'static str], bool, fn(&[FtHandle], &mut Junk) -> FtResult);

#[allow(unused_variables, unused_unsafe)]
const CALLS: &[Row] = &include!(concat!(env!("OUT_DIR"), "/junk_calls.rs"));

fn made<T: std::any::Any + Send + Sync>(object: crate::boundary::Outcome<T>) -> FtHandle {
    object.and_then(create).ok().unwrap()
}

fn read<T>(call: impl FnOnce(*mut T) -> FtResult) -> T {
    let mut value = std::mem::MaybeUninit::zeroed();
    assert_eq!(call(value.as_mut_ptr()), FtResult::Ok);
    unsafe { value.assume_init() }
}

fn zeroed<T: crate::boundary::FromC>() -> T {
    T::from_c("def", unsafe { std::mem::zeroed() }).ok().unwrap()
}

/// One object of each kind, and an agent of the AI.
fn objects(
    library: &fireteam::Library,
    mesh: &Mesh,
    navigation: &Navigation,
) -> (BTreeMap<&'static str, FtHandle>, u64) {
    let mut ai = ai::ai_create(library, zeroed()).ok().unwrap();
    ai.set_navigation(navigation.clone()).unwrap();
    let agent = ai.add_agent("rifleman", ActorDef::new(Team(1))).unwrap();
    ai.start_recording().unwrap();
    ai.step(&mut Level::default());
    let catalogue = fireteam::replicate::Server::new(&ai).catalogue();
    let all = [
        ("Sources", made(library::sources_create(false))),
        ("Library", made(Ok(library.clone()))),
        ("Pacer", made(ai::pacer_create(60))),
        ("Snapshot", made(Ok(ai.snapshot().unwrap()))),
        ("Mesh", made(Ok(mesh.clone()))),
        ("Level", made(levels::level_create(mesh))),
        ("Voxels", made(levels::voxels_create(2, 2, 2))),
        ("BakeSettings", made(baking::bake_settings_create(zeroed()))),
        ("Chunk", made(baking::navigation_bake_chunk(navigation, "near", [-2.0; 3], [2.0; 3], mesh))),
        ("Navigation", made(Ok(navigation.clone()))),
        ("Traveller", made(paths::traveller_create(zeroed(), None))),
        ("Goal", made(paths::goal_create(&[[0.0; 3]]))),
        ("Pathfinder", made(paths::pathfinder_create())),
        ("Recording", made(recordings::ai_copy_recording(&ai))),
        ("Trace", made(recordings::trace_create(&ai, "junk"))),
        ("Report", made(recordings::report_create("junk", None))),
        ("Server", made(replication::server_create(&ai))),
        ("Client", made(replication::client_create(&catalogue))),
        ("Battle", made(battles::battle_create(library, "..*", zeroed()))),
        ("Ai", made(Ok(ai))),
    ];
    (all.into(), agent.to_bits())
}

fn last_error() -> String {
    let mut words = [0; 512];
    unsafe { ft_error(words.as_mut_ptr(), words.len()) };
    unsafe { CStr::from_ptr(words.as_ptr()) }.to_string_lossy().into_owned()
}

#[test]
fn every_call_refuses_bad_arguments_and_then_has_changed_nothing() {
    let library = fireteam::Library::builder().presets().build().unwrap();
    let mut mesh = Mesh::new();
    mesh.add_box([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0], 1).unwrap();
    let navigation = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
    assert!(CALLS.len() > 300);
    for &(name, kinds, needs_pointer, call) in CALLS {
        // All ones are NaN as a float, and 0x7e makes one that is huge.
        for (byte, has_memory) in [(0, false), (0, true), (0xff, true), (0x7e, true)] {
            let (objects, actor) = objects(&library, &mesh, &navigation);
            let mut junk = Junk { byte, actor, memory: has_memory.then(Vec::new) };
            let handles = Vec::from_iter(kinds.iter().map(|kind| objects[kind]));
            let hashes = || unsafe {
                [
                    read(|hash| ft_ai_state_hash(objects["Ai"], hash)),
                    read(|hash| ft_battle_state_hash(objects["Battle"], hash)),
                ]
            };
            let before = hashes();
            let result = call(&handles, &mut junk);
            assert_ne!(result, FtResult::Panic, "{name}: {}", last_error());
            assert!(result == FtResult::Ok || hashes() == before, "{name} was refused, and has changed something");
            assert!(result != FtResult::Ok || has_memory || !needs_pointer, "{name} takes NULL");

            objects.values().for_each(|handle| assert_eq!(ft_destroy(*handle), FtResult::Ok));
            assert!(handles.is_empty() || call(&handles, &mut junk) != FtResult::Ok, "{name} takes a stale handle");
        }
    }
}

#[test]
fn a_struct_is_refused_unless_a_release_has_had_its_size() {
    let library = fireteam::Library::builder().presets().build().unwrap();
    let mut ai = ai::ai_create(&library, zeroed()).ok().unwrap();
    let agent = ai.add_agent("turret", ActorDef::new(Team(1))).unwrap().to_bits();
    let ai = made(Ok(ai));
    for size in 0..=size_of::<FtIntent>() + 8 {
        let mut memory = [u32::MAX; 64];
        memory[0] = size as u32;
        let result = unsafe { ft_agent_intent(ai, agent, memory.as_mut_ptr().cast()) };
        let is_known = size == 80 || size >= size_of::<FtIntent>();
        assert_eq!(result, if is_known { FtResult::Ok } else { FtResult::Invalid });
        let written = if is_known { size.min(size_of::<FtIntent>()) / 4 } else { 1 };
        assert!(memory[0] == size as u32 && memory[written..].iter().all(|word| *word == u32::MAX));
    }
}

#[test]
fn a_handle_stays_stale_when_its_slot_is_used_again() {
    let old = made(ai::pacer_create(60));
    assert_eq!(ft_destroy(old), FtResult::Ok);
    let new = Vec::from_iter((0..2000).map(|_| made(ai::pacer_create(60))));
    assert_eq!([ft_destroy(old), unsafe { ft_pacer_blend(old, &mut 0.0) }], [FtResult::Stale; 2]);
    let held = Vec::from_iter(new.iter().map(|handle| crate::boundary::hold([(*handle, true)]).ok()));
    assert_eq!(ft_destroy(old), FtResult::Stale, "it must not wait for the new object either");
    drop(held);
    new.into_iter().for_each(|handle| assert_eq!(ft_destroy(handle), FtResult::Ok));
}

#[test]
fn threads_that_take_two_handles_in_opposite_orders_both_finish() {
    let [one, other] = [(); 2].map(|()| made(levels::mesh_create()));
    std::thread::scope(|scope| {
        for (to, from) in [(one, other), (other, one)] {
            scope
                .spawn(move || (0..20_000).for_each(|_| assert_eq!(unsafe { ft_mesh_append(to, from) }, FtResult::Ok)));
        }
    });
    assert_eq!(unsafe { ft_mesh_append(one, one) }, FtResult::Stale);
}

#[test]
fn a_piece_that_did_not_fit_comes_with_all_that_was_captured_after_it() {
    let library = fireteam::Library::builder().presets().build().unwrap();
    let ai = ai::ai_create(&library, zeroed()).ok().unwrap();
    let (trace, ai) = (made(recordings::trace_create(&ai, "duel")), made(Ok(ai)));
    let mut length = 0;
    for _ in 0..3 {
        assert_eq!(unsafe { [ft_ai_step(ai, 0), ft_trace_capture(trace, ai)] }, [FtResult::Ok; 2]);
        assert_eq!(unsafe { ft_trace_take_piece(trace, std::ptr::null_mut(), 0, &mut length) }, FtResult::TooSmall);
    }
    let mut bytes = vec![0; length];
    assert_eq!(unsafe { ft_trace_take_piece(trace, bytes.as_mut_ptr(), length, &mut length) }, FtResult::Ok);
    let (first, last) = fireteam::trace::Trace::from_bytes("duel", &bytes).unwrap().span();
    assert_eq!(((last - first) * 60.0).round(), 2.0);
}

#[test]
fn each_part_of_a_space_has_its_own_default() {
    let space = |right, up, forward, units_per_metre| ai::Space { right, up, forward, units_per_metre }.checked().ok();
    assert_eq!(space(0, 0, 0, None), Some(fireteam::Space::Y_UP));
    assert_eq!(space(1, 2, 3, None), Some(fireteam::Space::UNITY));
    assert_eq!(space(0, 0, 0, Some(100.0)), space(1, 2, -3, Some(100.0)));
    assert_eq!(space(1, 0, 0, None), None);
}

#[test]
fn a_panic_stops_at_the_boundary() {
    let mut words = [0; 24];
    assert_eq!(guard(|| panic!("oops, and more")), FtResult::Panic);
    let said = unsafe { (ft_error(words.as_mut_ptr(), 24), CStr::from_ptr(words.as_ptr())) };
    assert_eq!(said, (34, c"fireteam panicked: oops"));
}
