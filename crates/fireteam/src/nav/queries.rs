//! The questions that need no search.

use super::mesh::{Endpoint, Ground, Reachability};
use super::traveller::QueryFilter;
use super::{Navigation, Traveller};
use crate::base::error::Error;
use crate::base::rng::Rng;

impl Navigation {
    /// Runs a query that starts from a point.
    fn ask<T>(
        &self,
        traveller: &Traveller,
        from: [f32; 3],
        query: impl FnOnce(&Ground<'_>, Endpoint) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let filter = QueryFilter::new(traveller, &self.def)?;
        let ground = Ground::new(self, &filter, traveller.reach);
        Ok(ground.end(self.def.space.point_in("from", from)?).and_then(|start| query(&ground, start)))
    }

    /// The nearest place within the traveller's reach where it can stand. It is never through a wall, floor or ceiling.
    pub fn nearest_point(&self, traveller: &Traveller, point: impl Into<[f32; 3]>) -> Result<Option<[f32; 3]>, Error> {
        self.ask(traveller, point.into(), |_, start| Some(self.def.space.point_out(start.position)))
    }

    /// Whether there is any path from one point to another. This needs no search, however far it is.
    pub fn is_reachable(
        &self,
        traveller: &Traveller,
        from: impl Into<[f32; 3]>,
        to: impl Into<[f32; 3]>,
    ) -> Result<bool, Error> {
        let to = self.def.space.point_in("to", to.into())?;
        let answer = self.ask(traveller, from.into(), |ground, start| {
            Some(Reachability::from(ground, start).includes(ground, ground.end(to)?))
        });
        Ok(answer? == Some(true))
    }

    /// Whether the traveller can walk from one point to another without turning, and end on that point's storey.
    pub fn is_straight(
        &self,
        traveller: &Traveller,
        from: impl Into<[f32; 3]>,
        to: impl Into<[f32; 3]>,
    ) -> Result<bool, Error> {
        let to = self.def.space.point_in("to", to.into())?;
        let answer = self.ask(traveller, from.into(), |ground, start| Some(ground.is_straight(start, ground.end(to)?)));
        Ok(answer? == Some(true))
    }

    /// A place that the traveller can get to, drawn evenly from those within `radius` of `from`. The same seed gives
    /// the same place.
    pub fn random_point(
        &self,
        traveller: &Traveller,
        from: impl Into<[f32; 3]>,
        radius: f32,
        seed: u64,
    ) -> Result<Option<[f32; 3]>, Error> {
        let radius = self.def.space.length_in("radius", radius)?;
        self.ask(traveller, from.into(), |ground, start| {
            Some(self.def.space.point_out(ground.random_point(start, radius, &mut Rng::seeded(seed))))
        })
    }

    /// The corners of each polygon of a body's mesh, for drawing.
    pub fn polygons(&self, traveller: &Traveller) -> Result<impl Iterator<Item = Vec<[f32; 3]>> + '_, Error> {
        let navmesh = &self.meshes[QueryFilter::new(traveller, &self.def)?.body].navmesh;
        let corners =
            move |polygon| navmesh.edges_of(polygon).iter().map(|edge| navmesh.point(edge.from.into(), edge.height));
        Ok(navmesh
            .live_polygons()
            .map(move |polygon| corners(polygon).map(|at| self.def.space.point_out(at)).collect()))
    }
}
