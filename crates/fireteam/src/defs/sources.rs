//! The text that a library is built from.

use fireteam_kdl::Node;
use serde::{Deserialize, Serialize};

/// The name and the text of each built-in file.
pub(crate) const PRESETS: [(&str, &str); 12] = [
    ("presets/brawler.kdl", include_str!("../../presets/brawler.kdl")),
    ("presets/companion.kdl", include_str!("../../presets/companion.kdl")),
    ("presets/difficulty.kdl", include_str!("../../presets/difficulty.kdl")),
    ("presets/director.kdl", include_str!("../../presets/director.kdl")),
    ("presets/guard.kdl", include_str!("../../presets/guard.kdl")),
    ("presets/trooper.kdl", include_str!("../../presets/trooper.kdl")),
    ("presets/bot.kdl", include_str!("../../presets/bot.kdl")),
    ("presets/drone.kdl", include_str!("../../presets/drone.kdl")),
    ("presets/rifleman.kdl", include_str!("../../presets/rifleman.kdl")),
    ("presets/tactics.kdl", include_str!("../../presets/tactics.kdl")),
    ("presets/turret.kdl", include_str!("../../presets/turret.kdl")),
    ("presets/walker.kdl", include_str!("../../presets/walker.kdl")),
];

/// Whether a node is from a built-in file.
pub(crate) fn is_preset(node: &Node) -> bool {
    PRESETS.iter().any(|(file, _)| *file == node.place.file())
}

/// What a library was built from, but for its Rust nodes. Recordings store this layout, so it must not change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sources {
    pub(crate) has_presets: bool,
    /// The name and the text of each of the game's files.
    pub(crate) files: Vec<(String, String)>,
}
