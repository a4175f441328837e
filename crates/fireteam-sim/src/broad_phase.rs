//! Finds the characters that a shot may touch, without looking at them all.

use glam::Vec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, SelectionFunction};

use crate::Character;

/// With fewer shots than this in flight, trying each against every character is quicker than building the tree.
const WORTH_A_TREE: usize = 16;
/// Added to every reach, in metres, for rounding. An `f32` is good to 6 cm at the edge of a scene. More only lets a few more
/// through to the exact test.
const MARGIN: f32 = 0.5;

/// A character's bounding box, with its index.
type Entry = GeomWithData<Rectangle<[f32; 3]>, usize>;

/// The characters as they stand in one tick.
pub(crate) enum BroadPhase {
    /// There is no tree, so each of this many characters is a candidate.
    All(usize),
    Tree(RTree<Entry>),
}

impl BroadPhase {
    pub(crate) fn new(characters: &[Character], shots: usize) -> Self {
        if shots < WORTH_A_TREE {
            return Self::All(characters.len());
        }
        let entry = |(index, character): (usize, &Character)| {
            let reach = character.radius + character.height / 2.0;
            let min = character.centre() - reach;
            let max = character.centre() + reach;
            Entry::new(Rectangle::from_corners(min.into(), max.into()), index)
        };
        Self::Tree(RTree::bulk_load(characters.iter().enumerate().map(entry).collect()))
    }

    /// The indices, in order, of all who may be within `radius` of the segment from `from` along `span`.
    pub(crate) fn near(&self, from: Vec3, span: Vec3, radius: f32) -> Vec<usize> {
        match self {
            Self::All(count) => (0..*count).collect(),
            Self::Tree(tree) => {
                let sweep = Sweep { from, span, reach: radius + MARGIN };
                let mut found = Vec::from_iter(tree.locate_with_selection_function(sweep).map(|entry| entry.data));
                found.sort_unstable();
                found
            }
        }
    }
}

/// A cube that reaches `reach` each way from its middle, moved along a segment.
struct Sweep {
    from: Vec3,
    span: Vec3,
    reach: f32,
}

impl Sweep {
    /// The separating axis test, on the three axes and their cross products with the segment.
    fn touches(&self, min: Vec3, max: Vec3) -> bool {
        let half_box = (max - min) / 2.0 + self.reach;
        let half_span = self.span / 2.0;
        let offset = self.from + half_span - (min + max) / 2.0;
        let run = half_span.abs();
        let across = Vec3::new(
            half_box.y * run.z + half_box.z * run.y,
            half_box.z * run.x + half_box.x * run.z,
            half_box.x * run.y + half_box.y * run.x,
        );
        offset.abs().cmple(half_box + run).all() && offset.cross(half_span).abs().cmple(across).all()
    }
}

impl SelectionFunction<Entry> for Sweep {
    fn should_unpack_parent(&self, bounds: &AABB<[f32; 3]>) -> bool {
        self.touches(bounds.lower().into(), bounds.upper().into())
    }

    fn should_unpack_leaf(&self, entry: &Entry) -> bool {
        self.touches(entry.geom().lower().into(), entry.geom().upper().into())
    }
}

#[test]
fn a_shot_is_tried_against_all_that_it_can_touch_and_few_others() {
    let spawns =
        (0..900).map(|at| format!("puppet p{at} team=red {{ at {} {} {} }}\n", at % 30 * 3, at % 4, at / 30 * 3));
    let scene = crate::Scene::parse("", String::from_iter(spawns), "").unwrap();
    let characters = crate::World::new(&scene, 1).characters;
    let broad_phase = BroadPhase::new(&characters, WORTH_A_TREE);

    let seed = std::env::var("FIRETEAM_SEED").map_or(1, |seed| seed.parse().expect("FIRETEAM_SEED is a whole number"));
    let mut random = fastrand::Rng::with_seed(seed);
    let mut within = |size: Vec3| Vec3::new(random.f32(), random.f32(), random.f32()) * size;
    let mut touched = 0;
    for shot in 0..600 {
        let from = within(Vec3::new(90.0, 5.0, 90.0));
        let span = match shot % 3 {
            0 => Vec3::ZERO,
            1 => Vec3::NEG_Z * 40.0,
            _ => within(Vec3::new(90.0, 5.0, 90.0)) - from,
        };
        let radius = within(Vec3::X).x;
        let near = broad_phase.near(from, span, radius);
        assert!(near.len() < characters.len() / 5 && near.is_sorted());
        for (index, character) in characters.iter().enumerate() {
            if character.sweep_sphere(from, span, radius).is_some() || character.distance_to(from) < radius {
                assert!(near.contains(&index));
                touched += 1;
            }
        }
    }
    assert!(touched > 600);
}
