//! A scene's solids: its levels and its boxes.

use fireteam::Mesh;
use fireteam_kdl::{Fields, Node};

use super::{MAX_COORDINATE, Reader};
use crate::order::Order;

impl Reader<'_> {
    pub(super) fn mesh(&mut self) -> Mesh {
        let mut mesh = Mesh::new();
        for mut fields in self.all(&["level", "box"]) {
            let added = match fields.node.name.as_str() {
                "level" => self.level(&mut fields).map(|level| mesh.append(&level)),
                _ => corners(&mut fields).map(|[min, max]| mesh.add_box(min, max, Mesh::DEFAULT_LAYER)),
            };
            if let Some(Err(error)) = added {
                self.report.error(&fields.node.place, error.to_string());
            }
        }
        mesh
    }

    #[cfg(feature = "import")]
    fn level(&mut self, fields: &mut Fields<'_>) -> Option<Mesh> {
        use fireteam::{ImportDef, UpAxis};
        let scale = fields.number("scale", 1e-6..=1e6).unwrap_or(1.0);
        let up = fields.choice("up", &[("y", UpAxis::Y), ("z", UpAxis::Z)]).unwrap_or_default();
        let path = self.path(fields)?;
        if matches!(self.purpose, super::Purpose::Check(_)) && path.is_file() {
            return None;
        }
        let loaded = Mesh::load(path, ImportDef::default().scale(scale).up(up));
        loaded.inspect_err(|error| self.report.error(&fields.node.place, error.to_string())).ok()
    }

    #[cfg(not(feature = "import"))]
    fn level(&mut self, fields: &mut Fields<'_>) -> Option<Mesh> {
        fields.excuse();
        self.report.error(&fields.node.place, "reading a level needs the `import` feature");
        None
    }
}

/// The order `replace`: a region, and the boxes that are to stand there.
pub(super) fn replacement(fields: &mut Fields<'_>) -> Option<Order> {
    let nodes = fields.children(&["min", "max"], &["box"]);
    let mut mesh = Mesh::new();
    for node in nodes.iter().filter(|node| node.name == "box") {
        let [min, max] = corners(&mut Fields::new(node, fields.report))?;
        mesh.add_box(min, max, Mesh::DEFAULT_LAYER)
            .map_err(|error| fields.report.error(&node.place, error.to_string()))
            .ok()?;
    }
    Some(Order::Replace(corners_among(&nodes, fields)?, mesh))
}

pub(super) fn corners(fields: &mut Fields<'_>) -> Option<[[f32; 3]; 2]> {
    corners_among(&fields.children(&["min", "max"], &[]), fields)
}

pub(super) fn corners_among(nodes: &[&Node], fields: &Fields<'_>) -> Option<[[f32; 3]; 2]> {
    let [min, max] = ["min", "max"].map(|name| {
        let node = nodes.iter().find(|node| node.name == name);
        if node.is_none() && nodes.len() == fields.node.children.len() {
            fields
                .report
                .error(&fields.node.place, format!("`{}` needs `{name} x y z` in its braces", fields.node.name));
        }
        Fields::new(node?, fields.report).point(MAX_COORDINATE)
    });
    Some([min?, max?])
}
