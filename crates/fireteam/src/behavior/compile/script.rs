//! Compiles a script's steps into one flat list.

use fireteam_kdl::{Fact, Fields, Node as Written, Setting};

use super::machine::JumpScope;
use super::{Position, TreeBuilder};
use crate::behavior::{Channel, Number, Op, Step};

/// How many seconds a step may take, unless it or its script says otherwise. It keeps a step that cannot end from hanging a scene.
const TIMEOUT: f32 = 30.0;

/// The longest timeout, in seconds.
const LONGEST: f32 = 1e6;

const CONDITIONS: [&str; 3] = ["when", "unless", "chance"];

fn is_block(node: &Written) -> bool {
    CONDITIONS.contains(&node.name.as_str()) && !node.children.is_empty()
}

fn labels<'n>(nodes: &'n [Written], found: &mut Vec<&'n Written>) {
    for node in nodes {
        found.extend((node.name == "label").then_some(node));
        labels(if is_block(node) { &node.children } else { &[] }, found);
    }
}

/// A script that is being compiled.
struct Draft {
    /// By label.
    nodes: Vec<u16>,
    timeout: f32,
}

pub(super) fn timeout(fields: &mut Fields<'_>) -> Option<f32> {
    let timeout = Setting::seconds("timeout", "how long each step may take");
    fields.declare(timeout, || Fact::default(TIMEOUT));
    fields.number(timeout, 0.0..=LONGEST)
}

impl TreeBuilder<'_, '_, '_> {
    /// Adds the steps of the script that was added last.
    pub(super) fn steps(&mut self, script: &Written, timeout: Option<f32>, position: Position<'_>) {
        let at = self.tree.nodes.len() - 1;
        let mut written = Vec::new();
        labels(&script.children, &mut written);
        let mut draft = Draft { nodes: vec![0; written.len()], timeout: timeout.unwrap_or(TIMEOUT) };
        self.jump_scopes.push(JumpScope { node: at, names: self.distinct(written.into_iter()) });
        self.block(&script.children, &mut draft, position);
        self.jump_scopes.pop();
        self.tree.nodes[at].op = Op::Script(draft.nodes);
    }

    fn label(&self, name: &str) -> Option<usize> {
        self.jump_scopes.last()?.names.iter().position(|known| known == name)
    }

    fn block(&mut self, nodes: &[Written], draft: &mut Draft, position: Position<'_>) {
        for node in nodes {
            if !self.has_room(node, position.depth) {
                return;
            }
            let label = if node.name == "label" {
                Fields::new(node, self.scope.report).text_arg("a name").and_then(|name| self.label(name))
            } else if is_block(node) {
                let end = draft.nodes.len();
                let mut test = node.emptied();
                draft.nodes.push(0);
                test.props.clone_from(&node.props);
                self.step(&test, Step { otherwise: Some(end as u16), ..Step::default() }, position);
                self.block(&node.children, draft, position);
                Some(end)
            } else {
                self.action(node, draft, position);
                None
            };
            if let Some(label) = label {
                draft.nodes[label] = self.tree.nodes.len() as u16;
                self.add(Op::Label, node, node.to_string(), position, |_, _| {});
            }
        }
    }

    /// Adds what a line stands for: one step, or for `shoot` with something to shoot at, two.
    fn action(&mut self, node: &Written, draft: &Draft, position: Position<'_>) {
        let report = self.scope.report;
        let mut own = node.clone();
        own.props.retain(|prop| prop.name != "timeout" && prop.name != "else");
        let mut fields = Fields::new(node, report);
        let timeout = timeout(&mut fields).or((node.name != "wait").then_some(draft.timeout)).map(Number::literal);
        let names = self.jump_scopes.last().into_iter().flat_map(|owner| &owner.names).map(String::as_str);
        let otherwise =
            fields.prop("else").and_then(|entry| entry.position(report, "label", names)).map(|at| at as u16);
        fields.excuse();

        let is_bare = node.args.is_empty();
        let (task, channel, lasts) = match node.name.as_str() {
            name if self.compiler.actions.contains_key(name) => (name, None, false),
            "look-at" if is_bare => ("succeed", Some(Channel::View), false),
            "look-at" => ("aim-at", Some(Channel::View), true),
            "turn-toward" => ("finish-rotation", Some(Channel::View), false),
            "shoot" => {
                if !is_bare {
                    let mut look = own.emptied();
                    look.name = "look-at".into();
                    self.action(&look, draft, position);
                    own.args.clear();
                }
                ("keep-firing", Some(Channel::Weapon), true)
            }
            "stop-shooting" => ("succeed", Some(Channel::Weapon), false),
            "walk" | "run" | "sprint" if is_bare => {
                let value = fireteam_kdl::Value::Text(node.name.clone());
                own.args.push(fireteam_kdl::Entry { name: "gait".into(), value, place: node.place.clone() });
                ("keep-gait", Some(Channel::Posture), true)
            }
            "crouch" => ("crouch", Some(Channel::Posture), true),
            "change-script" => ("play-script", None, false),
            name => (name, None, false),
        };
        for entry in ["timeout", "else"].into_iter().filter_map(|name| node.prop(name)).filter(|_| lasts) {
            report.error(
                &entry.place,
                format!("`{}` lasts while the script goes on, so it takes no `{}`", node.name, entry.name),
            );
        }
        let at = self.tree.nodes.len();
        own.name = task.to_owned();
        self.step(&own, Step { timeout, otherwise, channel, lasts }, position);
        if let Some(note) = self.tree.notes.get_mut(at + 1) {
            note.text = node.to_string();
        }
    }

    fn step(&mut self, node: &Written, step: Step, position: Position<'_>) {
        // It has no line of its own in an explanation, so its child takes its depth.
        self.add(Op::Step(step), node, String::new(), position, |this, _| _ = this.node(node, position, None));
    }
}
