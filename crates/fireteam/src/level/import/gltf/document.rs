//! The container and the JSON.

use serde::Deserialize;

use super::Fault;

/// Required extensions that are understood. Draco is judged mesh by mesh.
const UNDERSTOOD: [&str; 5] =
    ["KHR_mesh_quantization", super::buffer::MESHOPT[0], super::buffer::MESHOPT[1], super::INSTANCING, super::DRACO];
/// An extension with one of these in its name does not change where the triangles are.
const HARMLESS: [&str; 12] = [
    "texture",
    "material",
    "light",
    "image",
    "technique",
    "animation",
    "audio",
    "xmp",
    "physics",
    "collider",
    "visibility",
    "variants",
];

/// The parts of a file that bear on its triangles. The rest is skipped unread, so no material can fail a level.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub(super) accessors: Vec<gltf_json::Accessor>,
    pub(super) buffers: Vec<gltf_json::Buffer>,
    pub(super) buffer_views: Vec<gltf_json::buffer::View>,
    pub(super) meshes: Vec<gltf_json::Mesh>,
    pub(super) nodes: Vec<gltf_json::Node>,
    pub(super) scenes: Vec<Scene>,
    pub(super) scene: Option<usize>,
    extensions_required: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<usize>,
}

#[derive(Deserialize)]
struct Header {
    asset: gltf_json::Asset,
}

pub(super) fn get<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T, String> {
    items.get(index).ok_or_else(|| format!("there is no {kind} {index}: the file has {}", items.len()))
}

/// The document, and a GLB's binary chunk.
pub(super) fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), Fault> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, binary) = if is_binary { chunks(bytes)? } else { (bytes, None) };
    let json = fireteam_kdl::decode(json);
    let json = json.trim_end_matches('\0');
    let malformed = |error: serde_json::Error| Fault {
        line: (!is_binary).then_some(error.line()),
        message: format!("not valid glTF: {error}"),
    };
    let version = serde_json::from_str::<Header>(json).map_err(malformed)?.asset.version;
    if !version.starts_with('2') {
        return Err(format!("this is glTF {version:.20}: export it as glTF 2.0").into());
    }
    let document: Document = serde_json::from_str(json).map_err(malformed)?;
    let known = |name: &str| UNDERSTOOD.contains(&name) || HARMLESS.iter().any(|word| name.contains(word));
    if let Some(name) = document.extensions_required.iter().find(|name| !known(name)) {
        return Err(format!("it requires the extension {name:.80}, which is not read: export it without").into());
    }
    Ok((document, binary))
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let cut_short = || format!("the file is cut short or damaged: its {} bytes are fewer than it claims", bytes.len());
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok::<_, String>(u32::from_le_bytes(*word) as usize)
    };
    if word(4)? != 2 {
        return Err(format!("this is GLB version {}: export it as glTF 2.0", word(4)?));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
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
