//! What the game says of how well things show: each actor's visibility, and the smoke and foliage in between.

use serde::{Deserialize, Serialize};

use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::host::Space;
use crate::host::item::{Item, Shape, Topic};
use crate::portable;

/// How many hazes there can be at once. Each is tested for each sighting.
const MAX_HAZES: usize = 4096;
/// The highest visibility. Full light is 1, and more is for one who carries a torch.
const MAX_VISIBILITY: f32 = 10.0;

/// A volume that thins sight without blocking it, such as smoke or foliage. Its points are in the game's [`Space`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Haze {
    min: [f32; 3],
    max: [f32; 3],
    is_round: bool,
    clarity: f32,
}

impl Haze {
    /// A box along the axes, of which each metre lets half of sight through.
    pub fn cuboid(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        Self { min: min.into(), max: max.into(), is_round: false, clarity: 0.5 }
    }

    /// A ball, of which each metre lets half of sight through.
    pub fn sphere(centre: impl Into<[f32; 3]>, radius: f32) -> Self {
        let centre = Vec3::from(centre.into());
        Self { is_round: true, ..Self::cuboid(centre - radius, centre + radius) }
    }

    /// The share of sight that each metre of it lets through, from 0 to 1.
    pub fn clarity(self, clarity: f32) -> Self {
        Self { clarity, ..self }
    }

    /// The same haze in the library's own space, or why it cannot be.
    fn taken_in(self, space: &Space) -> Result<Self, Error> {
        let one = space.point_in("haze", self.min)?;
        let other = space.point_in("haze", self.max)?;
        let clarity = Error::check("clarity", self.clarity, 0.0..=1.0)?;
        Ok(Self { min: one.min(other).into(), max: one.max(other).into(), clarity, ..self })
    }

    /// The metres of a line that are inside it.
    fn depth(&self, from: Vec3, to: Vec3) -> f32 {
        let min = Vec3::from(self.min);
        let max = Vec3::from(self.max);
        if from.max(to).cmplt(min).any() || from.min(to).cmpgt(max).any() {
            return 0.0;
        }
        let length = from.distance(to);
        let direction = (to - from).normalize_or(Vec3::X);
        let mut enters = 0.0;
        let mut leaves = length;
        let mut clip = |one: f32, other: f32| {
            enters = math::max(enters, math::min(one, other));
            leaves = math::min(leaves, math::max(one, other));
        };
        if self.is_round {
            let offset = min.midpoint(max) - from;
            let radius = (max.x - min.x) / 2.0;
            let nearest = offset.dot(direction);
            let half =
                math::max(radius * radius - offset.reject_from_normalized(direction).length_squared(), 0.0).sqrt();
            clip(nearest - half, nearest + half);
        } else {
            for axis in (0..3).filter(|axis| direction[*axis] != 0.0) {
                clip((min[axis] - from[axis]) / direction[axis], (max[axis] - from[axis]) / direction[axis]);
            }
        }
        math::max(leaves - enters, 0.0)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Clarity {
    /// Those that are not 1, in order of actor.
    visibilities: Vec<(ActorId, f32)>,
    /// In order of name.
    hazes: Vec<(String, Haze)>,
}

impl Clarity {
    /// Whether everything shows as well as it can.
    pub(super) fn is_perfect(&self) -> bool {
        self.visibilities.is_empty() && self.hazes.is_empty()
    }

    pub(crate) fn visibility(&self, actor: ActorId) -> f32 {
        self.visibilities.binary_search_by_key(&actor, |(known, _)| *known).map_or(1.0, |at| self.visibilities[at].1)
    }

    pub(crate) fn set_visibility(&mut self, actor: ActorId, visibility: f32) -> Result<(), Error> {
        Error::check("visibility", visibility, 0.0..=MAX_VISIBILITY)?;
        self.forget(actor);
        if visibility != 1.0 {
            self.visibilities
                .insert(self.visibilities.partition_point(|(known, _)| *known < actor), (actor, visibility));
        }
        Ok(())
    }

    pub(crate) fn forget(&mut self, actor: ActorId) {
        if let Ok(at) = self.visibilities.binary_search_by_key(&actor, |(known, _)| *known) {
            self.visibilities.remove(at);
        }
    }

    /// The share of sight that the hazes let through along a line.
    pub(crate) fn between(&self, from: Vec3, to: Vec3) -> f32 {
        let depths = self.hazes.iter().map(|(_, haze)| (haze.clarity, haze.depth(from, to)));
        depths.filter(|(_, depth)| *depth > 0.0).map(|(clarity, depth)| libm::powf(clarity, depth)).product()
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.hazes.binary_search_by(|(known, _)| known.as_str().cmp(name))
    }

    pub(crate) fn set_haze(&mut self, name: &str, haze: Option<Haze>, space: &Space) -> Result<(), Error> {
        match (self.find(name), haze.map(|haze| haze.taken_in(space)).transpose()?) {
            (Ok(at), Some(haze)) => self.hazes[at].1 = haze,
            (Ok(at), None) => _ = self.hazes.remove(at),
            (Err(_), Some(_)) if self.hazes.len() == MAX_HAZES => {
                return Err(Error::invalid("haze", format!("there are more than the limit of {MAX_HAZES}")));
            }
            (Err(at), Some(haze)) => self.hazes.insert(at, (name.to_owned(), haze)),
            (Err(_), None) => {}
        }
        Ok(())
    }

    pub(crate) fn items(&self, space: &Space) -> impl Iterator<Item = Item> {
        self.hazes.iter().map(|(name, haze)| {
            let [min, max] = [haze.min, haze.max].map(|corner| Vec3::from(space.point_out(corner.into())));
            let shape = match haze.is_round {
                true => Shape::Disc { centre: min.midpoint(max).into(), radius: (max.x - min.x).abs() / 2.0 },
                false => Shape::Box { min: min.min(max).into(), max: min.max(max).into() },
            };
            Item::new(Topic::Sight, name, format!("haze, of clarity {}", haze.clarity)).shape(shape)
        })
    }

    pub(super) fn write_record(&self, saved: &mut portable::Record) {
        let Self { visibilities, hazes } = self;
        let haze = |(name, Haze { min, max, is_round, clarity })| portable::Haze { name, min, max, is_round, clarity };
        saved.visibilities.clone_from(visibilities);
        saved.hazes = hazes.iter().cloned().map(haze).collect();
    }

    /// Leaves out any that no game could have set.
    pub(super) fn from_record(saved: &portable::Record) -> Self {
        let mut read = Self::default();
        for (actor, visibility) in &saved.visibilities {
            _ = read.set_visibility(*actor, *visibility);
        }
        for &portable::Haze { ref name, min, max, is_round, clarity } in &saved.hazes {
            _ = read.set_haze(name, Some(Haze { min, max, is_round, clarity }), &Space::Y_UP);
        }
        read
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_metre_of_a_haze_takes_its_share_and_two_hazes_multiply() {
        let mut clarity = Clarity::default();
        clarity.set_haze("hedge", Some(Haze::cuboid([2.0, -1.0, -1.0], [4.0, 1.0, 1.0])), &Space::Y_UP).unwrap();
        clarity.set_haze("smoke", Some(Haze::sphere([8.0, 0.0, 0.0], 0.5).clarity(0.1)), &Space::Y_UP).unwrap();
        let along = |x: f32| clarity.between(Vec3::ZERO, Vec3::X * x);
        for (x, share) in [(1.0, 1.0), (3.0, 0.5), (6.0, 0.25), (9.0, 0.025)] {
            assert!((along(x) - share).abs() < 1e-5, "{x}");
        }
        assert_eq!(clarity.between(Vec3::new(7.0, 0.45, 0.45), Vec3::new(9.0, 0.45, 0.45)), 1.0);
    }
}
