//! What movement keeps for all agents: the navigation, how doors and lifts stand, and what each mover shows the others.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::feelers::Feeling;
use super::pass::Steered;
use super::{AvoidanceState, Decks, DeviceState, Mobile};
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};
use crate::host::DeviceId;
use crate::nav::{Corner, DeckMap, FilterCache, NavQueries, Navigation, OpenDoors, Pathfinder};
use crate::portable;
use crate::schedule::Band;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shared {
    /// Snapshots share it until it changes. A hash or a save of the state has only its hash.
    #[serde(serialize_with = "write_hash", deserialize_with = "skip_hash")]
    pub(super) navigation: Option<Arc<Navigation>>,
    /// The navigation's topology when movers were last told of a change.
    pub(super) topology_hash: u64,
    /// A hash of the bake, links and devices that the game gave, which tells a patch from what has changed in play.
    pub(super) source_hash: u64,
    /// Those links and devices themselves, for comparing with a save that was made on another bake.
    #[serde(skip)]
    pub(super) given_network: Option<Arc<portable::Network>>,
    /// Whether the game finds the paths on foot.
    pub(crate) has_game_paths: bool,
    /// The slot that is first in line for a path when the budget is short.
    pub(super) next_path: u32,
    /// By slot.
    pub(super) avoidance_states: Vec<AvoidanceState>,
    /// By slot, as far as the last flyer's.
    pub(super) flyer_states: Vec<super::flock::FlyerState>,
    /// By device.
    pub(super) device_states: Vec<DeviceState>,
    /// The slots of those who are queueing for or using any device, in the order that they joined.
    pub(super) riders: Vec<u32>,
    /// Whether the devices have been replaced since the riders joined.
    pub(super) has_new_devices: bool,
    pub(crate) decks: Decks,
}

fn write_hash<S: Serializer>(navigation: &Option<Arc<Navigation>>, serializer: S) -> Result<S::Ok, S::Error> {
    navigation.as_deref().map(Navigation::state_hash).serialize(serializer)
}

fn skip_hash<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Navigation>>, D::Error> {
    Option::<u64>::deserialize(deserializer).map(|_| None)
}

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    /// `None` until it has been worked out for the navigation as it is.
    pub(super) filters: Option<FilterCache>,
    pub(super) doors: OpenDoors,
    /// By deck. Any that it lacks are made at the start of a step.
    pub(super) decks: Vec<DeckMap>,
    pub(super) pathfinder: Pathfinder,
    pub(super) corners: Vec<Corner>,
    pub(super) feeling: Feeling,
    pub(super) steered: Vec<Band<Vec<Steered>>>,
}

impl Buffers {
    /// Notes that the navigation or the definitions may have changed.
    pub(crate) fn invalidate(&mut self) {
        self.filters = None;
        self.decks.clear();
    }
}

impl Shared {
    pub(crate) fn navigation(&self) -> Option<&Arc<Navigation>> {
        self.navigation.as_ref()
    }

    /// A hash that changes when paths may.
    pub(crate) fn topology_hash(&self) -> u64 {
        self.topology_hash
    }

    pub(crate) fn maps<'a>(&'a self, buffers: &'a Buffers) -> NavQueries<'a> {
        NavQueries {
            navigation: self.navigation.as_deref().zip(buffers.filters.as_ref()),
            doors: &buffers.doors,
            decks: &buffers.decks,
        }
    }

    pub(crate) fn is_door_open(&self, door: DeviceId) -> bool {
        self.device_states.get(door.0 as usize).is_some_and(|state| state.is_open)
    }

    /// The devices that are open doors, in order.
    pub(super) fn open_doors(states: &[DeviceState]) -> impl Iterator<Item = usize> + Clone {
        states.iter().enumerate().filter(|(_, state)| state.is_open).map(|(device, _)| device)
    }

    /// Calls `work` with the maps as they are between two steps, when the step's own may be out of date.
    pub(crate) fn with_present_maps<A: Mobile, T>(
        &self,
        buffers: &Buffers,
        defs: &[A::Def],
        (tick, rate): (Tick, Rate),
        flies: bool,
        work: impl FnOnce(NavQueries<'_>) -> T,
    ) -> T {
        let navigation = self.navigation.as_deref();
        let filters =
            navigation.filter(|_| buffers.filters.is_none()).map(|navigation| filter_cache::<A>(navigation, defs));
        let open = Self::open_doors(&self.device_states);
        let doors = navigation.filter(|navigation| flies && !buffers.doors.is_for(navigation, open.clone())).map(
            |navigation| {
                let mut doors = OpenDoors::default();
                doors.update(navigation, open);
                doors
            },
        );
        let mut decks = Vec::new();
        self.decks.update_maps::<A>(&mut decks, defs, tick, rate);
        work(NavQueries {
            navigation: navigation.zip(filters.as_ref().or(buffers.filters.as_ref())),
            doors: doors.as_ref().unwrap_or(&buffers.doors),
            decks: &decks,
        })
    }

    /// Takes a navigation from the game.
    pub(crate) fn set_navigation(&mut self, navigation: Arc<Navigation>, buffers: &mut Buffers) {
        let stops =
            |navigation: &Navigation| hash(&Vec::from_iter(navigation.devices().iter().map(|device| &device.stops)));
        if self.navigation.as_deref().is_some_and(|old| stops(old) != stops(&navigation)) {
            self.forget_devices();
        }
        let (network, source_hash) = navigation.network_record();
        self.given_network = Some(Arc::new(network));
        self.source_hash = source_hash;
        self.swap_navigation(Some(navigation), buffers);
    }

    /// Puts a navigation in the place of its own, as if that had been edited into it.
    pub(crate) fn swap_navigation(&mut self, navigation: Option<Arc<Navigation>>, buffers: &mut Buffers) {
        self.navigation = navigation;
        buffers.invalidate();
    }

    pub(crate) fn navigation_mut(&mut self, buffers: &mut Buffers) -> Option<&mut Navigation> {
        buffers.invalidate();
        self.navigation.as_mut().map(Arc::make_mut)
    }

    /// Notes that the devices are other ones now. The next step ends every ride.
    pub(super) fn forget_devices(&mut self) {
        self.device_states.clear();
        self.has_new_devices = true;
    }

    pub(crate) fn set_door(&mut self, door: DeviceId, is_open: bool) -> Result<(), Error> {
        self.device_state(door, false)?.is_open = is_open;
        Ok(())
    }

    pub(crate) fn set_lift(&mut self, lift: DeviceId, platform: Vec3) -> Result<(), Error> {
        self.device_state(lift, true)?.platform = Some(platform);
        Ok(())
    }

    fn device_state(&mut self, device: DeviceId, is_lift: bool) -> Result<&mut DeviceState, Error> {
        let devices = self.navigation.as_deref().map_or(&[][..], Navigation::devices);
        if devices.get(device.0 as usize).is_none_or(|device| device.is_lift != is_lift) {
            let kind = if is_lift { "lift" } else { "door" };
            return Err(Error::invalid("device", format!("it is no {kind} of this navigation")));
        }
        self.device_states.resize(devices.len(), DeviceState::default());
        Ok(&mut self.device_states[device.0 as usize])
    }

    /// Clears what a slot shows to others, or makes room for the slot after the last.
    pub(crate) fn reset_slot(&mut self, slot: usize) {
        match self.avoidance_states.get_mut(slot) {
            Some(state) => *state = AvoidanceState::default(),
            None => self.avoidance_states.push(AvoidanceState::default()),
        }
    }

    /// Has an agent whose clock has stopped give up its part in any crowd.
    pub(crate) fn stop_avoiding(&mut self, slot: usize, agent: &mut impl Mobile) {
        agent.legs().mover.clear_avoidance(&mut self.avoidance_states[slot]);
    }
}

/// Works out how each kind of agent finds the navigation.
pub(super) fn filter_cache<A: Mobile>(navigation: &Navigation, defs: &[A::Def]) -> FilterCache {
    let profile = |def| {
        let mover = A::mover_def(def).filter(|mover| !mover.flies)?;
        Some((A::shape(def), mover.moves, &mover.costs[..]))
    };
    FilterCache::new(navigation, defs.iter().map(profile))
}
