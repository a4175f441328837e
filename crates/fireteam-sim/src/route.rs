//! A puppet's way through a scene.

use glam::Vec3;

/// A time that is within this share of a tick of one is on it.
const TICK_TOLERANCE: f64 = 1e-6;

/// Places, with the times at which they are reached. Between two, the puppet moves in a straight line.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    stops: Vec<(f64, Vec3)>,
}

impl Route {
    pub(crate) fn new(start: Vec3) -> Self {
        Self { stops: vec![(0.0, start)] }
    }

    pub(crate) fn start(&self) -> Vec3 {
        self.stops[0].1
    }

    /// When and where it ends so far.
    pub(crate) fn end(&self) -> (f64, Vec3) {
        self.stops[self.stops.len() - 1]
    }

    pub(crate) fn go(&mut self, to: Vec3, speed: f32) {
        let (time, from) = self.end();
        self.stops.push((time + f64::from(from.distance(to) / speed), to));
    }

    /// Gets there exactly on a tick.
    pub(crate) fn go_in_ticks(&mut self, to: Vec3, ticks: u32, tick_rate: u32) {
        let rate = f64::from(tick_rate);
        let tick = (self.end().0 * rate - TICK_TOLERANCE).ceil() + f64::from(ticks);
        self.stops.push((tick / rate, to));
    }

    pub(crate) fn teleport(&mut self, to: Vec3) {
        self.stops.push((self.end().0, to));
    }

    pub(crate) fn wait(&mut self, seconds: f32) {
        let (time, place) = self.end();
        self.stops.push((time + f64::from(seconds), place));
    }

    pub(crate) fn place_at(&self, time: f64) -> Vec3 {
        let next = self.stops.partition_point(|(reached, _)| *reached <= time);
        let (left, from) = self.stops[next - 1];
        self.stops
            .get(next)
            .map_or(from, |(reached, to)| from + (*to - from) * ((time - left) / (reached - left)) as f32)
    }
}
