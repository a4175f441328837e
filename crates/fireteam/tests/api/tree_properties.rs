//! Over random trees and inputs: each start gets one end, children end before parents, and an old branch is over
//! before the new one starts.
//!
//! Every node is wrapped in a state whose label is its path from the root, so the events show the whole order.

use std::collections::{BTreeMap, BTreeSet};

use fireteam::node::{Context, Number, Params, Status, Task};
use fireteam::{ActionId, ActorDef, EventKind, Library, Name};
use proptest::prelude::*;

use crate::game::{Game, RED, brief, seeded};

#[derive(Clone, Debug)]
struct Tree {
    head: String,
    children: Vec<Tree>,
}

fn trees() -> impl Strategy<Value = Tree> {
    let leaf = "act|act|probe [0-3]|probe 2|hold|succeed|fail|wait 0\\.0[0-9]|set k[0-2] #(true|false)|(when|unless|wait-until) k[0-2]";
    let branch = "selector|selector|selector|sequence|parallel|parallel finish=wait|random|invert|try|repeat( [0-3])?\
                  |(when|unless) k[0-2]( abort=(none|self|both))?|when k[0-2]|(cooldown|timeout) 0\\.0[0-9]\
                  |service (succeed|wait 0\\.05|set k1 #true)( every=0\\.1)?";
    leaf.prop_map(|head| Tree { head, children: Vec::new() }).prop_recursive(5, 40, 4, move |inner| {
        (branch, prop::collection::vec(inner, 1..4)).prop_map(|(head, children)| Tree { head, children })
    })
}

/// `parallel` nodes end their paths in `p`, since only their children may overlap.
fn write(tree: &Tree, path: &str) -> String {
    let path = format!("{path}{}", if tree.head.starts_with("parallel") { "p" } else { "" });
    let children: Vec<String> =
        tree.children.iter().enumerate().map(|(at, child)| write(child, &format!("{path}.{at}"))).collect();
    let line = match tree.head.split(' ').next().unwrap() {
        "act" | "probe" => format!("{} path={path}", tree.head),
        // A mode that needs a lower priority is only allowed where there is one.
        "selector" => format!("selector {{ when k0 abort=lower-priority {{ fail }}; {} }}", children.join("; ")),
        _ if children.is_empty() => tree.head.clone(),
        _ => format!("{} {{ {} }}", tree.head, children.join("; ")),
    };
    format!("state {path} {{ {line} }}")
}

/// A Rust task that tells of its own start and end, and flips a key as it ends.
struct Probe {
    turns: Number,
    path: Name,
    key: fireteam::node::Key<bool>,
}

impl Task for Probe {
    type State = u32;

    fn load(params: &mut Params<'_>) -> Self {
        Self { turns: params.required("turns"), path: params.required("path"), key: params.required("key") }
    }

    fn start(&self, turns: &mut u32, cx: &mut Context<'_>) -> Status {
        cx.cue(&"start".into(), &self.path);
        self.update(turns, cx)
    }

    fn update(&self, turns: &mut u32, cx: &mut Context<'_>) -> Status {
        *turns += 1;
        if *turns as f32 <= cx.number(self.turns) {
            return Status::Running;
        }
        cx.set(self.key, !cx.get(self.key));
        cx.cue(&"end".into(), &self.path);
        Status::Success
    }

    fn abort(&self, _: &mut u32, cx: &mut Context<'_>) {
        cx.cue(&"end".into(), &self.path);
    }
}

#[derive(Default)]
struct Checker {
    open: BTreeSet<String>,
    actions: BTreeMap<ActionId, String>,
}

impl Checker {
    fn start(&mut self, path: &str) {
        if let Some((parent, _)) = path.rsplit_once('.') {
            assert!(self.open.contains(parent), "{path} started outside its parent");
            assert!(parent.ends_with('p') || !self.has_open_child(parent), "{path} started beside {:?}", self.open);
        }
        assert!(self.open.insert(path.to_owned()), "{path} started twice");
    }

    fn end(&mut self, path: &str) {
        assert!(!self.has_open_child(path), "{path} ended before its children: {:?}", self.open);
        assert!(self.open.remove(path), "{path} ended without running");
    }

    fn has_open_child(&self, path: &str) -> bool {
        self.open.iter().any(|open| open.starts_with(&format!("{path}.")))
    }

    fn see(&mut self, event: &EventKind) {
        match event {
            EventKind::StateEntered { state, .. } => self.start(state),
            EventKind::StateExited { state, .. } => self.end(state),
            EventKind::Cue { kind, name, .. } if kind == "start" => self.start(&format!("{name}.task")),
            EventKind::Cue { name, .. } => self.end(&format!("{name}.task")),
            EventKind::ActionStarted(action) => {
                let path = format!("{}.task", action.text("path").unwrap());
                self.start(&path);
                assert!(self.actions.insert(action.id(), path).is_none());
            }
            EventKind::ActionAborted(id) => self.end_action(*id),
            other => panic!("unexpected {}", brief(other)),
        }
    }

    fn end_action(&mut self, id: ActionId) {
        let path = self.actions.remove(&id).expect("an action ended twice");
        self.end(&path);
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_start_gets_one_end_in_order(tree in trees(), inputs in prop::collection::vec((0..12_u8, 0..3_usize, any::<bool>()), 80)) {
        let body = write(&tree, "r").replace("probe ", "probe key=k2 ");
        let kdl = format!("action act {{ text path }}\nagent me {{ blackboard {{ bool k0; bool k1; bool k2 }}; brain rate=30 {{ {body} }} }}");
        let library = Library::builder().task::<Probe>("probe").source("test.kdl", kdl).build().unwrap();
        let (mut game, mut checker) = (Game::with(library, ActorDef::new(RED)), Checker::default());
        let step = |game: &mut Game, checker: &mut Checker| {
            game.run(1);
            game.log.drain(..).for_each(|(_, event)| checker.see(&event));
        };
        for (what, which, flag) in inputs {
            match what {
                0..4 => game.set(&format!("k{which}"), flag),
                4..7 => if let Some(&id) = checker.actions.keys().nth(which % checker.actions.len().max(1)) {
                    prop_assert_eq!(game.ai.finish_action(id, flag), Ok(true));
                    checker.end_action(id);
                },
                7 if which == 0 => game.ai.stun(game.me, 0.03).unwrap(),
                8 => game.ai.set_paused(game.me, flag && which == 0).unwrap(),
                9 => game.ai.set_alive(game.me, flag || which > 0).unwrap(),
                _ => {}
            }
            step(&mut game, &mut checker);
        }
        game.ai.remove(game.me).unwrap();
        step(&mut game, &mut checker);
        prop_assert!(checker.open.is_empty(), "never ended: {:?}", checker.open);
        prop_assert_eq!(game.run(10), "");
    }
}
