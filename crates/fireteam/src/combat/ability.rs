//! The life cycle of an ability: ordered, tell, wind-up, burst, recovery, cooldown and reload.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::commit::{Lunge, Stage};
use super::refusal::check_target;
use super::{
    AbilityDef, Aim, Attributes, Ballistics, CombatDefs, CueTime, Loadout, Owner, ProjectileDef, Refusal, Shooter,
    WeaponDef,
};
use crate::base::attribute::{AttributeValues, Slot};
use crate::base::id::{ActorId, Name};
use crate::base::remap::Remap;
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::host::{EventKind, Focus, ProjectileKind, Relation, View};

/// The seconds for which a shot waits for a friend to pass or the aim to come back, before its burst is given up. With
/// less, a burst ends at each flicker. With more, the agent stands idle with a blocked shot.
const SHOT_WAIT_SECONDS: f32 = 0.3;
/// How many delayed cues can wait. One more plays the oldest early. The limit only bounds the size of the state.
const MAX_WAITING_CUES: usize = 64;

/// How far the last order has got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Progress {
    /// Waiting for an ability with this tag to be ready.
    Waiting(Tag),
    Active(Active),
    #[default]
    Done,
    Failed(Refusal),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Active {
    pub(crate) ability: u8,
    pub(crate) shots_left: u32,
    pub(crate) has_fired: bool,
    pub(crate) stage: Stage,
    /// Whether it is past its commit point.
    pub(crate) is_committed: bool,
    /// When the next stage, shot or the end is due. Where the game decides that moment, this is when waiting for the game
    /// times out.
    pub(super) next: Tick,
    /// Shots that the game has released since the last tick.
    released: u32,
    /// Whether the game has ended the ability since the last tick.
    pub(super) ended: bool,
}

impl Active {
    pub(super) fn is_shot_due(&self, ability: &AbilityDef, now: Tick) -> bool {
        let is_released = if ability.game_releases { self.released > 0 } else { now >= self.next };
        self.stage == Stage::Strike && self.shots_left > 0 && is_released
    }

    /// Whether what is due may wait for a refusal to pass.
    pub(super) fn may_wait_out(&self, refusal: Refusal, view: &View<'_>) -> bool {
        refusal.is_temporary() && !self.ended && view.seconds_since(self.next) <= SHOT_WAIT_SECONDS
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct AbilityState {
    pub(super) ready: Tick,
    pub(super) reloaded: Option<Tick>,
    pub(super) spent: u32,
    /// The game's choice, which outranks any effect's.
    pub(super) projectile: Option<u16>,
    /// What the last probe found in the way of the ability's shot at the focus.
    pub(super) obstruction: Option<Refusal>,
    /// Whether the ability takes the arc that its projectile's definition does not ask for, since only that arc is
    /// clear.
    pub(super) takes_other_arc: bool,
}

impl AbilityState {
    pub(super) fn check_ready(&self, now: Tick) -> Result<(), Refusal> {
        if self.reloaded.is_some_and(|reloaded| now < reloaded) {
            return Err(Refusal::Reloading);
        }
        if now < self.ready { Err(Refusal::Cooling) } else { Ok(()) }
    }
}

/// A cue that is waiting out its delay.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct DelayedCue {
    due: Tick,
    ability: u8,
    /// The index among the ability's cues.
    cue: u8,
}

/// The ability and the arc that an aim was solved for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct AimedFor {
    ability: u8,
    takes_other_arc: bool,
}

/// The state of an agent's abilities.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Weapon {
    pub(crate) owner: Owner,
    pub(crate) progress: Progress,
    /// The tag of the last order that was not for a friend or a place. It is the likeliest for the next attack too.
    pub(super) last_order: Option<Tag>,
    pub(super) abilities: SmallVec<[AbilityState; 2]>,
    /// The target that the abilities' obstructions are about.
    pub(super) probed_target: Option<ActorId>,
    /// Since when no ability has had a clear shot.
    pub(super) obstructed_since: Option<Tick>,
    pub(super) next_probe: Tick,
    /// The ability that this tick's probe was for, unless the probe found its shot to be unsafe.
    #[serde(skip)]
    pub(super) cleared_to_fire: Option<u8>,
    /// What this tick's aim was solved for.
    #[serde(skip)]
    pub(super) aimed_for: Option<AimedFor>,
    pub(super) cues: ThinVec<DelayedCue>,
    /// An order that waits for a committed ability to end.
    pub(super) queued: Option<Tag>,
    /// No ability starts before this.
    pub(crate) starts_from: Tick,
    /// The last lunge. Few agents have any.
    pub(super) lunge: Option<Box<Lunge>>,
}

impl Weapon {
    pub(crate) fn new(def: &WeaponDef) -> Self {
        Self { abilities: smallvec::smallvec![AbilityState::default(); def.abilities.len()], ..Self::default() }
    }

    /// Moves the weapon to another library, and returns the ability that is still running.
    pub(crate) fn remap(&mut self, remap: &Remap) -> Option<u8> {
        let Self {
            last_order,
            abilities,
            progress,
            queued,
            // These have no index of a library.
            starts_from: _,
            lunge: _,
            owner: _,
            probed_target: _,
            obstructed_since: _,
            next_probe: _,
            cleared_to_fire: _,
            aimed_for: _,
            cues: _,
        } = self;
        *last_order = last_order.and_then(|tag| remap.tag(tag));
        *queued = queued.and_then(|tag| remap.tag(tag));
        for state in abilities {
            state.projectile = state.projectile.and_then(|at| remap.projectiles.get(at));
        }
        let is_known = match progress {
            Progress::Waiting(tag) | Progress::Failed(Refusal::Needs(tag) | Refusal::BlockedBy(tag)) => {
                let new = remap.tag(*tag);
                *tag = new.unwrap_or(*tag);
                new.is_some()
            }
            Progress::Active(active) => return Some(active.ability),
            _ => true,
        };
        if !is_known {
            *progress = Progress::Failed(Refusal::NoSuchAbility);
        }
        None
    }

    /// An idle weapon for another definition, with the magazines and cooldowns of the abilities that have the same
    /// names.
    pub(crate) fn rebound(&self, old: &[Name], def: &WeaponDef) -> Self {
        let kept = |ability: &AbilityDef| {
            old.iter().zip(&self.abilities).find(|(name, _)| **name == ability.name).map(|(_, state)| *state)
        };
        Self {
            abilities: def.abilities.iter().map(|ability| kept(ability).unwrap_or_default()).collect(),
            ..Self::default()
        }
    }

    /// Whether a weapon from a file is safe to use with this definition.
    pub(crate) fn fits(&self, def: &WeaponDef) -> bool {
        let has_cue = |DelayedCue { ability, cue, .. }: &DelayedCue| {
            def.abilities.get(usize::from(*ability)).is_some_and(|ability| usize::from(*cue) < ability.cues.len())
        };
        self.abilities.len() == def.abilities.len()
            && self.cues.iter().all(has_cue)
            && !matches!(self.progress, Progress::Active(active) if usize::from(active.ability) >= def.abilities.len())
    }

    /// Begins a tick, and returns what the aim should lead for in it.
    pub(crate) fn aim_for<'a>(&mut self, aim: &Aim, shooter: &Shooter<'a>, view: &View<'_>) -> Ballistics<'a> {
        let at = shooter.loadout(self).next_ability(aim, view);
        self.aimed_for =
            at.map(|at| AimedFor { ability: at as u8, takes_other_arc: self.abilities[at].takes_other_arc });
        self.cleared_to_fire = None;
        self.ballistics(at, shooter.def, shooter.attributes, shooter.combat_defs)
    }

    /// What an ability fires, on the arc that it has chosen. With no ability, a shot that arrives at once.
    pub(super) fn ballistics<'a>(
        &self,
        at: Option<usize>,
        def: &WeaponDef,
        attributes: &Attributes,
        combat_defs: &'a CombatDefs,
    ) -> Ballistics<'a> {
        let Some(at) = at else { return Ballistics { projectile: &combat_defs.projectiles[0].projectile, lob: false } };
        let fired = self.projectile(at, &def.abilities[at], attributes, combat_defs);
        Ballistics { projectile: &fired.projectile, lob: fired.lob != self.abilities[at].takes_other_arc }
    }

    pub(super) fn projectile<'a>(
        &self,
        at: usize,
        ability: &AbilityDef,
        attributes: &Attributes,
        combat_defs: &'a CombatDefs,
    ) -> &'a ProjectileDef {
        let swapped = self.abilities[at].projectile.or_else(|| attributes.projectile(ability.tag, combat_defs));
        &combat_defs.projectiles[usize::from(swapped.unwrap_or(ability.projectile))]
    }

    pub(crate) fn set_projectile(&mut self, at: usize, projectile: Option<u16>) {
        self.abilities[at].projectile = projectile;
    }

    /// The shots left in an ability's magazine, if it has one.
    pub(crate) fn rounds(&self, at: usize, ability: &AbilityDef, attributes: &Attributes) -> Option<u32> {
        let size = round_to_count(attributes.numbers[ability.magazine]);
        (size > 0).then(|| size.saturating_sub(self.abilities[at].spent))
    }

    /// The index of the ability that is running.
    pub(crate) fn active(&self) -> Option<usize> {
        match self.progress {
            Progress::Active(active) => Some(active.ability.into()),
            _ => None,
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.progress, Progress::Waiting(_) | Progress::Active(_))
    }

    /// Asks for an ability. The weapon must be idle, or committed to an ability that nobody owns.
    pub(crate) fn order(&mut self, tag: Tag, owner: Owner) {
        if self.is_committed() {
            self.queued = Some(tag);
        } else {
            self.progress = Progress::Waiting(tag);
        }
        self.owner = owner;
    }

    /// Notes that the game has let a shot go, and says whether an ability was waiting for the release.
    pub(crate) fn release_shot(&mut self, def: &WeaponDef) -> bool {
        let Progress::Active(active) = &mut self.progress else { return false };
        let wanted = def.abilities[usize::from(active.ability)].game_releases && active.released < active.shots_left;
        active.released += u32::from(wanted);
        wanted
    }

    /// Notes that the game has ended the ability or withdrawn its order, and says whether there was either.
    pub(crate) fn end(&mut self) -> bool {
        match &mut self.progress {
            Progress::Active(active) => active.ended = true,
            Progress::Waiting(_) => self.progress = Progress::Failed(Refusal::Interrupted),
            Progress::Done | Progress::Failed(_) => return false,
        }
        true
    }

    /// Stops whatever the weapon is doing, now, unless it honours a commitment and has one.
    pub(crate) fn release(&mut self, honours_commitment: bool, shooter: &mut Shooter<'_>, view: &mut View<'_>) {
        self.queued = None;
        match self.progress {
            Progress::Active(active) if active.is_committed && honours_commitment => {}
            Progress::Active(active) => self.finish(active, Err(Refusal::Interrupted), shooter, view),
            _ => _ = self.end(),
        }
        self.owner = Owner::Game;
    }

    /// Drops the cues that have yet to play.
    pub(crate) fn silence(&mut self) {
        self.cues.clear();
    }

    /// Starts to reload the idle abilities with this tag that are not full. Says whether any ability with the tag is
    /// reloading.
    pub(crate) fn reload(&mut self, tag: Tag, shooter: &Shooter<'_>, view: &mut View<'_>) -> bool {
        let mut reloading = false;
        for (at, _) in shooter.def.abilities.iter().enumerate().filter(|(_, ability)| ability.tag.is_a(tag)) {
            let is_active = matches!(self.progress, Progress::Active(active) if usize::from(active.ability) == at);
            if !is_active && self.abilities[at].spent > 0 && self.abilities[at].reloaded.is_none() {
                self.start_reload(at, shooter, view);
            }
            reloading |= self.abilities[at].reloaded.is_some();
        }
        reloading
    }

    /// Runs for one tick, after the aim has turned. Returns when the weapon next has something to do.
    pub(crate) fn update(&mut self, aim: &Aim, shooter: &mut Shooter<'_>, view: &mut View<'_>) -> Tick {
        for (state, ability) in self.abilities.iter_mut().zip(&shooter.def.abilities) {
            if state.reloaded.take_if(|reloaded| *reloaded <= view.now).is_some() {
                state.spent = 0;
                view.emit(EventKind::Reloaded { ability: ability.name.clone() });
                view.pending.wakes_brain = true;
            }
            view.pending.wakes_brain |= state.ready <= view.now && view.now.since(state.ready) < view.span;
        }
        if let Progress::Waiting(tag) = self.progress {
            let contact = aim.target().and_then(|target| shooter.memory.contact(target));
            let is_aside = matches!(aim.focus, Focus::Point(_))
                || contact.is_some_and(|record| record.relation == Relation::Friend);
            self.last_order = if is_aside { self.last_order } else { Some(tag) };
        }
        if let Progress::Waiting(tag) = self.progress
            && view.now >= self.starts_from
        {
            match shooter.loadout(self).choose(tag, aim, view) {
                Ok(at) if self.cleared_to_fire == Some(at as u8) => self.start(at, shooter, view),
                // The ability's shot is yet to be probed, or was unsafe. This draw gives the next shot another error.
                Ok(_) => _ = shooter.rng.unit(),
                Err(refusal) if refusal.is_temporary() => {}
                Err(refusal) => {
                    self.progress = Progress::Failed(refusal);
                    view.pending.wakes_brain = true;
                    if self.owner == Owner::Game {
                        view.emit(EventKind::AbilityRefused { reason: refusal.reason() });
                    }
                }
            }
        }
        if let Progress::Active(mut active) = self.progress {
            match self.advance(&mut active, aim, shooter, view) {
                Some(result) => self.finish(active, result, shooter, view),
                None => self.progress = Progress::Active(active),
            }
        }
        let next_cue = self.play_cues(shooter.def, view);

        if self.is_busy() {
            return view.now.plus(1);
        }
        let timers =
            self.abilities.iter().flat_map(|state| [Some(state.ready).filter(|at| *at > view.now), state.reloaded]);
        timers.flatten().fold(next_cue, Tick::min)
    }

    /// Plays the cues that are due, and returns when the next one is.
    pub(crate) fn play_cues(&mut self, def: &WeaponDef, view: &mut View<'_>) -> Tick {
        while let Some(at) = self.cues.iter().position(|cue| cue.due <= view.now) {
            play(self.cues.remove(at), def, view);
        }
        self.cues.iter().map(|cue| cue.due).min().unwrap_or(Tick::NEVER)
    }

    fn start(&mut self, at: usize, shooter: &mut Shooter<'_>, view: &mut View<'_>) {
        debug_assert!(matches!(self.progress, Progress::Waiting(_)), "only an ability that was ordered starts");
        let ability = &shooter.def.abilities[at];
        shooter.attributes.grant(&ability.grants);
        // An effect may have shrunk the magazine below what is spent. The shot that was promised still goes.
        let rounds = self.rounds(at, ability, shooter.attributes).map_or(u32::MAX, |rounds| rounds.max(1));
        let (stage, next) = match ability.tell {
            Some(tell) => (Stage::Tell, ability.deadline(tell, false, shooter, view)),
            None if ability.commits => (Stage::Tell, view.now),
            None => (Stage::Strike, ability.deadline(ability.wind_up, ability.game_releases, shooter, view)),
        };
        self.progress = Progress::Active(Active {
            ability: at as u8,
            shots_left: ability.shots_in_burst(&shooter.attributes.numbers).min(rounds),
            has_fired: false,
            stage,
            is_committed: false,
            next,
            released: 0,
            ended: false,
        });
        view.emit(EventKind::AbilityStarted { ability: ability.name.clone() });
        self.cue(at, CueTime::Start, shooter, view);
    }

    /// Fires the shots that are due, and returns the result if the ability is over.
    fn advance(
        &mut self,
        active: &mut Active,
        aim: &Aim,
        shooter: &mut Shooter<'_>,
        view: &mut View<'_>,
    ) -> Option<Result<(), Refusal>> {
        let at = usize::from(active.ability);
        let ability = &shooter.def.abilities[at];
        if active.stage != Stage::Strike {
            if let Err(refusal) = self.prepare(active, aim, shooter, view) {
                return Some(Err(refusal));
            }
            if active.stage != Stage::Strike {
                return None;
            }
        }
        while active.shots_left > 0 {
            if !active.is_committed
                && let Err(refusal) = self.check_can_continue(at, aim, shooter, view)
            {
                return Some(Err(refusal));
            }
            if !active.is_shot_due(ability, view.now) {
                return (active.ended || view.now >= active.next).then_some(Err(Refusal::Interrupted));
            }
            if let Err(refusal) = self.shoot(active, aim, shooter, view) {
                return (!active.may_wait_out(refusal, view)).then_some(Err(refusal));
            }
            active.shots_left -= 1;
            active.released = active.released.saturating_sub(1);
            active.has_fired = true;
            active.next = match active.shots_left {
                0 => ability.deadline(ability.recovery, ability.game_ends, shooter, view),
                _ => ability.deadline(ability.interval, ability.game_releases, shooter, view),
            };
        }
        (active.ended || view.now >= active.next).then_some(Ok(()))
    }

    /// Whether a running ability may go on. This is checked on every tick up to the last shot, so that no shot leaves a
    /// barrel that has turned away. A blow that has been swung goes on wherever its target steps.
    pub(super) fn check_can_continue(
        &self,
        at: usize,
        aim: &Aim,
        shooter: &Shooter<'_>,
        view: &View<'_>,
    ) -> Result<(), Refusal> {
        let loadout = shooter.loadout(self);
        let ability = &shooter.def.abilities[at];
        if loadout.projectile(at).kind != ProjectileKind::Melee {
            check_target(&loadout, at, aim, view)?;
            return ability.requirement.check(shooter.attributes, &[], &ability.grants);
        }
        if aim.target().is_some_and(|target| shooter.memory.contact(target).is_none()) {
            return Err(Refusal::Unseen);
        }
        ability.requirement.check(shooter.attributes, loadout.aligned_tags(), &ability.grants)
    }

    /// Whether this tick's aim and probe let a shot go. A blow that has been swung needs neither.
    pub(super) fn check_line(&self, at: usize, aim: &Aim, shooter: &Shooter<'_>) -> Result<(), Refusal> {
        let state = &self.abilities[at];
        if aim.goal.is_none() || shooter.loadout(self).projectile(at).kind == ProjectileKind::Melee {
            return Ok(());
        }
        state.obstruction.map_or(Ok(()), Err)?;
        let is_on_line = aim.aligned
            && self.aimed_for == Some(AimedFor { ability: at as u8, takes_other_arc: state.takes_other_arc });
        if is_on_line { Ok(()) } else { Err(Refusal::Turning) }
    }

    /// Fires one shot, unless the shot would be useless or unsafe and the ability has not committed.
    fn shoot(
        &mut self,
        active: &Active,
        aim: &Aim,
        shooter: &mut Shooter<'_>,
        view: &mut View<'_>,
    ) -> Result<(), Refusal> {
        let at = usize::from(active.ability);
        let ability = &shooter.def.abilities[at];
        if !active.is_committed {
            self.check_line(at, aim, shooter)?;
        }
        let loadout = Loadout {
            weapon: self,
            def: shooter.def,
            attributes: shooter.attributes,
            combat_defs: shooter.combat_defs,
            memory: shooter.memory,
        };
        let trajectory = match active.is_committed {
            true => loadout.draw_committed_shot(at, aim, shooter.rng, view),
            false => loadout.draw_shot(at, aim, shooter.rng, view)?,
        };
        if !active.is_committed && self.cleared_to_fire != Some(at as u8) {
            return Err(Refusal::FriendInBlast);
        }
        view.emit(EventKind::Fired(loadout.describe_shot(at, &trajectory, aim, view)));
        let uses_round = self.rounds(at, ability, shooter.attributes).is_some();
        self.abilities[at].spent = self.abilities[at].spent.saturating_add(uses_round.into());
        self.cue(at, CueTime::Shot, shooter, view);
        Ok(())
    }

    fn finish(&mut self, active: Active, result: Result<(), Refusal>, shooter: &mut Shooter<'_>, view: &mut View<'_>) {
        let at = usize::from(active.ability);
        let ability = &shooter.def.abilities[at];
        shooter.attributes.revoke(&ability.grants);
        if result.is_err() {
            let of_wind_up = |cue: u8| ability.cues[usize::from(cue)].on == CueTime::Start;
            self.cues.retain(|delayed| delayed.ability != active.ability || !of_wind_up(delayed.cue));
        }
        if active.has_fired || active.is_committed || result.is_ok() {
            self.abilities[at].ready = ability.deadline(ability.cooldown, false, shooter, view);
        }
        let outcome = result.map_or_else(Progress::Failed, |()| Progress::Done);
        self.progress = self.queued.take().map_or(outcome, Progress::Waiting);
        view.pending.wakes_brain = true;
        view.emit(EventKind::AbilityEnded { ability: ability.name.clone(), cancelled: result.is_err() });
        self.cue(at, CueTime::End, shooter, view);
        if self.rounds(at, ability, shooter.attributes) == Some(0) {
            self.start_reload(at, shooter, view);
        }
    }

    fn start_reload(&mut self, at: usize, shooter: &Shooter<'_>, view: &mut View<'_>) {
        let ability = &shooter.def.abilities[at];
        self.abilities[at].reloaded = Some(ability.deadline(ability.reload, false, shooter, view));
        view.emit(EventKind::ReloadStarted { ability: ability.name.clone() });
        self.cue(at, CueTime::Reload, shooter, view);
    }

    pub(super) fn cue(&mut self, at: usize, on: CueTime, shooter: &Shooter<'_>, view: &mut View<'_>) {
        let ability = &shooter.def.abilities[at];
        for (index, cue) in ability.cues.iter().enumerate().filter(|(_, cue)| cue.on == on) {
            let due = view.after(cue.delay / shooter.attributes.numbers[ability.rate]);
            let entry = DelayedCue { due, ability: at as u8, cue: index as u8 };
            if due <= view.now {
                play(entry, shooter.def, view);
                continue;
            }
            if self.cues.len() == MAX_WAITING_CUES {
                play(self.cues.remove(0), shooter.def, view);
            }
            self.cues.push(entry);
        }
    }
}

impl AbilityDef {
    pub(super) fn shots_in_burst(&self, numbers: &AttributeValues) -> u32 {
        round_to_count(numbers[self.burst])
    }

    /// The end of a stage that starts now.
    pub(super) fn deadline(&self, seconds: Slot, game_decides: bool, shooter: &Shooter<'_>, view: &View<'_>) -> Tick {
        let numbers = &shooter.attributes.numbers;
        view.after(if game_decides { self.timeout } else { numbers[seconds] / numbers[self.rate] })
    }
}

fn round_to_count(number: f32) -> u32 {
    (number + 0.5) as u32
}

fn play(DelayedCue { ability, cue, .. }: DelayedCue, def: &WeaponDef, view: &mut View<'_>) {
    let cue = &def.abilities[usize::from(ability)].cues[usize::from(cue)];
    view.emit(EventKind::Cue { kind: cue.kind.clone(), name: cue.name.clone(), awaited: None });
}
