//! Compiles the children of a `roles` node.

use fireteam_kdl::{Node as Written, Setting};

use super::{Position, TreeBuilder};
use crate::base::attribute::NOT_NEGATIVE;
use crate::base::math::LARGEST;
use crate::behavior::roles::Role;
use crate::behavior::{Op, Params};

impl TreeBuilder<'_, '_, '_> {
    /// Adds the roles of the `roles` node that was added last. Each is a labelled state.
    pub(super) fn roles(&mut self, children: &[&Written], position: Position<'_>) {
        let at = self.tree.nodes.len() - 1;
        let outer = self.held.len();
        self.hold("role", children[0]);
        self.distinct(children.iter().copied());
        for child in children {
            let child = &*self.replacements.apply(child);
            if child.name != "role" {
                self.scope.report.error(&child.place, "each child of `roles` is a `role`, with its nodes in braces");
                continue;
            }
            if !self.has_room(child, position.depth) {
                break;
            }
            let mut params = Params::new(child, self.scope, position.frame);
            params.fields.help("a part in the squad, and what its holder does");
            let count = Setting::new("count", "how many of the squad take it");
            let score = Setting::new("score", "how well the agent suits it, where 0 rules it out");
            let role = Role {
                name: params.required(Setting::new("name", "the role's name, which is also its state's label")),
                count: params.number(count, Some(LARGEST), NOT_NEGATIVE),
                score: params.number(score, Some(1.0), NOT_NEGATIVE),
            };
            params.fields.any_children();
            drop(params);
            let body = Vec::from_iter(&child.children);
            let position = Position { outranks: false, ..position };
            self.add(Op::State(role.name.clone()), child, super::line(child), position, |this, position| {
                this.body(child, &body, position)
            });
            if let Op::Roles(roles) = &mut self.tree.nodes[at].op {
                roles.push(role);
            }
        }
        self.held.truncate(outer);
    }
}
