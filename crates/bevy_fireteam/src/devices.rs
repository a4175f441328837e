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
    /// The platform and the landing of each.
    stops: Vec<(Vec3, Vec3)>,
}

impl Lift {
    /// A lift for one, with no stops yet, whose platform reaches this far from its middle.
    pub fn new(radius: f32) -> Self {
        Self { called_to: None, def: LiftDef::new(radius), radius, stops: Vec::new() }
    }

    /// Adds a stop: the lift's place when it is there, and the place to wait for it, which is clear of the shaft.
    pub fn stop(mut self, platform: Vec3, landing: Vec3) -> Self {
        self.stops.push((platform, landing));
        Self { def: self.def.stop(platform, landing, None), ..self }
    }

    /// How many ride at once.
    pub fn capacity(self, capacity: u32) -> Self {
        Self { def: self.def.capacity(capacity), ..self }
    }
}

/// An entity's link or device, where it was first seen. A load changes the navigation's ids, so they are found by these places.
#[derive(Clone)]
enum Plan {
    Link(LinkKind, [Vec3; 2]),
    Door { sides: [Vec3; 2], leaf: ObstacleDef, height: f32 },
    Lift { landing: Vec3, def: LiftDef },
}

#[derive(Resource, Default)]
pub(crate) struct Devices {
    plans: EntityHashMap<Plan>,
    /// Those that have been given to the navigation. A link has no device, and nor has one that was refused.
    entries: EntityHashMap<Option<DeviceId>>,
    /// Those whose entities have gone, which an older save may bring back.
    gone: Vec<Plan>,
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

fn is_at(point: [f32; 3], place: Vec3) -> bool {
    place.distance(point.into()) < 0.01
}

impl Plan {
    fn new(home: GlobalTransform, device: (Option<&Link>, Option<&Door>, Option<&Lift>)) -> Option<Self> {
        let (middle, through) = (home.translation(), *home.forward());
        match device {
            (_, Some(door), _) => {
                let across = home.right() * door.width / 2.0;
                let corners = |side: Vec3| [-HALF_LEAF, HALF_LEAF].map(|depth| middle + side + through * depth);
                let floor = [-across, across].into_iter().flat_map(corners);
                let leaf = ObstacleDef::convex(floor.chain([middle + Vec3::Y * door.height]));
                Some(Self::Door {
                    sides: [DOOR_APRON, -DOOR_APRON].map(|depth| middle + through * depth),
                    leaf,
                    height: door.height,
                })
            }
            (_, _, Some(lift)) => {
                Some(Self::Lift { landing: lift.stops.first().map_or(middle, |stop| stop.1), def: lift.def.clone() })
            }
            (link, ..) => link.map(|link| Self::Link(link.kind, [middle, link.to])),
        }
    }

    fn places(&self) -> [Vec3; 2] {
        match *self {
            Self::Link(_, places) | Self::Door { sides: places, .. } => places,
            Self::Lift { landing, .. } => [landing; 2],
        }
    }

    fn link(&self, navigation: &Navigation) -> Option<LinkId> {
        let Self::Link(kind, [from, to]) = *self else { return None };
        navigation
            .links()
            .find(|(_, own, ends)| *own == kind && is_at(ends[0], from) && is_at(ends[1], to))
            .map(|(link, ..)| link)
    }

    fn device(&self, navigation: &Navigation) -> Option<DeviceId> {
        let found = navigation.doors_and_lifts().find(|(_, place)| is_at(*place, self.places()[0]));
        found.filter(|_| !matches!(self, Self::Link(..))).map(|(device, _)| device)
    }

    fn obstacle(&self, navigation: &Navigation) -> Option<ObstacleId> {
        let Self::Door { sides: [one, other], height, .. } = *self else { return None };
        navigation
            .obstacles()
            .find(|(_, middle)| is_at(*middle, one.midpoint(other) + Vec3::Y * height / 2.0))
            .map(|(obstacle, _)| obstacle)
    }

    /// Adds whatever of it the navigation lacks, and switches it on.
    fn add(&self, navigation: &mut Navigation) -> Result<Option<DeviceId>, Error> {
        let (link, device, obstacle) = (self.link(navigation), self.device(navigation), self.obstacle(navigation));
        link.map_or(Ok(()), |link| navigation.set_link_enabled(link, true))?;
        device.map_or(Ok(()), |device| navigation.set_device_enabled(device, true))?;
        match self {
            Self::Link(kind, [from, to]) => {
                if link.is_none() {
                    let def = LinkDef::new(*kind, navigation.add_waypoint(*from)?, navigation.add_waypoint(*to)?);
                    navigation.add_link(def)?;
                }
                Ok(None)
            }
            Self::Door { sides: [one, other], leaf, .. } => {
                if obstacle.is_none() {
                    navigation.add_obstacle(leaf.clone())?;
                }
                device.map_or_else(|| navigation.add_door(&DoorDef::new(*one, *other)), Ok).map(Some)
            }
            Self::Lift { def, .. } => device.map_or_else(|| navigation.add_lift(def), Ok).map(Some),
        }
    }

    fn remove(&self, navigation: &mut Navigation) -> Result<(), Error> {
        self.link(navigation).map_or(Ok(()), |link| navigation.set_link_enabled(link, false))?;
        self.device(navigation).map_or(Ok(()), |device| navigation.set_device_enabled(device, false))?;
        self.obstacle(navigation).map_or(Ok(()), |obstacle| navigation.remove_obstacle(obstacle))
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
    let Devices { plans, entries, gone, navigation } = &mut *devices;
    let mut first_to_remove = gone.len();
    if std::mem::replace(navigation, ai.navigations) != ai.navigations || ai.has_jumped() {
        entries.clear();
        first_to_remove = 0;
    }
    entries.retain(|entity, _| world.contains(*entity));
    gone.extend(plans.extract_if(|entity, _| !world.contains(*entity)).map(|(_, plan)| plan));
    for (entity, device) in &world {
        if !plans.contains_key(&entity) {
            let home = transforms.compute_global_transform(entity).unwrap_or_default();
            plans.extend(Plan::new(home, device).map(|plan| (entity, plan)));
        }
    }
    if plans.len() == entries.len() && first_to_remove == gone.len() {
        return;
    }
    let Ok(navigation) = ai.navigation_mut() else { return };
    // One that has been spawned again in its place takes over.
    let is_back = |old: &Plan| plans.values().any(|plan| plan.places() == old.places());
    gone[first_to_remove..].iter().filter(|old| !is_back(old)).for_each(|old| _ = old.remove(navigation));
    gone.retain(|old| !is_back(old));

    let mut new = Vec::from_iter(plans.iter().filter(|(entity, _)| !entries.contains_key(*entity)));
    // The order decides their ids, and so the fight, and must not be a hash map's.
    new.sort_by_key(|(_, plan)| plan.places().map(|place| place.to_array().map(f32::to_bits)));
    let obstacles = navigation.obstacles().count();
    for (entity, plan) in new {
        let device = plan.add(navigation).unwrap_or_else(|error| {
            errors.write(AiError::logged(Some(*entity), error));
            None
        });
        entries.insert(*entity, device);
    }
    // No path may run through a new doorway, even for a tick.
    if navigation.obstacles().count() > obstacles {
        navigation.update(usize::MAX);
    }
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
        match (devices.entries.get(&entity).and_then(Option::as_ref), door, lift) {
            (Some(device), Some(door), _) => _ = ai.set_door(*device, door.is_open),
            (Some(device), _, Some(lift)) => {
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
        let called = devices.entries.iter().find(|(_, own)| **own == Some(device));
        match called.map(|(entity, _)| world.get_mut(*entity)) {
            Some(Ok((Some(mut door), _))) => door.is_called = true,
            Some(Ok((_, Some(mut lift)))) => lift.called_to = lift.stops.get(stop).map(|stop| stop.0),
            _ => {}
        }
    }
}
