//! A 512 m city of boxes and walls, baked once by each side.

use std::cell::RefCell;
use std::sync::Arc;

use fastrand::Rng;
use fireteam::Mesh;
use fireteam::nav::{BakeDef, Navigation, Traveller};
use glam::{Vec2, Vec3};

use crate::Error;
use crate::detour::Detour;

pub(crate) const SIDE: f32 = 512.0;
pub(crate) const LOTS: u8 = 32;

/// A start and a goal.
pub(crate) type Trip = [[f32; 3]; 2];

pub(crate) struct City {
    pub(crate) mesh: Mesh,
    pub(crate) navigation: Arc<Navigation>,
    detour: Option<Detour>,
    /// A place in the streets, from which all others that are used can be reached.
    hub: [f32; 3],
}

thread_local!(static CITY: RefCell<Option<City>> = const { RefCell::new(None) });

pub(crate) fn with<T>(work: impl FnOnce(&mut City) -> Result<T, Error>) -> Result<T, Error> {
    CITY.with_borrow_mut(|city| match city {
        Some(city) => work(city),
        None => work(city.insert(City::new()?)),
    })
}

impl City {
    fn new() -> Result<Self, Error> {
        let mesh = mesh(LOTS)?;
        let navigation = Arc::new(Navigation::bake(&mesh, &BakeDef::default())?);
        let hub = navigation.report().bodies[0].islands[0].point;
        Ok(Self { navigation, detour: None, mesh, hub })
    }

    pub(crate) fn detour(&mut self) -> &mut Detour {
        self.detour.get_or_insert_with(|| Detour::bake(&self.mesh))
    }

    fn is_street(&self, point: [f32; 3]) -> bool {
        let walker = Traveller::default();
        let nearest = self.navigation.nearest_point(&walker, point).ok().flatten();
        nearest.is_some_and(|nearest| (Vec3::from(nearest) - Vec3::from(point)).with_y(0.0).length() < 1e-3)
            && self.navigation.is_reachable(&walker, self.hub, point) == Ok(true)
    }

    /// A place in the streets, within a square of this side at the city's middle.
    pub(crate) fn place(&self, side: f32, rng: &mut Rng) -> [f32; 3] {
        let mut draw = || [SIDE / 2.0 + (rng.f32() - 0.5) * side, 0.0, SIDE / 2.0 + (rng.f32() - 0.5) * side];
        std::iter::repeat_with(&mut draw).find(|point| self.is_street(*point)).unwrap_or(self.hub)
    }

    /// A place in the streets whose distance from another is in a range.
    pub(crate) fn goal(&self, from: [f32; 3], distances: std::ops::Range<f32>, rng: &mut Rng) -> [f32; 3] {
        let reach = distances.end.clamp(0.0, SIDE);
        let offsets = std::iter::repeat_with(|| Vec3::new(rng.f32() * 2.0 - 1.0, 0.0, rng.f32() * 2.0 - 1.0) * reach);
        let mut points = offsets
            .filter(|offset| distances.contains(&offset.length()))
            .map(|offset| (Vec3::from(from) + offset).into());
        points.find(|point| self.is_street(*point)).unwrap_or(self.hub)
    }
}

/// A city with this many lots each way.
pub(crate) fn mesh(lots: u8) -> Result<Mesh, Error> {
    let (mut mesh, mut rng, lot) = (Mesh::new(), Rng::with_seed(1), SIDE / f32::from(LOTS));
    let side = lot * f32::from(lots);
    mesh.add_triangles(&[[0.0; 3], [0.0, 0.0, side], [side, 0.0, side], [side, 0.0, 0.0]], &[[0, 1, 2], [0, 2, 3]], 1)?;
    for (x, z) in (0..lots).flat_map(|x| (0..lots).map(move |z| (x, z))) {
        let mut between = |low: f32, high: f32| low + rng.f32() * (high - low);
        let centre = (Vec2::new(x.into(), z.into()) + 0.5) * lot + Vec2::new(between(-3.0, 3.0), between(-3.0, 3.0));
        let (size, height, turns) = match between(0.0, 1.0) {
            ..0.6 => (Vec2::new(between(4.0, 12.0), between(4.0, 12.0)), 6.0, true),
            ..0.8 => (Vec2::new(between(12.0, 32.0), 0.8), 3.0, false),
            ..0.95 => (Vec2::splat(2.0), 2.0, true),
            _ => continue,
        };
        let turn = match between(0.0, 1.0) {
            ..0.5 => Vec2::X,
            _ if turns => Vec2::from_angle(between(0.0, std::f32::consts::PI)),
            _ => Vec2::Y,
        };
        let mut solid = Mesh::new();
        solid.add_box([-size.x / 2.0, 0.0, -size.y / 2.0], [size.x / 2.0, height, size.y / 2.0], 1)?;
        for corners in solid.triangles() {
            let placed =
                corners.map(|[x, y, z]| (centre + turn.rotate(Vec2::new(x, z)), y)).map(|(at, y)| [at.x, y, at.y]);
            mesh.add_triangles(&placed, &[[0, 1, 2]], 1)?;
        }
    }
    Ok(mesh)
}
