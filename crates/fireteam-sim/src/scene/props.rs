//! Reads a scene's triggers, avoid markers, pickups, shades and hazes.

use fireteam::nav::{AreaDef, Volume};
use fireteam::{ActorDef, Ai, AiDef, Error, Library, Notice, Team};
use fireteam_kdl::{Fields, Place, Report};
use glam::Vec3;

use super::geometry::corners;
use super::{MAX_COORDINATE, Reader};
use crate::props::{Pickup, Prop};

/// What a metre counts as near an avoid marker. More accepts longer detours, and makes path searches wider.
const AVOID_COST: f32 = 20.0;
/// How far beyond an avoid marker that cost applies, in metres. It is about a body's radius, so that nobody brushes past.
const AVOID_MARGIN: f32 = 0.5;

pub(super) fn read<'a>(reader: &Reader<'a>) -> Vec<(Prop, &'a Place)> {
    let read = |mut fields: Fields<'a>| {
        let node = fields.node;
        let mut text = |name| fields.text(name).map(str::to_owned);
        let prop = match node.name.as_str() {
            "trigger" => {
                let event = text("event").unwrap_or("triggered".into());
                let audience = text("for");
                let is_once = fields.flag("once") == Some(true);
                Prop::Trigger { event, audience, is_once, volume: volume(&mut fields)? }
            }
            "shade" => {
                Prop::Shade { light: fields.number("light", 0.0..=10.0).unwrap_or(0.2), volume: volume(&mut fields)? }
            }
            "haze" => {
                Prop::Haze { clarity: fields.number("clarity", 0.0..=1.0).unwrap_or(0.5), volume: volume(&mut fields)? }
            }
            "avoid" => Prop::Marker {
                radius: fields.number("radius", 0.0..=1e4).unwrap_or(2.0),
                at: fields.point(MAX_COORDINATE)?.into(),
            },
            _ => {
                let effect = text("effect");
                let kind = text("kind");
                let [health, score, respawn] =
                    ["health", "score", "respawn"].map(|name| fields.number(name, 0.0..=1e9));
                let usual = effect.as_ref().map(|_| "Item.Weapon").or(health.map(|_| "Item.Health"));
                let health = health.unwrap_or(0.0);
                let score = score.unwrap_or(0.0);
                let kind = kind.or(usual.map(str::to_owned));
                Prop::Pickup(Pickup {
                    at: fields.point(MAX_COORDINATE)?.into(),
                    health,
                    effect,
                    score,
                    kind,
                    respawn: respawn.unwrap_or(15.0),
                })
            }
        };
        Some((prop, &fields.node.place))
    };
    reader.all(&["trigger", "avoid", "pickup", "shade", "haze"]).into_iter().filter_map(read).collect()
}

/// A box's least and greatest corners.
fn volume(fields: &mut Fields<'_>) -> Option<[Vec3; 2]> {
    let [one, other] = corners(fields)?.map(Vec3::from);
    Some([one.min(other), one.max(other)])
}

/// Ground that paths keep off, so that nobody is startled by the same marker again and again.
pub(super) fn avoid_area(props: &[(Prop, &Place)]) -> Option<AreaDef> {
    let mut volumes = props
        .iter()
        .filter_map(|(prop, _)| match prop {
            Prop::Marker { at, radius } => {
                Some(Volume::new(*at - (radius + AVOID_MARGIN), *at + (radius + AVOID_MARGIN)))
            }
            _ => None,
        })
        .peekable();
    volumes.peek().is_some().then(|| volumes.fold(AreaDef::new("avoid", AVOID_COST), AreaDef::volume))
}

/// Tries every name in the props on an AI that is then thrown away.
pub(super) fn dry_run(props: &[(Prop, &Place)], library: &Library, report: &Report) {
    let mut ai = Ai::new(library.clone(), AiDef::default());
    let mut hazes = 0;
    let mut tried = |prop: &Prop| -> Result<(), Error> {
        match prop {
            Prop::Trigger { event, audience, .. } => ai.notify_all(audience.as_deref(), Notice::new(event)),
            Prop::Marker { .. } | Prop::Shade { .. } => Ok(()),
            // This counts them against the limit.
            Prop::Haze { volume: [min, max], .. } => {
                hazes += 1;
                ai.set_haze(&hazes.to_string(), Some(fireteam::Haze::cuboid(*min, *max)))
            }
            Prop::Pickup(Pickup { effect, kind, .. }) => {
                let actor = ai.add_actor(ActorDef::new(Team(0)))?;
                if let Some(effect) = effect {
                    ai.apply_effect(actor, effect, 1.0)?;
                }
                if let Some(kind) = kind {
                    ai.add_tag(actor, kind)?;
                }
                Ok(())
            }
        }
    };
    for (prop, place) in props {
        if let Err(error) = tried(prop) {
            report.error(place, error.to_string());
        }
    }
}
