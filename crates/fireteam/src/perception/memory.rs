//! The life of a contact: suspected, noticed, visible, remembered, forgotten.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::awareness::Threshold;
use super::sources::KnownStimulus;
use super::{BodyPoint, MemoryRecord, SenseDef, Sight};
use crate::base::attribute::AttributeValues;
use crate::base::cache::prefetch;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::host::{Body, EventKind, Relation, Sense, View};

/// How long a noise or a hit from the dominant sense outranks the other senses, in seconds. Longer keeps a
/// position steadier, and staler.
const DOMINANCE_TIME: f32 = 1.0;
/// For how many seconds after a hit its author counts as an attacker, whom the agent would rather answer. Longer
/// holds its attention on one who has stopped firing.
const ATTACKER_TIME: f32 = 3.0;
/// A newcomer must be this many times nearer than a contact to push it out of a full memory, or they would swap
/// back and forth.
const EVICTION_MARGIN: f32 = 1.25;

/// A number that few other actors share with the one in this slot, and none in a world of up to 65,536.
pub(super) fn short_id(slot: u32) -> u16 {
    slot as u16
}

/// What sensing needs of the rest of an agent.
pub(crate) struct Senses<'a> {
    pub(crate) def: &'a SenseDef,
    pub(crate) numbers: &'a AttributeValues,
    /// The agent's target, which is never pushed out of a full memory.
    pub(crate) target: Option<ActorId>,
}

/// How little a contact is worth keeping: enemies come first, then the visible, then the near.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Rank {
    is_not_enemy: bool,
    is_hidden: bool,
    distance: f32,
}

impl Rank {
    /// The rank of one who has hurt the agent, or been reported to it. It beats any other.
    const FIRST: Self = Self { is_not_enemy: false, is_hidden: false, distance: -1.0 };

    pub(super) fn of_newcomer(view: &View<'_>, other: &Body, visible: bool) -> Self {
        let distance = view.me.position.distance(other.position);
        Self {
            is_not_enemy: view.relation_to(other) != Relation::Enemy,
            is_hidden: !visible,
            distance: distance * EVICTION_MARGIN,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// Oldest first.
    pub(super) records: Vec<MemoryRecord>,
    /// The [`short_id`] of each record's actor. They are held in place, so that finding a record reads no other.
    pub(super) short_ids: SmallVec<[u16; 8]>,
    /// The slot from which the next look takes strangers in turn.
    pub(super) cursor: u32,
    /// Where the last noise was, and when.
    pub(super) noise: Option<(Vec3, Tick)>,
    /// Until when one noise of the fight masks the next.
    pub(super) masked_until: Tick,
    /// When the agent may next tell its friends of its target.
    pub(super) next_share: Tick,
    /// When the agent was last hit, by anyone or anything.
    pub(crate) hit_at: Option<Tick>,
    /// When an enemy's shot last hit it or came near.
    pub(crate) shot_at: Option<Tick>,
    /// When it last forgot an enemy that it had noticed.
    pub(super) lost_enemy_at: Option<Tick>,
    /// The stimuli that it has noticed and that are still there, oldest first.
    pub(super) stimuli: ThinVec<KnownStimulus>,
}

impl Memory {
    pub(crate) fn new(def: &SenseDef) -> Self {
        Self { records: Vec::with_capacity(if def.sight.is_some() { def.capacity } else { 0 }), ..Self::default() }
    }

    /// Takes the places that it remembers along with the agent's deck.
    pub(crate) fn carry(&mut self, carry: &crate::nav::Carry<'_>) {
        for record in &mut self.records {
            carry.place(&mut record.position);
            // The point to aim at on one who is in view goes on at the velocity that was seen, which has the deck's in it.
            if !record.is_visible() {
                carry.place(&mut record.aim_point);
            }
        }
        if let Some((place, _)) = &mut self.noise {
            carry.place(place);
        }
    }

    /// An empty memory that uses the buffer of another.
    pub(crate) fn reusing(old: &mut Self) -> Self {
        let mut records = std::mem::take(&mut old.records);
        records.clear();
        Self { records, ..Self::default() }
    }

    pub(crate) fn prefetch_record(&self, actor: Option<ActorId>) {
        if let Some(at) = actor.and_then(|actor| self.short_ids.iter().position(|id| *id == short_id(actor.index))) {
            prefetch(&self.records[at]);
        }
    }

    pub(super) fn push(&mut self, record: MemoryRecord) {
        self.short_ids.push(short_id(record.actor.index));
        self.records.push(record);
    }

    /// Whether the agent has its target in view. Each look then wakes its brain, and it pays less heed to others.
    pub(super) fn is_engaged(&self, target: Option<ActorId>) -> bool {
        target.and_then(|target| self.contact(target)).is_some_and(MemoryRecord::is_visible)
    }

    /// Every record, suspicions too.
    pub(crate) fn records(&self) -> &[MemoryRecord] {
        &self.records
    }

    pub(crate) fn contacts(&self) -> impl Iterator<Item = &MemoryRecord> {
        self.records.iter().filter(|record| record.is_noticed)
    }

    pub(crate) fn contact(&self, actor: ActorId) -> Option<&MemoryRecord> {
        self.find(actor).map(|at| &self.records[at]).filter(|record| record.is_noticed)
    }

    pub(crate) fn last_noise(&self) -> Option<Vec3> {
        self.noise.map(|(position, _)| position)
    }

    pub(crate) fn find(&self, actor: ActorId) -> Option<usize> {
        let wanted = short_id(actor.index);
        self.short_ids.iter().zip(&self.records).position(|(id, record)| *id == wanted && record.actor == actor)
    }

    /// The record that would go first, and its rank.
    pub(super) fn weakest(&self, senses: &Senses<'_>, view: &View<'_>) -> Option<(usize, Rank)> {
        let rank = |record: &MemoryRecord| Rank {
            is_not_enemy: record.relation != Relation::Enemy,
            is_hidden: !record.is_visible(),
            distance: view.me.position.distance(record.position),
        };
        let spare = self.records.iter().enumerate().filter(|(_, record)| Some(record.actor) != senses.target);
        spare.map(|(at, record)| (at, rank(record))).reduce(|worst, next| if next.1 > worst.1 { next } else { worst })
    }

    /// The index of this actor's record, which is made if there is room for one of its rank.
    pub(super) fn admit(
        &mut self,
        other: &Body,
        rank: Rank,
        senses: &Senses<'_>,
        view: &mut View<'_>,
    ) -> Option<usize> {
        if let Some(at) = self.find(other.id) {
            return Some(at);
        }
        if self.records.len() >= senses.def.capacity {
            view.pending.crowded_out += 1;
            let (weakest, _) = self.weakest(senses, view).filter(|(_, weakest)| rank < *weakest)?;
            self.forget(weakest, view);
        }
        self.records.reserve_exact(senses.def.capacity.saturating_sub(self.records.len()));
        self.push(MemoryRecord {
            actor: other.id,
            relation: view.relation_to(other),
            sight: Sight::Unchecked,
            is_noticed: false,
            is_tracked: false,
            senses: 0,
            sense: Sense::Sight,
            position: Vec3::ZERO,
            aim_point: Vec3::ZERO,
            velocity: Vec3::ZERO,
            awareness: 0.0,
            last_gain: 0.0,
            points_shown: 0,
            reacts_at: Tick::NEVER,
            appeared_at: view.now,
            seen_at: view.now,
            checked_at: Tick::NEVER,
            fresh_until: view.now,
            life: other.life,
            sensed_at: view.now,
            dominant_until: Tick::default(),
            radius: other.shape.radius,
            attacker_until: Tick::default(),
            obstructed_until: Tick::default(),
            is_handled: false,
        });
        Some(self.records.len() - 1)
    }

    pub(super) fn forget(&mut self, at: usize, view: &mut View<'_>) {
        self.short_ids.remove(at);
        let record = self.records.remove(at);
        if record.is_noticed {
            if record.relation == Relation::Enemy {
                self.lost_enemy_at = Some(view.now);
            }
            view.emit(EventKind::Forgot { other: record.actor });
            view.pending.wakes_brain = true;
        }
    }

    pub(crate) fn forget_actor(&mut self, actor: ActorId, view: &mut View<'_>) {
        if let Some(at) = self.find(actor) {
            self.forget(at, view);
        }
    }

    /// Notes whether the brain has handled a contact's coming into view or leaving it.
    pub(crate) fn set_handled(&mut self, at: usize, is_handled: bool) {
        self.records[at].is_handled = is_handled;
    }

    /// Notes until when a contact is to be passed over as a target.
    pub(crate) fn note_obstructed(&mut self, actor: ActorId, until: Tick, view: &mut View<'_>) {
        let Some(at) = self.find(actor) else { return };
        let before = std::mem::replace(&mut self.records[at].obstructed_until, until);
        view.pending.wakes_brain |= (before > view.now) != (until > view.now);
    }

    /// Takes in a noise that has reached it, and that its filter lets through.
    pub(crate) fn hear(
        &mut self,
        position: Vec3,
        loudness: f32,
        source: Option<&Body>,
        senses: &Senses<'_>,
        view: &mut View<'_>,
    ) {
        let is_first = self.noise.replace((position, view.now)).is_none();
        view.pending.wakes_brain |= is_first || !self.is_engaged(senses.target);
        view.emit(EventKind::Heard {
            position: view.world.space.point_out(position),
            loudness,
            source: source.map(|body| body.id),
        });
        if let Some(source) = source {
            let gain = senses.def.hearing.as_ref().and_then(|hearing| hearing.gain);
            self.learn(
                source,
                position,
                Sense::Hearing,
                gain.map_or(1.0, |gain| senses.numbers[gain] * loudness),
                senses,
                view,
            );
        }
    }

    /// Takes in a stimulus, other than a sighting, which says that `other` is at `position`, and adds `gain` to the awareness.
    pub(crate) fn learn(
        &mut self,
        other: &Body,
        position: Vec3,
        sense: Sense,
        gain: f32,
        senses: &Senses<'_>,
        view: &mut View<'_>,
    ) {
        if !senses.def.accepts(sense, view, other) {
            return;
        }
        let rank = if sense == Sense::Hearing { Rank::of_newcomer(view, other, false) } else { Rank::FIRST };
        let Some(at) = self.admit(other, rank, senses, view) else { return };
        let can_wait = sense == Sense::Hearing && self.is_engaged(senses.target);
        let record = &mut self.records[at];
        if record.locate(position, sense, senses.def, view) && !record.is_visible() {
            record.aim_point = other.above_feet_at(position, BodyPoint::CHEST.height * other.shape.height);
        }
        record.is_tracked |= sense != Sense::Hearing;
        if sense == Sense::Damage {
            record.attacker_until = view.after(ATTACKER_TIME);
        }
        record.become_aware(gain, senses, view);
        view.pending.wakes_brain |= record.is_noticed && !can_wait;
    }

    /// Applies the passing of time, and any change in teams, tags and who is alive.
    pub(crate) fn upkeep(&mut self, senses: &Senses<'_>, view: &mut View<'_>) {
        let duration = view.limit(senses.numbers[senses.def.duration]);
        if self.noise.take_if(|(_, heard)| view.now >= heard.plus(duration)).is_some() {
            view.pending.wakes_brain = true;
        }
        let mut at = 0;
        while let Some(record) = self.records.get_mut(at) {
            let lasts =
                record.review(senses.def, view) && (record.is_visible() || view.now < record.sensed_at.plus(duration));
            if lasts {
                record.react(view);
                at += 1;
            } else {
                self.forget(at, view);
            }
        }
    }

    /// When [`upkeep`](Self::upkeep) next has something to do.
    pub(crate) fn due(&self, senses: &Senses<'_>, view: &View<'_>) -> Tick {
        let duration = view.limit(senses.numbers[senses.def.duration]);
        let forgets = self.records.iter().filter(|record| !record.is_visible()).map(|record| record.sensed_at);
        let reactions = self.records.iter().filter(|record| !record.is_noticed).map(|record| record.reacts_at);
        let times =
            forgets.chain(self.noise.map(|(_, heard)| heard)).map(|since| since.plus(duration)).chain(reactions);
        times.min().unwrap_or(Tick::NEVER)
    }

    /// Checks the memory of an agent in a world with this many slots.
    pub(crate) fn validate(&self, slots: usize) -> Checked {
        let actors = self.records.iter().map(|record| record.actor);
        require(actors.clone().all(|actor| actor.slot() < slots), "an agent knows of an actor that is not there")?;
        let is_indexed = actors.clone().map(|actor| short_id(actor.index)).eq(self.short_ids.iter().copied());
        require(is_indexed, "an agent's records are not those that it lists")?;
        require(
            actors.enumerate().all(|(at, actor)| self.find(actor) == Some(at)),
            "an agent has two records of one actor",
        )
    }

    /// Takes everything out of view.
    pub(crate) fn blind(&mut self, view: &mut View<'_>) {
        self.records.iter_mut().for_each(|record| record.lose(Sight::Stunned, view));
    }

    pub(crate) fn clear(&mut self, view: &mut View<'_>) {
        self.noise = None;
        self.hit_at = None;
        self.shot_at = None;
        self.stimuli.clear();
        while !self.records.is_empty() {
            self.forget(0, view);
        }
        self.lost_enemy_at = None;
    }
}

impl MemoryRecord {
    /// Notes that the actor has been sensed, and says whether its position was taken.
    pub(super) fn locate(&mut self, position: Vec3, sense: Sense, def: &SenseDef, view: &View<'_>) -> bool {
        self.sensed_at = view.now;
        self.senses |= 1 << sense as u8;
        if sense == def.dominant {
            self.dominant_until = if sense == Sense::Sight { Tick::NEVER } else { view.after(DOMINANCE_TIME) };
        } else if view.now < self.dominant_until {
            return false;
        }
        self.position = position;
        self.sense = sense;
        true
    }

    pub(super) fn become_aware(&mut self, gain: f32, senses: &Senses<'_>, view: &mut View<'_>) {
        let before = self.awareness;
        self.awareness = (before + gain).clamp(0.0, 1.0);
        // One who is noticed outright was never just suspected.
        let is_passed =
            |threshold: &&Threshold| before < threshold.level && (threshold.level..1.0).contains(&self.awareness);
        for threshold in senses.def.thresholds.iter().filter(is_passed) {
            let position = view.world.space.point_out(self.position);
            view.emit(EventKind::Suspected { other: self.actor, threshold: threshold.event.clone(), position });
        }
        if self.awareness == 1.0 && self.reacts_at == Tick::NEVER {
            self.reacts_at = view.after(senses.numbers[senses.def.reaction]);
        }
        self.react(view);
    }

    fn react(&mut self, view: &mut View<'_>) {
        if self.is_noticed || view.now < self.reacts_at {
            return;
        }
        self.is_noticed = true;
        view.pending.wakes_brain = true;
        view.emit(EventKind::Noticed { other: self.actor, sense: self.sense });
        if self.is_visible() {
            view.emit(EventKind::Sighted { other: self.actor });
        }
    }

    pub(super) fn lose(&mut self, why: Sight, view: &mut View<'_>) {
        if self.is_visible() {
            self.sensed_at = view.now;
            self.is_handled = false;
            if self.dominant_until == Tick::NEVER {
                self.dominant_until = view.now;
            }
            if self.is_noticed {
                view.emit(EventKind::LostSight { other: self.actor });
                view.pending.wakes_brain = true;
            }
        }
        self.is_tracked &= why != Sight::TooFar;
        self.sight = why;
    }

    /// Says whether the actor still lives, and still passes the filter of one of the senses that picked it up.
    fn review(&mut self, def: &SenseDef, view: &mut View<'_>) -> bool {
        let Some(other) = view.world.living(self.actor).filter(|other| other.life == self.life) else { return false };
        let relation = view.relation_to(other);
        view.pending.wakes_brain |= std::mem::replace(&mut self.relation, relation) != relation;

        if !Sense::all().any(|sense| self.has_sensed(sense) && def.accepts(sense, view, other)) {
            return false;
        }
        if self.is_visible() && !def.accepts(Sense::Sight, view, other) {
            self.lose(Sight::Filtered, view);
        }
        true
    }
}
