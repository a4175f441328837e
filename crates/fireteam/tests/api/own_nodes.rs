//! A game's own nodes: whatever a built-in one can do, and decorators.

use fireteam::node::{Context, Decorator, Number, Params, Setting, Status, Task, Tick};
use fireteam::{ActorDef, Library, LibraryBuilder};

use crate::game::{Game, RED};

#[test]
fn the_built_in_nodes_fight_alike_when_a_game_compiles_them_as_its_own() {
    // A preset always means the library's nodes, so these are given as the game's own files.
    let files = [
        include_str!("../../presets/turret.kdl"),
        include_str!("../../presets/rifleman.kdl"),
        include_str!("../../presets/bot.kdl"),
        include_str!("../../presets/tactics.kdl"),
    ];
    for kind in ["turret", "rifleman", "bot"] {
        let fight = |builder: LibraryBuilder| {
            let library = builder
                .source("copies", files.concat())
                .source("me", format!("agent me extends={kind}"))
                .build()
                .unwrap();
            let mut game = Game::with(library, ActorDef::new(RED));
            game.enemy([3.0, 0.0, -8.0]);
            game.run(180);
            (game.shots().len(), game.ai.state_hash())
        };
        let (shots, hash) = fight(crate::nodes::register!(Library::builder()));
        assert!(shots > 0, "{kind}");
        assert_eq!((shots, hash), fight(Library::builder()), "{kind}");
    }
}

/// Lets its body run for so many seconds, and then not for as many, for ever.
struct Blink(Number);

impl Task for Blink {
    /// Whether it is open, and until when.
    type State = (bool, Tick);

    fn load(params: &mut Params) -> Self {
        Self(params.number(Setting::seconds("period", "how long each phase lasts"), None, 0.1..=9.0))
    }

    fn update(&self, (is_open, until): &mut Self::State, cx: &mut Context) -> Status {
        if cx.now() >= *until {
            *is_open = !*is_open;
            *until = cx.after(cx.number(self.0));
        }
        Status::Sleeping(*until)
    }

    fn abort(&self, _: &mut Self::State, cx: &mut Context) {
        cx.cue(&"sound".into(), &"off".into());
    }
}

impl Decorator for Blink {
    const HOLDS: Option<&'static str> = Some("lamp");

    fn is_open(&self, (is_open, _): &Self::State) -> bool {
        *is_open
    }
}

/// Runs its body again after each success, and succeeds when that fails.
struct UntilFailure;

impl Task for UntilFailure {
    type State = ();

    fn load(_: &mut Params) -> Self {
        Self
    }

    fn update(&self, (): &mut (), _: &mut Context) -> Status {
        Status::Sleeping(Tick::NEVER)
    }
}

impl Decorator for UntilFailure {
    fn body_ended(&self, (): &mut (), succeeded: bool, cx: &mut Context) -> Status {
        if succeeded { Status::Sleeping(cx.now().plus(1)) } else { Status::Success }
    }
}

fn library(brain: &str) -> Result<Library, fireteam::LoadError> {
    let builder = Library::builder().decorator::<Blink>("blink").decorator::<UntilFailure>("until-failure");
    builder.source("a.kdl", format!("agent me {{ blackboard {{ number n }}; brain {{ {brain} }} }}")).build()
}

fn game(brain: &str) -> Game {
    Game::with(library(brain).unwrap(), ActorDef::new(RED))
}

#[test]
fn a_decorator_that_closes_aborts_its_body_and_starts_it_afresh() {
    let mut game = game("blink 0.5 { state lit { hold } }");
    assert_eq!(game.run(70), "+lit !lit +lit");
    assert_eq!((game.ticks("+lit"), game.ticks("!lit")), (vec![1, 61], vec![31]));
    assert!(game.explain().contains("`blink 0.5` (a.kdl:1) lost what it held"), "{}", game.explain());
    game.ai.stun(game.me, 1.0).unwrap();
    assert_eq!(game.run(1), "!lit off");
}

#[test]
fn a_decorator_ends_as_its_body_does_unless_it_says_otherwise() {
    assert_eq!(
        game("selector { blink 1 { fail }; sequence { blink 1 { succeed }; cue sound on; hold } }").run(5),
        "off off on"
    );

    let mut game = game("until-failure { when n below=3; add n 1; cue sound more }; cue sound done; hold");
    assert_eq!(game.run(10), "more more more done");
    assert_eq!(game.ticks("more"), [1, 2, 3]);
}

#[test]
fn errors_are_worded_from_a_nodes_schema() {
    let cases = [
        ("blink { hold }", "`blink` needs its `period`: how long each phase lasts, in seconds"),
        ("blink 10 { hold }", "needs a number from 0.1 to 9 seconds, not 10"),
        ("blink 1 perod=2 { hold }", "did you mean `period`?"),
        ("blink 1", "`blink` needs at least one node in braces"),
        ("blinc 1 { hold }", "did you mean `blink`?"),
        ("service blink 1 { hold }", "unknown task `blink`"),
        (
            "blink 1 { try { blink 2 { hold } } }",
            "inside the `blink` at a.kdl:1, and an agent holds one lamp at a time",
        ),
        ("wait", "`wait` needs its `seconds`: how long it waits, in seconds"),
    ];
    for (brain, message) in cases {
        let error = library(brain).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
