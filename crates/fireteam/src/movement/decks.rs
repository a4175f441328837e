//! The decks that the game has added, and taking a mover along when its deck moves.
//!
//! A mover aboard keeps all of its points in the world's coordinates, like any other. Each move of the deck carries them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::shared::filter_cache;
use super::{AvoidanceState, Destination, Mobile, MoveDef, Mover, Shared};
use crate::base::error::Error;
use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};
use crate::base::validate::{Checked, require};
use crate::host::{LONGEST_GAP, TELEPORT_SPEED};
use crate::nav::{Carry, DeckMap, DeckMesh, Pose};
use crate::portable;

/// How many decks there can be at one time.
const MAX_DECKS: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Deck {
    pub(crate) name: String,
    /// Snapshots share it. An image has only its hash, and takes the rest from the record of the same save.
    #[serde(skip)]
    mesh: Option<Arc<DeckMesh>>,
    mesh_hash: u64,
    pose: Pose,
    /// The tick that `pose` is for.
    placed: Tick,
    /// The pose before that one, and how many ticks earlier it was.
    before: (Pose, u32),
    /// The slots of those aboard.
    pub(crate) riders: Vec<u32>,
}

impl Deck {
    fn new(name: &str, mesh: Arc<DeckMesh>, pose: Pose) -> Self {
        let mesh_hash = mesh.hash;
        Self {
            name: name.to_owned(),
            mesh: Some(mesh),
            mesh_hash,
            pose,
            placed: Tick::default(),
            before: (pose, 1),
            riders: Vec::new(),
        }
    }

    pub(crate) fn mesh(&self) -> &Arc<DeckMesh> {
        self.mesh.as_ref().expect("a loaded state has been given its decks' meshes")
    }

    /// Where it was last put.
    pub(crate) fn pose(&self) -> Pose {
        self.pose
    }

    /// Sets the pose for tick `coming`. Returns the one that it had.
    pub(crate) fn place(&mut self, pose: Pose, coming: Tick, rate: Rate) -> Pose {
        if self.placed != coming {
            let gap = coming.since(self.placed);
            // After a long silence the deck has only just set off.
            self.before = (self.pose, if gap > rate.ticks(LONGEST_GAP) { 1 } else { gap.max(1) });
            self.placed = coming;
        }
        std::mem::replace(&mut self.pose, pose)
    }

    /// Its pose on a tick, with the motion that its last two places imply for as long as that can be believed.
    pub(crate) fn pose_at(&self, tick: Tick, rate: Rate) -> Pose {
        let (before, gap) = &self.before;
        let moving = self.pose.coming_from(before, rate.seconds(*gap));
        let [origin, ..] = self.pose.parts();
        let is_believed = tick < self.placed.plus(*gap) && moving.velocity_at(origin).length() <= TELEPORT_SPEED;
        if is_believed { moving } else { self.pose.at_rest() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Decks(pub(crate) Vec<Deck>);

impl Decks {
    pub(crate) fn find(&self, name: &str) -> Result<usize, Error> {
        Error::find("deck", name, self.0.iter().map(|deck| deck.name.as_str()))
    }

    pub(crate) fn add(&mut self, name: &str, mesh: Arc<DeckMesh>) -> Result<(), Error> {
        if self.0.iter().any(|deck| deck.name == name) {
            return Err(Error::invalid("name", "there is already a deck of that name"));
        }
        if self.0.len() == MAX_DECKS {
            return Err(Error::invalid("deck", format!("there are already the limit of {MAX_DECKS}")));
        }
        self.0.push(Deck::new(name, mesh, Pose::new(Vec3::ZERO, Vec3::Y, Vec3::NEG_Z)));
        Ok(())
    }

    /// Brings the maps that a step reads up to date.
    pub(super) fn update_maps<A: Mobile>(&self, maps: &mut Vec<DeckMap>, defs: &[A::Def], tick: Tick, rate: Rate) {
        for (at, deck) in self.0.iter().enumerate() {
            let pose = deck.pose_at(tick, rate);
            match maps.get_mut(at) {
                Some(map) => map.pose = pose,
                None => {
                    let mesh = deck.mesh().clone();
                    maps.push(DeckMap { filters: filter_cache::<A>(&mesh.navigation, defs), mesh, pose });
                }
            }
        }
    }

    pub(crate) fn to_record(&self) -> Vec<portable::Deck> {
        let record = |deck: &Deck| {
            let [origin, up, facing] = deck.pose.parts().map(Into::into);
            portable::Deck { name: deck.name.clone(), file: deck.mesh().file.clone().into(), origin, up, facing }
        };
        self.0.iter().map(record).collect()
    }

    /// The decks of a record, with nobody aboard yet.
    pub(crate) fn from_record(saved: &[portable::Deck]) -> Result<Self, &'static str> {
        require(saved.len() <= MAX_DECKS, "it has too many decks")?;
        let deck = |saved: &portable::Deck| {
            let pose = Pose::from_record([saved.origin, saved.up, saved.facing])?;
            Ok(Deck::new(&saved.name, DeckMesh::open(&saved.file)?, pose))
        };
        saved.iter().map(deck).collect::<Result<_, _>>().map(Self)
    }

    /// Gives an image's decks their meshes.
    pub(crate) fn take_meshes(&mut self, saved: &[portable::Deck]) -> Checked {
        require(saved.len() == self.0.len(), "its decks disagree")?;
        for (deck, saved) in self.0.iter_mut().zip(saved) {
            let mesh = DeckMesh::open(&saved.file)?;
            require(mesh.hash == deck.mesh_hash, "its decks disagree")?;
            deck.mesh = Some(mesh);
        }
        Ok(())
    }

    /// Checks the decks against the deck that each slot's mover says it is on.
    pub(crate) fn validate(&self, aboard: impl Iterator<Item = Option<u16>>) -> Checked {
        let is_sound = |deck: &Deck| deck.pose.is_valid() && deck.before.0.is_valid() && deck.before.1 > 0;
        require(self.0.iter().all(is_sound), "a deck's pose is impossible")?;
        let decks = self.0.iter().zip(0..=u16::MAX);
        let mut riders = Vec::from_iter(decks.flat_map(|(deck, at)| deck.riders.iter().map(move |slot| (*slot, at))));
        riders.sort_unstable();
        let aboard = aboard.zip(0..).filter_map(|(deck, slot)| Some((slot, deck?)));
        require(aboard.eq(riders), "its agents and its decks disagree")
    }
}

impl Shared {
    /// Puts the mover in a slot on the deck with this index, or on the level. Its feet are at `feet`.
    pub(crate) fn board(&mut self, slot: usize, mover: &mut Mover, deck: Option<usize>, feet: Vec3) {
        let deck = deck.map(|deck| deck as u16);
        let old = std::mem::replace(&mut mover.deck, deck);
        if old == deck {
            return;
        }
        if let Some(old) = old {
            self.decks.0[usize::from(old)].riders.retain(|rider| *rider as usize != slot);
        }
        if let Some(deck) = deck {
            self.decks.0[usize::from(deck)].riders.push(slot as u32);
        }
        mover.restart_from(feet);
    }

    /// Carries what the mover in a slot is showing its neighbours. Its feet are at this height.
    pub(crate) fn carry_avoidance(&mut self, slot: usize, carry: &Carry<'_>, height: f32) {
        let AvoidanceState { velocity, coast, preferred_velocity, path_direction, goal, link_reservation, .. } =
            &mut self.avoidance_states[slot];
        for vector in [velocity, coast, preferred_velocity, path_direction] {
            carry.turn(vector);
        }
        carry.flat_point(goal, height);
        if let Some(reservation) = link_reservation {
            carry.flat_point(&mut reservation.from, height);
        }
    }
}

impl MoveDef {
    pub(crate) fn carry(&mut self, carry: &Carry<'_>) {
        if let Destination::Point(point) = &mut self.to {
            carry.place(point);
        }
    }
}

impl Mover {
    /// Takes its points and directions along with its deck.
    pub(crate) fn carry(&mut self, carry: &Carry<'_>) {
        let Self {
            trip,
            velocity,
            response,
            decision,
            leg,
            corners,
            feet,
            checked_height,
            link_reservation,
            wall,
            patrol,
            blockers,
            visited,
            // A location is in the deck's own coordinates.
            location: _,
            // No deck has a lift or an airspace.
            ride: _,
            avoided_device: _,
            feelers: _,
            climb: _,
            // These are neither points nor directions.
            gait: _,
            usual_gait: _,
            deck: _,
            is_held: _,
            is_making_room: _,
            span: _,
            alone_until: _,
            crossing: _,
            requests: _,
            is_airborne: _,
            crouched_by: _,
            moves: _,
            owner: _,
            last: _,
            unmoved: _,
        } = self;
        let height = feet.y;
        carry.point(feet);
        *checked_height += feet.y - height;
        carry.turn(velocity);
        response.carry(carry);
        carry.turn(&mut decision.velocity);
        if let Some(trip) = trip {
            trip.def.carry(carry);
            [&mut trip.goal].into_iter().chain(&mut trip.planned).for_each(|point| carry.place(point));
            carry.flat_point(&mut trip.progress.place, height);
        }
        let corner_height = corners.last().map_or(height, |(corner, _)| corner.position.y);
        if let Some(steer_target) = &mut leg.steer_target {
            carry.flat_point(steer_target, corner_height);
        }
        let starts =
            leg.line.iter_mut().map(|(start, _)| start).chain(link_reservation.iter_mut().map(|held| &mut held.from));
        starts.for_each(|start| carry.flat_point(start, height));
        let passed = corners.iter_mut().map(|(corner, _)| &mut corner.position).chain(visited.iter_mut());
        passed.chain(blockers.iter_mut().map(|blocker| &mut blocker.disc.feet)).for_each(|point| carry.point(point));
        if let Some(wall) = wall {
            [&mut wall.normal].into_iter().chain(&mut wall.along).for_each(|direction| carry.turn(direction));
        }
        if let Some(patrol) = patrol {
            Arc::make_mut(&mut patrol.points).iter_mut().for_each(|point| carry.place(point));
        }
    }
}
