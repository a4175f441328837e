//! Reads a scene's decks.

use fireteam::nav::{BakeDef, BodyDef, Navigation};
use fireteam::{Level, Mesh};
use fireteam_kdl::Fields;
use glam::Vec3;

use super::geometry::corners;
use super::routes::{Pace, read_route};
use super::{MAX_COORDINATE, Reader};
use crate::deck::Deck;
use crate::route::Route;

/// How fast a deck follows its route if the scene does not say, in metres a second.
const DEFAULT_SPEED: f32 = 3.0;
/// How many decks a scene can have. Every cast is tried against each.
const MAX_DECKS: usize = 256;

/// The decks, each baked for these bodies.
pub(super) fn read(reader: &Reader<'_>, bodies: &[BodyDef]) -> Vec<Deck> {
    let mut decks = Vec::<Deck>::new();
    for mut fields in reader.all(&["deck"]) {
        let place = &fields.node.place;
        if decks.len() == MAX_DECKS {
            reader.report.error(place, format!("a scene can have at most {MAX_DECKS} decks"));
            fields.excuse();
            continue;
        }
        let Some(deck) = deck(&mut fields, bodies, reader.tick_rate) else { continue };
        if decks.iter().any(|other| other.name == deck.name) {
            reader.report.error(place, format!("there is already a deck named `{}`", deck.name));
        }
        decks.push(deck);
    }
    decks
}

fn deck(fields: &mut Fields<'_>, bodies: &[BodyDef], tick_rate: u32) -> Option<Deck> {
    let report = fields.report;
    let place = &fields.node.place;
    let name = fields.text_arg("the deck's name");
    let speed = fields.number("speed", 0.001..=100.0).unwrap_or(DEFAULT_SPEED);
    let turn_rate = fields.number("turn", -360.0..=360.0).unwrap_or(0.0);
    let nodes = fields.children(&["at", "route"], &["box"]);
    let children =
        |name: &'static str| nodes.iter().filter(move |node| node.name == name).map(|node| Fields::new(node, report));

    let start = children("at").next().and_then(|mut at| at.point(MAX_COORDINATE));
    let mut route = Route::new(start.map_or(Vec3::ZERO, Vec3::from));
    if let Some(steps) = children("route").next() {
        read_route(steps, Pace { speed, tick_rate }, &mut route);
    }
    let boxes = Vec::from_iter(children("box").map(|mut solid| corners(&mut solid)));
    let boxes = boxes.into_iter().collect::<Option<Vec<_>>>()?;
    if boxes.is_empty() {
        report.error(place, "`deck` needs a `box` in its braces");
        return None;
    }

    let mut mesh = Mesh::new();
    let built = boxes.iter().try_for_each(|[min, max]| mesh.add_box(*min, *max, Mesh::DEFAULT_LAYER)).and_then(|()| {
        let is_needed = !bodies.is_empty() && report.is_clean();
        is_needed.then(|| Navigation::bake(&mesh, &BakeDef::new(bodies.iter().cloned()))).transpose()
    });
    let navigation = built.map_err(|error| report.error(place, format!("the deck cannot be baked: {error}"))).ok()?;
    let boxes = boxes.into_iter().map(|solid| solid.map(Vec3::from)).collect();
    Some(Deck { name: name?.to_owned(), boxes, level: Level::new(&mesh), navigation, route, turn_rate })
}
