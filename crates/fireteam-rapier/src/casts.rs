//! Answers the AI's casts.

use fireteam::{Cast, Hit, Host};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Ball, Collider, ColliderHandle, Pose, QueryFilter, QueryPipeline, Ray, Vector};

/// The `user_data` of a [`Character`](crate::Character)'s collider. No entity's is the same.
pub(crate) const CHARACTER: u128 = 2 << 64;

/// The `user_data` for a collider that belongs to the actor with this entity id. It then does not hide that actor, or block
/// that actor's own view.
pub fn user_data(entity: u64) -> u128 {
    // The extra bit tells entity 0 from a collider that has been given no data.
    1 << 64 | u128::from(entity)
}

/// A query pipeline as the host of [`Ai::step`](fireteam::Ai::step).
///
/// A collider's layers are the memberships of its collision groups. Sensors and [`Character`](crate::Character)s stop
/// nothing, and nor does whatever the pipeline's own filter leaves out.
pub struct Casts<'a>(pub QueryPipeline<'a>);

impl Casts<'_> {
    fn cast(&self, cast: &Cast) -> Option<Hit> {
        let own = self.0.filter;
        let ignored = cast.ignore.map(|entity| entity.map(user_data));
        let stops = |handle: ColliderHandle, collider: &Collider| {
            collider.collision_groups().memberships.bits() & cast.layers != 0
                && collider.user_data != CHARACTER
                && !ignored.contains(&Some(collider.user_data))
                && own.predicate.is_none_or(|predicate| predicate(handle, collider))
        };
        let queries = self.0.with_filter(QueryFilter { predicate: Some(&stops), ..own.exclude_sensors() });
        let from = Vector::from(cast.from);
        let span = Vector::from(cast.to) - from;
        let (fraction, normal) = if cast.radius == 0.0 {
            let (_, hit) = queries.cast_ray_and_get_normal(&Ray::new(from, span), 1.0, true)?;
            (hit.time_of_impact, hit.normal)
        } else {
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            let (_, hit) = queries.cast_shape(&Pose::from_translation(from), span, &Ball::new(cast.radius), options)?;
            (hit.time_of_impact, hit.normal1)
        };
        Some(Hit::new(fraction, normal))
    }
}

impl Host for Casts<'_> {
    fn cast_batch(&mut self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        for (cast, hit) in casts.iter().zip(hits) {
            *hit = self.cast(cast);
        }
    }
}
