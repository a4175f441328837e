//! Doors and lifts: what the game reports of them, and the step's pass for those who use them.

use super::Ai;
use super::input::Input;
use crate::base::error::Error;
use crate::base::math::Flat;
use crate::behavior::Context;
use crate::host::DeviceId;
use crate::host::GridFilter;
use crate::movement::{DeviceState, Phase, QueueStatus, Ride};
use crate::nav::{Device, Navigation};

impl Ai {
    fn device_state(&mut self, device: DeviceId, is_lift: bool) -> Result<&mut DeviceState, Error> {
        self.check_between_steps()?;
        let devices = self.navigation().map_or(&[][..], Navigation::devices);
        if devices.get(device.0 as usize).is_none_or(|device| device.is_lift != is_lift) {
            return Err(Error::invalid(
                "device",
                format!("it is no {} of this navigation", if is_lift { "lift" } else { "door" }),
            ));
        }
        self.state.device_states.resize(devices.len(), DeviceState::default());
        Ok(&mut self.state.device_states[device.0 as usize])
    }

    /// Says whether a door is open far enough to walk through. Until then it is taken to be shut.
    pub fn set_door(&mut self, door: DeviceId, open: bool) -> Result<(), Error> {
        self.note(Input::SetDoor(door, open));
        self.device_state(door, false).map(|device_state| device_state.is_open = open)
    }

    /// Says where the middle of the top of a lift's platform is: at the start, and on each tick that it moves. It is at a stop
    /// when it stands still within 0.1 m of that.
    pub fn set_lift(&mut self, lift: DeviceId, platform: impl Into<[f32; 3]>) -> Result<(), Error> {
        let platform = platform.into();
        self.note(Input::SetLift(lift, platform));
        let platform = self.space.point_in("platform", platform)?;
        self.device_state(lift, true).map(|device_state| device_state.platform = Some(platform))
    }

    pub(super) fn work_devices(&mut self) {
        if std::mem::take(&mut self.state.has_new_devices) {
            for slot in std::mem::take(&mut self.state.riders) {
                self.visit(slot as usize, |turn| turn.cx.agent.mover.end_ride(&mut turn.cx.view));
            }
        }
        let Some(navigation) =
            self.state.navigation.0.as_ref().filter(|navigation| !navigation.devices().is_empty()).cloned()
        else {
            return;
        };
        self.state.device_states.resize(navigation.devices().len(), DeviceState::default());
        for (device, id) in navigation.devices().iter().zip((0..).map(DeviceId)) {
            self.clear_shaft(id, device);
        }
        for at in 0..self.state.riders.len() {
            let slot = self.state.riders[at] as usize;
            let Some(ride) = self.state.agent(slot).mover.ride.filter(|_| self.state.agent(slot).paused_at.is_none())
            else {
                continue;
            };
            let (device, device_state) = (
                &navigation.devices()[ride.passage.device.0 as usize],
                self.state.device_states[ride.passage.device.0 as usize],
            );
            let queue = self.queue(at, &ride, device);
            self.visit(slot, |turn| {
                let Context { agent, view, has_moved, .. } = &mut turn.cx;
                if agent.halted {
                    return agent.mover.wait_in_place(view.now);
                }
                let goal = agent.mover.trip.and_then(|trip| trip.def.to.locate(&agent.memory, view));
                agent.mover.go_on_riding(device, &device_state, queue, goal, view);
                *has_moved = true;
            });
        }
        self.state.device_states.iter_mut().for_each(|device_state| device_state.before = device_state.platform);
    }

    /// Those who board together are next to each other in the line, and on one storey.
    fn queue(&self, at: usize, mine: &Ride, device: &Device) -> QueueStatus {
        let (mut taken, mut may_join, mut is_driver) = (0u64, true, true);
        for (place, slot) in self.state.riders.iter().enumerate().filter(|(place, _)| *place != at) {
            let agent = self.state.agent(*slot as usize);
            let Some(ride) = agent.mover.ride.filter(|ride| ride.passage.device == mine.passage.device) else {
                continue;
            };
            let Some(seat) = ride.seat else {
                may_join &= place > at || ride.phase != Phase::Queued || agent.paused_at.is_some();
                continue;
            };
            taken |= 1 << seat;
            may_join &= ride.passage.from == mine.passage.from && ride.phase < Phase::Riding;
            is_driver &= agent.halted || place > at && (mine.phase != Phase::Riding || ride.phase == Phase::Riding);
        }
        let seat = (!taken).trailing_zeros();
        QueueStatus { seat: (may_join && seat < device.capacity).then_some(seat as u8), is_driver }
    }

    /// Sends out whoever is under a lift that is coming down.
    fn clear_shaft(&mut self, id: DeviceId, device: &Device) {
        let device_state = self.state.device_states[id.0 as usize];
        let Some((platform, _)) =
            device_state.platform.zip(device_state.before).filter(|(now, before)| now.y < before.y)
        else {
            return;
        };
        let Some(pit) = device.stops.iter().min_by(|a, b| a.platform.y.total_cmp(&b.platform.y)) else { return };
        let (mut caught, largest) = (std::mem::take(&mut self.scratch.listeners), self.scratch.grid.largest());
        self.scratch.grid.each(&GridFilter::within(pit.platform, 1.5 * device.radius + largest + 2.0), |slot| {
            caught.push(slot as u32)
        });
        caught.sort_unstable();
        for slot in caught.drain(..) {
            let (body, agent) = (&self.state.bodies[slot as usize], self.state.agent(slot as usize));
            let (feet, def) = (body.above_feet(0.0), &self.library.0.agents[usize::from(agent.def)]);
            let is_under =
                (feet - platform).flat().length() < device.radius + body.shape.radius && feet.y < platform.y - 0.5;
            if is_under && def.mover.is_some() && !def.flies() && !agent.halted {
                let now = agent.clock(self.state.tick);
                if self.state.agent_mut(slot as usize).mover.escape(id, pit.landing, now)
                    && !self.state.riders.contains(&slot)
                {
                    self.state.riders.push(slot);
                }
            }
        }
        self.scratch.listeners = caught;
    }
}
