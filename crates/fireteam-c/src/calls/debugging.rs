//! Asking why, debug drawing, and profiling.

use std::time::Instant;

use fireteam::ActorId;
use fireteam::trace::{self, Topic};

use super::Ai;
use super::battles::Battle;
use super::kinds::ShapeKind;
use super::levels::Level;
use super::navigation::Navigation;
use crate::boundary::{List, Outcome, Point};

/// Something to draw. Its kind says which fields count.
#[doc(alias = "DebugShape")]
#[derive(Default)]
pub struct Shape {
    pub kind: ShapeKind,
    pub from: Point,
    pub to: Point,
    /// A unit vector.
    pub direction: Point,
    pub radius: f32,
    pub half_angle: f32,
}

/// One thing to show of an actor or of the world. One with several shapes comes once for each. The wording may change.
#[doc(alias = "DebugItem")]
pub struct Item {
    pub topic: Topic,
    /// The tick on which it happened, for something that is past, or 0.
    pub tick: Option<u64>,
    /// Which thing it is, such as `destination`.
    pub name: String,
    /// What there is to say of it. This may be empty.
    pub text: String,
    pub shape: Shape,
}

/// The time that one pass of a step took.
pub struct PassTime<'a> {
    pub seconds: f32,
    pub name: &'a str,
}

fn along(from: Point, direction: Point, length: f32) -> Point {
    std::array::from_fn(|axis| from[axis] + direction[axis] * length)
}

fn shapes(shape: Option<&trace::Shape>) -> Vec<Shape> {
    let at = |kind, from| Shape { kind, from, ..Shape::default() };
    let line = |from, to| Shape { to, ..at(ShapeKind::Line, from) };
    let one = match shape {
        Some(trace::Shape::Points(points)) => return points.iter().map(|point| at(ShapeKind::Point, *point)).collect(),
        Some(trace::Shape::Line(points)) => return points.windows(2).map(|ends| line(ends[0], ends[1])).collect(),
        Some(&trace::Shape::Point(point)) => at(ShapeKind::Point, point),
        Some(&trace::Shape::Ray { from, direction, length }) => line(from, along(from, direction, length)),
        Some(&trace::Shape::Disc { centre, radius }) => Shape { radius, ..at(ShapeKind::Disc, centre) },
        Some(&trace::Shape::Box { min, max }) => Shape { to: max, ..at(ShapeKind::Box, min) },
        Some(&trace::Shape::Cone { apex, direction, radius, half_angle }) => {
            Shape { direction, radius, half_angle, ..at(ShapeKind::Cone, apex) }
        }
        Some(&trace::Shape::Body { feet, up, facing, radius, height }) => {
            Shape { to: along(feet, up, height), direction: facing, radius, ..at(ShapeKind::Body, feet) }
        }
        _ => Shape::default(),
    };
    vec![one]
}

impl From<Shape> for Option<trace::Shape> {
    fn from(Shape { kind, from, to, direction, radius, half_angle }: Shape) -> Self {
        Some(match kind {
            ShapeKind::None => return None,
            ShapeKind::Point => trace::Shape::Point(from),
            ShapeKind::Line => trace::Shape::Line(vec![from, to]),
            ShapeKind::Disc => trace::Shape::Disc { centre: from, radius },
            ShapeKind::Box => trace::Shape::Box { min: from, max: to },
            ShapeKind::Cone => trace::Shape::Cone { apex: from, direction, radius, half_angle },
            ShapeKind::Body => {
                let rise = along(to, from, -1.0);
                let height = rise.iter().map(|part| part * part).sum::<f32>().sqrt();
                trace::Shape::Body { feet: from, up: rise.map(|part| part / height), facing: direction, radius, height }
            }
        })
    }
}

fn listed(items: &[trace::Item]) -> impl Iterator<Item = Item> {
    items.iter().flat_map(|item| {
        let with = |shape| Item {
            topic: item.topic,
            tick: item.tick,
            name: item.name.clone(),
            text: item.text.clone(),
            shape,
        };
        shapes(item.shape.as_ref()).into_iter().map(with)
    })
}

/// What an agent is doing and why, for people to read. Actors are called by their entity ids.
pub fn agent_explain(ai: &Ai, agent: ActorId) -> Outcome<String> {
    Ok(ai.explain(agent)?.to_string())
}

/// Text and shapes that show how an actor stands, for the game's own debug drawing.
pub fn actor_inspect(ai: &Ai, actor: ActorId, items: List<Item>) -> Outcome {
    let name =
        |other| ai.entity(other).ok().flatten().map_or_else(|| other.to_string(), |entity| format!("entity {entity}"));
    items.fill(listed(&ai.inspect(actor, name)?))
}

/// Each door and lift, as the game has said that it stands.
pub fn ai_inspect_devices(ai: &Ai, items: List<Item>) -> Outcome {
    items.fill(listed(&ai.inspect_devices()))
}

/// Each haze, and for each search, the places where its target could be.
pub fn ai_inspect_senses(ai: &Ai, items: List<Item>) -> Outcome {
    items.fill(listed(&ai.inspect_senses()))
}

/// The value of an expression for an actor, where a test is 1 or 0 and lengths are in metres. It is slow, so it is for tests and consoles.
pub fn actor_evaluate(ai: &Ai, actor: ActorId, expression: &str) -> Outcome<f32> {
    Ok(ai.evaluate(actor, expression, |_| None)?)
}

/// Checks that the whole state agrees with itself. It is slow, so it is for tests: an error is a fault in fireteam.
pub fn ai_validate(ai: &Ai) -> Outcome {
    Ok(ai.validate()?)
}

/// Checks that the meshes and the links agree with themselves. It is slow, so it is for tests.
pub fn navigation_validate(navigation: &Navigation) -> Outcome {
    Ok(navigation.validate()?)
}

/// Checks that the level's search tree agrees with itself. It is slow, so it is for tests.
pub fn level_validate(level: &Level) -> Outcome {
    Ok(level.validate()?)
}

/// Checks that the battle agrees with itself. It is for tests.
pub fn battle_validate(battle: &Battle) -> Outcome {
    Ok(battle.validate()?)
}

/// Starts or stops timing each step's passes, for ft_ai_profile(). That changes no result.
pub fn ai_set_profiling(ai: &mut Ai, on: bool) -> Outcome {
    let start = Instant::now();
    if on {
        ai.start_profiling(move || start.elapsed())
    } else {
        ai.stop_profiling()
    }
    Ok(())
}

/// Where the last step's time went: each pass, and then `casts`, which is the wait for the game's physics.
pub fn ai_profile(ai: &Ai, passes: List<PassTime<'static>>) -> Outcome {
    passes.fill(ai.profile().map(|(name, time)| PassTime { seconds: time.as_secs_f32(), name }))
}
