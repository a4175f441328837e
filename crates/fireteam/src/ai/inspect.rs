//! An actor as debug text and shapes.

use super::Ai;
use super::explain::Teller;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::behavior::Tree;
use crate::combat::Focus;
use crate::host::item::{Item, Shape, Topic};
use crate::host::{Lod, MoveResult, Space, Value};
use crate::movement::{Destination, Phase};
use crate::nav::Navigation;

/// How long the barrel's line is drawn when it has no goal, in metres.
const BARREL: f32 = 1.5;

impl Ai {
    /// Text and shapes that show how an actor stands, for the game's own debug drawing. It costs nothing for those that
    /// are not asked about. `name` gives the game's name for any actor.
    pub fn inspect(&self, actor: ActorId, name: impl Fn(ActorId) -> String) -> Result<Vec<Item>, Error> {
        let mut items = self.inspect_body(actor)?;
        items.extend(self.device_item(actor, &name));
        self.tell(actor, &name, |teller| {
            if teller.view.me.alive {
                teller.weapon_items(&mut items);
                teller.sense_items(&mut items);
                teller.move_items(&mut items);
                teller.claim_items(&mut items);
            }
            teller.fact_items(&mut items);
            teller.why_items(&mut items);
        })?;
        Ok(items)
    }

    /// How the door or the lift that it is queueing for or using stands, and who else has it.
    fn device_item(&self, actor: ActorId, name: impl Fn(ActorId) -> String) -> Option<Item> {
        let ride = |actor| self.actor(actor).ok()?.0.mover.ride;
        let device = ride(actor)?.passage.device;
        let has_it = |other: &ActorId| {
            *other != actor
                && ride(*other).is_some_and(|ride| ride.passage.device == device && ride.phase != Phase::Queued)
        };
        let users = Vec::from_iter(self.actors().filter(has_it).map(name));
        let users = if users.is_empty() { String::new() } else { format!(", held by {}", users.join(", ")) };
        let item = self.inspect_devices().into_iter().nth(device.0 as usize)?;
        Some(Item::new(Topic::Moving, "awaited mover", format!("{}, {}{users}", item.name, item.text)))
    }

    /// Just what anyone could see of it.
    pub(crate) fn inspect_body(&self, actor: ActorId) -> Result<Vec<Item>, Error> {
        let (me, (agent, def), space) = (self.body(actor)?, self.actor(actor)?, &self.space);
        let build = match &def.mover {
            _ if agent.def == 0 => "actor",
            None => "mount",
            Some(mover) if mover.flies => "flyer",
            Some(_) => "walker",
        };
        let state = match () {
            () if !me.alive => "dead".to_owned(),
            () if agent.halted => "stunned".to_owned(),
            () if agent.lod == Lod::Asleep => "asleep".to_owned(),
            () if agent.paused_at.is_some() => "paused".to_owned(),
            () => Vec::from_iter(agent.states(def)).join(" > "),
        };
        let [up, facing] = [me.up, me.facing].map(|direction| space.direction_out(direction));
        let [radius, height] = [me.shape.radius, me.shape.height].map(|length| space.length_out(length));
        let shape = Shape::Body { feet: space.point_out(me.above_feet(0.0)), up, facing, radius, height };
        Ok(vec![
            Item::new(Topic::Body, "body", build).shape(shape),
            Item::new(Topic::Body, "definition", def.name.as_str()),
            Item::new(Topic::Body, "state", state),
        ])
    }

    /// The tree that an agent is running, a hash that tells that from others, and its running nodes.
    pub(crate) fn running(&self, actor: ActorId) -> Option<(&Tree, u64, impl Iterator<Item = usize>)> {
        let (agent, def) = self.actor(actor).ok()?;
        let (tree, program) = (agent.tree(def)?, agent.controller.script.as_ref().or(agent.controller.brain.as_ref()));
        let hash =
            crate::base::hash::hash(&(self.library.0.fingerprint, agent.def, program.map(|program| program.hash)));
        Some((tree, hash, (0..tree.nodes.len()).filter(|node| agent.brain.is_running(*node))))
    }

    /// The navigation, with a hash that changes when its paths may.
    pub(crate) fn ways(&self) -> Option<(&Navigation, u64)> {
        Some((self.navigation()?, self.state.ways))
    }

    /// Each door and lift, as the game has said that it stands.
    pub fn inspect_devices(&self) -> Vec<Item> {
        let devices = self.navigation().map_or(&[][..], Navigation::devices).iter().zip(&self.state.device_states);
        let item = |(at, (device, device_state)): (usize, (&crate::nav::Device, &crate::movement::DeviceState))| {
            let state = match () {
                () if !device.is_enabled => "off",
                () if device.is_lift => device_state.stop(device).map_or("moving", |_| "at a stop"),
                () if device_state.is_open => "open",
                () => "shut",
            };
            let shape = match device_state.platform {
                Some(platform) => {
                    Shape::Disc { centre: self.space.point_out(platform), radius: self.space.length_out(device.radius) }
                }
                None => Shape::Line(device.stops.iter().map(|stop| self.space.point_out(stop.landing)).collect()),
            };
            Item::new(Topic::Devices, format!("device {at}"), state).shape(shape)
        };
        devices.enumerate().map(item).collect()
    }
}

impl Teller<'_> {
    fn space(&self) -> &Space {
        self.view.world.space
    }

    fn line(&self, points: impl IntoIterator<Item = Vec3>) -> Shape {
        Shape::Line(points.into_iter().map(|point| self.space().point_out(point)).collect())
    }

    fn weapon_items(&self, items: &mut Vec<Item>) {
        let (aim, weapon, space) = (&self.agent.aim, &self.def.weapon, self.space());
        if weapon.abilities.is_empty() && aim.focus == Focus::None {
            return;
        }
        let focus = |text: String| Item::new(Topic::Aim, "focus", text);
        items.push(match aim.focus {
            Focus::None => focus("nothing".into()),
            Focus::Rest => focus("its rest".into()),
            Focus::Actor(actor) => focus((self.name)(actor)),
            Focus::Point(point) => focus(String::new()).at(point.into(), space),
        });
        let (barrel, muzzle) = aim.pose(&weapon.aim, self.view.me, &self.agent.attributes.numbers);
        let length = space.length_out(aim.goal.map_or(BARREL, |goal| goal.point.distance(muzzle)));
        let ray = |direction: Vec3| Shape::Ray {
            from: space.point_out(muzzle),
            direction: space.direction_out(direction),
            length,
        };
        items.push(Item::new(Topic::Aim, "barrel", "").shape(ray(barrel.forward)));
        items
            .extend(aim.goal.map(|goal| {
                Item::new(Topic::Aim, "wanted", self.alignment(goal.direction)).shape(ray(goal.direction))
            }));
        items.extend(
            weapon
                .abilities
                .iter()
                .enumerate()
                .map(|(at, ability)| Item::new(Topic::Aim, format!("ability {}", ability.name), self.ability(at))),
        );
    }

    fn sense_items(&self, items: &mut Vec<Item>) {
        let (me, numbers, space) = (self.view.me, &self.agent.attributes.numbers, self.space());
        items.extend(self.def.senses.sight.as_ref().filter(|_| !self.agent.halted).map(|sight| {
            Item::new(Topic::Sight, "cone", "").shape(Shape::Cone {
                apex: space.point_out(self.def.senses.eye_of(me)),
                direction: space.direction_out(self.agent.gaze(sight, me)),
                radius: space.length_out(numbers[sight.radius]),
                half_angle: numbers[sight.half_angle],
            })
        }));
        items.extend(self.agent.memory.records().iter().map(|record| {
            let text = self.standing(record) + if record.known { "" } else { "; not noticed yet" };
            let item = Item::new(Topic::Contacts, (self.name)(record.actor), text).at(record.position, space);
            Item { tick: (!record.is_visible()).then(|| self.tick(record.sensed)), ..item }
        }));
        items.extend(
            self.unnoticed().into_iter().map(|(other, why)| Item::new(Topic::Contacts, (self.name)(other.id), why)),
        );
    }

    fn move_items(&self, items: &mut Vec<Item>) {
        let (mover, space) = (&self.agent.mover, self.space());
        let item = |name, text: &str| Item::new(Topic::Moving, name, text);
        let Some(trip) = mover.trip else { return };
        items.push(item("pace", &self.hindrance().unwrap_or_else(|| format!("{:?}", mover.gait).to_lowercase())));
        items.push(match trip.def.to {
            Destination::Point(point) => item("route goal", "").at(point, space),
            Destination::Actor(actor) | Destination::Player(actor) => item("route goal", &(self.name)(actor)),
            Destination::Patrol => item("route goal", "its patrol"),
        });
        items.push(item("destination", "").at(trip.goal, space));
        items.extend(mover.path().next().map(|corner| item("move target", "").at(corner.position, space)));
        items.push(item("path", "").shape(self.line(mover.path().map(|corner| corner.position))));
    }

    fn claim_items(&self, items: &mut Vec<Item>) {
        if let Some(spot) = self.agent.reservations.spot {
            let (centre, radius) =
                (self.space().point_out(spot.position), self.space().length_out(2.0 * self.view.me.shape.radius));
            items.push(
                Item::new(Topic::Claims, "spot", if spot.is_reached { "held" } else { "claimed" })
                    .shape(Shape::Disc { centre, radius }),
            );
            items.extend(
                spot.lane(self.view.world)
                    .map(|lane| Item::new(Topic::Claims, "fire lane", "").shape(self.line([lane.from, lane.to]))),
            );
        }
        items.extend(self.permit().map(|text| Item::new(Topic::Claims, "permit", text)));
        items.extend(self.ticket().map(|text| Item::new(Topic::Claims, "ticket", text)));
    }

    fn fact_items(&self, items: &mut Vec<Item>) {
        let keys = self.def.keys[..self.def.shared_keys].iter().filter(|_| self.agent.def != 0);
        let locals = self.agent.tree(self.def).into_iter().flat_map(|tree| &tree.keys[self.def.shared_keys..]);
        for ((key, value), at) in keys.chain(locals).zip(&self.agent.brain.board).zip(0..) {
            let name =
                if at < self.def.shared_keys { key.name.to_string() } else { format!("{} (local {at})", key.name) };
            items.push(match value {
                Value::Position(Some(point)) => Item::new(Topic::Keys, name, "").at((*point).into(), self.space()),
                value => Item::new(Topic::Keys, name, self.value(*value)),
            });
        }
        let (attributes, tags) = (&self.agent.attributes, &self.arsenal.tags);
        items.extend(attributes.tags().map(|(tag, count)| {
            Item::new(Topic::Tags, tags.name(tag), if count > 1 { format!("x{count}") } else { String::new() })
        }));
        items.extend(attributes.effects().iter().map(|held| {
            Item::new(
                Topic::Tags,
                format!("effect {}", self.arsenal.effect(held.effect).name),
                format!("level {}", held.level),
            )
        }));
    }

    fn why_items(&self, items: &mut Vec<Item>) {
        let [change, failure] = self.agent.tree(self.def).map_or([None, None], |tree| self.reasons(tree));
        let ended = self.agent.mover.last.map(|(why, tick)| (tick, why.describe()));
        let failed = ended.filter(|(_, (result, _))| !matches!(result, MoveResult::Arrived | MoveResult::Aborted));
        let failed = failed.map(|(tick, (_, reason))| (tick, reason.to_owned()));
        for (name, past) in [("branch", change), ("task", failure), ("move", failed), ("query", self.answer())] {
            items.extend(
                past.map(|(tick, text)| Item { tick: Some(self.tick(tick)), ..Item::new(Topic::Why, name, text) }),
            );
        }
        let passed = self.agent.tree(self.def).and_then(|tree| self.passed_over(tree).into_iter().next());
        items.extend(passed.map(|text| Item::new(Topic::Why, "passed over", text)));
    }

    /// A time on the agent's clock, on the step's.
    fn tick(&self, own: Tick) -> u64 {
        own.plus(self.agent.lag).0.into()
    }
}
