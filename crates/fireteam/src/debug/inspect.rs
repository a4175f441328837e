//! An actor as debug text and shapes.

use super::Subject;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::Lod;
use crate::host::item::{Item, Shape, Topic};
use crate::world::Engine;
use crate::{behavior, combat, movement, perception, query, squad};

pub(crate) fn inspect(engine: &Engine, actor: ActorId, names: &dyn Fn(ActorId) -> String) -> Result<Vec<Item>, Error> {
    let mut items = inspect_body(engine, actor)?;
    items.extend(device_item(engine, actor, names));
    Subject::with(engine, actor, names, |subject| {
        let Subject { agent, def, symbols, movement, features, say, .. } = *subject;
        if say.view.me.alive {
            subject.weapons().items(&mut items);
            perception::describe::items(agent, def, &features.perception.clarity, say, &mut items);
            items.extend(perception::describe::sound_item(actor, &engine.scratch.features.perception, say));
            let search = agent.search_request.as_ref().map(|request| features.search.describe(request, say));
            items.extend(search.map(|text| Item::new(Topic::Search, "search", text)));
            movement::describe::items(&agent.mover, movement, say, &mut items);
            squad::describe::items(&agent.reservations, say, &mut items);
            let holdings = squad::describe::holdings(&agent.holdings, &symbols.tickets, say).into_iter();
            items.extend(holdings.map(|(name, text)| Item::new(Topic::Claims, name, text)));
            items.extend(agent.slot_request.as_ref().map(|request| request.item(say)));
            items.extend(agent.memory.stimulus_items(say));
        }
        behavior::describe::key_items(agent, def, say, &mut items);
        combat::describe::attribute_items(&agent.attributes, &symbols.combat, &mut items);
        why_items(subject, &mut items);
    })?;
    Ok(items)
}

/// What has decided an agent's running branch, by node.
pub(crate) fn verdicts(
    engine: &Engine,
    actor: ActorId,
    names: &dyn Fn(ActorId) -> String,
) -> Result<Vec<(usize, String)>, Error> {
    Subject::with(engine, actor, names, |Subject { agent, tree, say, .. }| {
        tree.map_or(Vec::new(), |tree| behavior::describe::verdicts(&agent.brain, tree, say))
    })
}

/// Just what anyone could see of an actor.
pub(crate) fn inspect_body(engine: &Engine, actor: ActorId) -> Result<Vec<Item>, Error> {
    let body = engine.body(actor)?;
    let (agent, def) = engine.actor(actor)?;
    let build = match &def.mover {
        _ if agent.def == 0 => "actor",
        None => "mount",
        Some(mover) if mover.flies => "flyer",
        Some(_) => "walker",
    };
    let state = if !body.alive {
        "dead".to_owned()
    } else if agent.halted {
        "stunned".to_owned()
    } else if agent.clock.lod == Lod::Asleep {
        "asleep".to_owned()
    } else if agent.clock.is_stopped() {
        "paused".to_owned()
    } else {
        Vec::from_iter(agent.states(def)).join(" > ")
    };
    let space = &engine.space;
    let shape = Shape::Body {
        feet: space.point_out(body.above_feet(0.0)),
        up: space.direction_out(body.up),
        facing: space.direction_out(body.facing),
        radius: space.length_out(body.shape.radius),
        height: space.length_out(body.shape.height),
    };
    Ok(vec![
        Item::new(Topic::Body, "body", build).shape(shape),
        Item::new(Topic::Body, "definition", def.name.as_str()),
        Item::new(Topic::Body, "state", state),
    ])
}

/// How the door or the lift that an actor is queueing for or using stands, and who else has it.
fn device_item(engine: &Engine, actor: ActorId, names: &dyn Fn(ActorId) -> String) -> Option<Item> {
    use movement::describe::{awaited_device, device_items, held_device};

    let mover = |actor: ActorId| &engine.state.pages.agent(actor.slot()).mover;
    let device = awaited_device(mover(actor))?;
    let holders = engine.actors().filter(|other| *other != actor && held_device(mover(*other)) == Some(device));
    let holders = Vec::from_iter(holders.map(names));
    let held = if holders.is_empty() { String::new() } else { format!(", held by {}", holders.join(", ")) };
    let item = device_items(&engine.state.features.movement, &engine.space).into_iter().nth(device.0 as usize)?;
    Some(Item::new(Topic::Moving, "awaited mover", format!("{}, {}{held}", item.name, item.text)))
}

fn why_items(Subject { agent, symbols, tree, say, .. }: &Subject<'_>, items: &mut Vec<Item>) {
    let pasts = [
        ("branch", tree.and_then(|tree| behavior::describe::last_change(&agent.brain, tree, say))),
        ("task", tree.and_then(|tree| behavior::describe::last_failure(&agent.brain, tree))),
        ("move", movement::describe::last_failure(&agent.mover)),
        ("query", query::describe::last_answer(&agent.query_state, &symbols.queries, say)),
    ];
    for (name, past) in pasts {
        let Some(past) = past else { continue };
        let tick = Some(agent.clock.step_tick(past.tick).0.into());
        items.push(Item { tick, ..Item::new(Topic::Why, name, past.text) });
    }
    let scores = tree.iter().flat_map(|tree| behavior::describe::scores(&agent.brain, tree));
    for (index, past) in scores.enumerate() {
        let name = if index == 0 { "scores".to_owned() } else { format!("scores {}", index + 1) };
        items.push(Item::new(Topic::Why, name, past.text));
    }
    let passed = tree.and_then(|tree| behavior::describe::passed_over(&agent.brain, tree).into_iter().next());
    items.extend(passed.map(|text| Item::new(Topic::Why, "passed over", text)));
}
