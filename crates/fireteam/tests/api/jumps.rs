//! Links that a bake generates.

use fireteam::nav::{BakeDef, BodyDef, GeneratedLink, Goal, JumpDef, LinkKind, Moves, Navigation, PathStatus};
use fireteam::nav::{Traveller, Volume};
use fireteam::{Cast, EventKind, Level, Mesh, MoveResult};
use glam::Vec3;

use crate::yard::{Solid, Yard, at, find, yard};

/// The floor that every trip starts on. Its edge is at X = 0.
const NEAR: Solid = ([-10.0, -1.0, -4.0], [0.0, 0.0, 4.0]);

fn def() -> BakeDef {
    BakeDef::new([BodyDef::default().jumps(JumpDef::new(2.5, 1.2, 4.0))])
}

fn jumper() -> Traveller {
    Traveller::default().moves(Moves::JUMP | Moves::DROP)
}

/// A floor from this X on, at this height.
fn far(x: f32, height: f32) -> Solid {
    ([x, height.min(0.0) - 1.0, -4.0], [10.0, height, 4.0])
}

fn course(solids: &[Solid]) -> Mesh {
    let mut mesh = Mesh::new();
    [NEAR].iter().chain(solids).for_each(|(min, max)| mesh.add_box(*min, *max, 1).unwrap());
    mesh
}

/// The kinds of the links on the way across a course, if there is a way.
fn crossing(navigation: &Navigation, traveller: &Traveller, height: f32) -> Option<Vec<LinkKind>> {
    let path = find(navigation, traveller, at(-6.0, 0.0), &Goal::point([7.0, height, 0.0]));
    (path.status == PathStatus::Found).then(|| path.points.iter().filter_map(|point| Some(point.link?.1)).collect())
}

fn links(navigation: &Navigation) -> Vec<GeneratedLink> {
    navigation.generated_links(&jumper()).unwrap().collect()
}

/// Follows each arc in small steps, with rays up the body's middle and out to its sides.
fn assert_arcs_are_clear(navigation: &Navigation, mesh: &Mesh) {
    let level = Level::new(mesh);
    for link in links(navigation) {
        let feet = |step: u8| {
            let share = f32::from(step) / 40.0;
            Vec3::from(link.from).lerp(link.to.into(), share) + Vec3::Y * 4.0 * link.arc * share * (1.0 - share)
        };
        for step in 0..40 {
            let [knee, head] = [0.15, 1.65].map(|height| feet(step) + Vec3::Y * height);
            let waist = knee.midpoint(head);
            let sideways = [Vec3::X, Vec3::Z].map(|side| [waist - side * 0.15, waist + side * 0.15]);
            let onwards = [knee, waist, head].map(|from| [from, from + feet(step + 1) - feet(step)]);
            for [from, to] in [[knee, head]].into_iter().chain(sideways).chain(onwards) {
                assert!(!level.blocks(&Cast::ray(from, to)), "{link:?} at step {step}");
            }
        }
    }
}

#[test]
fn a_body_jumps_drops_and_vaults_as_far_as_it_can_and_no_further() {
    let low_wall = |height: f32| ([0.0, 0.0, -4.0], [0.3, height, 4.0]);
    let pane = ([0.7, -2.0, -9.0], [0.72, 9.0, 9.0]);
    let bar = ([0.7, 1.0, -9.0], [0.72, 1.02, 9.0]);
    let ceiling = ([-3.0, 2.3, -9.0], [3.0, 2.4, 9.0]);
    let cases: [(&[Solid], f32, Option<LinkKind>); 13] = [
        (&[far(1.5, 0.0)], 0.0, Some(LinkKind::Jump)),
        (&[far(2.5, 0.0)], 0.0, Some(LinkKind::Jump)),
        (&[far(2.9, 0.0)], 0.0, None),
        (&[far(0.0, 1.2)], 1.2, Some(LinkKind::Jump)),
        (&[far(0.0, 1.4)], 1.4, None),
        (&[far(-1.0, -4.0)], -4.0, Some(LinkKind::Drop)),
        (&[far(-1.0, -4.2)], -4.2, None),
        (&[far(2.0, -3.0)], -3.0, Some(LinkKind::Jump)),
        (&[far(0.0, 0.0), low_wall(1.2)], 0.0, Some(LinkKind::Vault)),
        (&[far(0.0, 0.0), low_wall(1.5)], 0.0, None),
        (&[far(0.0, 0.0), low_wall(1.0), ceiling], 0.0, None),
        (&[far(1.5, 0.0), pane], 0.0, None),
        (&[far(1.5, 0.0), bar, ceiling], 0.0, None),
    ];
    for (solids, height, kind) in cases {
        let mesh = course(solids);
        let navigation = Navigation::bake(&mesh, &def()).unwrap();
        assert_eq!(crossing(&navigation, &jumper(), height), kind.map(|kind| vec![kind]), "{solids:?}");
        assert_eq!(crossing(&navigation, &Traveller::default(), height), None);
        assert_eq!(navigation.is_reachable(&jumper(), at(-6.0, 0.0), [7.0, height, 0.0]), Ok(kind.is_some()));
        assert_arcs_are_clear(&navigation, &mesh);
    }
}

#[test]
fn an_edge_has_a_few_links_and_the_report_counts_them() {
    let navigation = Navigation::bake(&course(&[far(1.5, 0.0)]), &def()).unwrap();
    let count = links(&navigation).len();
    assert!((4..=8).contains(&count), "{count} links, both ways, over 8 m");
    assert_eq!(navigation.report().bodies[0].links, Some([count, 0, 0]));
    assert!(navigation.report().to_string().contains(&format!("jumps: {count};")));
}

#[test]
fn a_wall_is_vaulted_only_where_that_is_quicker_than_going_round() {
    let navigation = Navigation::bake(&yard(&[([0.0, 0.0, -8.0], [0.3, 1.0, 8.0])]), &def()).unwrap();
    let vaults = |z: f32| {
        let path = find(&navigation, &jumper(), at(-2.0, z), &Goal::point(at(2.0, z)));
        path.points.iter().filter(|point| point.link.is_some()).count()
    };
    assert_eq!([0.0, 7.0].map(vaults), [1, 0]);

    let post = Navigation::bake(&yard(&[([0.0, 0.0, 0.0], [0.4, 1.0, 0.4])]), &def()).unwrap();
    assert_eq!(links(&post), []);
}

#[test]
fn links_follow_obstacles_and_tiles_and_a_bake_file() {
    let mesh = course(&[far(1.5, 0.0)]);
    let mut navigation = Navigation::bake(&mesh, &def()).unwrap();
    let baked = links(&navigation);
    assert!(navigation.set_link_enabled(baked[0].id, false).unwrap_err().to_string().contains("generated"));

    // This hangs in the gap, and takes no floor.
    let shutter = navigation.add_obstacle(Volume::new([0.7, -1.0, -6.0], [0.8, 5.0, 6.0])).unwrap();
    navigation.update(usize::MAX);
    assert_eq!(links(&navigation), []);
    assert_eq!(links(&Navigation::from_bytes("", &navigation.to_bytes(), &mesh).unwrap()), []);
    navigation.remove_obstacle(shutter).unwrap();
    navigation.update(usize::MAX);
    assert_eq!(links(&navigation), baked);

    let tiles = navigation.unload_tiles(Volume::new([2.0, 0.0, -4.0], [9.0, 1.0, 4.0])).unwrap();
    assert_eq!(links(&navigation), []);
    navigation.load_tiles(&tiles).unwrap();
    assert_eq!(links(&navigation), baked);
    assert_eq!(links(&Navigation::from_bytes("", &navigation.to_bytes(), &mesh).unwrap()), baked);
}

#[test]
fn no_link_passes_through_an_obstacle_while_its_tiles_take_their_turns() {
    let mut navigation = Navigation::bake(&yard(&[]), &def().tile_cells(48)).unwrap();
    navigation.add_obstacle(Volume::new([-0.7, 0.0, -12.0], [-0.2, 4.0, 12.0])).unwrap();
    while navigation.update(1) > 0 {
        assert_eq!(links(&navigation), []);
    }
}

#[test]
fn the_game_is_given_the_arc_and_takes_the_body_across() {
    let navigation = Navigation::bake(&course(&[far(1.5, 0.0)]), &def()).unwrap();
    let baked = links(&navigation);
    let mut yard = Yard::new("", navigation);
    let agent = yard.send(at(-6.0, 0.0), at(7.0, 0.0));
    yard.until(4.0, |yard| !yard.events.is_empty());
    let EventKind::LinkReached { link, kind, from, to, arc, .. } = yard.events[0].1 else {
        panic!("{:?}", yard.events)
    };
    let taken = baked.iter().find(|other| other.id == link).unwrap();
    assert_eq!((kind, from, to, arc), (LinkKind::Jump, taken.from, taken.to, taken.arc));
    assert!(arc > 0.2 && yard.position(agent).distance(from.into()) < 0.2);
    yard.ai.set_position(agent, to).unwrap();
    yard.ai.finish_link(agent, true).unwrap();
    assert_eq!(yard.finish(agent, 4.0), MoveResult::Arrived);
}

#[test]
fn abilities_that_are_out_of_range_are_refused() {
    for (jumps, field) in [
        (JumpDef::new(-1.0, 1.0, 1.0), "across"),
        (JumpDef::new(1.0, f32::NAN, 1.0), "up"),
        (JumpDef::new(1.0, 1.0, 1e6), "down"),
        (JumpDef::new(1.0, 1.0, 1.0).speed(0.0), "speed"),
    ] {
        let error = Navigation::bake(&course(&[]), &BakeDef::new([BodyDef::default().jumps(jumps)])).unwrap_err();
        assert!(error.to_string().starts_with(&format!("invalid {field}")), "{error}");
    }
}

/// With `--nocapture`, this prints the figures that docs/performance.md has.
#[cfg(feature = "import")]
#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn links_on_real_levels_are_clear_and_join_more_of_the_floor() {
    let mut totals = [0, 0];
    for (name, mesh) in crate::yard::real_levels() {
        let navigation = Navigation::bake(&mesh, &def()).unwrap();
        navigation.validate().unwrap();
        assert_arcs_are_clear(&navigation, &mesh);
        let points = crate::yard::floor_points(&navigation, 4000, &mut fastrand::Rng::with_seed(1));
        let [walked, jumped] = [Moves::CROUCH, Moves::CROUCH | Moves::JUMP | Moves::DROP].map(|moves| {
            let traveller = Traveller::default().moves(moves);
            points.chunks(2).filter(|pair| navigation.is_reachable(&traveller, pair[0], pair[1]).unwrap()).count()
        });
        println!("| {name} | {} | {}% | {}% |", links(&navigation).len(), walked / 20, jumped / 20);
        assert!(jumped >= walked);
        totals = [totals[0] + walked, totals[1] + jumped];
    }
    assert!(totals[1] > totals[0] + totals[0] / 20, "{totals:?}");
}
