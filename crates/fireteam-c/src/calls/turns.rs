//! A battle's steps, and the choices in them.

use fireteam::Team;
use fireteam::tactics::{self, Choice, Plan, Prompt, Reaction, UnitId};

use super::battles::{Battle, Tile, unit_of};
use super::kinds::{ActionKind, StepKind};
use super::recordings::Recording;
use crate::boundary::{List, Outcome, invalid};

/// An action or a reaction. Units are numbered in the order that they were added.
#[doc(alias = "BattleAction")]
#[derive(Clone, Copy, Default)]
pub struct Action {
    pub kind: ActionKind,
    /// Whom it shoots or heals.
    pub unit: u32,
    /// Where it moves to.
    pub x: i16,
    pub y: i16,
    /// Leave it 0.
    #[allow(dead_code)] // it keeps the size that the struct was released with
    pub reserved: u32,
}

/// One step of a battle. One that is waiting has the AI's suggestion filled in, and is what ft_battle_answer() takes.
#[doc(alias = "BattleStep")]
#[derive(Default)]
pub struct Step {
    pub kind: StepKind,
    pub team: u32,
    pub unit: u32,
    pub first: Action,
    pub second: Action,
    /// What came of an action or a reaction.
    pub chance: f32,
    pub damage: f32,
    pub healing: f32,
    /// It killed its target.
    pub is_kill: bool,
}

/// What a tile is worth to a unit.
#[doc(alias = "BattleHeat")]
pub struct Heat {
    pub tile: Tile,
    /// The move there, or for the unit's own tile, the best that it can do on it.
    pub action: Action,
    pub score: f32,
}

impl Action {
    fn of(kind: ActionKind) -> Self {
        Self { kind, ..Self::default() }
    }

    fn action(self, battle: &Battle) -> Outcome<tactics::Action> {
        Ok(match self.kind {
            ActionKind::Wait => tactics::Action::Wait,
            ActionKind::Move => tactics::Action::Move(tactics::Tile::new(self.x, self.y)),
            ActionKind::Shoot => tactics::Action::Shoot(unit_of(battle, self.unit)?),
            ActionKind::Heal => tactics::Action::Heal(unit_of(battle, self.unit)?),
            ActionKind::Hide => tactics::Action::Hide,
            ActionKind::Hold => tactics::Action::Hold,
            ActionKind::Dodge => return Err(invalid("kind", "a dodge is a reaction")),
        })
    }

    fn reaction(self) -> Outcome<Reaction> {
        match self.kind {
            ActionKind::Wait => Ok(Reaction::None),
            ActionKind::Shoot => Ok(Reaction::Shoot),
            ActionKind::Dodge => Ok(Reaction::Dodge),
            _ => Err(invalid("kind", "a reaction is to wait, to shoot or to dodge")),
        }
    }
}

impl From<tactics::Action> for Action {
    fn from(action: tactics::Action) -> Self {
        match action {
            tactics::Action::Move(tile) => Self { x: tile.x, y: tile.y, ..Self::of(ActionKind::Move) },
            tactics::Action::Shoot(unit) => Self { unit: unit.index() as u32, ..Self::of(ActionKind::Shoot) },
            tactics::Action::Heal(unit) => Self { unit: unit.index() as u32, ..Self::of(ActionKind::Heal) },
            tactics::Action::Hide => Self::of(ActionKind::Hide),
            tactics::Action::Hold => Self::of(ActionKind::Hold),
            _ => Self::of(ActionKind::Wait),
        }
    }
}

impl From<Reaction> for Action {
    fn from(reaction: Reaction) -> Self {
        Self::of(match reaction {
            Reaction::Shoot => ActionKind::Shoot,
            Reaction::Dodge => ActionKind::Dodge,
            _ => ActionKind::Wait,
        })
    }
}

fn of_unit(battle: &Battle, kind: StepKind, unit: UnitId, choice: Option<Choice>) -> Step {
    let Team(team) = battle.unit(unit).map_or(Team(0), |unit| unit.team);
    let step = Step { kind, team: team.into(), unit: unit.index() as u32, ..Step::default() };
    match choice {
        Some(Choice::Plan(plan)) => Step { first: plan.first.into(), second: plan.second.into(), ..step },
        Some(Choice::Reaction(reaction)) => Step { first: reaction.into(), ..step },
        Some(Choice::Second(second)) => Step { second: second.into(), ..step },
        _ => step,
    }
}

fn flattened(battle: &Battle, step: &tactics::Step) -> Step {
    use tactics::Step::{Acted, Activated, Declared, Reacted, ReactionChosen, Replanned, RoundEnded, Waiting};
    let of = |kind, unit, choice| of_unit(battle, kind, unit, choice);
    let with = |step: Step, &tactics::Outcome { chance, damage, healing, is_kill, .. }: &_| Step {
        chance,
        damage,
        healing,
        is_kill,
        ..step
    };
    match *step {
        Activated { unit, .. } => of(StepKind::Activated, unit, None),
        Declared { unit, plan, .. } => of(StepKind::Declared, unit, Some(Choice::Plan(plan))),
        ReactionChosen { unit, reaction, .. } => of(StepKind::ReactionChosen, unit, Some(Choice::Reaction(reaction))),
        Replanned { unit, second, .. } => of(StepKind::Replanned, unit, Some(Choice::Second(second))),
        Acted { unit, action, ref outcome, .. } => {
            with(Step { first: action.into(), ..of(StepKind::Acted, unit, None) }, outcome)
        }
        Reacted { unit, reaction, ref outcome, .. } => {
            with(of(StepKind::Reacted, unit, Some(Choice::Reaction(reaction))), outcome)
        }
        RoundEnded { .. } => Step { kind: StepKind::RoundEnded, ..Step::default() },
        Waiting(prompt) => match (prompt, battle.suggestion()) {
            (_, Some(Choice::Unit(unit))) => of(StepKind::WaitingForUnit, unit, None),
            (Prompt::Plan(unit), choice) => of(StepKind::WaitingForPlan, unit, choice),
            (Prompt::Reaction(unit), choice) => of(StepKind::WaitingForReaction, unit, choice),
            (Prompt::Second(unit), choice) => of(StepKind::WaitingForSecond, unit, choice),
            _ => Step::default(),
        },
        _ => Step::default(),
    }
}

/// Plays one step.
pub fn battle_step(battle: &mut Battle) -> Outcome<Step> {
    let played = battle.step();
    Ok(flattened(battle, &played))
}

/// Starts to record a battle, which must then be played by ft_recording_step_battle().
pub fn recording_of_battle(battle: &Battle, steps_per_second: u32) -> Outcome<Recording> {
    Ok(Recording::of_battle(battle, steps_per_second))
}

/// Plays a battle's next step, and records that with whatever the game has done to it since the last.
pub fn recording_step_battle(recording: &mut Recording, battle: &mut Battle) -> Outcome<Step> {
    let played = recording.step_battle(battle);
    Ok(flattened(battle, &played))
}

/// Answers a step that is waiting.
pub fn battle_answer(battle: &mut Battle, answer: Step) -> Outcome {
    let Step { unit, first, second, .. } = answer;
    let choice = match battle.prompt() {
        Some(Prompt::Plan(_)) => Choice::Plan(Plan { first: first.action(battle)?, second: second.action(battle)? }),
        Some(Prompt::Reaction(_)) => Choice::Reaction(first.reaction()?),
        Some(Prompt::Second(_)) => Choice::Second(second.action(battle)?),
        _ => Choice::Unit(unit_of(battle, unit)?),
    };
    Ok(battle.answer(choice)?)
}

/// The activation that is under way, as the steps that have been chosen in it: the unit's, and then each reaction.
pub fn battle_activation(battle: &Battle, steps: List<Step>) -> Outcome {
    let own = battle.active().map(|(unit, plan)| {
        let kind = if plan.is_some() { StepKind::Declared } else { StepKind::Activated };
        of_unit(battle, kind, unit, plan.map(Choice::Plan))
    });
    let chosen = |(unit, reaction)| of_unit(battle, StepKind::ReactionChosen, unit, Some(Choice::Reaction(reaction)));
    steps.fill(own.into_iter().chain(battle.reactions().map(chosen)))
}

/// All that a unit could do from a tile: its own, or the one that its first action leads to.
pub fn battle_legal_actions(battle: &Battle, unit: u32, x: i16, y: i16, actions: List<Action>) -> Outcome {
    actions
        .fill(battle.legal_actions_from(unit_of(battle, unit)?, tactics::Tile::new(x, y))?.into_iter().map(Into::into))
}

/// The tiles that a unit would cross in a move, from its own on. There are none if that is too far.
pub fn battle_path(battle: &Battle, unit: u32, to: Tile, tiles: List<Tile>) -> Outcome {
    tiles.fill(battle.path(unit_of(battle, unit)?, to.into())?.iter().map(|tile| Tile { x: tile.x, y: tile.y }))
}

/// The chance that a unit would have of hitting another from a tile.
pub fn battle_hit_chance(battle: &Battle, shooter: u32, from: Tile, target: u32) -> Outcome<f32> {
    Ok(battle.hit_chance(unit_of(battle, shooter)?, from.into(), unit_of(battle, target)?)?)
}

/// The chance that a unit's reaction to the active one would have.
pub fn battle_reaction_chance(battle: &Battle, unit: u32) -> Outcome<f32> {
    Ok(battle.reaction_chance(unit_of(battle, unit)?)?)
}

/// What each tile in range would be worth to a unit if it were activated now. Its own comes first.
pub fn battle_heat_map(battle: &Battle, unit: u32, tiles: List<Heat>) -> Outcome {
    let heat = |heat: &tactics::Heat| Heat {
        tile: Tile { x: heat.tile.x, y: heat.tile.y },
        action: heat.action.into(),
        score: heat.score,
    };
    tiles.fill(battle.heat_map(unit_of(battle, unit)?)?.tiles().iter().map(heat))
}
