//! Reads the routes of puppets and of decks.

use fireteam_kdl::{Fields, Node};
use glam::Vec3;

use super::spawns::Roster;
use super::{MAX_COORDINATE, MAX_SECONDS};
use crate::order::{Change, Order};
use crate::puppet::Mark;
use crate::route::Route;

/// The steps of a puppet's route that take no time, and that the timeline has as orders too.
pub(crate) const ACTS: [&str; 7] = ["crouch", "stand", "face", "noise", "throw", "shoot", "use"];

/// How a route's steps are timed.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// In metres a second, for a step that does not say.
    pub(super) speed: f32,
    pub(super) tick_rate: u32,
}

/// A step of a puppet's route that is an order.
pub(super) struct Act<'a> {
    pub(super) puppet: usize,
    pub(super) time: f32,
    pub(super) node: &'a Node,
    /// It is `None` for one of the [`ACTS`], which is read once every character has its name.
    pub(super) change: Option<Change>,
}

pub(super) fn read_route(mut steps: Fields<'_>, pace: Pace, route: &mut Route) {
    for node in steps.children(&[], &["to", "wait"]) {
        read_step(&mut Fields::new(node, steps.report), pace, route);
    }
}

/// A puppet that `turns` faces the way that it goes at each `to`.
pub(super) fn read_puppet_route<'a>(
    mut steps: Fields<'a>,
    puppet: usize,
    pace: Pace,
    turns: bool,
    route: &mut Route,
) -> Vec<Act<'a>> {
    let mut acts = Vec::new();
    for node in steps.children(&[], &[&["to", "wait", "teleport"][..], &ACTS].concat()) {
        let (time, from) = route.end();
        let mut act = |change| acts.push(Act { puppet, time: time as f32, node, change });
        if ACTS.contains(&node.name.as_str()) {
            act(None);
            continue;
        }
        read_step(&mut Fields::new(node, steps.report), pace, route);
        if node.name == "teleport" {
            act(Some(Change::Arrive));
        } else if let Some(direction) = (route.end().1 - from).with_y(0.0).try_normalize().filter(|_| turns) {
            act(Some(Change::Turn(direction)));
        }
    }
    acts
}

fn read_step(step: &mut Fields<'_>, pace: Pace, route: &mut Route) {
    if step.node.name == "wait" {
        return route.wait(step.number_arg("a length of time", 0.0..=MAX_SECONDS).unwrap_or(0.0));
    }
    let to = step.point(MAX_COORDINATE).map_or(route.end().1, Vec3::from);
    if step.node.name != "to" {
        route.teleport(to);
    } else if let Some(ticks) = step.count("ticks", 1..=u32::MAX) {
        route.go_in_ticks(to, ticks, pace.tick_rate);
    } else {
        route.go(to, step.number("speed", 0.001..=1e4).unwrap_or(pace.speed));
    }
}

/// Reads the rest of one of the [`ACTS`].
pub(super) fn act(fields: &mut Fields<'_>, who: usize, roster: &Roster<'_>) -> Option<Order> {
    let change = match fields.node.name.as_str() {
        "noise" => Change::Noise(fields.number("loudness", 0.0..=1e6).unwrap_or(1.0)),
        "throw" => Change::Throw(fields.point(MAX_COORDINATE)?, fields.number("loudness", 0.0..=1e6).unwrap_or(1.0)),
        name if roster.spawns[who].is_agent => {
            fields.report.error(&fields.node.place, format!("`{name}` is for a puppet: an agent's brain does that"));
            fields.excuse();
            return None;
        }
        "use" => return Some(Order::Use(who)),
        "face" => Change::Face(fields.point(MAX_COORDINATE)?.into()),
        "shoot" if fields.node.args.len() >= 3 => {
            return Some(Order::Shoot(who, Mark::Point(fields.point(MAX_COORDINATE)?.into())));
        }
        "shoot" => {
            let target = roster.character(fields.arg("a character's name, or x y z")?, fields.report)?;
            return Some(Order::Shoot(who, Mark::Character(target)));
        }
        name => Change::Crouch(name == "crouch"),
    };
    Some(Order::Change(who, change))
}

pub(super) fn is_act(node: &Node) -> bool {
    ACTS.contains(&node.name.as_str())
}
