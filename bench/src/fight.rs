//! Riflemen in two mixed teams in the city, who hear, die, and come back.

use fireteam::{ActorDef, ActorId, Ai, AiDef, EventKind, Level, Library, Notice, Shot, Team};
use glam::Vec3;

use crate::Error;
use crate::city::{City, Trip};
use crate::crowd::TICK;

/// They begin all at once, and settle within these ticks. Those are timed too.
pub(crate) const TICKS: usize = 600;
const HEALTH: f32 = 100.0;
/// The dead come back after a second, so that nearly all are at work at any time.
const RESPAWN_TICKS: u64 = 60;
/// A shot hits if it passes this near to its target's axis.
const RADIUS: f32 = 0.3;

pub(crate) struct Fight {
    pub(crate) ai: Ai,
    level: Level,
    pub(crate) bodies: Vec<Body>,
    /// The last step's hits: on which body, by whom, and how hard.
    hits: Vec<(usize, ActorId, f32)>,
    pub(crate) shots: usize,
    pub(crate) deaths: usize,
    /// For queries and for paths: how many were served, and how many steps were waited in all.
    queues: [[u32; 2]; 2],
}

pub(crate) struct Body {
    pub(crate) agent: ActorId,
    position: Vec3,
    health: f32,
    /// The tick on which it comes back, while it is dead.
    returns: Option<u64>,
}

fn start(number: usize, [from, to]: Trip) -> ActorDef {
    ActorDef::new(Team(number as u16 % 2)).entity(number as u64).at(from).facing(Vec3::from(to) - Vec3::from(from))
}

fn strikes(shot: &Shot, feet: Vec3) -> bool {
    let (way, to_target) = (Vec3::from(shot.direction), feet - Vec3::from(shot.origin));
    let passes = way * to_target.with_y(0.0).length() / way.with_y(0.0).length() - to_target;
    passes.with_y(0.0).length() < RADIUS && (0.0..1.8).contains(&passes.y)
}

impl Fight {
    pub(crate) fn new(city: &City, trips: &[Trip]) -> Result<Self, Error> {
        let mut ai = Ai::new(Library::builder().presets().build()?, AiDef::default());
        ai.set_navigation(city.navigation.clone())?;
        let (level, hits) = (Level::new(&city.mesh), Vec::with_capacity(10_000));
        let mut fight = Self { ai, level, bodies: Vec::new(), hits, shots: 0, deaths: 0, queues: [[0; 2]; 2] };
        fight.add(trips)?;
        Ok(fight)
    }

    pub(crate) fn add(&mut self, trips: &[Trip]) -> Result<(), Error> {
        for (number, &trip) in trips.iter().enumerate() {
            let agent = self.ai.add_agent("rifleman", start(number, trip))?;
            self.bodies.push(Body { agent, position: trip[0].into(), health: HEALTH, returns: None });
        }
        Ok(())
    }

    /// What the budget has cost in delay.
    pub(crate) fn waits(&self) -> String {
        let [query, path] = self.queues.map(|[served, waited]| waited as f32 * TICK * 1e3 / served.max(1) as f32);
        format!("on average a query waits {query:.0} ms for its turn, and a path {path:.0} ms")
    }

    /// The whole step with its casts, and the game's calls.
    pub(crate) fn step(&mut self) -> Result<(), Error> {
        self.ai.step(&mut self.level);
        let stats = self.ai.stats();
        let counts = [stats.queries, stats.queries_deferred, stats.paths, stats.paths_deferred];
        self.queues.as_flattened_mut().iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        self.deal_damage()?;
        let tick = self.ai.tick();
        for (number, body) in self.bodies.iter_mut().enumerate() {
            if body.returns.take_if(|returns| *returns <= tick).is_some() {
                body.health = HEALTH;
                let lod = self.ai.lod(body.agent)?;
                self.ai.reset(body.agent, start(number, [body.position, body.position + Vec3::X].map(Into::into)))?;
                self.ai.set_lod(body.agent, lod)?;
            }
            body.position += Vec3::from(self.ai.velocity(body.agent)?) * TICK;
            self.ai.set_position(body.agent, body.position)?;
        }
        Ok(())
    }

    fn deal_damage(&mut self) -> Result<(), Error> {
        for event in self.ai.events() {
            let EventKind::Fired(shot) = &event.kind else { continue };
            self.shots += 1;
            let target = shot.target.and_then(|target| self.ai.entity(target).ok()?).map(|number| number as usize);
            if let Some(number) = target.filter(|number| strikes(shot, self.bodies[*number].position)) {
                self.hits.push((number, event.actor, shot.damage));
            }
        }
        for (number, shooter, damage) in self.hits.drain(..) {
            let body = &mut self.bodies[number];
            body.health -= damage;
            if body.health > 0.0 {
                self.ai.notify(body.agent, Notice::new("took-hit").by(shooter).amount(damage))?;
            } else if body.returns.is_none() {
                body.returns = Some(self.ai.tick() + RESPAWN_TICKS);
                self.deaths += 1;
                self.ai.set_alive(body.agent, false)?;
            }
        }
        Ok(())
    }
}
