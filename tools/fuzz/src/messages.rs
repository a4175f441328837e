//! What the page of `fireteam play` sends: a message on each line, each of which a small fight then acts on.

#[expect(dead_code, reason = "nothing here answers the page")]
#[path = "../../../crates/fireteam-cli/src/live/messages.rs"]
mod page;

use std::sync::{Arc, LazyLock};

use fireteam_sim::play::{Fight, Stage, Tuning};
use page::Request;

const MAX_MESSAGES: usize = 16;
const SCENE: &str = "box { min -4 -1 -4; max 4 0 4 }; door d { min -1 0 1; max 1 2 1.2 }
agent a { tuning range=9 speed=3 damage=1; move run=$speed; sight radius=$range; hearing
    ability gun tag=Weapon damage=$damage; brain { service pick-target { parallel { move-to target; fire Weapon } } } }
puppet p team=blue { at 0 0 -2 }
spawn a is=a team=red { at 0 0 3 }";
const SEED: &str = r#"{"type":"controls","heading":[1,0.5],"aim":[0,1,3],"fire":true,"throw":true,"jump":true}
{"type":"tune","agent":"a","number":"speed","value":2.5}
{"type":"place","agent":"a","at":[2,0,2]}
{"type":"controls","walk":true,"crouch":true,"operate":true,"aim":null}
{"type":"write","agent":"a"}
{"type":"keep-recording"}
{"type":"keep-scene"}"#;

static STAGE: LazyLock<Arc<Stage>> = LazyLock::new(|| {
    let file = tempfile::NamedTempFile::new().expect("there is a folder for temporary files");
    std::fs::write(&file, SCENE).expect("the file is ours");
    Stage::load(file.path()).expect("the scene is right").into()
});

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    vec![SEED.into()]
}

/// Returns whether every message was understood.
pub(crate) fn read(lines: &str) -> bool {
    let Ok(requests) = Result::<Vec<Request>, _>::from_iter(lines.lines().map(serde_json::from_str)) else {
        return false;
    };
    let mut fight = Fight::new(STAGE.clone(), Tuning::new());
    for request in requests.into_iter().take(MAX_MESSAGES) {
        let mut controls = fight.idle_controls();
        match request {
            Request::Controls(sent) => controls = sent,
            Request::Tune { agent, number, value } => _ = fight.tune(&agent, &number, value),
            Request::Place { agent, at } => _ = fight.place(&agent, at),
            // This only works out the new text.
            Request::Write { agent } => _ = fight.tuning().get(&agent).map(|numbers| STAGE.write_back(&agent, numbers)),
            Request::KeepRecording => _ = fight.to_recording(),
            Request::KeepScene => _ = fight.to_scene(),
            Request::Resume | Request::Pause | Request::Restart | Request::Clear | Request::Scene { .. } => {}
        }
        fight.step(&controls);
        fight.take_piece();
    }
    true
}
