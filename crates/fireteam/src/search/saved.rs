//! The searches' part of the portable record. Their members join again as their brains restart, and a search on a deck begins again.

use super::picture::Cell;
use super::{Party, Picture, Search, Shared, Sign};
use crate::base::math::is_sane;
use crate::base::time::Tick;
use crate::portable;

impl Shared {
    pub(crate) fn to_record(&self) -> Vec<portable::Search> {
        let cell = |&Cell { position, distance, parent, weight, escape, unseen, seen_at: _ }: &Cell| {
            portable::SearchCell { position: position.into(), distance, parent, weight, escape, unseen }
        };
        let search =
            |Search { party, sign, picture, members: _, begun_at: _, manned_at: _ }: &Search| portable::Search {
                team: party.team,
                squad: party.squad,
                subject: sign.subject,
                origin: sign.position.into(),
                velocity: sign.velocity.into(),
                signed_at: sign.tick.0,
                radius: sign.radius,
                speed: sign.speed,
                cells: picture.cells.iter().map(cell).collect(),
                reached: picture.reached,
            };
        self.0.iter().filter(|search| search.party.deck.is_none()).map(search).collect()
    }

    pub(crate) fn from_record(saved: &[portable::Search], now: Tick) -> Self {
        let cell =
            |&portable::SearchCell { position, distance, parent, weight, escape, unseen }: &portable::SearchCell| {
                Cell { position: position.into(), distance, parent, weight, escape, unseen, seen_at: None }
            };
        let search = |saved: &portable::Search| Search {
            party: Party { team: saved.team, squad: saved.squad, deck: None },
            sign: Sign {
                subject: saved.subject,
                position: saved.origin.into(),
                velocity: saved.velocity.into(),
                tick: Tick(saved.signed_at),
                radius: saved.radius,
                speed: saved.speed,
            },
            picture: Picture { cells: saved.cells.iter().map(cell).collect(), reached: saved.reached },
            members: Vec::new(),
            begun_at: now,
            manned_at: now,
        };
        let is_sound = |Search { sign, .. }: &Search| {
            is_sane(sign.position) && is_sane(sign.velocity) && sign.radius.is_finite() && sign.speed.is_finite()
        };
        Self(saved.iter().map(search).filter(is_sound).collect())
    }
}
