//! A world of bodies with no agents, for the tests beside the algorithms.

use super::{ActorDef, Body, Event, Grid, Pending, Places, Relations, Shape, Space, Team, View, World};
use crate::base::id::ActorId;
use crate::base::time::{Rate, Tick};

/// It runs at 60 ticks a second.
#[derive(Default)]
pub(crate) struct TestWorld {
    pub(crate) bodies: Vec<Body>,
    pub(crate) tick: Tick,
    /// All that have been emitted.
    pub(crate) events: Vec<Event>,
}

impl TestWorld {
    /// Adds a body of the usual size, facing -Z.
    pub(crate) fn add(&mut self, team: u16, feet: [f32; 3]) -> ActorId {
        let id = ActorId { index: self.bodies.len() as u32, generation: 1 };
        let def = ActorDef::new(Team(team)).at(feet);
        self.bodies.push(def.body(id, Shape::default(), &Space::Y_UP, self.tick).unwrap());
        id
    }

    /// Lends `work` the view from one slot.
    pub(crate) fn view<T>(&mut self, slot: usize, work: impl FnOnce(&mut View<'_>) -> T) -> T {
        let mut grid = Grid::default();
        grid.index(&self.bodies);
        let world = World {
            bodies: &self.bodies,
            published: &[],
            grid: Some(&grid),
            relations: &Relations::default(),
            players: &[],
            squads: &[],
            places: &Places::new(),
            space: &Space::Y_UP,
            rate: Rate(60.0),
            tick: self.tick,
        };
        work(&mut View {
            world: &world,
            me: &self.bodies[slot],
            now: self.tick,
            span: 1,
            events: &mut self.events,
            pending: Pending::default(),
        })
    }
}
