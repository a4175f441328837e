//! What an editor says of a scene's nodes.

use fireteam::{NodeHelp, SettingHelp};

use super::Scene;

/// A line for each node: the parents that it can have, its name, and what it does. An indented line is one of its settings:
/// the name, what it means, what it takes, its unit and its default.
const TABLE: &str = include_str!("help.txt");

impl Scene {
    /// Each node of a scene, for an editor. [`Library::schema`](fireteam::Library::schema) has those of its definitions.
    pub fn schema() -> Vec<NodeHelp> {
        let mut nodes: Vec<NodeHelp> = Vec::new();
        let mut first_alike = 0;
        for line in TABLE.lines() {
            let mut cells = line.split('|').map(str::trim);
            let mut cell = || cells.next().unwrap_or("");
            if line.starts_with(' ') {
                let mut setting = SettingHelp::default();
                let SettingHelp { name, help, takes, unit, default, .. } = &mut setting;
                [name, help, takes, unit, default].into_iter().for_each(|part| *part = cell().to_owned());
                nodes[first_alike..].iter_mut().for_each(|node| node.settings.push(setting.clone()));
            } else {
                let [parents, name, help] = [(); 3].map(|()| cell());
                first_alike = nodes.len();
                nodes.extend(parents.split(' ').map(|parent| NodeHelp::new(parent, name, help)));
            }
        }
        nodes
    }
}

#[test]
fn the_table_has_each_node_of_the_top_level_and_each_order() {
    use std::collections::BTreeSet;

    let schema = Scene::schema();
    let within = |parent: &str| {
        BTreeSet::from_iter(schema.iter().filter(|node| node.within == parent).map(|node| node.title.as_str()))
    };
    assert_eq!(within("top"), super::SETTINGS.into_iter().chain(super::PARTS).collect());
    assert_eq!(within("at"), super::timeline::ORDERS.iter().copied().collect());
}
