//! The questions that the AI asks the game's physics.

/// A ray or a sphere to send along a segment, in the game's [`Space`](crate::Space).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cast {
    /// Where it starts.
    pub from: [f32; 3],
    /// Where it ends.
    pub to: [f32; 3],
    /// Zero for a ray.
    pub radius: f32,
    /// Only what is on one of these layers stops it. The bits mean what the game says they do.
    pub layers: u32,
    /// Whether any hit will do. If so the host may stop at the first that it finds, and only `Some` or `None` is read.
    pub any_hit: bool,
    /// The entity ids of the agent that asks and of what it looks at. Their own colliders must not stop the cast.
    pub ignore: [Option<u64>; 2],
}

impl Cast {
    /// A ray that asks for the nearest hit on any layer.
    pub fn ray(from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> Self {
        Self::sphere(from, to, 0.0)
    }

    /// A sphere sweep that asks for the nearest hit on any layer.
    pub fn sphere(from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { from: from.into(), to: to.into(), radius, layers: u32::MAX, any_hit: false, ignore: [None; 2] }
    }

    /// The same cast on these layers only.
    #[must_use]
    pub fn on_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

/// Where a cast was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How far the cast got: 0 at its start and 1 at its end.
    pub fraction: f32,
    /// The surface's unit normal, on the side that the cast came from. It may be zero when any hit will do.
    pub normal: [f32; 3],
    /// For a [`Level`](crate::Level), which triangle of its mesh, or of the chunk's that was hit.
    pub triangle: Option<u32>,
}

impl Hit {
    /// A hit from the game's physics.
    pub fn new(fraction: f32, normal: impl Into<[f32; 3]>) -> Self {
        Self { fraction, normal: normal.into(), triangle: None }
    }
}

/// The game's physics, as [`Ai::step`](crate::Ai::step) sees it. It is only ever called from the caller's thread.
///
/// A [`Level`](crate::Level) is one, and so is a closure that answers one cast.
pub trait Host {
    /// Answers a batch. `hits` is as long as `casts` and starts as all `None`.
    fn cast_batch(&mut self, casts: &[Cast], hits: &mut [Option<Hit>]);
}

impl<F: FnMut(&Cast) -> Option<Hit>> Host for F {
    fn cast_batch(&mut self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            *hit = self(cast);
        }
    }
}
