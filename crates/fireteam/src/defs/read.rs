//! Helpers that the features' KDL readers share.

use fireteam_kdl::{Entry, Fields, Node, Report, Setting};

use crate::base::tag::{Tag, TagTable};
use crate::host::Shape;

/// Starts to read a definition, after its name.
pub(crate) fn definition<'a>(node: &'a Node, report: &'a Report) -> Fields<'a> {
    let mut fields = Fields::new(node, report);
    fields.optional_arg();
    fields
}

/// Starts to read the section with this name. `absent` stands for one that was left out, so that it gets its defaults.
pub(crate) fn section<'a>(nodes: &[&'a Node], name: &str, absent: &'a Node, report: &'a Report) -> Fields<'a> {
    Fields::new(nodes.iter().find(|node| node.name == name).unwrap_or(&absent), report)
}

/// The tag that an entry names.
pub(crate) fn find_tag(entry: &Entry, table: &TagTable, report: &Report) -> Option<Tag> {
    let name = entry.text(report)?;
    let tag = table.find(name);
    if tag.is_none() {
        let advice = match fireteam_kdl::nearest(name, table.names()) {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None => ": nothing grants it, and no `tags` node declares it".to_owned(),
        };
        report.error(&entry.place, format!("unknown tag `{name}`{advice}"));
    }
    tag
}

/// The tags that a node such as `needs` lists.
pub(crate) fn tags(node: &Node, table: &TagTable, report: &Report) -> Vec<Tag> {
    Fields::new(node, report).rest().iter().filter_map(|entry| find_tag(entry, table, report)).collect()
}

/// The tags of all the nodes with this name.
pub(crate) fn tags_of(nodes: &[&Node], name: &str, table: &TagTable, report: &Report) -> Vec<Tag> {
    nodes.iter().filter(|node| node.name == name).flat_map(|node| tags(node, table, report)).collect()
}

/// An agent's `body` section, from which other sections take their defaults.
pub(crate) struct BodySection {
    pub(crate) shape: Shape,
    /// The height of the eye above the feet.
    pub(crate) eye: f32,
    pub(crate) is_player: bool,
    pub(crate) is_ally: bool,
    pub(crate) is_bodiless: bool,
}

impl BodySection {
    /// The height of the eye on a body of the usual height, in metres.
    const USUAL_EYE: f32 = 1.6;

    pub(crate) fn read(mut fields: Fields<'_>) -> Self {
        fields.help("the agent's size");
        let usual = Shape::default();
        let mut length = |name, help, default| fields.number_or(Setting::metres(name, help), 0.0..=1e4, default);
        let radius = length("radius", "how far the body reaches from its axis", usual.radius);
        let height = length("height", "how tall it stands", usual.height);
        let eye = length(
            "eye",
            "how high its eye is; the default is in proportion to `height`",
            Self::USUAL_EYE * (height / usual.height),
        );
        let is_player = fields.flag_or(Setting::new("player", "whether it counts as a player"), false);
        let ally = Setting::new("ally", "whether it is on the player's side, and so the same at every difficulty");
        let is_ally = fields.flag_or(ally, false);
        let none = Setting::new("none", "whether it is a brain alone, which nobody can sense, hit or bump into");
        let is_bodiless = fields.flag_or(none, false);
        let shape = if is_bodiless { Shape { radius: 0.0, height: 0.0 } } else { Shape { radius, height } };
        Self { shape, eye, is_player, is_ally, is_bodiless }
    }
}
