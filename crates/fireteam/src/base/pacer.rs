//! Turns a game's frames into ticks.

/// After a longer frame than this many seconds, the rest is dropped, so that catching up cannot make the next one longer still.
const LONGEST_FRAME: f64 = 0.25;

/// An accumulator, for a game whose frames are not its AI's ticks.
#[derive(Clone, Debug)]
pub struct Pacer {
    rate: f64,
    /// The part of a tick that is left over.
    owed: f64,
}

impl Pacer {
    /// For this many ticks a second: [`Ai::tick_rate`](crate::Ai::tick_rate).
    pub fn new(tick_rate: u32) -> Self {
        Self { rate: tick_rate.clamp(1, 1000).into(), owed: 0.0 }
    }

    /// How many steps are due after a frame of this many seconds. No frame counts for more than a quarter of a second, and one
    /// that is negative or NaN counts for nothing.
    pub fn ticks(&mut self, seconds: f32) -> u32 {
        self.owed += if seconds > 0.0 { f64::from(seconds).clamp(0.0, LONGEST_FRAME) * self.rate } else { 0.0 };
        let ticks = self.owed as u32;
        self.owed -= f64::from(ticks);
        ticks
    }

    /// How far it is from the last tick to the next, from 0 to 1, for blending what is drawn.
    pub fn blend(&self) -> f32 {
        self.owed as f32
    }
}
