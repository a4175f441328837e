//! Runs abilities: wind-up, burst, recovery, cooldown and reload.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::hold::check_target;
use super::{AbilityDef, Aim, Arsenal, CueTime, Hold, Kit, Owner, ProjectileDef, Traits, WeaponDef};
use crate::claim::Lane;
use crate::host::{Body, EventKind, Shot, View};
use crate::id::Name;
use crate::math;
use crate::number::Slot;
use crate::rename::Renames;
use crate::sense::{Memory, Record};
use crate::tag::Tag;
use crate::time::Tick;

/// The seconds for which a shot waits for a friend to pass, before its burst is given up.
const LANE_WAIT: f32 = 0.3;
/// How many delayed cues can wait. One more plays the oldest early.
const MAX_WAITING_CUES: usize = 64;

/// How far the last order has got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Progress {
    /// Waiting for an ability with this tag to be ready.
    Waiting(Tag),
    Active(Active),
    #[default]
    Done,
    Failed(Hold),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Active {
    pub(crate) ability: u8,
    pub(crate) shots_left: u32,
    pub(crate) has_fired: bool,
    /// The next shot or the end. Where the game decides those, when it is waited for no longer.
    next: Tick,
    /// Shots that the game has released since the last tick.
    released: u32,
    /// Whether the game has ended it since the last tick.
    ended: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct AbilityState {
    ready: Tick,
    reloaded: Option<Tick>,
    spent: u32,
    /// The game's choice, which outranks any effect's.
    projectile: Option<u16>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Weapon {
    pub(crate) owner: Owner,
    pub(crate) progress: Progress,
    /// The likeliest tag for the next order too.
    last_order: Option<Tag>,
    abilities: SmallVec<[AbilityState; 2]>,
    /// When, which ability, and which of its cues.
    cues: SmallVec<[(Tick, u8, u8); 2]>,
}

impl Weapon {
    pub(crate) fn new(def: &WeaponDef) -> Self {
        Self { abilities: smallvec::smallvec![AbilityState::default(); def.abilities.len()], ..Self::default() }
    }

    /// Moves it to another library, and returns the ability that is still running.
    pub(crate) fn rename(&mut self, renames: &Renames) -> Option<u8> {
        self.last_order = self.last_order.and_then(|tag| renames.tag(tag));
        self.abilities
            .iter_mut()
            .for_each(|state| state.projectile = state.projectile.and_then(|at| renames.projectiles.get(at)));
        let is_known = match &mut self.progress {
            Progress::Waiting(tag) | Progress::Failed(Hold::Needs(tag) | Hold::BlockedBy(tag)) => {
                renames.tag(*tag).map(|new| *tag = new).is_some()
            }
            Progress::Active(active) => return Some(active.ability),
            _ => true,
        };
        if !is_known {
            self.progress = Progress::Failed(Hold::NoSuchAbility);
        }
        None
    }

    /// An idle one for another definition, with the magazines and cooldowns of the abilities that have the same names.
    pub(crate) fn refitted(&self, old: &[Name], def: &WeaponDef) -> Self {
        let kept = |ability: &AbilityDef| {
            old.iter().zip(&self.abilities).find(|(name, _)| **name == ability.name).map(|(_, state)| *state)
        };
        Self {
            abilities: def.abilities.iter().map(|ability| kept(ability).unwrap_or_default()).collect(),
            ..Self::default()
        }
    }

    /// Whether one from a file is safe to use with this definition.
    pub(crate) fn fits(&self, def: &WeaponDef) -> bool {
        let has_cue = |(_, ability, cue): &(Tick, u8, u8)| {
            def.abilities.get(usize::from(*ability)).is_some_and(|ability| usize::from(*cue) < ability.cues.len())
        };
        self.abilities.len() == def.abilities.len()
            && self.cues.iter().all(has_cue)
            && !matches!(self.progress, Progress::Active(active) if usize::from(active.ability) >= def.abilities.len())
    }

    /// Why this ability cannot start now.
    pub(crate) fn check(
        &self,
        at: usize,
        ability: &AbilityDef,
        aim: &Aim,
        traits: &Traits,
        memory: &Memory,
        view: &View<'_>,
    ) -> Result<(), Hold> {
        check_target(ability, aim, traits, memory, view)?;
        ability.requirement.check(traits, &[], &[])?;
        self.check_ready(at, view.now)?;
        let lane =
            ability.clearance.zip(aim.goal).map(|(margin, goal)| (margin, Lane { from: goal.origin, to: goal.point }));
        if lane.is_some_and(|(margin, lane)| lane.has_friend(margin, aim.target(), view)) {
            Err(Hold::FriendInLane)
        } else {
            Ok(())
        }
    }

    fn check_ready(&self, at: usize, now: Tick) -> Result<(), Hold> {
        match self.abilities[at] {
            AbilityState { reloaded: Some(_), .. } => Err(Hold::Reloading),
            AbilityState { ready, .. } if now < ready => Err(Hold::Cooling),
            _ => Ok(()),
        }
    }

    /// The first ability with this tag that can start. Failing that, a reason that will pass, if any has one.
    pub(crate) fn choose(
        &self,
        tag: Tag,
        def: &WeaponDef,
        aim: &Aim,
        traits: &Traits,
        memory: &Memory,
        view: &View<'_>,
    ) -> Result<usize, Hold> {
        let mut why = Hold::NoSuchAbility;
        for (at, ability) in def.abilities.iter().enumerate().filter(|(_, ability)| ability.tag.is_a(tag)) {
            match self.check(at, ability, aim, traits, memory, view) {
                Ok(()) => return Ok(at),
                Err(hold) if !why.passes() => why = hold,
                Err(_) => {}
            }
        }
        Err(why)
    }

    /// The abilities that the next order could start once the aim is aligned, as far as tags go.
    fn candidates<'a>(
        &'a self,
        def: &'a WeaponDef,
        traits: &'a Traits,
        arsenal: &'a Arsenal,
    ) -> impl Iterator<Item = usize> {
        let aligned = def.aim.effect.map_or(&[][..], |effect| &arsenal.effect(effect).grants);
        (0..def.abilities.len()).filter(move |at| {
            let ability = &def.abilities[*at];
            self.last_order.is_none_or(|tag| ability.tag.is_a(tag))
                && ability.requirement.check(traits, aligned, &ability.grants).is_ok()
        })
    }

    fn reaches(
        &self,
        at: usize,
        record: &Record,
        def: &WeaponDef,
        traits: &Traits,
        arsenal: &Arsenal,
        me: &Body,
    ) -> bool {
        let (ability, numbers) = (&def.abilities[at], &traits.numbers);
        me.position.distance(record.position) <= numbers[ability.range]
            && def.aim.reaches(record.mark, self.projectile(at, ability, traits, arsenal), me, numbers)
    }

    /// Whether some ability could hit a contact where it is. With none to use, whether the aim could point at it.
    pub(crate) fn can_hit(
        &self,
        record: &Record,
        def: &WeaponDef,
        traits: &Traits,
        arsenal: &Arsenal,
        me: &Body,
    ) -> bool {
        let mut candidates = self.candidates(def, traits, arsenal).peekable();
        if candidates.peek().is_none() {
            return def.aim.reaches(record.mark, &arsenal.projectiles[0], me, &traits.numbers);
        }
        candidates.any(|at| self.reaches(at, record, def, traits, arsenal, me))
    }

    /// What the aim should lead for: the active ability's projectile, or that of the one that alignment would start.
    pub(crate) fn next_projectile<'a>(&self, aim: &Aim, kit: &Kit<'a>, view: &View<'_>) -> &'a ProjectileDef {
        let target = aim.target().and_then(|target| kit.memory.contact(target)).filter(|_| kit.def.abilities.len() > 1);
        let delay = |at: &usize| {
            let AbilityState { ready, reloaded, .. } = self.abilities[*at];
            let misses =
                target.is_some_and(|record| !self.reaches(*at, record, kit.def, kit.traits, kit.arsenal, view.me));
            (misses, ready.max(reloaded.unwrap_or(view.now)).max(view.now))
        };
        let at = match self.progress {
            Progress::Active(active) => Some(usize::from(active.ability)),
            _ if kit.def.abilities.len() == 1 => Some(0),
            _ => self.candidates(kit.def, kit.traits, kit.arsenal).min_by_key(delay),
        };
        at.map_or(&kit.arsenal.projectiles[0], |at| {
            self.projectile(at, &kit.def.abilities[at], kit.traits, kit.arsenal)
        })
    }

    pub(crate) fn projectile<'a>(
        &self,
        at: usize,
        ability: &AbilityDef,
        traits: &Traits,
        arsenal: &'a Arsenal,
    ) -> &'a ProjectileDef {
        let swapped = self.abilities[at].projectile.or_else(|| traits.projectile(ability.tag, arsenal));
        &arsenal.projectiles[usize::from(swapped.unwrap_or(ability.projectile))]
    }

    pub(crate) fn set_projectile(&mut self, at: usize, projectile: Option<u16>) {
        self.abilities[at].projectile = projectile;
    }

    /// The shots left in an ability's magazine, if it has one.
    pub(crate) fn rounds(&self, at: usize, ability: &AbilityDef, traits: &Traits) -> Option<u32> {
        let size = count(traits.numbers[ability.magazine]);
        (size > 0).then(|| size.saturating_sub(self.abilities[at].spent))
    }

    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.progress, Progress::Waiting(_) | Progress::Active(_))
    }

    /// Asks for an ability. The weapon must not be busy.
    pub(crate) fn order(&mut self, tag: Tag, owner: Owner) {
        (self.progress, self.last_order, self.owner) = (Progress::Waiting(tag), Some(tag), owner);
    }

    /// Notes that the game has let a shot go, and says whether an ability was waiting for that.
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
            Progress::Waiting(_) => self.progress = Progress::Failed(Hold::Interrupted),
            Progress::Done | Progress::Failed(_) => return false,
        }
        true
    }

    /// Stops whatever it is doing, now.
    pub(crate) fn release(&mut self, kit: &mut Kit<'_>, view: &mut View<'_>) {
        match self.progress {
            Progress::Active(active) => self.finish(active, Err(Hold::Interrupted), kit, view),
            _ => _ = self.end(),
        }
        self.owner = Owner::Game;
    }

    /// Drops the cues that have yet to play.
    pub(crate) fn silence(&mut self) {
        self.cues.clear();
    }

    /// Starts to reload the idle abilities with this tag that are not full. Says whether any with it is reloading.
    pub(crate) fn reload(&mut self, tag: Tag, kit: &Kit<'_>, view: &mut View<'_>) -> bool {
        let mut reloading = false;
        for (at, _) in kit.def.abilities.iter().enumerate().filter(|(_, ability)| ability.tag.is_a(tag)) {
            let is_active = matches!(self.progress, Progress::Active(active) if usize::from(active.ability) == at);
            if !is_active && self.abilities[at].spent > 0 && self.abilities[at].reloaded.is_none() {
                self.start_reload(at, kit, view);
            }
            reloading |= self.abilities[at].reloaded.is_some();
        }
        reloading
    }

    /// Runs for one tick, after the aim has turned. Returns when it next has something to do.
    pub(crate) fn update(&mut self, aim: &Aim, kit: &mut Kit<'_>, view: &mut View<'_>) -> Tick {
        for (state, ability) in self.abilities.iter_mut().zip(&kit.def.abilities) {
            if state.reloaded.take_if(|reloaded| *reloaded <= view.now).is_some() {
                state.spent = 0;
                view.emit(EventKind::Reloaded { ability: ability.name.clone() });
                view.news = true;
            }
            view.news |= state.ready <= view.now && view.now.since(state.ready) < view.span;
        }
        if let Progress::Waiting(tag) = self.progress {
            match self.choose(tag, kit.def, aim, kit.traits, kit.memory, view) {
                Ok(at) => self.start(at, kit, view),
                Err(hold) if hold.passes() => {}
                Err(hold) => {
                    (self.progress, view.news) = (Progress::Failed(hold), true);
                    if self.owner == Owner::Game {
                        view.emit(EventKind::AbilityRefused { reason: hold.reason() });
                    }
                }
            }
        }
        if let Progress::Active(mut active) = self.progress {
            match self.advance(&mut active, aim, kit, view) {
                Some(result) => self.finish(active, result, kit, view),
                None => self.progress = Progress::Active(active),
            }
        }
        let next_cue = self.play_cues(kit.def, view);

        if self.is_busy() {
            return view.now.plus(1);
        }
        let timers =
            self.abilities.iter().flat_map(|state| [Some(state.ready).filter(|at| *at > view.now), state.reloaded]);
        timers.flatten().fold(next_cue, Tick::min)
    }

    /// Plays those that are due, and returns when the next is.
    pub(crate) fn play_cues(&mut self, def: &WeaponDef, view: &mut View<'_>) -> Tick {
        while let Some(at) = self.cues.iter().position(|(when, ..)| *when <= view.now) {
            play(self.cues.remove(at), def, view);
        }
        self.cues.iter().map(|(when, ..)| *when).min().unwrap_or(Tick::NEVER)
    }

    fn start(&mut self, at: usize, kit: &mut Kit<'_>, view: &mut View<'_>) {
        let ability = &kit.def.abilities[at];
        kit.traits.grant(&ability.grants);
        // An effect may have shrunk the magazine below what is spent. The shot that was promised still goes.
        let rounds = self.rounds(at, ability, kit.traits).map_or(u32::MAX, |rounds| rounds.max(1));
        self.progress = Progress::Active(Active {
            ability: at as u8,
            shots_left: count(kit.traits.numbers[ability.burst]).min(rounds),
            has_fired: false,
            next: ability.deadline(ability.wind_up, ability.game_releases, kit, view),
            released: 0,
            ended: false,
        });
        view.emit(EventKind::AbilityStarted { ability: ability.name.clone() });
        self.cue(at, CueTime::Start, kit, view);
    }

    /// Fires the shots that are due, and returns the result if the ability is over.
    fn advance(
        &mut self,
        active: &mut Active,
        aim: &Aim,
        kit: &mut Kit<'_>,
        view: &mut View<'_>,
    ) -> Option<Result<(), Hold>> {
        let ability = &kit.def.abilities[usize::from(active.ability)];
        while active.shots_left > 0 {
            // Checked on every tick up to the last shot, so that none leaves a barrel that has turned away.
            let allowed = check_target(ability, aim, kit.traits, kit.memory, view)
                .and_then(|()| ability.requirement.check(kit.traits, &[], &ability.grants));
            if allowed.is_err() {
                return Some(allowed);
            }
            let is_time = view.now >= active.next;
            let goes = if ability.game_releases { active.released > 0 } else { is_time };
            if !goes {
                return (active.ended || is_time).then_some(Err(Hold::Interrupted));
            }
            if !self.shoot(usize::from(active.ability), aim, kit, view) {
                return (active.ended || view.seconds_since(active.next) > LANE_WAIT)
                    .then_some(Err(Hold::FriendInLane));
            }
            (active.shots_left, active.released, active.has_fired) =
                (active.shots_left - 1, active.released.saturating_sub(1), true);
            active.next = match active.shots_left {
                0 => ability.deadline(ability.recovery, ability.game_ends, kit, view),
                _ => ability.deadline(ability.interval, ability.game_releases, kit, view),
            };
        }
        (active.ended || view.now >= active.next).then_some(Ok(()))
    }

    /// Returns false, and does not fire, if this shot would meet a friend.
    fn shoot(&mut self, at: usize, aim: &Aim, kit: &mut Kit<'_>, view: &mut View<'_>) -> bool {
        let (ability, numbers, space) = (&kit.def.abilities[at], &kit.traits.numbers, view.world.space);
        let (barrel, origin) = aim.pose(&kit.def.aim, view.me, numbers);
        let mut direction = barrel.forward;
        if numbers[kit.def.aim.error] > 0.0 {
            // The root spreads shots evenly over the cone.
            let (stray, stay) = math::sin_cos(numbers.radians(kit.def.aim.error) * kit.rng.unit().sqrt());
            let (up, right) = math::sin_cos(TAU * kit.rng.unit());
            direction = direction * stay + (barrel.right * right + barrel.up * up) * stray;
        }
        let range = numbers[ability.range];
        if let Some(margin) = ability.clearance {
            // One that will miss flies on past its target.
            let (miss, target) = (
                Lane { from: origin, to: origin + direction * range },
                aim.target().and_then(|target| view.world.living(target)),
            );
            let hit = target.filter(|target| miss.meets_body(target, 0.0)).map(|target| Lane {
                to: origin + direction * math::min(origin.distance(target.position), range),
                ..miss
            });
            if hit.unwrap_or(miss).has_friend(margin, aim.target(), view) {
                return false;
            }
        }
        view.emit(EventKind::Fired(Shot {
            ability: ability.name.clone(),
            tag: kit.arsenal.tags.shared_name(ability.tag),
            projectile: self.projectile(at, ability, kit.traits, kit.arsenal).flight.in_space(space),
            target: aim.target(),
            origin: space.point_out(origin),
            direction: space.direction_out(direction),
            aim_point: space.point_out(aim.goal.map_or(origin + direction * range, |goal| goal.point)),
            range: space.length_out(range),
            damage: numbers[ability.damage],
            loudness: numbers[ability.loudness],
        }));
        self.abilities[at].spent += u32::from(self.rounds(at, ability, kit.traits).is_some());
        self.cue(at, CueTime::Shot, kit, view);
        true
    }

    fn finish(&mut self, active: Active, result: Result<(), Hold>, kit: &mut Kit<'_>, view: &mut View<'_>) {
        let at = usize::from(active.ability);
        let ability = &kit.def.abilities[at];
        kit.traits.revoke(&ability.grants);
        if result.is_err() {
            let of_wind_up = |cue: u8| ability.cues[usize::from(cue)].on == CueTime::Start;
            self.cues.retain(|(_, owner, cue)| *owner != active.ability || !of_wind_up(*cue));
        }
        if active.has_fired || result.is_ok() {
            self.abilities[at].ready = ability.deadline(ability.cooldown, false, kit, view);
        }
        self.progress = result.map_or_else(Progress::Failed, |()| Progress::Done);
        view.news = true;
        view.emit(EventKind::AbilityEnded { ability: ability.name.clone(), cancelled: result.is_err() });
        self.cue(at, CueTime::End, kit, view);
        if self.rounds(at, ability, kit.traits) == Some(0) {
            self.start_reload(at, kit, view);
        }
    }

    fn start_reload(&mut self, at: usize, kit: &Kit<'_>, view: &mut View<'_>) {
        let ability = &kit.def.abilities[at];
        self.abilities[at].reloaded = Some(ability.deadline(ability.reload, false, kit, view));
        view.emit(EventKind::ReloadStarted { ability: ability.name.clone() });
        self.cue(at, CueTime::Reload, kit, view);
    }

    fn cue(&mut self, at: usize, on: CueTime, kit: &Kit<'_>, view: &mut View<'_>) {
        let ability = &kit.def.abilities[at];
        for (index, cue) in ability.cues.iter().enumerate().filter(|(_, cue)| cue.on == on) {
            let entry = (view.after(cue.delay / kit.traits.numbers[ability.rate]), at as u8, index as u8);
            if entry.0 <= view.now {
                play(entry, kit.def, view);
                continue;
            }
            if self.cues.len() == MAX_WAITING_CUES {
                play(self.cues.remove(0), kit.def, view);
            }
            self.cues.push(entry);
        }
    }
}

impl AbilityDef {
    /// The end of a stage that starts now.
    fn deadline(&self, seconds: Slot, game_decides: bool, kit: &Kit<'_>, view: &View<'_>) -> Tick {
        let numbers = &kit.traits.numbers;
        view.after(if game_decides { self.timeout } else { numbers[seconds] / numbers[self.rate] })
    }
}

fn count(number: f32) -> u32 {
    (number + 0.5) as u32
}

fn play((_, ability, cue): (Tick, u8, u8), def: &WeaponDef, view: &mut View<'_>) {
    let cue = &def.abilities[usize::from(ability)].cues[usize::from(cue)];
    view.emit(EventKind::Cue { kind: cue.kind.clone(), name: cue.name.clone(), awaited: None });
}
