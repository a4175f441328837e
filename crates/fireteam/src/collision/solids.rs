//! Tells what is inside the solids of a level, as its chunks and its replacements have left them.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::part::{Bounds, Part};
use super::shells::{Shell, Shells};
use super::{Face, Level};
use crate::base::hash::hash;
use crate::base::math::Vec3;

impl Part {
    fn shells(&self) -> &Shells {
        self.tree.shells.get_or_init(|| Shells::new(&self.tree.mesh.triangles))
    }

    /// The solids that have lost a triangle. They may have a way in, and so are solids no more.
    fn opened(&self) -> &BTreeSet<u32> {
        self.removed.surfaces.get_or_init(|| {
            let removed = self.removed.triangles.iter();
            let of_solids = removed.filter(|triangle| self.shells().of(**triangle).is_some_and(Shell::faces_outwards));
            of_solids.map(|triangle| self.shells().surface_of[*triangle as usize]).collect()
        })
    }

    fn bounds_of_surfaces<'a>(&'a self, surfaces: impl Iterator<Item = &'a u32>) -> impl Iterator<Item = Bounds> {
        surfaces.filter_map(|surface| self.shells().numbered(*surface)).map(|shell| [shell.min, shell.max])
    }

    /// The boxes of the solids that this part and its twin in another level disagree about.
    fn other_solids(&self, twin: &Self) -> Vec<Bounds> {
        if Arc::ptr_eq(&self.tree, &twin.tree) {
            return self.bounds_of_surfaces(self.opened().difference(twin.opened())).collect();
        }
        let shared = BTreeSet::from_iter(twin.shells().all().map(hash));
        let own = self.shells().all().filter(|shell| shell.faces_outwards() && !shared.contains(&hash(shell)));
        own.map(|shell| [shell.min, shell.max]).chain(self.bounds_of_surfaces(self.opened().iter())).collect()
    }
}

impl<'a> Face<'a> {
    /// The shell that it is part of.
    pub(crate) fn shell(&self) -> Option<&'a Shell> {
        let shells = self.part.shells();
        shells.of(self.index).filter(|_| !self.part.opened().contains(&shells.surface_of[self.index as usize]))
    }

    pub(crate) fn is_double_sided(&self) -> bool {
        self.part.shells().is_double_sided(self.index)
    }

    /// Whether a shell holds the whole of another chunk, which this face is in. To that chunk it is a skybox.
    fn is_under_sky(&self, shell: &Shell, of: &Part) -> bool {
        self.part.chunk != of.chunk && self.part.tree.bounds.iter().all(|corner| shell.bounds_contain(*corner))
    }
}

impl Level {
    /// The closed surfaces of the triangles that it was built from.
    pub(crate) fn shells(&self) -> &Shells {
        self.parts[0].shells()
    }

    /// The boxes of the solids among the level's own triangles that replacements have opened.
    pub(crate) fn opened_solids(&self) -> impl Iterator<Item = Bounds> {
        self.parts[0].bounds_of_surfaces(self.parts[0].opened().iter())
    }

    /// The boxes of the solids that only one of two levels has, though both have some of their triangles.
    pub(crate) fn solid_differences(&self, other: &Self) -> Vec<Bounds> {
        self.twins(other).filter_map(|(part, twin)| Some(part.other_solids(twin?))).flatten().collect()
    }

    /// A hash of the triangles in a box, and of all that [`is_in_solid`](Self::is_in_solid) knows about them.
    pub(crate) fn hash_within(&self, bounds: Bounds) -> u64 {
        let faces = self.within(bounds);
        let parts = Vec::from_iter(faces.chunk_by(|a, b| std::ptr::eq(a.part, b.part)).map(|faces| faces[0]));
        let described = faces.iter().map(|face| {
            let shell = face.shell();
            let holds = |other: &Face<'_>| shell.is_some_and(|shell| other.is_under_sky(shell, face.part));
            (
                face.corners(),
                shell,
                parts.iter().fold(0u64, |bits, other| bits.rotate_left(1) | u64::from(holds(other))),
            )
        });
        hash(&Vec::from_iter(described))
    }

    /// Whether a body that stands at `feet` would have the point `lift` metres above them inside a solid.
    pub(crate) fn is_in_solid(&self, feet: Vec3, lift: f32) -> bool {
        let mut is_ground = true;
        let mut floors = Vec::new();
        // For each shell above: how many more times the line up from the feet leaves by a face's front than enters by one.
        let mut windings = Vec::<(&Shell, &Part, i32)>::new();
        for face in self.within([feet.with_y(f32::MIN), feet.with_y(f32::MAX)]) {
            let Some((height, faces_up)) = crossing(face.corners(), feet) else { continue };
            if height > feet.y + lift {
                let sign = if faces_up { 1 } else { -1 };
                let Some(shell) = face.shell() else { continue };
                match windings.iter_mut().find(|(other, ..)| std::ptr::eq(*other, shell)) {
                    Some((.., winding)) => *winding += sign,
                    None => windings.push((shell, face.part, sign)),
                }
            } else if faces_up && height < feet.y - lift {
                is_ground = false;
            } else if faces_up {
                floors.push(face);
            }
        }

        let around = windings.into_iter().filter(|(shell, part, winding)| {
            let is_sky = floors.iter().any(|floor| floor.is_under_sky(shell, part));
            *winding != 0 && shell.bounds_contain(feet + Vec3::Y * lift) && !is_sky
        });
        // The innermost decides: a pillar in a sealed room is solid, and a vault in a block is not.
        let innermost = around.min_by_key(|(shell, ..)| shell.bounds_volume().to_bits());
        // Stairs may lead up into a shell that is open below, as into an attic, unless it stands on the ground.
        innermost.is_some_and(|(shell, _, winding)| winding > 0 && (shell.rim.is_none() || is_ground))
    }
}

/// The height at which the vertical line through a point meets a triangle, and whether the triangle faces up.
pub(crate) fn crossing(triangle: [Vec3; 3], point: Vec3) -> Option<(f32, bool)> {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3() - point.with_y(0.0).as_dvec3());
    let edges = [[b, c], [c, a], [a, b]].map(|ends| ends.map(Vec3Swizzles::xz));
    let weights = DVec3::from(edges.map(|[from, to]| to.perp_dot(from)));
    let faces_up = weights.element_sum() > 0.0;
    // A line through an edge meets exactly one of the two triangles on its sides.
    let is_left =
        |weight: f64, along: DVec2| if weight == 0.0 { (along.x, along.y) > (0.0, 0.0) } else { weight > 0.0 };
    let is_inside = (0..3).all(|at| is_left(weights[at], edges[at][1] - edges[at][0]) == faces_up);
    let height = weights.dot(DVec3::new(a.y, b.y, c.y)) / weights.element_sum();
    (is_inside && height.is_finite()).then_some((height as f32, faces_up))
}
