//! Links, doors and lifts as entities.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::{GlobalTransform, Transform};
use fireteam::nav::{DeviceId, DoorDef, LiftDef, LinkDef, LinkId, LinkKind, Navigation, ObstacleDef, ObstacleId};
use fireteam::{Error, EventKind};

use crate::{AiError, AiEvent, Fireteam};

/// How far in front of a door one stands to call it, in metres.
const DOOR_APRON: f32 = 1.0;
/// Half of the thickness of the obstacle that keeps the mesh out of a doorway, in metres.
const HALF_LEAF: f32 = 0.1;
/// Feet that are within this many metres of a platform's top are on it.
const ON_PLATFORM: f32 = 0.5;

/// A way that the mesh does not know of, such as a ladder, from this entity's place to a point. All but a drop go both ways.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct Link {
    kind: LinkKind,
    to: Vec3,
}

impl Link {
    /// `to` is in the world's space.
    pub fn new(kind: LinkKind, to: Vec3) -> Self {
        Self { kind, to }
    }
}

/// A doorway, with the middle of its threshold where the entity first is, that is passed through along the entity's Z. The game
/// moves the leaf, which is best a child of it.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct Door {
    /// The game sets this while it is open far enough to walk through.
    pub is_open: bool,
    /// The plugin sets this when an agent wants it opened. The game clears it.
    pub is_called: bool,
    width: f32,
    height: f32,
}

impl Door {
    /// A shut door of this size.
    pub fn new(width: f32, height: f32) -> Self {
        Self { is_open: false, is_called: false, width, height }
    }
}

/// A lift. The entity's place is the middle of the top of its platform, and the game moves it.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[must_use]
pub struct Lift {
    /// The plugin sets this to the stop that an agent wants it at. The game takes it there.
    pub called_to: Option<Vec3>,
    def: LiftDef,
    radius: f32,
    stops: Vec<Vec3>,
}

impl Lift {
    /// A lift for one, with no stops yet, whose platform reaches this far from its middle.
    pub fn new(radius: f32) -> Self {
        Self { called_to: None, def: LiftDef::new(radius), radius, stops: Vec::new() }
    }

    /// Adds a stop: the lift's place when it is there, and the place to wait for it, which is clear of the shaft.
    pub fn stop(mut self, platform: Vec3, landing: Vec3) -> Self {
        self.stops.push(platform);
        Self { def: self.def.stop(platform, landing, None), ..self }
    }

    /// How many ride at once.
    pub fn capacity(self, capacity: u32) -> Self {
        Self { def: self.def.capacity(capacity), ..self }
    }
}

/// What an entity is to the navigation.
#[derive(Clone, Copy)]
enum Entry {
    Link(LinkId),
    /// With the obstacle in its doorway.
    Door(DeviceId, ObstacleId),
    Lift(DeviceId),
    Refused,
}

#[derive(Resource, Default)]
pub(crate) struct Devices {
    entries: EntityHashMap<Entry>,
    /// Where each was first seen. One that is added to a new navigation may have moved since.
    homes: EntityHashMap<GlobalTransform>,
    /// Which of the AI's navigations the entries are in.
    navigation: u32,
}

/// The middle of each lift's platform, and its radius.
#[derive(Resource, Default)]
pub(crate) struct Platforms(Vec<(Vec3, f32)>);

impl Platforms {
    pub(crate) fn height_under(&self, feet: Vec3) -> Option<f32> {
        let holds = |(middle, radius): &&(Vec3, f32)| {
            (feet - *middle).with_y(0.0).length() <= *radius && (feet.y - middle.y).abs() < ON_PLATFORM
        };
        self.0.iter().find(holds).map(|(middle, _)| middle.y)
    }
}

type Device<'a> = AnyOf<(&'a Link, &'a Door, &'a Lift)>;

fn add(
    navigation: &mut Navigation,
    home: &GlobalTransform,
    device: (Option<&Link>, Option<&Door>, Option<&Lift>),
) -> Result<Entry, Error> {
    let middle = home.translation();
    match device {
        (_, Some(door), _) => {
            let [across, through] = [home.right() * door.width / 2.0, *home.forward()];
            let floor = [-across, across]
                .into_iter()
                .flat_map(|side| [-HALF_LEAF, HALF_LEAF].map(|deep| middle + side + through * deep));
            let leaf = ObstacleDef::convex(floor.chain([middle + Vec3::Y * door.height]));
            let device =
                navigation.add_door(&DoorDef::new(middle + through * DOOR_APRON, middle - through * DOOR_APRON))?;
            Ok(Entry::Door(device, navigation.add_obstacle(leaf)?))
        }
        (_, _, Some(lift)) => navigation.add_lift(&lift.def).map(Entry::Lift),
        (link, ..) => {
            let Some(link) = link else { return Ok(Entry::Refused) };
            let def = LinkDef::new(link.kind, navigation.add_waypoint(middle)?, navigation.add_waypoint(link.to)?);
            navigation.add_link(def).map(Entry::Link)
        }
    }
}

fn remove(navigation: &mut Navigation, entry: Entry) -> Result<(), Error> {
    match entry {
        Entry::Link(link) => navigation.set_link_enabled(link, false),
        Entry::Door(door, leaf) => {
            navigation.set_device_enabled(door, false).and_then(|()| navigation.remove_obstacle(leaf))
        }
        Entry::Lift(lift) => navigation.set_device_enabled(lift, false),
        Entry::Refused => Ok(()),
    }
}

/// Keeps the navigation's links and devices those of the world.
pub(crate) fn register(
    mut ai: ResMut<Fireteam>,
    mut devices: ResMut<Devices>,
    world: Query<(Entity, Device)>,
    transforms: TransformHelper,
    mut errors: MessageWriter<AiError>,
) {
    let Devices { entries, homes, navigation } = &mut *devices;
    if std::mem::replace(navigation, ai.navigations) != ai.navigations {
        entries.clear();
    }
    homes.retain(|entity, _| world.contains(*entity));
    for (_, entry) in entries.extract_if(|entity, _| !world.contains(*entity)) {
        _ = ai.navigation_mut().and_then(|navigation| remove(navigation, entry));
    }
    let mut new = Vec::from_iter(world.iter().filter(|(entity, _)| !entries.contains_key(entity)));
    for (entity, _) in &new {
        homes.entry(*entity).or_insert_with(|| transforms.compute_global_transform(*entity).unwrap_or_default());
    }
    if new.is_empty() || ai.navigation().is_none() {
        return;
    }
    // Saves know devices by the order that they were added in, which has to be the same in every run.
    new.sort_by_key(|(entity, (.., lift))| {
        let place = lift.and_then(|lift| lift.stops.first().copied()).unwrap_or(homes[entity].translation());
        place.to_array().map(f32::to_bits)
    });
    let Ok(navigation) = ai.navigation_mut() else { return };
    for (entity, device) in new {
        let entry = add(navigation, &homes[&entity], device).unwrap_or_else(|error| {
            errors.write(AiError::logged(Some(entity), error));
            Entry::Refused
        });
        entries.insert(entity, entry);
    }
    // No path may run through a new doorway, even for a tick.
    navigation.update(usize::MAX);
}

/// Tells the AI how each stands.
pub(crate) fn report(
    mut ai: ResMut<Fireteam>,
    (devices, mut platforms): (Res<Devices>, ResMut<Platforms>),
    world: Query<(Entity, Device)>,
    transforms: TransformHelper,
) {
    platforms.0.clear();
    for (entity, (_, door, lift)) in &world {
        match (devices.entries.get(&entity), door, lift) {
            (Some(Entry::Door(device, ..)), Some(door), _) => _ = ai.set_door(*device, door.is_open),
            (Some(Entry::Lift(device)), _, Some(lift)) => {
                let middle = transforms.compute_global_transform(entity).unwrap_or_default().translation();
                platforms.0.push((middle, lift.radius));
                _ = ai.set_lift(*device, middle);
            }
            _ => {}
        }
    }
}

/// Passes on the agents' calls.
pub(crate) fn call(
    devices: Res<Devices>,
    mut events: MessageReader<AiEvent>,
    mut world: Query<AnyOf<(&mut Door, &mut Lift)>>,
) {
    for event in events.read() {
        let EventKind::DeviceCalled { device, stop, .. } = event.kind else { continue };
        let is_called = |entry: &Entry| matches!(entry, Entry::Door(own, ..) | Entry::Lift(own) if *own == device);
        match devices.entries.iter().find(|(_, entry)| is_called(entry)).map(|(entity, _)| world.get_mut(*entity)) {
            Some(Ok((Some(mut door), _))) => door.is_called = true,
            Some(Ok((_, Some(mut lift)))) => lift.called_to = lift.stops.get(stop).copied(),
            _ => {}
        }
    }
}
