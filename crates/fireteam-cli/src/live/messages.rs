//! What a tab and the program say to each other, as JSON. The page's `live.js` has the same types.

use fireteam_sim::play::Controls;
use serde::{Deserialize, Serialize};

/// What a tab asks for.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(super) enum Request {
    /// Runs the fight, with this tab as the player.
    Resume,
    Pause,
    Restart,
    /// Starts again without the enemies that were placed.
    Clear,
    /// It is sent on each change, and several times a second besides.
    Controls(Controls),
    /// Changes to a built-in scene.
    Scene {
        name: String,
    },
    Tune {
        agent: String,
        number: String,
        value: f32,
    },
    /// Writes an agent's tuned numbers to its file.
    Write {
        agent: String,
    },
    Place {
        agent: String,
        at: [f32; 3],
    },
    KeepRecording,
    KeepScene,
}

/// What a tab is told. The pieces of the trace come between these, as binary messages that may end anywhere.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(super) enum Notice {
    /// The pieces that follow are of a new trace. `tab` is this tab's number.
    Start {
        tab: u64,
    },
    Status(Box<Status>),
    /// A line to show for a moment.
    Note {
        text: String,
    },
    /// A file for the browser to save.
    File {
        name: String,
        base64: String,
    },
}

/// How things stand.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Status {
    /// The player's name. There is none in a trace that is only followed.
    pub(super) player: Option<String>,
    /// The number of the tab that is playing, unless the fight is paused.
    pub(super) driver: Option<u64>,
    /// Why the fight cannot go on.
    pub(super) ending: Option<String>,
    /// What is wrong with the files.
    pub(super) error: Option<String>,
    /// What came of the last change to the files, and how many there have been.
    pub(super) reload: (String, u32),
    /// The built-in scenes, if they are on offer.
    pub(super) scenes: Vec<&'static str>,
    pub(super) placeable: Vec<String>,
    #[serde(rename = "hasPlaced")]
    pub(super) has_placed: bool,
    pub(super) sliders: Vec<Slider>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Slider {
    pub(super) agent: String,
    pub(super) number: String,
    /// As the files have it, and as it is.
    pub(super) written: f32,
    pub(super) value: f32,
}
