//! The reservations' part of the portable record. The game's are kept, and those of nodes end with their brain.

use super::reservations::Permit;
use super::{Firing, PoolKey, Reservations, Shared, Spot};
use crate::base::id::Owner;
use crate::base::time::Tick;
use crate::portable;

impl Reservations {
    pub(crate) fn write_record(&self, saved: &mut portable::Actor) {
        let Self { spot, permit } = *self;
        match spot {
            Some(Spot { position, firing, leave, is_reached, owner: Owner::Game }) => {
                let fire_lane = firing.map(|Firing { muzzle_height, target, aim_point }| portable::FireLane {
                    muzzle_height,
                    target,
                    aim_point: aim_point.into(),
                });
                saved.spot = Some(portable::Spot { position: position.into(), leave, is_reached, fire_lane });
            }
            _ => saved.unfinished.spot = spot.map(|spot| spot.position.into()),
        }
        match permit {
            Some(Permit { target, most, hold_ticks, is_held, since, owner: Owner::Game }) => {
                saved.permit = Some(portable::Permit { target, most, hold_ticks, is_held, since: since.0 });
            }
            _ => saved.unfinished.permit = permit.filter(|permit| permit.is_held).map(|permit| permit.target),
        }
    }

    pub(crate) fn from_record(saved: &portable::Actor) -> Self {
        let spot = saved.spot.as_ref().map(|spot| Spot {
            position: spot.position.into(),
            firing: spot.fire_lane.as_ref().map(|lane| Firing {
                muzzle_height: lane.muzzle_height,
                target: lane.target,
                aim_point: lane.aim_point.into(),
            }),
            leave: spot.leave,
            is_reached: spot.is_reached,
            owner: Owner::Game,
        });
        let permit = saved.permit.as_ref().map(|permit| Permit {
            target: permit.target,
            most: permit.most,
            hold_ticks: permit.hold_ticks,
            is_held: permit.is_held,
            since: Tick(permit.since),
            owner: Owner::Game,
        });
        Self { spot, permit }
    }
}

impl Shared {
    pub(crate) fn write_record(&self, saved: &mut portable::Record) {
        let cooling = |(PoolKey { subject, team, pool }, until): (PoolKey, Tick)| portable::CoolingToken {
            pool,
            team,
            subject,
            until: until.0,
        };
        saved.cooling_tokens = self.cooling.iter().cloned().map(cooling).collect();
    }

    pub(crate) fn read_record(&mut self, saved: &portable::Record) {
        let cooling =
            |portable::CoolingToken { pool, team, subject, until }| (PoolKey { subject, team, pool }, Tick(until));
        self.cooling = saved.cooling_tokens.iter().cloned().map(cooling).collect();
    }
}
