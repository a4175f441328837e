//! Turn-based battles, under the default rules.

use std::ffi::c_char;

use fireteam::tactics::{Action, Battle, BattleDef, Choice, Map, Plan, Prompt, Reaction, Step, Tile, UnitId};

use crate::actors::team_of;
use crate::boundary::{
    Fault, FtResult, Growing, Outcome, give, give_struct, give_structs, guard, invalid, needed, offer, slice, take,
    text,
};
use crate::handles::{FtHandle, copy, create, with};
use crate::kinds::Numbered;

/// A battle's settings.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtBattleDef {
    pub size: u32,
    /// The default is 10.
    pub rounds: u32,
    pub seed: u64,
    /// The score that ends it sooner.
    pub points: u32,
    /// A flag: an enemy may react to any tile of a move.
    pub watch_paths: u32,
}

/// What a unit can do, and how it can react: by waiting, shooting or dodging.
#[repr(u32)]
pub enum FtActionKind {
    Wait = 0,
    Move = 1,
    Shoot = 2,
    Heal = 3,
    Hide = 4,
    Hold = 5,
    Dodge = 6,
}

/// An action or a reaction. Units are numbered in the order that they were added.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtAction {
    /// An FtActionKind.
    pub kind: u32,
    /// Whom it shoots or heals.
    pub unit: u32,
    /// Where it moves to.
    pub x: i16,
    pub y: i16,
    /// Leave it 0. This struct is held in others, so it cannot grow.
    pub reserved: u32,
}

/// What a step did. An action or a reaction is in `first`, and a second action that is planned is in `second`.
#[repr(u32)]
pub enum FtStepKind {
    Over = 0,
    RoundEnded = 1,
    Activated = 2,
    Declared = 3,
    ReactionChosen = 4,
    Replanned = 5,
    Acted = 6,
    Reacted = 7,
    /// A human has to answer with a `unit` of the `team`.
    WaitingForUnit = 8,
    /// With `first` and `second`.
    WaitingForPlan = 9,
    /// With `first`.
    WaitingForReaction = 10,
    /// With `second`.
    WaitingForSecond = 11,
}

/// One step of a battle. One that is waiting has the AI's suggestion filled in, and is what ft_battle_answer() takes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtStep {
    pub size: u32,
    /// An FtStepKind.
    pub kind: u32,
    pub team: u32,
    pub unit: u32,
    pub first: FtAction,
    pub second: FtAction,
    /// What came of an action or a reaction.
    pub chance: f32,
    pub damage: f32,
    pub healing: f32,
}

/// A unit as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtUnit {
    pub size: u32,
    pub team: u32,
    pub x: i16,
    pub y: i16,
    pub health: f32,
    /// An FtPosture.
    pub posture: u32,
    /// A flag: it has been activated in this round.
    pub has_acted: u32,
}

unsafe impl Growing for FtBattleDef {}
unsafe impl Growing for FtStep {}
unsafe impl Growing for FtUnit {}

/// The actions and the reactions that are no more than their kinds.
const PLAIN: [(u32, Action); 3] = [
    (FtActionKind::Wait as u32, Action::Wait),
    (FtActionKind::Hide as u32, Action::Hide),
    (FtActionKind::Hold as u32, Action::Hold),
];
const REACTIONS: [(u32, Reaction); 3] = [
    (FtActionKind::Wait as u32, Reaction::None),
    (FtActionKind::Shoot as u32, Reaction::Shoot),
    (FtActionKind::Dodge as u32, Reaction::Dodge),
];

fn unit_of(battle: &Battle, unit: u32) -> Outcome<UnitId> {
    battle
        .field()
        .units
        .get(unit as usize)
        .map(|unit| unit.id)
        .ok_or_else(|| Fault(FtResult::Stale, format!("there is no unit {unit}")))
}

impl FtAction {
    fn of<T: PartialEq>(table: &[(u32, T)], value: &T) -> Self {
        Self {
            kind: table.iter().find(|(_, known)| known == value).map_or(0, |(kind, _)| *kind),
            unit: 0,
            x: 0,
            y: 0,
            reserved: 0,
        }
    }

    fn among<T: Copy>(self, table: &[(u32, T)]) -> Outcome<T> {
        table
            .iter()
            .find(|(kind, _)| *kind == self.kind)
            .map(|(_, value)| *value)
            .ok_or_else(|| invalid("kind", "it is not one that can be chosen now"))
    }

    fn action(self, battle: &Battle) -> Outcome<Action> {
        match self.kind {
            kind if kind == FtActionKind::Move as u32 => Ok(Action::Move(Tile::new(self.x, self.y))),
            kind if kind == FtActionKind::Shoot as u32 => unit_of(battle, self.unit).map(Action::Shoot),
            kind if kind == FtActionKind::Heal as u32 => unit_of(battle, self.unit).map(Action::Heal),
            _ => self.among(&PLAIN),
        }
    }
}

impl From<Action> for FtAction {
    fn from(action: Action) -> Self {
        let plain = Self::of(&PLAIN, &action);
        match action {
            Action::Move(Tile { x, y, .. }) => Self { kind: FtActionKind::Move as u32, x, y, ..plain },
            Action::Shoot(unit) => Self { kind: FtActionKind::Shoot as u32, unit: unit.index() as u32, ..plain },
            Action::Heal(unit) => Self { kind: FtActionKind::Heal as u32, unit: unit.index() as u32, ..plain },
            _ => plain,
        }
    }
}

fn flattened(battle: &Battle, step: &Step) -> FtStep {
    use FtStepKind as Kind;
    let of = |kind: Kind, unit: UnitId, choice: Option<Choice>| {
        let team = battle.unit(unit).map_or(0, |unit| unit.team.0.into());
        let flat = FtStep { kind: kind as u32, team, unit: unit.index() as u32, ..FtStep::zeroed() };
        match choice {
            Some(Choice::Plan(plan)) => FtStep { first: plan.first.into(), second: plan.second.into(), ..flat },
            Some(Choice::Reaction(reaction)) => FtStep { first: FtAction::of(&REACTIONS, &reaction), ..flat },
            Some(Choice::Second(second)) => FtStep { second: second.into(), ..flat },
            _ => flat,
        }
    };
    let with = |flat: FtStep, outcome: &fireteam::tactics::Outcome| FtStep {
        chance: outcome.chance,
        damage: outcome.damage,
        healing: outcome.healing,
        ..flat
    };
    match *step {
        Step::Activated { unit, .. } => of(Kind::Activated, unit, None),
        Step::Declared { unit, plan, .. } => of(Kind::Declared, unit, Some(Choice::Plan(plan))),
        Step::ReactionChosen { unit, reaction, .. } => of(Kind::ReactionChosen, unit, Some(Choice::Reaction(reaction))),
        Step::Replanned { unit, second, .. } => of(Kind::Replanned, unit, Some(Choice::Second(second))),
        Step::Acted { unit, action, ref outcome, .. } => {
            with(FtStep { first: action.into(), ..of(Kind::Acted, unit, None) }, outcome)
        }
        Step::Reacted { unit, reaction, ref outcome, .. } => {
            with(of(Kind::Reacted, unit, Some(Choice::Reaction(reaction))), outcome)
        }
        Step::RoundEnded { .. } => FtStep { kind: Kind::RoundEnded as u32, ..FtStep::zeroed() },
        Step::Waiting(prompt) => match (prompt, battle.suggestion()) {
            (_, Some(Choice::Unit(unit))) => of(Kind::WaitingForUnit, unit, None),
            (Prompt::Plan(unit), choice) => of(Kind::WaitingForPlan, unit, choice),
            (Prompt::Reaction(unit), choice) => of(Kind::WaitingForReaction, unit, choice),
            (Prompt::Second(unit), choice) => of(Kind::WaitingForSecond, unit, choice),
            _ => FtStep::zeroed(),
        },
        _ => FtStep { kind: Kind::Over as u32, ..FtStep::zeroed() },
    }
}

/// Makes a battle with nobody in it. The map is lines of `.` floor, `#` wall, `+` cover and `*` objective.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_create(
    library: FtHandle,
    map: *const c_char,
    def: *const FtBattleDef,
    battle: Option<&mut FtHandle>,
) -> FtResult {
    guard(|| {
        create(battle, || {
            let (rows, given) = unsafe { (text("map", map)?, take("def", def)?) };
            let mut def = BattleDef::default().seed(given.seed).watch_paths(given.watch_paths != 0);
            if given.rounds != 0 {
                def = def.rounds(given.rounds);
            }
            if given.points != 0 {
                def = def.points(given.points);
            }
            Ok(Battle::new(
                copy(library)?,
                Map::parse(rows.lines()).map_err(|error| invalid("map", &error.to_string()))?,
                def,
            ))
        })
    })
}

/// Copies a battle, to keep or to try something on.
#[unsafe(no_mangle)]
pub extern "C" fn ft_battle_clone(battle: FtHandle, clone: Option<&mut FtHandle>) -> FtResult {
    guard(|| create(clone, || copy::<Battle>(battle)))
}

/// Adds a team with a doctrine such as `teamwork`. With the flag, a human makes its choices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_add_team(
    battle: FtHandle,
    team: u32,
    doctrine: *const c_char,
    human: u32,
) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| {
            battle.add_team(team_of(team)?, unsafe { text("doctrine", doctrine) }?)?;
            Ok(battle.set_human(team_of(team)?, human != 0)?)
        })
    })
}

/// Adds a unit such as `soldier`. `unit` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_add_unit(
    battle: FtHandle,
    definition: *const c_char,
    team: u32,
    x: i16,
    y: i16,
    unit: Option<&mut u32>,
) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| {
            offer(
                unit,
                battle.add_unit(unsafe { text("definition", definition) }?, team_of(team)?, Tile::new(x, y))?.index()
                    as u32,
            );
            Ok(())
        })
    })
}

/// Plays one step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_step(battle: FtHandle, step: *mut FtStep) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| unsafe {
            take("step", step)?;
            let played = battle.step();
            give_struct(flattened(battle, &played), step)
        })
    })
}

/// Answers a step that is waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_answer(battle: FtHandle, answer: *const FtStep) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| {
            let FtStep { unit, first, second, .. } = unsafe { take("answer", answer) }?;
            let choice = match battle.prompt() {
                Some(Prompt::Plan(_)) => {
                    Choice::Plan(Plan { first: first.action(battle)?, second: second.action(battle)? })
                }
                Some(Prompt::Reaction(_)) => Choice::Reaction(first.among(&REACTIONS)?),
                Some(Prompt::Second(_)) => Choice::Second(second.action(battle)?),
                _ => Choice::Unit(unit_of(battle, unit)?),
            };
            Ok(battle.answer(choice)?)
        })
    })
}

/// All that a unit could do from a tile: its own, or the one that its first action leads to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_legal_actions(
    battle: FtHandle,
    unit: u32,
    x: i16,
    y: i16,
    actions: *mut FtAction,
    capacity: usize,
    count: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| unsafe {
            give(
                &Vec::from_iter(
                    battle.legal_actions_from(unit_of(battle, unit)?, Tile::new(x, y))?.into_iter().map(Into::into),
                ),
                actions,
                capacity,
                count,
            )
        })
    })
}

/// Every unit, the dead too. Set the first one's `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_units(
    battle: FtHandle,
    units: *mut FtUnit,
    capacity: usize,
    count: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| {
            let all = battle.field().units.iter().map(|unit| FtUnit {
                size: 0,
                team: unit.team.0.into(),
                x: unit.tile.x,
                y: unit.tile.y,
                health: unit.health,
                posture: unit.posture.number(),
                has_acted: unit.has_acted.into(),
            });
            unsafe { give_structs(all, units, capacity, count) }
        })
    })
}

/// A team's points. `leads`, which may be NULL, is a flag for being ahead, and at the end, for having won.
#[unsafe(no_mangle)]
pub extern "C" fn ft_battle_score(
    battle: FtHandle,
    team: u32,
    points: Option<&mut u32>,
    leads: Option<&mut u32>,
) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| {
            let team = team_of(team)?;
            *needed("points", points)? = battle
                .scores()
                .find(|(known, _)| *known == team)
                .ok_or_else(|| invalid("team", "it has not been added"))?
                .1;
            offer(leads, (battle.leader() == Some(team)).into());
            Ok(())
        })
    })
}

/// A hash of all that affects its future.
#[unsafe(no_mangle)]
pub extern "C" fn ft_battle_state_hash(battle: FtHandle, hash: Option<&mut u64>) -> FtResult {
    guard(|| with(battle, |battle: &mut Battle| needed("hash", hash).map(|hash| *hash = battle.state_hash())))
}

/// The bytes of a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_save(
    battle: FtHandle,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| with(battle, |battle: &mut Battle| unsafe { give(&battle.save(), bytes, capacity, length) }))
}

/// Takes a save of a battle on the same map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_battle_load(battle: FtHandle, bytes: *const u8, length: usize) -> FtResult {
    guard(|| {
        with(battle, |battle: &mut Battle| Ok(battle.load("the save", unsafe { slice("bytes", bytes, length) }?)?))
    })
}
