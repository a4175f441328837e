//! Each reader of outside data, with inputs that it takes. `tools/fuzz` drives these too.
//!
//! What a reader accepts is then used a little, since that is where a value that it should have refused does harm.

use std::sync::{Arc, LazyLock};

use fireteam::nav::{AirspaceDef, BakeDef, Chunk, DoorDef, Goal, Navigation, Pathfinder, Traveller, Volume};
use fireteam::record::Recording;
use fireteam::replicate::{Client, Server};
use fireteam::tactics::{Battle, BattleDef, Map, Tile};
use fireteam::trace::Trace;
use fireteam::{ActorDef, Ai, AiDef, ImportDef, Level, Library, Mesh, Team, Voxels};
use fireteam_kdl::Format;
use fireteam_sim::{Scene, World};

pub(crate) const NAMES: [&str; 16] = [
    "kdl",
    "expression",
    "scene",
    "obj",
    "gltf",
    "voxels",
    "bake",
    "chunk",
    "save",
    "agent",
    "battle",
    "recording",
    "trace",
    "pieces",
    "catalogue",
    "packet",
];
/// The bytes of a binary file's frame, which a fuzzer is not given.
const FRAME: usize = 20;

pub(crate) const KDL: &str = r#"tags Big; events alarm; action wave { number n 1 }; projectile p kind=ballistic lob=#true
effect e seconds=1 { multiply range 2; grants Hot }; upgrade u levels=2 { add damage 1 }
query q random=0.1 { ring radius=$range; cover count=4; sees; distance best=1 worst=9 curve=peak }
tree t { params n=2; locals { number k }; repeat $n { add k 1; wait 0.1 } }
script s for=Big { label top; walk; shoot target; chance 0.5 { goto top }; leave }
ticket j for=enemy cap=2; unit v stride=2; doctrine d { tickets j }
agent a extends=rifleman { upgrades u; hearing; brain { service pick-target { machine {
    on took-hit who=target { raise alarm to=squad }
    state one { enter { apply-effect e }; on done { goto two }; random { run t n=3; timeout 1 { wave } } }
    state two extends=one { parallel { claim q into=spot { move-to spot }; permit max=1 { fire Weapon } } }
} } } }"#;
const STAND_IN: &str = "{ tuning range=9 damage=1; move; sight; ability gun tag=Weapon; blackboard { position spot };";
const EXPRESSIONS: [&str; 3] = [
    "not (-n + 2.5 * $range / $given <= 1) or target == self and sees(player) != #true",
    "curve(distance(spot, target), 0, 1, 9, 0) + if(can-fire(Weapon), min(n, ammo(Weapon)), pow(abs(n), floor(2)))",
    "clamp(angle(target, self), awareness(target), speed(self)) * enemies(9) - squadmates(n) / since-seen(target)",
];
/// They use no preset, since a fuzzer's build has none.
pub(crate) const SCENES: [&str; 3] = [
    "tags Item.Health; seconds 9; tick-rate 30; respawn 1; win kills 2; box { min -3 -1 -3; max 3 0 3 }; pickup 1 0 1 health=5
trigger { min 0 0 0; max 1 1 1 }; expect a survives; relation red blue enemy; upgrade u { add damage 1 }
agent t { tuning damage=1; upgrades u; sight; hearing; ability gun tag=Weapon; brain { service pick-target { fire Weapon } } }
puppet p team=blue { at 0 0 -2; route { to 2 0 2; wait 1 } }; spawn a is=t team=red { at 0 0 0; upgrade u }
timeline { at 0 { stun a 1; hurt a 5 by=p; team p red; noise p; tune a damage 2; resize a 1 1 } }",
    "bodies latency=1; player health=9; box { min -3 -1 -3; max 3 0 3 }; shade light=0.5 { min 0 0 0; max 1 1 1 }
agent w { move; sight; blackboard { position goal }; brain { move-to goal } }; haze { min 0 0 0; max 1 1 1 }
deck d turn=9 { box { min -1 -1 -1; max 1 0 1 }; at 9 0 0; route { to 9 0 4 } }; area mud cost=2 { box { min 0 0 0; max 1 1 1 } }
door o { min -1 0 1; max 1 2 1.2 }; obstacle b { min 2 0 2; max 3 1 3 }; link l { from -2 0 -2; to -2 0 2 }
lift f { stop { at 4 0 0; landing 2.5 0 0 }; stop { at 4 1 0; landing 2.5 0 1 } }; avoid 1 0 1; place home 0 0 0
puppet p team=blue { at 0 0 -2; gun every=0.1; route { crouch; shoot a; throw 1 0 1; use; to 1 0 1 ticks=3 } }
spawn a is=w team=red { at 0 0 0; goal 2 0 0; squad s; patrol { point 1 0 1 } }; expect a reaches 2 0 0 by=5
timeline { at 0.1 { open b; close l; disable o; spawn w 1 0 0 team=red; push a 1 0 0; hold a; detach a; attach a } }",
    r#"unit u stride=2; ticket j for=enemy; doctrine d { tickets j }
battle rounds=2 { row ".+*#."; row "....."; team red doctrine=d; team blue doctrine=d }
spawn a is=u team=red { tile 0 0 }; spawn b is=u team=blue { tile 4 1 }"#,
];
const GLTF: &str = r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
"nodes":[{"children":[1],"scale":[1,-1,1]},{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"mode":5}]}],
"accessors":[{"bufferView":0,"componentType":5121,"count":3,"type":"VEC3","normalized":true,
"sparse":{"count":1,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0,"byteOffset":1}}},
{"bufferView":0,"componentType":5121,"count":3,"type":"SCALAR"}],
"bufferViews":[{"buffer":0,"byteLength":12},{"buffer":0,"byteLength":12,"extensions":{"EXT_meshopt_compression":
{"buffer":0,"byteLength":12,"byteStride":4,"count":3,"mode":"ATTRIBUTES","filter":"EXPONENTIAL"}}}],
"buffers":[{"byteLength":12,"uri":"data:application/octet-stream;base64,AAECAwQFBgcICQoL"}]}"#;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::builder().presets().source("a", KDL).build().unwrap());
static YARD: LazyLock<(Mesh, Arc<Navigation>)> = LazyLock::new(|| {
    let mut mesh = Mesh::new();
    mesh.add_box([-5.0, -1.0, 1.0], [5.0, 0.0, 9.0], 1).unwrap();
    mesh.add_box([-1.0, 0.0, 4.0], [1.0, 2.0, 5.0], 1).unwrap();
    let air = AirspaceDef::new(Volume::new([-5.0, 0.0, 1.0], [5.0, 4.0, 9.0]), 1.0);
    let mut navigation = Navigation::bake(&mesh, &BakeDef::default().airspace(air)).unwrap();
    navigation.add_door(&DoorDef::new([0.0, 0.0, 3.0], [0.0, 0.0, 6.0])).unwrap();
    (mesh, Arc::new(navigation))
});
static CATALOGUE: LazyLock<Vec<u8>> = LazyLock::new(|| Server::new(&empty()).catalogue());

fn empty() -> Ai {
    let mut ai = Ai::new(LIBRARY.clone(), AiDef::default());
    ai.set_navigation(YARD.1.clone()).unwrap();
    ai
}

fn play(ai: &mut Ai, ticks: u32) {
    (0..ticks).for_each(|_| ai.step(&mut Level::default()));
    for actor in ai.actors() {
        _ = (ai.intent(actor), ai.explain(actor), ai.inspect(actor, |_| String::new()));
    }
}

fn fight() -> Ai {
    let mut ai = empty();
    for (at, kind) in ["a", "rifleman", "drone"].into_iter().enumerate() {
        ai.add_agent(kind, ActorDef::new(Team(at as u16)).at([at as f32 * 3.0 - 3.0, 0.5, 8.0 - at as f32 * 3.0]))
            .unwrap();
    }
    play(&mut ai, 30);
    ai
}

fn battle() -> Battle {
    let mut battle = Battle::new(LIBRARY.clone(), Map::parse([".+*#.", "....."]).unwrap(), BattleDef::default());
    for (team, tile) in [(Team(0), Tile::new(0, 0)), (Team(1), Tile::new(4, 1))] {
        battle.add_team(team, "teamwork").unwrap();
        battle.add_unit("soldier", team, tile).unwrap();
    }
    (0..3).for_each(|_| _ = battle.step());
    battle
}

/// Inputs that a reader takes. Those of a binary file, pieces aside, have no frame, and a recording's is not deflated.
pub(crate) fn seeds(reader: &str) -> Vec<Vec<u8>> {
    let mut ai = fight();
    let body = |file: Vec<u8>| file[FRAME..].to_vec();
    match reader {
        "kdl" => vec![KDL.replace("extends=rifleman {", STAND_IN).into()],
        "expression" => EXPRESSIONS.map(Into::into).into(),
        "scene" => SCENES.map(Into::into).into(),
        "obj" => vec![b"v 0 0 0\nv 4 0 0\nv 4 0 4\nv 2 0 1\nv 0 0 4 # a\nf 1/1 2//2 3 4 -1\nf 1 \\\n2 3".into()],
        "gltf" => {
            let json = format!("{GLTF:0$}", GLTF.len().next_multiple_of(4));
            let [whole, own] = [json.len() + 20, json.len()].map(|length| (length as u32).to_le_bytes());
            vec![GLTF.into(), [b"glTF\x02\0\0\0", &whole[..], &own, b"JSON", json.as_bytes()].concat()]
        }
        "voxels" => vec![b"voxel 9 4 70\n1 2 3\n8 3 69\n".into()],
        "bake" => vec![body(YARD.1.to_bytes())],
        "chunk" => {
            let mut porch = Mesh::new();
            porch.add_box([5.0, -1.0, 3.0], [7.0, 0.0, 5.0], 1).unwrap();
            vec![body(YARD.1.bake_chunk("porch", [5.0, -1.0, 3.0], [7.0, 2.0, 5.0], &porch).unwrap().to_bytes())]
        }
        "save" => vec![body(ai.save().unwrap())],
        "agent" => ai.actors().map(|actor| body(ai.export_agent(actor).unwrap())).collect(),
        "battle" => vec![body(battle().save())],
        "recording" => {
            let mut ai = Ai::new(
                Library::builder().source("a", "agent a { sight; brain { wait 1 } }").build().unwrap(),
                AiDef::default(),
            );
            ai.start_recording().unwrap();
            let agent = ai.add_agent("a", ActorDef::new(Team(0))).unwrap();
            ai.add_actor(ActorDef::new(Team(1)).at([0.0, 0.0, -3.0])).unwrap();
            ai.stun(agent, 0.0).unwrap();
            play(&mut ai, 7);
            vec![miniz_oxide::inflate::decompress_to_vec(&body(ai.stop_recording().unwrap().to_bytes())).unwrap()]
        }
        "trace" => {
            let mut trace = Trace::new("a", ai.space(), 60);
            (0..3).for_each(|_| _ = (play(&mut ai, 1), trace.capture(&mut ai)));
            vec![body(trace.to_bytes())]
        }
        "pieces" => {
            let mut trace = Trace::new("a", ai.space(), 60);
            let mut pieces = Vec::new();
            for _ in 0..3 {
                play(&mut ai, 1);
                trace.capture(&mut ai).unwrap();
                pieces.extend(trace.take_piece());
            }
            vec![pieces]
        }
        "catalogue" => vec![body(CATALOGUE.clone())],
        _ => vec![packet()],
    }
}

fn packet() -> Vec<u8> {
    let mut ai = fight();
    let mut server = Server::new(&empty());
    server.packet(0, |_| true);
    (0..40).for_each(|_| _ = (play(&mut ai, 1), server.update(&ai)));
    server.packet(0, |_| true)
}

fn watch(catalogue: &[u8], packet: &[u8]) -> Option<bool> {
    let mut client = Client::new(catalogue).ok()?;
    let is_taken = client.receive(packet);
    for _ in 0..4 {
        client.advance(0.3);
        _ = (client.replicas().count(), client.acts().len(), client.acknowledgement());
    }
    Some(is_taken)
}

/// A body framed as each version of a format, from the one that `current` has down to the first.
fn in_every_version(magic: &'static [u8; 8], current: &[u8], body: &[u8]) -> Vec<Vec<u8>> {
    let versions = (1..=Format::version_of(current)).rev();
    versions.map(|version| Format { magic, version, noun: "" }.seal(body)).collect()
}

/// Whether a scene may have its reader open other files, which a fuzzer must not choose.
pub(crate) fn names_files(scene: &str) -> bool {
    scene.contains("level") || scene.contains("include")
}

/// Returns whether the reader took it.
pub(crate) fn read(reader: &str, bytes: &[u8]) -> bool {
    static PACKET: LazyLock<Vec<u8>> = LazyLock::new(packet);
    static SAVE: LazyLock<Vec<u8>> = LazyLock::new(|| empty().save().unwrap());
    static BATTLE: LazyLock<Vec<u8>> = LazyLock::new(|| battle().save());
    let framed = |magic, body: &[u8]| Format { magic, version: 1, noun: "" }.seal(body);
    let level = |name| Mesh::from_bytes(name, bytes, ImportDef::default()).map(|mesh| Level::new(&mesh)).is_ok();
    match reader {
        // Reading the presets would take nearly all of a fuzzer's time.
        "kdl" => Library::builder().source("a", bytes).build().is_ok_and(|library| {
            let mut ai = Ai::new(library.clone(), AiDef::default());
            library.agents().zip(0..8).for_each(|(kind, team)| _ = ai.add_agent(kind, ActorDef::new(Team(team))));
            play(&mut ai, 12);
            true
        }),
        "expression" => {
            let around = [
                r#"tree t { params given=1; set n #""#,
                r##""# }; agent a { tuning range=9; sight; ability gun tag=Weapon
                blackboard { number n; position spot }; brain { try { pick-target }; run t given="n + 1" } }"##,
            ];
            read("kdl", &[around[0].as_bytes(), bytes, around[1].as_bytes()].concat())
        }
        "scene" if names_files(&fireteam_kdl::decode(bytes)) => false,
        "scene" => Scene::parse("a", bytes, "").is_ok_and(|scene| {
            let mut world = World::new(&scene, 1);
            (0..12).for_each(|_| world.step());
            true
        }),
        "obj" => level("a.obj"),
        "gltf" => level(if bytes.starts_with(b"glTF") { "a.glb" } else { "a.gltf" }),
        "voxels" => Voxels::from_bytes("a", bytes).is_ok(),
        "bake" => Navigation::from_bytes("a", &framed(b"FTBAKE\r\n", bytes), &YARD.0).is_ok_and(|navigation| {
            let mut pathfinder = Pathfinder::new();
            let anyone = Traveller::default().or_partial();
            let from = [0.0, 0.5, 2.0];
            let to = [0.0, 0.5, 8.0];
            _ = (pathfinder.find(&navigation, &anyone, from, &Goal::point(to)).is_ok(), navigation.report());
            _ = pathfinder.fly(&navigation, &anyone, from, to);
            true
        }),
        "chunk" => Chunk::from_bytes("a", &framed(b"FTCHUNK\n", bytes)).is_ok_and(|chunk| {
            let mut navigation = Navigation::clone(&YARD.1);
            _ = (navigation.add_chunk(&chunk), navigation.update(4), navigation.report());
            _ = Pathfinder::new().find(
                &navigation,
                &Traveller::default(),
                [0.0, 0.0, 2.0],
                &Goal::point([6.0, 0.0, 4.0]),
            );
            true
        }),
        "save" => in_every_version(b"FTSAVE\r\n", &SAVE, bytes).iter().any(|file| {
            let mut ai = empty();
            ai.load("a", file).map(|_| play(&mut ai, 7)).is_ok()
        }),
        "agent" => {
            let mut ai = empty();
            ai.import_agent("a", &framed(b"FTAGNT\r\n", bytes)).map(|_| play(&mut ai, 7)).is_ok()
        }
        "battle" => in_every_version(b"FTTURN\r\n", &BATTLE, bytes).iter().any(|file| {
            let mut battle = battle();
            battle.load("a", file).map(|()| (0..9).for_each(|_| _ = battle.step())).is_ok()
        }),
        "recording" => {
            let file = framed(b"FTRECORD", &miniz_oxide::deflate::compress_to_vec(bytes, 0));
            Recording::from_bytes("a", &file).is_ok_and(|recording| {
                let replay = recording.replay(Library::builder(), BattleDef::default());
                let mut ticks =
                    replay.map(|mut replay| std::iter::from_fn(move || replay.step().ok().filter(|is_more| *is_more)));
                recording.events().count() + ticks.iter_mut().flatten().take(50).count() > 0
            })
        }
        "trace" => Trace::from_bytes("a", &framed(b"FTTRACE\n", bytes))
            .map(|trace| trace.cut(0.52, 0.53, &["a"]).to_bytes())
            .is_ok(),
        "pieces" => {
            let cut = Trace::from_bytes("a", bytes).map(|trace| trace.cut(0.52, 0.53, &["a"]).to_bytes());
            Trace::whole_pieces("a", bytes).is_ok() && cut.is_ok()
        }
        "catalogue" => watch(&in_every_version(b"FTNET\r\n\0", &CATALOGUE, bytes)[0], &PACKET).is_some(),
        "packet" => {
            Server::new(&empty()).acknowledge(0, bytes);
            watch(&CATALOGUE, bytes) == Some(true)
        }
        _ => panic!("the readers are {NAMES:?}"),
    }
}
