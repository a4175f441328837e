//! The container and the JSON.

use super::Fault;
use super::schema::{Document, Header};

/// Required extensions that are understood, or that hold no shapes. Draco is judged mesh by mesh.
const UNDERSTOOD: [&str; 8] = [
    "KHR_mesh_quantization",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_draco_mesh_compression",
    "OMI_physics_body",
    "OMI_physics_gravity",
    "OMI_physics_joint",
];
/// An extension with one of these words in its name, or their plural, neither adds surfaces nor moves them.
const HARMLESS: [&str; 10] =
    ["texture", "material", "light", "image", "technique", "animation", "audio", "xmp", "visibility", "variant"];

pub(super) fn get<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T, String> {
    items.get(index).ok_or_else(|| format!("there is no {kind} {index}: the file has {}", items.len()))
}

/// The document, and a GLB's binary chunk.
pub(super) fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), Fault> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, binary) = if is_binary { chunks(bytes)? } else { (bytes, None) };
    let json = fireteam_kdl::decode(json);
    let json = json.trim_end_matches('\0');
    if json.contains('\0') {
        return Err(fireteam_kdl::NOT_UTF8.into());
    }
    let malformed = |error: serde_json::Error| Fault {
        line: (!is_binary).then_some(error.line()),
        message: format!("not valid glTF: {error}"),
    };
    let version = serde_json::from_str::<Header>(json).map_err(malformed)?.asset.version;
    if !version.starts_with('2') {
        return Err(format!("this is glTF {version:.20}: export it as glTF 2.0").into());
    }
    let document: Document = serde_json::from_str(json).map_err(malformed)?;
    let is_harmless = |word: &str| HARMLESS.contains(&word.trim_end_matches('s'));
    let known = |name: &str| UNDERSTOOD.contains(&name) || name.split('_').any(is_harmless);
    if let Some(name) = document.extensions_required.iter().find(|name| !known(name)) {
        let advice = "export it without, and with every shape as a mesh";
        return Err(format!("it requires the extension {name:.80}, which is not read: {advice}").into());
    }
    Ok((document, binary))
}

/// Refuses binary data that has grown beyond its declared length by a CR before each LF.
pub(super) fn refuse_converted(bytes: &[u8], declared: usize) -> Result<(), String> {
    if bytes.len() <= declared {
        return Ok(());
    }
    let line_feeds = bytes.iter().filter(|byte| **byte == b'\n').count();
    let pairs = bytes.windows(2).filter(|pair| pair == b"\r\n").count();
    if pairs == line_feeds && bytes.len() - declared <= pairs {
        Err(fireteam_kdl::Format::CONVERTED.into())
    } else {
        Ok(())
    }
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let cut_short = || format!("the file is cut short or damaged: a part of it runs past its {} bytes", bytes.len());
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok::<_, String>(u32::from_le_bytes(*word) as usize)
    };
    if word(4)? != 2 {
        return Err(format!("this is GLB version {}: export it as glTF 2.0", word(4)?));
    }
    refuse_converted(bytes, word(8)?)?;
    let mut json = None;
    let mut binary = None;
    let mut at = 12;
    while at < word(8)? {
        let length = word(at)?;
        let data = bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + length;
    }
    Ok((json.ok_or("the file is damaged: it has no JSON chunk")?, binary))
}
