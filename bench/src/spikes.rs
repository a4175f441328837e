//! The riflemen's fight, with the things that happen to everyone at once.

use fireteam::MoveDef;
use fireteam::nav::{DoorDef, Volume};
use glam::Vec3;

use crate::crowd::{self, AGENTS};
use crate::fight::{Fight, TICKS};
use crate::race::Outcome;
use crate::times::Times;
use crate::{Error, city};

const ROUNDS: usize = 3;
/// Often enough that those ticks are more than one in a hundred.
const EVERY: usize = 75;
/// An obstacle changes far more often than that.
const OBSTACLE_EVERY: usize = 10;
const UPSETS: [&str; 4] = [
    "nothing",
    "everyone is sent somewhere",
    "a door is locked or unlocked",
    "an obstacle comes or goes every ten ticks",
];

/// The mean step over the p99, for the worst of the upsets.
pub(crate) fn race() -> Result<Outcome, Error> {
    city::with(|city| {
        let (trips, mut times) = (crowd::trips(city, AGENTS), UPSETS.map(|_| Times::new(TICKS)));
        let middle = Vec3::from(trips[0][0]);
        for upset in (0..UPSETS.len()).cycle().take(UPSETS.len() * ROUNDS) {
            let (mut fight, mut obstacle) = (Fight::new(city, &trips)?, None);
            let door = fight.ai.navigation_mut()?.add_door(&DoorDef::new(middle, middle + Vec3::X * 0.2))?;
            let every = if upset == 3 { OBSTACLE_EVERY } else { EVERY };
            times[upset].take(|tick| {
                match (upset, tick / EVERY % 2) {
                    _ if tick % every != every / 2 => {}
                    (1, end) => {
                        for (body, trip) in fight.bodies.iter().zip(&trips) {
                            fight.ai.move_to(body.agent, MoveDef::to(trip[1 - end]))?;
                        }
                    }
                    (2, turn) => fight.ai.navigation_mut()?.set_device_enabled(door, turn == 1)?,
                    (3, _) => match (fight.ai.navigation_mut()?, obstacle.take()) {
                        (navigation, Some(obstacle)) => navigation.remove_obstacle(obstacle)?,
                        (navigation, None) => {
                            let place = Vec3::from(trips[tick % trips.len()][1]);
                            obstacle = Some(navigation.add_obstacle(Volume::new(place - 0.8, place + 0.8))?);
                        }
                    },
                    _ => {}
                }
                fight.step()
            })?;
        }
        let speedup = times.iter().map(|times| times.mean() / times.percentile(99)).min_by(f64::total_cmp);
        let notes = UPSETS.iter().zip(&times).map(|(upset, times)| format!("{upset}: {times}")).collect();
        Ok(Outcome { peer: "its own p99", speedup: speedup.unwrap_or(0.0), peer_time: 0.0, notes })
    })
}
