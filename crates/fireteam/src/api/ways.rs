//! Where an agent could go from where it is, on the navigation as it stands now.

use super::Ai;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::behavior::Agent;
use crate::movement::Mobile;
use crate::nav::{Air, Path, PathStatus, Pathfinder, Traveller, Walker, WorldGround};

/// What an agent gets about on.
enum Way<'a> {
    Ground(&'a WorldGround<'a>),
    Air(Air<'a>),
}

impl Ai {
    /// The path that an agent would take to a point: with its own size, moves and costs, on its deck, round the obstacles, and
    /// through the doors that it can use. A flyer goes only through those that are open.
    ///
    /// It changes nothing, so any number of threads can ask at once.
    pub fn find_path<'a>(
        &self,
        pathfinder: &'a mut Pathfinder,
        agent: ActorId,
        to: impl Into<[f32; 3]>,
    ) -> Result<&'a Path, Error> {
        self.with_way(agent, to.into(), |way, from, to| match way {
            Way::Ground(ground) => pathfinder.find_on_foot(ground, from, to),
            Way::Air(air) => {
                let navigation = self.navigation().expect("there is air only in a navigation");
                pathfinder.find_by_air(navigation, air, &Traveller::default(), from, to)
            }
        })
    }

    /// Whether [`find_path`](Self::find_path) would find a path. On foot, this needs no search.
    pub fn can_reach(&self, agent: ActorId, to: impl Into<[f32; 3]>) -> Result<bool, Error> {
        let mut pathfinder = Pathfinder::new();
        self.with_way(agent, to.into(), |way, from, to| match way {
            Way::Ground(ground) => {
                let ends = ground.location(from).zip(ground.location(to));
                match ends {
                    Some((from, to)) => pathfinder.reaches(ground, from, to),
                    None => pathfinder.find_on_foot(ground, from, to).status == PathStatus::Found,
                }
            }
            Way::Air(air) => pathfinder.route_by_air(air, from, to, false).0 == PathStatus::Found,
        })
    }

    /// Whether an agent could go to a point without turning, as for a charge.
    pub fn can_go_straight(&self, agent: ActorId, to: impl Into<[f32; 3]>) -> Result<bool, Error> {
        let radius = self.engine().body(agent)?.shape.radius;
        self.with_way(agent, to.into(), |way, from, to| match way {
            Way::Ground(ground) => ground.location(from).is_some_and(|from| ground.is_straight(from, to)),
            Way::Air(air) => air.is_clear(from, to, radius),
        })
    }

    /// The nearest place to a point where an agent on foot could stand, if there is one within a metre of its body.
    pub fn nearest_floor(&self, agent: ActorId, point: impl Into<[f32; 3]>) -> Result<Option<[f32; 3]>, Error> {
        self.with_way(agent, point.into(), |way, _, point| match way {
            Way::Ground(ground) => ground.location(point).map(|location| self.space().point_out(ground.feet(location))),
            Way::Air(_) => None,
        })
    }

    /// Gives `ask` the agent's way of getting about, its own place, and the point in the library's space.
    fn with_way<T>(
        &self,
        agent: ActorId,
        point: [f32; 3],
        ask: impl FnOnce(Way<'_>, Vec3, Vec3) -> T,
    ) -> Result<T, Error> {
        let engine = self.engine();
        let body = engine.body(agent)?;
        let (agent, def) = engine.agent(agent)?;
        super::moves::check_mover(def)?;
        let point = engine.space.point_in("point", point)?;
        let now = agent.clock.now(engine.state.tick);
        let walker = Walker { avoided_device: agent.mover.avoided_device(now), ..agent.walker(body) };
        let answer = engine.state.features.movement.with_present_maps::<Agent, _>(
            &engine.scratch.features.movement,
            &engine.library.0.agents,
            (engine.state.tick, engine.rate),
            def.flies(),
            |maps| match def.flies() {
                true => maps.air(body.shape.radius).map(|air| ask(Way::Air(air), body.position, point)),
                false => {
                    maps.with_ground(walker, |ground| Some(ask(Way::Ground(ground?), body.above_feet(0.0), point)))
                }
            },
        );
        answer.ok_or_else(|| Error::invalid("navigation", format!("none was baked that `{}` fits in", def.name)))
    }
}
