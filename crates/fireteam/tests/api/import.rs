//! Level files as exporters write them, and as they arrive damaged.

use fireteam::{ImportDef, Mesh, UpAxis};
use glam::Vec3;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::game::{data, seeded};

const QUAD: &str = "v 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, String> {
    Mesh::from_bytes(name, bytes.as_ref(), ImportDef::default()).map_err(|error| error.to_string())
}

/// The area that faces up, less the area that faces down.
fn upward_area(mesh: &Mesh) -> f32 {
    mesh.triangles().map(|corners| corners.map(Vec3::from)).map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum()
}

#[test]
fn obj_as_exporters_write_it() {
    let plain = format!("{QUAD}f 1 2 3 4\n");
    for bytes in [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace(' ', "\t").replace('\n', " # note\n").into_bytes(),
        format!("{QUAD}f -4 -3 -2 -1\nv 9 9 9").into_bytes(),
        format!("f 1/1/1 2//1 \\\n 3/1 4\nmtllib gone.mtl\nl 1 2\n{}", QUAD.replace('\n', " 1 0.5 0.5\n")).into_bytes(),
        plain.replace('\n', "\r\r\n").into_bytes(),
        plain.replacen('\n', "\r", 2).into_bytes(),
        plain.replace(' ', "\u{a0}").into_bytes(),
        plain.replace("\nv", "\n\u{feff}v").into_bytes(),
        plain.replace("v ", "v\\\r\r\n").replace("f ", "f\\\n").into_bytes(),
        format!("mtllib folder\\\nvc 1 2 3\n{QUAD}fo 1 2 3 4\n").into_bytes(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [b"o Geb\xe4ude\n", plain.as_bytes()].concat(),
    ] {
        assert_eq!(read("A.OBJ", bytes), read("a.obj", &plain));
    }
    assert_eq!(upward_area(&read("a.obj", plain).unwrap()), 64.0);
}

#[test]
fn a_concave_face_keeps_its_hollow() {
    let mesh = read("l.obj", "v 2 0 0\nv 0 0 0\nv 0 0 2\nv 1 0 2\nv 1 0 1\nv 2 0 1\nf 6 1 2 3 4 5").unwrap();
    assert_eq!(upward_area(&mesh), 3.0);
    assert!(!fireteam::Level::new(&mesh).blocks(&fireteam::Cast::ray([1.2, 1.0, 1.2], [1.2, -1.0, 1.2])));
}

#[test]
fn scale_and_up_axis() {
    let def = ImportDef::default().scale(0.5).up(UpAxis::Z);
    let mesh = Mesh::from_bytes("z.obj", b"v 0 0 2\nv 4 0 2\nv 0 8 2\nf 1 2 3", def).unwrap();
    assert_eq!((mesh.bounds(), upward_area(&mesh)), (Some(([0.0, 1.0, -4.0], [2.0, 1.0, 0.0])), 4.0));
}

#[test]
fn bad_obj_is_refused_with_its_line() {
    for (text, message) in [
        (format!("{QUAD}f 1 2 9"), "a.obj:5: there is no vertex with index 9"),
        (format!("{QUAD}f 0 1 2"), "a.obj:5: there is no vertex with index 0"),
        (format!("{QUAD}f 1 2"), "a.obj:5: a face needs three corners"),
        ("v 0 0 0\nv nan 0 8".into(), "a.obj:2: the coordinate `nan` is not finite"),
        ("v 0,5 0 0".into(), "decimal points"),
        (format!("{QUAD}f 1 2 3\nsurf 0 1 0 1 1 2 3 4"), "a.obj:6: `surf` is a curved surface"),
        (format!("{QUAD}f 1 2 3\ncall roof.obj"), "a.obj:6: `call` includes another file"),
        (format!("{QUAD}f 1 2 3\nf1 3 4"), "a.obj:6: `f1` is not a statement"),
        (format!("{QUAD}f 1 2 9").replace('\n', "\r\r\n"), "a.obj:5: there is no vertex"),
        (QUAD.into(), "no triangles"),
        (String::new(), "empty"),
        ("version https://git-lfs.github.com/spec/v1\n".into(), "git lfs pull"),
    ] {
        assert!(read("a.obj", &text).is_err_and(|error| error.contains(message)), "{:?}", read("a.obj", &text));
    }
    assert!(read("a.fbx", "x").unwrap_err().contains(".obj, .gltf or .glb"));
}

#[test]
fn an_obj_in_another_encoding_is_refused_where_that_matters() {
    for face in [&b"f\xa01 3 4"[..], b"f 1\xa03 4", b"\xa0f 1 3 4"] {
        let error = read("a.obj", [QUAD.as_bytes(), b"f 1 2 3\n", face].concat()).unwrap_err();
        assert!(error.starts_with("a.obj:6: this is not UTF-8"), "{error}");
    }
    let unmarked_utf16: Vec<u8> = QUAD.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(read("a.obj", unmarked_utf16).unwrap_err().contains("not UTF-8"));
}

/// A unit square that faces up, as a strip of floats. Its corners come again as bytes, and then come spare values.
fn square() -> (Value, Vec<u8>) {
    let corners: [[u8; 3]; 4] = [[0, 0, 0], [0, 0, 1], [1, 0, 0], [1, 0, 1]];
    let mut bytes: Vec<u8> = corners.as_flattened().iter().flat_map(|part| f32::from(*part).to_le_bytes()).collect();
    bytes.extend(corners.iter().flat_map(|[x, y, z]| [x * 255, *y, z * 255, 0]));
    bytes.extend([0, 1, 3, 2]);
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "children": [1] }, { "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 4, "type": "VEC3", "normalized": true },
            { "bufferView": 2, "componentType": 5121, "count": 4, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 48 },
            { "buffer": 0, "byteOffset": 48, "byteLength": 16, "byteStride": 4 },
            { "buffer": 0, "byteOffset": 64, "byteLength": 4 },
        ],
        "buffers": [{ "byteLength": 68 }],
    });
    (document, bytes)
}

fn glb(document: &Value, binary: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let body = [chunk(b"JSON", document.to_string().as_bytes()), chunk(b"BIN\0", binary)].concat();
    [b"glTF\x02\0\0\0", &(12 + body.len() as u32).to_le_bytes()[..], &body].concat()
}

fn edited(edit: impl FnOnce(&mut Value)) -> Result<Mesh, String> {
    let (mut document, bytes) = square();
    edit(&mut document);
    read("a.glb", glb(&document, &bytes))
}

#[test]
fn gltf_transforms_nest_and_mirrors_keep_their_faces_up() {
    let mesh = edited(|file| {
        file["nodes"][0]["matrix"] = json!([2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 10, 20, 30, 1]);
        file["nodes"][1] =
            json!({ "mesh": 0, "scale": [-1, 1, 3], "rotation": [0, 1, 0, 0], "translation": [0, 1, 0] });
    });
    assert_eq!(
        mesh.map(|mesh| (mesh.bounds(), upward_area(&mesh))),
        Ok((Some(([10.0, 22.0, 24.0], [12.0, 22.0, 30.0])), 12.0))
    );
}

#[test]
fn gltf_strips_fans_quantized_sparse_and_instanced() {
    let area = |edit: fn(&mut Value)| upward_area(&edited(edit).unwrap());
    assert_eq!(area(|_| {}), 1.0);
    assert_eq!(
        area(|file| file["meshes"][0]["primitives"][0] =
            json!({ "attributes": { "POSITION": 1 }, "indices": 2, "mode": 6 })),
        1.0
    );
    assert_eq!(
        area(|file| file["nodes"][1]["extensions"] =
            json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } })),
        4.0
    );
    // The sparse indices swap the last two corners, which makes a fan of the strip.
    let sparse: fn(&mut Value) = |file| {
        let sparse =
            json!({ "count": 4, "indices": { "bufferView": 2, "componentType": 5121 }, "values": { "bufferView": 0 } });
        file["accessors"][0] = json!({ "componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse });
        file["meshes"][0]["primitives"][0]["mode"] = json!(6);
    };
    assert_eq!(area(sparse), 1.0);
    let textured: fn(&mut Value) = |file| {
        file["extensionsRequired"] = json!(["KHR_texture_basisu"]);
        file["textures"] = json!("nonsense");
    };
    assert_eq!(area(textured), 1.0);
}

/// Writes every whole number with a fraction, and gives every object `extras` that are not an object.
fn respell(value: &mut Value) {
    match value {
        Value::Number(number) => *value = json!(number.as_f64()),
        Value::Array(items) => items.iter_mut().for_each(respell),
        Value::Object(fields) => {
            fields.values_mut().for_each(respell);
            if !fields.contains_key("POSITION") {
                fields.insert("extras".into(), json!(["wall", 3, null]));
            }
        }
        _ => {}
    }
}

#[test]
fn gltf_extras_may_be_any_json_and_whole_numbers_may_have_fractions() {
    assert_eq!(edited(respell).unwrap(), edited(|_| {}).unwrap());
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0.0 } } });
    assert_eq!(upward_area(&edited(|file| file["nodes"][1]["extensions"] = instancing).unwrap()), 4.0);
    assert!(edited(|file| file["accessors"][0]["count"] = json!(3.5)).unwrap_err().contains("3.5 is not a whole"));
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints() {
    let skinned = |armature_scale: [f32; 3]| {
        let (mut file, mut bytes) = square();
        // The corners with x = 0 follow the first joint, and the others follow both equally.
        bytes.extend([0, 1, 0, 0].repeat(4));
        bytes.extend([[255, 0, 0, 0], [255, 0, 0, 0], [127, 127, 0, 0], [127, 127, 0, 0]].as_flattened());
        let inverse_bind = glam::Mat4::from_scale(Vec3::splat(100.0)).to_cols_array();
        bytes.extend(inverse_bind.repeat(2).into_iter().flat_map(f32::to_le_bytes));
        file["bufferViews"].as_array_mut().unwrap().push(json!({ "buffer": 0, "byteOffset": 68, "byteLength": 160 }));
        file["accessors"].as_array_mut().unwrap().extend([
            json!({ "bufferView": 3, "componentType": 5121, "count": 4, "type": "VEC4" }),
            json!({ "bufferView": 3, "byteOffset": 16, "componentType": 5121, "count": 4, "type": "VEC4", "normalized": true }),
            json!({ "bufferView": 3, "byteOffset": 32, "componentType": 5126, "count": 2, "type": "MAT4" }),
        ]);
        file["meshes"][0]["primitives"][0]["attributes"] = json!({ "POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4 });
        file["skins"] = json!([{ "joints": [2, 3], "inverseBindMatrices": 5 }]);
        file["nodes"] = json!([
            { "children": [1, 2], "scale": armature_scale },
            { "mesh": 0, "skin": 0, "translation": [500, 0, 0] },
            { "children": [3] },
            { "translation": [0, 32, 0] },
        ]);
        let mesh = read("a.glb", glb(&file, &bytes)).unwrap();
        (mesh.bounds().unwrap(), upward_area(&mesh))
    };
    assert_eq!(skinned([0.125; 3]), (([0.0; 3], [12.5, 2.0, 12.5]), 156.25));
    assert_eq!(skinned([-0.125, 0.125, 0.125]), (([-12.5, 0.0, 0.0], [0.0, 2.0, 12.5]), 156.25));
}

#[test]
fn gltf_meshopt() {
    let (mut document, mut bytes) = square();
    // With an exponent of zero, the filter's mantissas are the coordinates.
    let corners = meshopt::encode_vertex_buffer(&[[0_u32, 0, 0], [0, 0, 3], [3, 0, 0], [3, 0, 3]]).unwrap();
    let indices = meshopt::encode_index_buffer(&[0, 1, 2, 2, 1, 3], 4).unwrap();
    for (view, data, stride, count, mode, filter) in
        [(0, corners, 12, 4, "ATTRIBUTES", "EXPONENTIAL"), (2, indices, 2, 6, "TRIANGLES", "NONE")]
    {
        let packed = json!({ "buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len(), "byteStride": stride, "count": count, "mode": mode, "filter": filter });
        document["bufferViews"][view] =
            json!({ "buffer": 1, "byteLength": stride * count, "extensions": { "EXT_meshopt_compression": packed } });
        bytes.extend(data);
    }
    document["accessors"][2] = json!({ "bufferView": 2, "componentType": 5123, "count": 6, "type": "SCALAR" });
    document["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0 }, "indices": 2 });
    assert_eq!(upward_area(&read("a.glb", glb(&document, &bytes)).unwrap()), 9.0);
    bytes[68] ^= 0xFF;
    assert!(read("a.glb", glb(&document, &bytes)).unwrap_err().contains("meshopt data in view 0: it is damaged"));
}

#[test]
fn bad_gltf_says_what_to_do() {
    let refuses = |edit: fn(&mut Value), message: &str| {
        assert!(edited(edit).is_err_and(|e| e.contains(message)), "{:?}", edited(edit))
    };
    refuses(
        |file| {
            file["accessors"][0].as_object_mut().unwrap().remove("bufferView");
            file["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_draco_mesh_compression": {} });
        },
        "Draco, which is not read. Export again with compression off",
    );
    refuses(|file| file["nodes"][1]["children"] = json!([0]), "its own ancestor");
    refuses(|file| file["nodes"][1]["mesh"] = json!(5), "there is no mesh 5");
    refuses(|file| file["accessors"][0]["count"] = json!(5), "runs past the end");
    refuses(
        |file| file["accessors"][0] = json!({ "componentType": 5126, "count": 1_u64 << 40, "type": "VEC3" }),
        "limit",
    );
    refuses(|file| file["nodes"][1]["scale"] = json!([1e30, 1, 1]), "not finite and within");
    refuses(|file| file["extensionsRequired"] = json!(["ACME_geometry"]), "requires the extension ACME_geometry");
    refuses(
        |file| file["extensionsRequired"] = json!(["OMI_physics_shape"]),
        "requires the extension OMI_physics_shape",
    );
    refuses(|file| file["extensionsRequired"] = json!(["OMI_collider"]), "requires the extension OMI_collider");
    refuses(|file| file["extensionsRequired"] = json!(["ACME_lightweight_mesh"]), "requires the extension");
    refuses(|file| file["asset"]["version"] = json!("1.0"), "export it as glTF 2.0");
    refuses(|file| file["buffers"][0]["uri"] = json!("https://example.com/a.bin"), "only a path relative");
}

#[test]
fn a_gltfs_buffer_is_found_beside_it_or_inside_it() {
    use base64::Engine;
    let ((mut document, bytes), folder) = (square(), tempfile::tempdir().unwrap());
    let mut load = |uri: &str| {
        document["buffers"][0]["uri"] = json!(uri);
        std::fs::write(folder.path().join("a.gltf"), document.to_string()).unwrap();
        Mesh::load(folder.path().join("a.gltf"), ImportDef::default())
            .map(|mesh| upward_area(&mesh))
            .map_err(|e| e.to_string())
    };
    std::fs::write(folder.path().join("a b.bin"), &bytes).unwrap();
    std::fs::write(folder.path().join("lfs.bin"), "version https://git-lfs.github.com/spec/v1\n").unwrap();
    assert_eq!(load("a%20b.bin"), Ok(1.0));
    assert_eq!(
        load(&format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&bytes))),
        Ok(1.0)
    );
    assert!(load("lfs.bin").unwrap_err().contains("`lfs.bin`: this is a Git LFS pointer"));
    assert!(load("gone.bin").unwrap_err().contains("`gone.bin`: cannot read"));
    assert!(load(".").unwrap_err().contains("not a plain file"));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_glb_is_read_or_refused(edits in prop::collection::vec((any::<prop::sample::Index>(), b'+'..b':'), 1..4), cut in 0..40_usize) {
        let (document, binary) = square();
        let mut bytes = glb(&document, &binary);
        let numbers: Vec<usize> = (0..bytes.len()).filter(|at| *at < 20 || bytes[*at].is_ascii_digit()).collect();
        edits.iter().for_each(|(at, byte)| bytes[*at.get(&numbers)] = *byte);
        bytes.truncate(bytes.len() - cut.saturating_sub(30) * 70);
        match read("a.glb", bytes) {
            Ok(mesh) => prop_assert!(mesh.triangles().flatten().flatten().all(f32::is_finite)),
            Err(error) => prop_assert!(error.starts_with("a.glb:")),
        }
    }
}

#[test]
#[cfg(feature = "bake")]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn real_levels_bake_and_are_refused_when_reversed() {
    use fireteam::nav::{BakeDef, BodyDef, Navigation};
    let index: Vec<Value> = serde_json::from_slice(&std::fs::read(data("levels.json")).unwrap()).unwrap();
    let levels = index.iter().filter(|entry| entry["file"].as_str().unwrap().starts_with("levels/"));
    let def = BakeDef::new([BodyDef::default().cell(0.3)]);
    for entry in levels {
        let import = ImportDef::default().scale(entry["scale"].as_f64().unwrap_or(1.0) as f32);
        let mesh = Mesh::load(data(entry["file"].as_str().unwrap()), import).unwrap();
        assert!(Navigation::bake(&mesh, &def).is_ok(), "{entry}");
        let reversed = Navigation::bake(&mesh.transformed(|corner| corner, true).unwrap(), &def);
        assert!(reversed.is_err_and(|error| error.to_string().contains("inside out")), "{entry}");
    }
}

#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn real_files_have_their_known_counts_and_bounds() {
    let index: Vec<Value> = serde_json::from_slice(&std::fs::read(data("levels.json")).unwrap()).unwrap();
    let files: Vec<&Value> = index.iter().filter(|entry| entry["triangles"].is_u64()).collect();
    assert!(!files.is_empty());
    for entry in files {
        let mesh = Mesh::load(data(entry["file"].as_str().unwrap()), ImportDef::default()).unwrap();
        let [min, max] = ["min", "max"].map(|end| serde_json::from_value::<Vec3>(entry[end].clone()).unwrap());
        let (low, high) = mesh.bounds().unwrap();
        assert!(
            entry["triangles"] == mesh.triangles().len()
                && min.abs_diff_eq(low.into(), 0.01)
                && max.abs_diff_eq(high.into(), 0.01),
            "{entry}"
        );
    }
}

#[test]
fn damage_that_would_move_vertices_is_refused_with_its_cause() {
    let obj = |text: &str| {
        Mesh::from_bytes("a.obj", format!("v 0 0 0\nv 1 0 0\n{text}\nf 1 2 3").as_bytes(), ImportDef::default())
    };
    assert!(obj("v 0 0 -1.#IND00").unwrap_err().to_string().contains("a.obj:3: `-1.#IND00` is not a finite number"));
    assert!(
        obj("<<<<<<< HEAD\nv 0 0 1\n=======\nv 0 1 1\n>>>>>>> b").unwrap_err().to_string().contains("merge conflict")
    );
    assert!(obj("v 0 0 -1.#J").unwrap_err().to_string().contains("`-1.#J` is not a finite number"));
    obj("v 0 0 1#one").unwrap();

    // The bytes of 8.625 include a line feed.
    let folder = tempfile::tempdir().unwrap();
    let corners = [0.0_f32, 0.0, 0.0, 0.0, 0.0, 8.625, 5.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
    let gltf = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":36}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],"buffers":[{"byteLength":36,"uri":"a.bin"}]}"#;
    std::fs::write(folder.path().join("a.gltf"), gltf).unwrap();
    let load = |bin: Vec<u8>| {
        std::fs::write(folder.path().join("a.bin"), bin).unwrap();
        Mesh::load(folder.path().join("a.gltf"), ImportDef::default())
    };
    assert_eq!(load([&corners[..], &[0; 4]].concat()).unwrap().bounds().unwrap().1, [5.0, 0.0, 8.625]);
    let converted = |bytes: &[u8]| Vec::from_iter(bytes.split(|byte| *byte == b'\n')).join(&b"\r\n"[..]);
    assert!(load(converted(&corners)).unwrap_err().to_string().contains("line endings"));

    let packed = glb(&serde_json::from_str(&gltf.replace(r#","uri":"a.bin""#, "")).unwrap(), &corners);
    read("a.glb", &packed).unwrap();
    assert!(read("a.glb", converted(&packed)).unwrap_err().contains("line endings"));
}
