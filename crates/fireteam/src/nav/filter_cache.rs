//! Each kind of agent's query filter, worked out once.

use super::traveller::{QueryFilter, REACH};
use super::{Air, DeviceId, Ground, Moves, Navigation, OpenDoors, Pose, Traveller, WorldGround};
use crate::base::id::Name;
use crate::base::math::{self, Vec3};
use crate::host::{Cast, Shape};

/// A body fits a baked one that is smaller by up to this share of a voxel, which the bake cannot tell apart. More lets
/// bodies clip walls.
const FIT: f32 = 0.5;

/// For each definition that walks: its filter, and whether its own body fits any that was baked.
#[derive(Debug)]
pub(crate) struct FilterCache(Vec<Option<(QueryFilter, bool)>>);

impl Navigation {
    /// The smallest baked body that a shape fits in.
    fn body_for(&self, shape: Shape) -> Option<usize> {
        let bodies = &self.def.bodies;
        let bulk = |at: &usize| bodies[*at].radius * bodies[*at].height;
        let fits = |at: &usize| {
            let slack = FIT * bodies[*at].cell;
            shape.radius <= bodies[*at].radius + slack && shape.height <= bodies[*at].height + slack
        };
        let misfit = |at: &usize| (bulk(at) - shape.radius * shape.height).abs().to_bits();
        // The game's own polygons, or waypoints alone, say nothing of who fits.
        let takes_anyone = self.def.is_navmesh || self.level().is_empty();
        let largest = || (0..bodies.len()).max_by_key(|at| bulk(at).to_bits()).filter(|_| takes_anyone);
        (0..bodies.len()).filter(fits).min_by_key(misfit).or_else(largest)
    }

    /// Calls `work` with the ground of the smallest baked body, with nothing closed to it, if there is any such body.
    pub(crate) fn with_open_ground<T>(&self, work: impl FnOnce(Option<&WorldGround<'_>>) -> T) -> T {
        let smallest = (0..self.def.bodies.len()).min_by_key(|at| self.def.bodies[*at].radius.to_bits());
        let filter = smallest.map(|body| QueryFilter::any(body, &self.def));
        work(filter.as_ref().map(|filter| WorldGround { local: Ground::new(self, filter, REACH), pose: None }).as_ref())
    }

    /// The metres of a line from where it first meets the baked level to where it last leaves it, if it does.
    pub(crate) fn thickness_between(&self, from: Vec3, to: Vec3, layers: u32) -> Option<f32> {
        // The game's own polygons have no walls.
        let level = Some(self.level()).filter(|_| !self.def.is_navmesh)?;
        let share = |from: Vec3, to: Vec3| Some(level.cast(&Cast { layers, ..Cast::ray(from, to) })?.fraction);
        Some(math::max(1.0 - share(from, to)? - share(to, from)?, 0.0) * from.distance(to))
    }

    /// A traveller who finds the same paths as an agent of this shape, moves and costs.
    pub(crate) fn traveller(&self, shape: Shape, moves: Moves, costs: &[(Name, f32)]) -> Option<Traveller> {
        let traveller = Traveller::default().body(&self.def.bodies[self.body_for(shape)?].name).moves(moves);
        let costs = costs.iter().filter(|(name, _)| self.def.areas.iter().any(|area| *name == *area.name));
        Some(costs.fold(traveller, |traveller, (name, cost)| traveller.cost(name, *cost)))
    }
}

impl FilterCache {
    /// A definition may have costs for areas that this level lacks.
    pub(crate) fn new<'a>(
        navigation: &Navigation,
        profiles: impl Iterator<Item = Option<(Shape, Moves, &'a [(Name, f32)])>>,
    ) -> Self {
        let def = &navigation.def;
        let filter_for = |(shape, moves, costs): (Shape, Moves, &[(Name, f32)])| {
            let body = navigation.body_for(shape);
            let mut filter = QueryFilter::any(body.unwrap_or(0), def);
            filter.moves = moves;
            filter.shape = shape;
            for (name, cost) in costs {
                if let Some(at) = def.areas.iter().position(|area| *name == *area.name) {
                    filter.costs[at + 1] = *cost;
                }
            }
            (filter, body.is_some())
        };
        Self(profiles.map(|profile| profile.filter(|_| !def.bodies.is_empty()).map(filter_for)).collect())
    }
}

/// What is particular to one agent on foot.
#[derive(Clone, Copy)]
pub(crate) struct Walker {
    pub(crate) def: u16,
    /// The agent's size when it stands, if that differs from its definition's.
    pub(crate) shape: Option<Shape>,
    /// The moves that the game has given the agent, in place of its definition's.
    pub(crate) moves: Option<Moves>,
    /// A door or a lift that the agent will not use.
    pub(crate) avoided_device: Option<DeviceId>,
    /// The index of the deck that the agent is on.
    pub(crate) deck: Option<u16>,
}

/// A deck as it stands in this step.
#[derive(Debug)]
pub(crate) struct DeckMap {
    pub(crate) mesh: std::sync::Arc<super::DeckMesh>,
    pub(crate) filters: FilterCache,
    pub(crate) pose: Pose,
}

/// The navigation, if there is any, and the caches that are worked out from it.
#[derive(Clone, Copy)]
pub(crate) struct NavQueries<'a> {
    pub(crate) navigation: Option<(&'a Navigation, &'a FilterCache)>,
    pub(crate) doors: &'a OpenDoors,
    pub(crate) decks: &'a [DeckMap],
}

impl<'a> NavQueries<'a> {
    pub(crate) fn air(&self, radius: f32) -> Option<Air<'a>> {
        Some(Air::for_body(self.navigation?.0, radius)?.through(self.doors))
    }

    /// Whether any airspace has been baked, for whatever size of flyer.
    pub(crate) fn has_air(&self) -> bool {
        self.navigation.is_some_and(|(navigation, _)| navigation.has_air())
    }

    /// Whether any mesh has been baked, for whatever size of body.
    pub(crate) fn has_ground(&self) -> bool {
        self.navigation.is_some_and(|(navigation, _)| !navigation.def.bodies.is_empty())
    }

    /// Where a walker's deck is, if it is on one.
    #[inline]
    pub(crate) fn pose_of(&self, walker: Walker) -> Option<&'a Pose> {
        walker.deck.map(|deck| &self.decks[usize::from(deck)].pose)
    }

    /// Calls `work` with the ground for a walker, or with `None` if the walker fits on no mesh.
    #[inline]
    pub(crate) fn with_ground<T>(&self, walker: Walker, work: impl FnOnce(Option<&WorldGround<'_>>) -> T) -> T {
        let deck = walker.deck.map(|deck| &self.decks[usize::from(deck)]);
        let on_deck = deck.map(|deck| (&deck.mesh.navigation, &deck.filters));
        let Some((navigation, filters)) = on_deck.or(self.navigation) else { return work(None) };
        let Some((usual, fits)) = &filters.0[usize::from(walker.def)] else { return work(None) };
        let Walker { shape, moves, avoided_device, .. } = walker;
        let own;
        let filter = if shape.is_none() && moves.is_none() && avoided_device.is_none() {
            fits.then_some(usual)
        } else {
            let shape = shape.unwrap_or(usual.shape);
            let moves = moves.unwrap_or(usual.moves);
            own = navigation.body_for(shape).map(|body| QueryFilter {
                body,
                shape,
                moves,
                avoided_device,
                ..usual.clone()
            });
            own.as_ref()
        };
        let pose = deck.map(|deck| &deck.pose);
        work(filter.map(|filter| WorldGround { local: Ground::new(navigation, filter, REACH), pose }).as_ref())
    }
}
