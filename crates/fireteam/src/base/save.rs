//! The body of a save: CBOR, whose fields have names, so that a later version can add to them.

use ciborium_ll::{Decoder, Header};
use fireteam_kdl::Format;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::validate::require;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut body = Vec::new();
    ciborium::into_writer(value, &mut body).expect("memory takes any write");
    body
}

pub(crate) fn seal(format: &Format, value: &impl Serialize) -> Vec<u8> {
    format.seal(&encode(value))
}

pub(crate) fn open<T: DeserializeOwned>(format: &Format, bytes: &[u8]) -> Result<T, String> {
    decode(format.open(bytes)?)
}

pub(crate) fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, String> {
    let value = ciborium::from_reader(body).map_err(|_| Format::DAMAGED)?;
    require(!has_nan(body), "a number in it is not a number").map_err(inconsistent)?;
    Ok(value)
}

/// No state has a NaN in it, since machines disagree on the bits of one. This finds one in any field.
pub(crate) fn has_nan(mut body: &[u8]) -> bool {
    while let Ok(header) = Decoder::from(&mut body).pull() {
        match header {
            Header::Float(number) if number.is_nan() => return true,
            Header::Bytes(Some(length)) | Header::Text(Some(length)) => body = body.get(length..).unwrap_or_default(),
            _ => {}
        }
    }
    false
}

/// Why a save that has failed a check is refused.
pub(crate) fn inconsistent(fault: &str) -> String {
    format!("its contents are inconsistent: {fault}")
}
