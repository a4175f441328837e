//! A battle's state, how it is set up, and what can be read of it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::driver::{Activation, Phase};
use super::flood::Flood;
use super::{Choice, Doctrine, Field, HeatMap, Map, Plan, Playbook, Posture, Reaction, Rules, StandardRules};
use super::{Tile, Unit, UnitId};
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::base::rng::Rng;
use crate::host::Team;

use crate::squad::{Ticket, TicketKind};

const MAX_UNITS: usize = 4096;

/// The settings of a [`Battle`].
#[derive(Clone)]
#[must_use]
pub struct BattleDef {
    seed: u64,
    options: Options,
    rules: Arc<dyn Rules>,
}

/// The settings that are a part of a battle's state.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Options {
    pub(super) rounds: u32,
    pub(super) points: u32,
    pub(super) watch_paths: bool,
}

impl Default for BattleDef {
    fn default() -> Self {
        Self {
            seed: 0,
            options: Options { rounds: 10, points: u32::MAX, watch_paths: false },
            rules: Arc::new(StandardRules),
        }
    }
}

impl BattleDef {
    /// The seed of its random numbers. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// After how many rounds it ends. The default is 10.
    pub fn rounds(self, rounds: u32) -> Self {
        Self { options: Options { rounds, ..self.options }, ..self }
    }

    /// The score that ends it sooner.
    pub fn points(self, points: u32) -> Self {
        Self { options: Options { points, ..self.options }, ..self }
    }

    /// Lets an enemy react if it sees any tile of the declared move, and shoot at the best of them. Otherwise it must
    /// see the unit before the move, and shoots at where that ends.
    pub fn watch_paths(self, watch_paths: bool) -> Self {
        Self { options: Options { watch_paths, ..self.options }, ..self }
    }

    /// The game's own rules.
    pub fn rules(self, rules: impl Rules + 'static) -> Self {
        Self { rules: Arc::new(rules), ..self }
    }
}

impl fmt::Debug for BattleDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BattleDef").field("seed", &self.seed).field("options", &self.options).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TeamState {
    pub(super) team: Team,
    /// An index in the playbook's doctrines.
    pub(super) doctrine: u16,
    pub(super) score: u32,
    pub(super) is_human: bool,
}

/// All that affects the future. Recordings store its hash, which depends on the order and types of the fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) options: Options,
    /// Decides which shots hit.
    pub(super) rng: Rng,
    /// Settles ties between tiles, so that no side of the map is favoured.
    pub(super) tie_break_seed: u64,
    pub(super) teams: Vec<TeamState>,
    pub(super) units: Vec<Unit>,
    /// Every team's tickets, sorted.
    pub(super) tickets: Vec<Ticket>,
    pub(super) round: u32,
    /// The index of the team that is next in line to activate a unit.
    pub(super) next_team: u32,
    pub(super) phase: Phase,
    pub(super) activation: Option<Activation>,
    /// The game's answer to the current prompt, until a step uses it.
    pub(super) answer: Option<Choice>,
}

/// The parts of a battle that never change, which its clones share.
pub(super) struct Shared {
    pub(super) playbook: Arc<Playbook>,
    pub(super) rules: Arc<dyn Rules>,
    pub(super) map: Map,
    /// For each objective, the cost of walking to it from every tile.
    pub(super) distances: Vec<Flood>,
}

/// A turn-based fight between teams. Add the teams and their units, and call [`step`](Self::step) until it is over.
///
/// A clone is a snapshot, at any step. It shares the map, and can be played on with no effect on this one.
#[derive(Clone)]
pub struct Battle {
    pub(super) shared: Arc<Shared>,
    pub(super) state: State,
    /// The heat map behind the AI's latest choice. It is kept only for explanations.
    pub(super) heat: Option<Arc<HeatMap>>,
}

impl Battle {
    /// A battle with nobody in it.
    pub(crate) fn with_playbook(playbook: Arc<Playbook>, map: Map, def: BattleDef) -> Self {
        let BattleDef { seed, options, rules } = def;
        let flood = |tiles| Flood::new(&map, tiles, f32::MAX, |from, to| rules.step_cost(&map, to, from));
        let distances = map.objectives().map(flood).collect();
        let state = State {
            options,
            rng: Rng::seeded(seed),
            tie_break_seed: seed,
            teams: Vec::new(),
            units: Vec::new(),
            tickets: Vec::new(),
            round: 1,
            next_team: 0,
            phase: Phase::Between,
            activation: None,
            answer: None,
        };
        Self { shared: Arc::new(Shared { playbook, rules, map, distances }), state, heat: None }
    }

    /// Adds a team that fights by the library's `doctrine` of this name. Teams take their turns in the order that they
    /// are added, passing over any that has no unit left to activate in the round.
    pub fn add_team(&mut self, team: Team, doctrine: &str) -> Result<(), Error> {
        let doctrine = self.playbook().find_doctrine(doctrine)?;
        if self.team_index(team).is_ok() {
            return Err(Error::invalid("team", format!("team {} has been added already", team.0)));
        }
        self.state.teams.push(TeamState { team, doctrine, score: 0, is_human: false });
        self.review_tickets();
        Ok(())
    }

    /// Adds one of the library's `unit`s, at the start or between two activations.
    pub fn add_unit(&mut self, definition: &str, team: Team, tile: Tile) -> Result<UnitId, Error> {
        let (definition, kind) = self.playbook().find_unit(definition)?;
        self.team_index(team)?;
        if self.state.phase != Phase::Between {
            return Err(Error::invalid("unit", "none can be added in the middle of an activation"));
        }
        if !self.shared.map.is_open(tile) || self.field().living().any(|other| other.tile == tile) {
            return Err(Error::invalid("tile", format!("{tile} is not a free floor of the map")));
        }
        if self.state.units.len() == MAX_UNITS {
            return Err(Error::invalid("unit", format!("there are more than the limit of {MAX_UNITS}")));
        }
        let id = UnitId(self.state.units.len() as u32);
        let health = kind.health;
        let posture = Posture::Standing;
        self.state.units.push(Unit {
            id,
            team,
            definition,
            kind,
            tile,
            health,
            posture,
            has_acted: false,
            ticket: None,
        });
        self.review_tickets();
        Ok(id)
    }

    /// Makes the battle wait for the game's [`answer`](Self::answer) at each of a team's choices, or no longer.
    pub fn set_human(&mut self, team: Team, human: bool) -> Result<(), Error> {
        let index = self.team_index(team)?;
        self.state.teams[index].is_human = human;
        Ok(())
    }

    /// Gives the random numbers a new seed, so that a clone can try a plan without learning which real shots will hit.
    pub fn reseed(&mut self, seed: u64) {
        self.state.rng = Rng::seeded(seed);
    }

    /// The map, the units and the round.
    pub fn field(&self) -> Field<'_> {
        Field { map: &self.shared.map, units: &self.state.units, round: self.state.round }
    }

    /// One unit, alive or dead.
    pub fn unit(&self, unit: UnitId) -> Result<&Unit, Error> {
        self.state.units.get(unit.index()).ok_or_else(|| Error::invalid("unit", "it is not of this battle"))
    }

    /// Each team with its points.
    pub fn scores(&self) -> impl Iterator<Item = (Team, u32)> {
        self.state.teams.iter().map(|team_state| (team_state.team, team_state.score))
    }

    /// The team that is ahead, which at the end is the winner: the last with anyone alive, or else the one with the most
    /// points. `None` is a draw.
    pub fn leader(&self) -> Option<Team> {
        let rank =
            |team_state: &TeamState| (self.field().living().any(|unit| unit.team == team_state.team), team_state.score);
        let best = self.state.teams.iter().map(rank).max()?;
        let mut leaders = self.state.teams.iter().filter(|team_state| rank(team_state) == best);
        leaders.next().filter(|_| leaders.next().is_none()).map(|team_state| team_state.team)
    }

    /// The unit whose activation is under way, with its plan once it has declared one.
    pub fn active(&self) -> Option<(UnitId, Option<Plan>)> {
        self.state.activation.as_ref().map(|activation| (activation.unit, activation.plan))
    }

    /// The reactions that have been chosen in this activation, in order of initiative.
    pub fn reactions(&self) -> impl Iterator<Item = (UnitId, Reaction)> {
        let reactors = self.state.activation.iter().flat_map(|activation| &activation.reactors);
        reactors.filter_map(|reactor| Some((reactor.unit, reactor.reaction?)))
    }

    /// The heat map behind the AI's latest choice in this activation.
    pub fn last_heat_map(&self) -> Option<&HeatMap> {
        self.heat.as_deref()
    }

    /// A hash of all that affects the future, which is the same on any machine.
    pub fn state_hash(&self) -> u64 {
        hash(&self.state)
    }

    pub(super) fn team_index(&self, team: Team) -> Result<usize, Error> {
        let team_state = self.state.teams.iter().position(|team_state| team_state.team == team);
        team_state.ok_or_else(|| Error::invalid("team", format!("team {} has not been added", team.0)))
    }

    pub(super) fn playbook(&self) -> &Playbook {
        &self.shared.playbook
    }

    pub(super) fn ticket_kinds(&self) -> &[TicketKind] {
        &self.shared.playbook.tickets
    }

    pub(super) fn doctrine(&self, team: Team) -> &Doctrine {
        &self.playbook().doctrines[self.team_index(team).map_or(0, |index| self.state.teams[index].doctrine.into())]
    }

    pub(super) fn rules(&self) -> &dyn Rules {
        &*self.shared.rules
    }

    /// The unit of a handle that is known to be valid.
    pub(super) fn known_unit(&self, unit: UnitId) -> &Unit {
        &self.state.units[unit.index()]
    }
}

impl fmt::Debug for Battle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Battle")
            .field("round", &self.state.round)
            .field("active", &self.active())
            .finish_non_exhaustive()
    }
}
