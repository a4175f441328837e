//! The order of play: rounds, activations, and the steps of each.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::heat::Planner;
use super::{
    Action, Battle, Choice, HeatMap, Outcome, Plan, Posture, Prompt, Reaction, Scored, Step, Tile, Unit, UnitId,
};
use crate::base::error::Error;
use crate::base::math;

/// When a unit plans for the damage of the reactions to come, it assumes that it keeps at least this share of its health.
/// At zero it would plan as if it were dead, and more would hide the danger from it.
const MIN_EXPECTED_HEALTH: f32 = 0.1;

/// What the next step is. A number is an index in [`Activation::reactors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    Between,
    Declare,
    ChooseReaction(u32),
    Replan,
    First,
    React(u32),
    Second,
}

/// One unit's two actions, and the enemies' reactions to them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Activation {
    pub(super) unit: UnitId,
    pub(super) plan: Option<Plan>,
    /// Where the unit is during its first action.
    pub(super) path: Vec<Tile>,
    /// The enemies who may react, in order of initiative.
    pub(super) reactors: Vec<Reactor>,
}

/// An enemy who sees the active unit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Reactor {
    pub(super) unit: UnitId,
    /// `None` until the unit has chosen.
    pub(super) reaction: Option<Reaction>,
}

/// A sort key that puts the highest initiative first, and then the unit that was added first.
fn initiative(unit: &Unit) -> impl Ord + use<> {
    (Reverse(unit.kind.initiative.to_bits()), unit.id)
}

/// Where a unit is after an action.
fn tile_after(unit: &Unit, action: Action) -> Tile {
    if let Action::Move(to) = action { to } else { unit.tile }
}

impl Battle {
    /// Whether the rounds are up, a team has enough points, or only one has anyone left.
    pub fn is_over(&self) -> bool {
        let state = &self.state;
        let mut living = self.field().living();
        let is_alone = living.next().is_none_or(|first| living.all(|other| other.team == first.team));
        state.phase == Phase::Between
            && (is_alone
                || state.round > state.options.rounds
                || self.scores().any(|(_, score)| score >= state.options.points))
    }

    /// The choice that the next step needs, whoever is to make it.
    pub fn prompt(&self) -> Option<Prompt> {
        let Some(activation) = &self.state.activation else {
            let teams =
                self.state.teams.iter().cycle().skip(self.state.next_team as usize).take(self.state.teams.len());
            let mut teams = teams.map(|team_state| team_state.team).filter(|_| !self.is_over());
            let is_ready = |team: &_| self.field().living().any(|unit| unit.team == *team && !unit.has_acted);
            return teams.find(is_ready).map(Prompt::Unit);
        };
        let unit = self.known_unit(activation.unit);
        match self.state.phase {
            Phase::Declare => Some(Prompt::Plan(unit.id)),
            Phase::ChooseReaction(at) => Some(Prompt::Reaction(activation.reactors[at as usize].unit)),
            Phase::Replan => Some(Prompt::Second(unit.id)),
            Phase::Second if !self.is_legal(unit, unit.tile, activation.plan?.second) => Some(Prompt::Second(unit.id)),
            _ => None,
        }
    }

    /// What the AI would answer to the [`prompt`](Self::prompt).
    pub fn suggestion(&self) -> Option<Choice> {
        Some(self.think(self.prompt()?)?.0)
    }

    /// The heat map that a unit would build if it were activated now, with the ticket that it has.
    pub fn heat_map(&self, unit: UnitId) -> Result<HeatMap, Error> {
        self.unit(unit).map(|unit| Planner::new(self, unit, unit.tile, unit.health).heat_map(true))
    }

    /// Answers the [`prompt`](Self::prompt), for the next step to carry out. It works for any team, human or not.
    pub fn answer(&mut self, choice: Choice) -> Result<(), Error> {
        let is_legal = match (self.prompt(), choice) {
            (Some(Prompt::Unit(team)), Choice::Unit(unit)) => {
                self.unit(unit).is_ok_and(|unit| unit.team == team && unit.is_alive() && !unit.has_acted)
            }
            (Some(Prompt::Plan(unit)), Choice::Plan(Plan { first, second })) => {
                let unit = self.known_unit(unit);
                self.is_legal(unit, unit.tile, first) && self.is_legal(unit, tile_after(unit, first), second)
            }
            (Some(Prompt::Reaction(unit)), Choice::Reaction(reaction)) => {
                reaction != Reaction::Shoot || self.reaction_shot(self.known_unit(unit)).is_some()
            }
            (Some(Prompt::Second(unit)), Choice::Second(second)) => {
                self.is_legal(self.known_unit(unit), self.second_tile(unit), second)
            }
            (Some(prompt), _) => {
                return Err(Error::invalid(
                    "choice",
                    format!("{} does not answer the prompt for {}", choice.describe(), prompt.describe()),
                ));
            }
            (None, _) => return Err(Error::invalid("choice", "the next step needs none")),
        };
        if !is_legal {
            return Err(Error::invalid("choice", format!("{} is not legal", choice.describe())));
        }
        self.state.answer = Some(choice);
        Ok(())
    }

    /// Plays one step, and says what it was, for the game to show.
    pub fn step(&mut self) -> Step {
        let mut choice = None;
        if let Some(prompt) = self.prompt() {
            choice = self.state.answer.take();
            if choice.is_none() {
                if self.is_for_human(prompt) {
                    return Step::Waiting(prompt);
                }
                choice = self.decide(prompt);
            }
        }
        let step = match (choice, self.state.activation.take()) {
            (Some(Choice::Unit(unit)), _) => self.activate(unit),
            (_, None) if self.is_over() => Step::Over,
            (_, None) => self.end_round(),
            (choice, Some(activation)) => self.continue_activation(activation, choice),
        };
        self.skip_idle_phases();
        debug_assert_eq!(self.state.phase == Phase::Between, self.state.activation.is_none());
        step
    }

    /// Lets the AI answer a prompt, and keeps the heat map that it built, if any.
    fn decide(&mut self, prompt: Prompt) -> Option<Choice> {
        let (choice, heat) = self.think(prompt)?;
        if let Some(heat) = heat {
            self.heat = Some(Arc::new(heat));
        }
        Some(choice)
    }

    fn is_for_human(&self, prompt: Prompt) -> bool {
        let team = match prompt {
            Prompt::Unit(team) => team,
            Prompt::Plan(unit) | Prompt::Reaction(unit) | Prompt::Second(unit) => self.known_unit(unit).team,
        };
        self.team_index(team).is_ok_and(|index| self.state.teams[index].is_human)
    }

    /// Where the active unit takes its second action from.
    fn second_tile(&self, unit: UnitId) -> Tile {
        self.state
            .activation
            .as_ref()
            .and_then(|activation| activation.path.last().copied())
            .unwrap_or(self.known_unit(unit).tile)
    }

    /// The AI's answer to a prompt, with the heat map behind it.
    fn think(&self, prompt: Prompt) -> Option<(Choice, Option<HeatMap>)> {
        Some(match prompt {
            Prompt::Unit(team) => {
                let ready = self.field().living().filter(|unit| unit.team == team && !unit.has_acted);
                (Choice::Unit(ready.min_by_key(|unit| initiative(unit))?.id), None)
            }
            Prompt::Plan(unit) => {
                let unit = self.known_unit(unit);
                let planner = Planner::new(self, unit, unit.tile, unit.health);
                let heat = planner.heat_map(true);
                let second = planner.moved(tile_after(unit, heat.best().action)).heat_map(false).best().action;
                (Choice::Plan(Plan { first: heat.best().action, second }), Some(heat))
            }
            Prompt::Reaction(unit) => (Choice::Reaction(self.choose_reaction(self.known_unit(unit))), None),
            Prompt::Second(id) => {
                // Until the reactions have been carried out, the unit plans for the health that they are likely to leave it.
                let shooters = self.reactions().filter(|(_, reaction)| *reaction == Reaction::Shoot);
                let shots = shooters
                    .filter(|_| self.state.phase == Phase::Replan)
                    .filter_map(|(unit, _)| self.reaction_shot(self.known_unit(unit)));
                let damage: f32 = shots.map(|shot| self.chance(&shot) * self.damage(&shot)).sum();
                let unit = self.known_unit(id);
                let health = math::max(unit.health - damage, MIN_EXPECTED_HEALTH * unit.health);
                let heat = Planner::new(self, unit, self.second_tile(id), health).heat_map(false);
                (Choice::Second(heat.best().action), Some(heat))
            }
        })
    }

    fn activate(&mut self, id: UnitId) -> Step {
        let unit = &mut self.state.units[id.index()];
        debug_assert!(unit.is_alive() && !unit.has_acted);
        unit.has_acted = true;
        unit.posture = Posture::Standing;
        self.state.next_team =
            self.team_index(self.known_unit(id).team).map_or(0, |index| (index + 1) % self.state.teams.len()) as u32;
        self.take_ticket(id);
        self.state.activation = Some(Activation { unit: id, plan: None, path: Vec::new(), reactors: Vec::new() });
        self.state.phase = Phase::Declare;
        self.heat = None;
        Step::Activated { unit: id }
    }

    /// Plays the next step of an activation, after storing the choice that the step needed.
    fn continue_activation(&mut self, mut activation: Activation, choice: Option<Choice>) -> Step {
        let unit = activation.unit;
        let phase = self.state.phase;

        match (choice, phase) {
            (Some(Choice::Plan(plan)), _) => self.declare(&mut activation, plan),
            (Some(Choice::Second(second)), _) => {
                if let Some(plan) = &mut activation.plan {
                    plan.second = second;
                }
            }
            (Some(Choice::Reaction(reaction)), Phase::ChooseReaction(at)) => {
                activation.reactors[at as usize].reaction = Some(reaction)
            }
            _ => {}
        }
        let reactor = match phase {
            Phase::ChooseReaction(at) | Phase::React(at) => activation.reactors[at as usize],
            _ => Reactor { unit, reaction: None },
        };
        let reaction = reactor.reaction.unwrap_or(Reaction::None);
        let plan = activation.plan.unwrap_or(Plan { first: Action::Wait, second: Action::Wait });
        self.state.activation = Some(activation);
        let (step, next) = match phase {
            Phase::Between | Phase::Declare => (Step::Declared { unit, plan }, Phase::ChooseReaction(0)),
            Phase::ChooseReaction(at) => {
                (Step::ReactionChosen { unit: reactor.unit, reaction }, Phase::ChooseReaction(at + 1))
            }
            Phase::Replan => (Step::Replanned { unit, second: plan.second }, Phase::First),
            Phase::First => (self.act(unit, plan.first), Phase::React(0)),
            Phase::React(at) => (self.react(reactor.unit, reaction), Phase::React(at + 1)),
            Phase::Second => (self.act(unit, plan.second), Phase::Between),
        };
        self.state.phase = next;
        step
    }

    /// Stores a plan, and finds the enemies who may react to it.
    fn declare(&self, activation: &mut Activation, plan: Plan) {
        let unit = self.known_unit(activation.unit);
        let field = self.field();
        activation.plan = Some(plan);
        activation.path = match plan.first {
            Action::Move(to) => self.range(unit, unit.tile).path(to),
            _ => vec![unit.tile],
        };
        let watched = &activation.path[..if self.state.options.watch_paths { activation.path.len() } else { 1 }];
        let sees = |other: &&Unit| {
            other.team != unit.team && watched.iter().any(|tile| self.rules().sees(field, other, *tile))
        };
        activation.reactors =
            field.living().filter(sees).map(|other| Reactor { unit: other.id, reaction: None }).collect();
        activation.reactors.sort_by_key(|reactor| initiative(self.known_unit(reactor.unit)));
    }

    fn act(&mut self, unit: UnitId, action: Action) -> Step {
        let outcome = self.carry_out(unit, action);
        self.review_tickets();
        Step::Acted { unit, action, outcome }
    }

    fn react(&mut self, unit: UnitId, reaction: Reaction) -> Step {
        let shot = self
            .reaction_shot(self.known_unit(unit))
            .filter(|_| reaction == Reaction::Shoot)
            .map(|shot| self.outcome_if_hit(&shot));
        let posture = &mut self.state.units[unit.index()].posture;
        if shot.is_some() && *posture == Posture::Hiding {
            *posture = Posture::Standing;
        }
        let outcome = shot.map_or_else(Outcome::default, |hit| self.roll(hit));
        self.review_tickets();
        Step::Reacted { unit, reaction, outcome }
    }

    /// Passes over the phases in which nothing is left to do, so that each step has something to show.
    fn skip_idle_phases(&mut self) {
        while let Some(activation) = &self.state.activation {
            let is_able = |Reactor { unit, reaction }| match reaction {
                _ if !self.known_unit(unit).is_alive() => false,
                Some(Reaction::Shoot) => self.reaction_shot(self.known_unit(unit)).is_some(),
                reaction => reaction == Some(Reaction::Dodge),
            };
            self.state.phase = match self.state.phase {
                Phase::Between => {
                    self.state.activation = None;
                    return;
                }
                _ if !self.known_unit(activation.unit).is_alive() => Phase::Between,
                Phase::ChooseReaction(at) if at as usize == activation.reactors.len() => Phase::Replan,
                Phase::React(at) if at as usize == activation.reactors.len() => Phase::Second,
                Phase::React(at) if !is_able(activation.reactors[at as usize]) => Phase::React(at + 1),
                _ => return,
            };
        }
    }

    fn end_round(&mut self) -> Step {
        let field = self.field();
        let round = self.state.round;
        let holder = |objective: usize| {
            let mut teams = field.on_objective(objective).map(|unit| unit.team);
            let team = teams.next().filter(|first| teams.all(|other| other == *first))?;
            Some(Scored { objective, team, points: self.rules().points(field, objective) })
        };
        let scored = Vec::from_iter((0..field.map.objectives().len()).filter_map(holder));
        for team_state in &mut self.state.teams {
            let own = scored.iter().filter(|scored| scored.team == team_state.team);
            team_state.score = own.fold(team_state.score, |score, scored| score.saturating_add(scored.points));
        }
        for unit in &mut self.state.units {
            unit.has_acted = false;
        }
        self.state.round = round.saturating_add(1);
        self.review_tickets();
        Step::RoundEnded { round, scored }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tactics::testing::{FIRST, battle};

    /// Plays one round, and returns the index of each unit that was activated.
    fn play_round(battle: &mut Battle) -> Vec<usize> {
        let mut order = Vec::new();
        loop {
            match battle.step() {
                Step::Activated { unit } => order.push(unit.index()),
                Step::RoundEnded { .. } | Step::Over => return order,
                _ => {}
            }
        }
    }

    #[test]
    fn teams_alternate_by_initiative_and_the_larger_finishes_the_round() {
        let mut battle = battle(&["ssqs#SQ"], 0);
        assert_eq!(play_round(&mut battle), [2, 5, 0, 4, 1, 3]);
        // Team 0 played last, so team 1 begins. The dead are passed over.
        battle.state.units[0].health = 0.0;
        assert_eq!(play_round(&mut battle), [5, 2, 4, 1, 3]);
    }

    #[test]
    fn an_activation_has_its_phases_in_order_and_only_enemies_who_see_it_react() {
        let mut battle = battle(&["s...S", "....Q", "#####", "....S"], 0);
        let wait = Action::Wait;
        let choices = [
            Choice::Unit(FIRST),
            Choice::Plan(Plan { first: wait, second: wait }),
            Choice::Reaction(Reaction::None),
            Choice::Reaction(Reaction::Dodge),
            Choice::Second(wait),
        ];
        let mut prompts = Vec::new();
        for choice in choices {
            prompts.extend(battle.prompt());
            battle.answer(choice).unwrap();
            battle.step();
        }
        assert_eq!(
            prompts[1..],
            [Prompt::Plan(FIRST), Prompt::Reaction(UnitId(2)), Prompt::Reaction(UnitId(1)), Prompt::Second(FIRST)]
        );

        // The reactor who chose to do nothing gets no step.
        let mut phases = Vec::new();
        while battle.active().is_some() {
            phases.push(battle.state.phase);
            battle.step();
        }
        assert_eq!(phases, [Phase::First, Phase::React(1), Phase::Second]);
    }
}
