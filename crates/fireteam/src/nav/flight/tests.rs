//! Voxelising, the graph, the search and shortening, on maps of cubes whose free cells are exactly the free samples.

use std::collections::BTreeMap;

use glam::IVec3;

use super::*;
use crate::base::rng::Rng;
use crate::collision::{Mesh, Voxels};
use crate::nav::{AirspaceDef, BakeDef, PathStatus, Volume};

const SIDE: i32 = 12;

fn cells() -> impl Iterator<Item = IVec3> {
    (0..SIDE * SIDE * SIDE).map(|at| IVec3::new(at % SIDE, at / SIDE % SIDE, at / SIDE / SIDE))
}

fn centre(cell: IVec3) -> Vec3 {
    cell.as_vec3() + 0.5
}

fn def() -> BakeDef {
    BakeDef::new([]).airspace(AirspaceDef::new(Volume::new([0.0; 3], [SIDE as f32; 3]), 1.0))
}

/// A navigation among cubes, and its free cells.
fn bake(mut is_solid: impl FnMut(IVec3) -> bool) -> (Navigation, Vec<IVec3>) {
    let (solid, free): (Vec<_>, Vec<_>) = cells().partition(|cell| is_solid(*cell));
    let mut voxels = Voxels::new([SIDE as u32; 3]).unwrap();
    for cell in solid {
        voxels.fill(cell.to_array().map(i32::cast_unsigned)).unwrap();
    }
    let navigation = Navigation::bake(&voxels, &def()).unwrap();
    navigation.validate().unwrap();
    (navigation, free)
}

fn rooms_holding(graph: &FlightGraph, cell: IVec3) -> Vec<usize> {
    let holds = |room: &Room| cell.cmpge(room.ends().0).all() && cell.cmple(room.ends().1).all();
    graph.live_rooms().map(|room| room as usize).filter(|room| holds(&graph.rooms[*room].0)).collect()
}

/// The count of steps along the axes from a cell to each free cell that it is connected to.
fn flood(free: &[IVec3], from: IVec3) -> BTreeMap<[i32; 3], u32> {
    let free = std::collections::BTreeSet::from_iter(free.iter().map(|cell| cell.to_array()));
    let mut steps = BTreeMap::from([(from.to_array(), 0)]);
    let mut pending = std::collections::VecDeque::from([from]);
    while let Some(cell) = pending.pop_front() {
        for next in IVec3::AXES.into_iter().flat_map(|axis| [cell + axis, cell - axis]) {
            if free.contains(&next.to_array()) && !steps.contains_key(&next.to_array()) {
                steps.insert(next.to_array(), steps[&cell.to_array()] + 1);
                pending.push_back(next);
            }
        }
    }
    steps
}

#[test]
fn each_free_sample_is_in_exactly_one_room() {
    let mut rng = Rng::for_test();
    let (navigation, free) = bake(|_| rng.unit() < 0.1);
    for cell in cells() {
        assert_eq!(rooms_holding(navigation.air.smallest(), cell).len(), usize::from(free.contains(&cell)), "{cell}");
    }
    assert_eq!(bake(|_| false).0.air.smallest().rooms.len(), 1);
}

#[test]
fn a_slanted_triangle_blocks_only_the_samples_whose_cubes_it_touches() {
    let mut mesh = Mesh::new();
    // The plane x + y + z = 17.2, well beyond the airspace on every side.
    mesh.add_polygon(&[[217.2, -100.0, -100.0], [-100.0, 217.2, -100.0], [-100.0, -100.0, 217.2]], 1).unwrap();
    let navigation = Navigation::bake(&mesh, &def()).unwrap();
    for cell in cells() {
        let is_touched = (centre(cell).element_sum() - 17.2).abs() <= 1.5;
        assert_eq!(rooms_holding(navigation.air.smallest(), cell).is_empty(), is_touched, "{cell}");
    }
}

#[test]
fn an_obstacle_takes_its_samples_out_of_the_rooms() {
    let (mut navigation, _) = bake(|_| false);
    navigation.add_obstacle(Volume::new([4.3; 3], [6.7; 3])).unwrap();
    navigation.update(1);
    for cell in cells() {
        let is_covered = cell.min_element() >= 4 && cell.max_element() <= 6;
        assert_eq!(rooms_holding(navigation.air.smallest(), cell).len(), usize::from(!is_covered), "{cell}");
    }
}

#[test]
fn components_and_paths_agree_with_a_flood_fill() {
    let mut rng = Rng::for_test();
    let mut search = FlightSearch::default();
    for density in [0.2, 0.5, 0.65] {
        let (navigation, free) = bake(|_| rng.unit() < density);
        let air = Air::new(&navigation, 0.0).unwrap();
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| free[(rng.unit() * free.len() as f32) as usize]);
            let steps = flood(&free, from).get(&to.to_array()).copied();
            let [start, goal] = [from, to].map(|cell| rooms_holding(air.graph, cell)[0] as u32);
            assert_eq!(air.are_connected(start, goal), steps.is_some(), "{from} to {to}");
            let Some(steps) = steps else { continue };

            assert_eq!(search.find(air, centre(from), centre(to), false, u32::MAX).0, PathStatus::Found);
            let points = &search.points;
            assert!(points[0].distance(centre(from)) < 1e-3 && points[points.len() - 1].distance(centre(to)) < 1e-3);
            assert!(points.windows(2).all(|leg| air.is_clear(leg[0], leg[1], 0.39)), "{points:?}");
            assert!(length(points) <= 1.6 * steps as f32 + 1.0, "{from} to {to}");
        }
    }
}

#[test]
fn a_path_over_a_wall_is_shortened_to_nearly_the_taut_line() {
    let (navigation, _) = bake(|cell| cell.x == 5 && cell.y < 8);
    let air = Air::new(&navigation, 0.0).unwrap();
    let from = Vec3::new(0.5, 0.5, 0.5);
    let to = Vec3::new(10.5, 0.5, 11.5);
    let mut search = FlightSearch::default();
    assert_eq!(search.find(air, from, to, false, u32::MAX).0, PathStatus::Found);
    // Unfolded, the path is straight: up to the wall's top grown by the radius, across, and down, while Z changes by 11.
    let unfolded = 2.0 * Vec3::new(4.1, 7.9, 0.0).length() + 1.8;
    let taut = Vec3::new(unfolded, 0.0, 11.0).length();
    assert!((taut..taut * 1.03).contains(&length(&search.points)), "{:?}", search.points);
    assert!(search.points.len() <= 6);
}

#[test]
fn a_small_budget_gives_a_piece_of_a_path() {
    // Each wall has a gap at the other end from the last one's.
    let (navigation, _) = bake(|cell| cell.x % 2 == 1 && cell.z != cell.x / 2 % 2 * (SIDE - 1));
    let air = Air::new(&navigation, 0.0).unwrap();
    let from = Vec3::splat(0.5);
    let mut search = FlightSearch::default();
    assert_eq!(search.find(air, from, Vec3::splat(10.5), false, 3).0, PathStatus::OutOfBudget);
    assert_eq!(search.points[0], from);
    assert_eq!(search.find(air, from, Vec3::splat(10.5), false, 1000).0, PathStatus::Found);
}

#[test]
fn the_validator_notices_a_wrong_component_and_an_overlap() {
    let (navigation, _) = bake(|cell| cell.x == 5 && cell.y < 8);
    let mut graph = navigation.air.smallest().clone();
    graph.components[1] += 1;
    assert!(graph.validate().is_err());

    let mut graph = navigation.air.smallest().clone();
    graph.rooms[0].0 = Room::new((IVec3::ZERO, IVec3::splat(SIDE - 1)));
    assert_eq!(graph.validate(), Err("two rooms overlap"));
}
