//! Works out an expression that the game has given.

use super::Subject;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::behavior::{Agent, Expression, Knowledge};
use crate::host::Value;
use crate::world::Engine;

pub(crate) fn evaluate(
    engine: &Engine,
    actor: ActorId,
    text: &str,
    names: &dyn Fn(&str) -> Option<Value>,
) -> Result<f32, Error> {
    Subject::with(engine, actor, &|_| String::new(), |Subject { agent, def, symbols, movement, say, .. }| {
        let names = |name: &str| names(name)?.taken_in(&engine.space).ok();
        let expression = Expression::with_names(text, def, symbols, &names).map_err(|fault| {
            let column = text[..fault.at].chars().count() + 1;
            Error::invalid("expression", format!("at its character {column}, {}", fault.message))
        })?;
        let buffers = &engine.scratch.features;
        let time = (engine.state.tick, engine.rate);
        Ok(movement.with_present_maps::<Agent, _>(
            &buffers.movement,
            &engine.library.0.agents,
            time,
            def.flies(),
            |maps| {
                let surroundings = buffers.query.surroundings(maps, &engine.state.features.squad);
                let knowledge = Knowledge::new(agent, def, symbols, &say.view, Some(&surroundings));
                expression.value(&Knowledge { knows_all: true, ..knowledge })
            },
        ))
    })?
}
