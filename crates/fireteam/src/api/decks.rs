//! Decks: floors that move and turn, such as a ship or a train.

use super::{Ai, Command};
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::nav::{DeckMesh, MIN_DECK_UP, Navigation, Pose};

impl Ai {
    /// Adds a floor that can move and turn, with a navigation that was baked round its own origin. It starts there, at rest.
    ///
    /// The navigation is copied, and goes into saves. It can have links and obstacles, but no doors or lifts.
    pub fn add_deck(&mut self, name: &str, navigation: &Navigation) -> Result<(), Error> {
        #[cfg(feature = "bake")]
        let navigation = &{
            let mut settled = navigation.clone();
            settled.update(usize::MAX);
            settled
        };
        self.add_deck_file(name, &navigation.with_level_to_bytes())
    }

    pub(super) fn add_deck_file(&mut self, name: &str, file: &[u8]) -> Result<(), Error> {
        let engine = self.command(Command::AddDeck(name, file))?;
        let mesh = DeckMesh::open(file).map_err(|problem| Error::invalid("navigation", problem))?;
        if mesh.navigation.space() != engine.space {
            return Err(Error::invalid("navigation", "it was baked with other axes or units: see `BakeDef::space`"));
        }
        engine.state.features.movement.decks.add(name, mesh)
    }

    /// Says where a deck's origin is, and which ways its forward and its up point: on each tick that it moves. It can tilt by
    /// up to 45°.
    ///
    /// Those aboard turn with it, and so does every place on it that they have in mind. The game moves their bodies.
    pub fn set_deck(
        &mut self,
        name: &str,
        position: impl Into<[f32; 3]>,
        facing: impl Into<[f32; 3]>,
        up: impl Into<[f32; 3]>,
    ) -> Result<(), Error> {
        let [position, facing, up] = [position.into(), facing.into(), up.into()];
        let engine = self.command(Command::SetDeck(name, position, facing, up))?;
        let deck = engine.state.features.movement.decks.find(name)?;
        let position = engine.space.point_in("position", position)?;
        let facing = engine.space.direction_in("facing", facing)?;
        let up = engine.space.direction_in("up", up)?;
        if up.y < MIN_DECK_UP {
            return Err(Error::invalid("up", "a deck can tilt by no more than 45°"));
        }
        engine.place_deck(deck, Pose::new(position, up, facing));
        Ok(())
    }

    /// Removes a deck. Those who were aboard are on the level again.
    pub fn remove_deck(&mut self, name: &str) -> Result<(), Error> {
        let engine = self.command(Command::RemoveDeck(name))?;
        engine.remove_deck(engine.state.features.movement.decks.find(name)?);
        Ok(())
    }

    /// Says which deck an agent stands on, or with `None` that it is on the level. It then walks on that deck's mesh, and the
    /// velocity of its intent is over that deck.
    pub fn set_aboard(&mut self, agent: ActorId, deck: Option<&str>) -> Result<(), Error> {
        let engine = self.command(Command::SetAboard(agent, deck))?;
        let (_, def) = engine.agent(agent)?;
        if def.flies() {
            return Err(Error::invalid("agent", format!("`{}` flies, and stands on nothing", def.name)));
        }
        let deck = deck.map(|name| engine.state.features.movement.decks.find(name)).transpose()?;
        engine.state.board(agent.slot(), deck);
        Ok(())
    }

    /// The deck that an agent stands on.
    pub fn aboard(&self, agent: ActorId) -> Result<Option<&str>, Error> {
        let decks = &self.engine().state.features.movement.decks.0;
        Ok(self.engine().agent(agent)?.0.mover.deck.map(|deck| decks[usize::from(deck)].name.as_str()))
    }
}
