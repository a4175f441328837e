//! Checks a battle's state as a whole.

use std::collections::BTreeSet;

use super::driver::Phase;
use super::{Action, Battle};
use crate::base::error::Error;
use crate::base::validate::{Checked, require};

impl Battle {
    /// Checks that the state does not contradict itself: handles and tiles exist, no two living units share a tile, and
    /// every ticket that is held is on its holder's board.
    ///
    /// It is meant for tests, and takes time in proportion to the units and tickets. An [`Error::Inconsistent`] is a fault
    /// in fireteam, unless the battle came from a save that was edited.
    pub fn validate(&self) -> Result<(), Error> {
        self.check_references()
            .and_then(|()| self.check_units())
            .and_then(|()| self.check_tickets())
            .map_err(Error::Inconsistent)
    }

    /// Checks what stepping relies on. Every save must pass this.
    pub(super) fn check_references(&self) -> Checked {
        let state = &self.state;
        let map = &self.shared.map;
        require(state.next_team as usize <= state.teams.len(), "the next team does not exist")?;
        for (index, unit) in state.units.iter().enumerate() {
            require(unit.id.index() == index, "a unit's handle is not its index")?;
            require(map.is_open(unit.tile), "a unit is not on a floor")?;
            require(self.team_index(unit.team).is_ok(), "a unit's team has not been added")?;
        }

        let mut occupied = BTreeSet::new();
        require(self.field().living().all(|unit| occupied.insert(unit.tile)), "two living units share a tile")?;

        let is_between = state.phase == Phase::Between;
        require(is_between == state.activation.is_none(), "the phase does not match the activation")?;
        let Some(activation) = &state.activation else { return Ok(()) };
        if let Phase::ChooseReaction(reactor) | Phase::React(reactor) = state.phase {
            require((reactor as usize) < activation.reactors.len(), "the phase is for a reactor who does not exist")?;
        }
        let mut units = activation.reactors.iter().map(|reactor| reactor.unit).chain([activation.unit]);
        require(units.all(|unit| self.unit(unit).is_ok()), "a unit in the activation does not exist")?;
        let can_be_tried = |action| match action {
            Action::Move(to) => map.is_open(to),
            Action::Shoot(other) | Action::Heal(other) => self.unit(other).is_ok(),
            Action::Hide | Action::Hold | Action::Wait => true,
        };
        let mut actions = activation.plan.iter().flat_map(|plan| [plan.first, plan.second]);
        require(actions.all(can_be_tried), "the plan names a unit or a floor that does not exist")?;
        require(activation.path.iter().all(|tile| map.is_open(*tile)), "the declared path leaves the floor")
    }

    fn check_units(&self) -> Checked {
        require(self.state.units.iter().all(|unit| unit.health >= 0.0), "a unit's health is below zero")?;

        let Some(activation) = &self.state.activation else { return Ok(()) };
        let active = self.known_unit(activation.unit);
        require(active.is_alive() && active.has_acted, "the active unit is dead, or was not activated")?;
        let is_declared = self.state.phase != Phase::Declare;
        require(is_declared == activation.plan.is_some(), "the plan does not match the phase")?;
        let mut reactors = activation.reactors.iter().map(|reactor| self.known_unit(reactor.unit));
        require(reactors.all(|reactor| reactor.team != active.team), "a unit reacts to its own team")
    }

    fn check_tickets(&self) -> Checked {
        let tickets = &self.state.tickets;
        require(tickets.is_sorted_by(|a, b| a < b), "the tickets are out of order, or one is there twice")?;
        require(tickets.iter().all(|ticket| self.has_subject(*ticket)), "a ticket's subject does not exist")?;
        for unit in &self.state.units {
            let Some(ticket) = unit.ticket else { continue };
            require(unit.is_alive(), "a dead unit holds a ticket")?;
            let is_on_board = ticket.team == unit.team && tickets.binary_search(&ticket).is_ok();
            require(is_on_board, "a unit holds a ticket that is not on its team's board")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Team;
    use crate::squad::Ticket;
    use crate::tactics::Tile;
    use crate::tactics::battle::State;
    use crate::tactics::testing::battle;

    #[test]
    fn a_save_with_two_units_on_one_tile_is_refused() {
        let mut damaged = battle(&["s#.S"], 0);
        damaged.state.units[0].tile = damaged.state.units[1].tile;
        let error = battle(&["s#.S"], 0).load("save", &damaged.save()).unwrap_err();
        assert!(error.to_string().contains("two living units share a tile"), "{error}");
    }

    #[test]
    fn each_kind_of_contradiction_is_found() {
        let sound = battle(&["s#.S"], 0);
        assert_eq!(sound.validate(), Ok(()));
        let faults: [fn(&mut State); 6] = [
            |state| state.units[0].tile = Tile::new(1, 0),
            |state| state.units[0].tile = state.units[1].tile,
            |state| state.units[0].team = Team(7),
            |state| state.units[0].health = -1.0,
            |state| state.units[0].ticket = Some(Ticket { team: Team(0), kind: 0, subject: 1 }),
            |state| state.phase = Phase::Replan,
        ];
        for (index, fault) in faults.into_iter().enumerate() {
            let mut battle = sound.clone();
            fault(&mut battle.state);
            assert!(matches!(battle.validate(), Err(Error::Inconsistent(_))), "fault {index}");
        }
    }
}
