//! Saves and hot reload.
//!
//! A save has two parts. The exact [`image`] goes on bit for bit, but only a build with the same behaviour and layout can read
//! it. The [`portable`](crate::portable) record opens in every later release, with each brain restarted.

mod export;
mod image;
mod record;
mod reload;
#[cfg(all(test, feature = "bake"))]
mod tests;

pub(crate) use export::{export, import};
use fireteam_kdl::Format;
use image::Image;
pub use reload::Patched;
pub(crate) use reload::{check_reload, reload};
use serde::{Deserialize, Serialize};

use crate::base::hash::encode;
use crate::base::save;
use crate::portable::{Record, SaveV1};
use crate::world::Engine;

const FORMAT: Format = Format { magic: b"FTSAVE\r\n", version: 2, noun: "a save" };

/// The body of a file of version 2, in postcard. This layout must never change.
#[derive(Serialize, Deserialize)]
struct Parts<'a> {
    /// In CBOR.
    record: &'a [u8],
    /// What a build must have to read the image.
    behaviour_version: u32,
    layout: u64,
    /// In postcard.
    image: &'a [u8],
}

/// Whether a save's image has the changes to the navigation. A recording keeps those apart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WithNavigation {
    Yes,
    No,
}

pub(crate) fn save(engine: &Engine, with_navigation: WithNavigation) -> Vec<u8> {
    FORMAT.seal(&encode(&Parts {
        record: &save::encode(&record::write(engine)),
        behaviour_version: crate::BEHAVIOUR_VERSION,
        layout: image::layout(),
        image: &encode(&Image::of(engine, with_navigation)),
    }))
}

/// A save that has been checked, and is ready to take the place of an engine's state.
pub(crate) struct Opened(Contents);

enum Contents {
    Image(image::Opened),
    Record(record::Opened),
}

/// Reads a save for this engine, or says why it is refused.
pub(crate) fn open(engine: &Engine, bytes: &[u8]) -> Result<Opened, String> {
    let body = FORMAT.open(bytes)?;
    let record: Record = if Format::version_of(bytes) == 1 {
        save::decode::<SaveV1>(body)?.migrate().map_err(save::inconsistent)?
    } else {
        let parts: Parts<'_> = postcard::from_bytes(body).map_err(|_| Format::DAMAGED)?;
        // Whatever is wrong with an image, the record says whether the save can be loaded, and if not, why.
        if let Some(image) = readable_image(&parts).and_then(|image| image.open(engine).ok()) {
            return Ok(Opened(Contents::Image(image)));
        }
        save::decode(parts.record)?
    };
    record::open(engine, record).map(|record| Opened(Contents::Record(record)))
}

/// Reads a save that a recording has kept, exactly as it was saved, on the navigation that the engine has now.
pub(crate) fn open_exactly(engine: &Engine, bytes: &[u8]) -> Option<Opened> {
    let parts = postcard::from_bytes(FORMAT.open(bytes).ok()?).ok()?;
    Some(Opened(Contents::Image(readable_image(&parts)?.open_on_own_navigation(engine).ok()?)))
}

/// Whether this is a whole save, but one whose image this build cannot read.
pub(crate) fn is_from_another_build(bytes: &[u8]) -> bool {
    let Ok(body) = FORMAT.open(bytes) else { return false };
    Format::version_of(bytes) == 1 || postcard::from_bytes(body).is_ok_and(|parts: Parts<'_>| !parts.is_ours())
}

fn readable_image(parts: &Parts<'_>) -> Option<Image<'static>> {
    parts.is_ours().then(|| Image::decode(parts.image)?.with_files(parts.record)).flatten()
}

impl Parts<'_> {
    fn is_ours(&self) -> bool {
        self.behaviour_version == crate::BEHAVIOUR_VERSION && self.layout == image::layout()
    }
}

impl Opened {
    /// Gives the saved actors the entity ids that `new_entity` says, or says why it cannot.
    pub(crate) fn map_entities(&mut self, new_entity: impl FnMut(u64) -> Option<u64>) -> Result<(), String> {
        match &mut self.0 {
            Contents::Image(image) => image.state.map_entities(new_entity),
            Contents::Record(record) => record.state.map_entities(new_entity),
        }
    }

    /// Gives the engine the saved state. Its events then have the aborts.
    pub(crate) fn install(self, engine: &mut Engine) -> Patched {
        match self.0 {
            Contents::Image(image) => image.install(engine),
            Contents::Record(record) => record.install(engine),
        }
    }
}
