//! The body of a save: CBOR, whose fields have names, so that a later version can add to them.

use fireteam_kdl::Format;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut body = Vec::new();
    ciborium::into_writer(value, &mut body).expect("memory takes any write");
    body
}

pub(crate) fn seal(format: &Format, value: &impl Serialize) -> Vec<u8> {
    format.seal(&encode(value))
}

pub(crate) fn open<T: DeserializeOwned>(format: &Format, bytes: &[u8]) -> Result<T, String> {
    ciborium::from_reader(format.open(bytes)?).map_err(|_| Format::DAMAGED.into())
}
