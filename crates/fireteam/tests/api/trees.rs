//! What each kind of node does.

use fireteam::node::{Condition, Context, Key, Number, Params, Status, Task};
use fireteam::{ActorDef, EventKind, Library, Value};

use crate::game::{Game, RED};

const KEYS: &str = "blackboard { bool a; bool b; number n; position spot; actor friend }";

fn brain(body: &str) -> Game {
    with_extras("", body)
}

fn with_extras(extras: &str, body: &str) -> Game {
    Game::new(&format!("{extras}\nagent me {{ tuning pause=0.5; {KEYS}; brain {{ {body} }} }}"))
}

fn last_action(game: &Game) -> fireteam::Action {
    let mut started =
        game.log.iter().filter_map(|(_, kind)| if let EventKind::ActionStarted(a) = kind { Some(a) } else { None });
    started.next_back().unwrap().clone()
}

#[test]
fn a_sequence_stops_at_a_failure_and_a_selector_at_a_success() {
    let mut game = brain(
        "selector { sequence { cue x one; fail; cue x no }; cue x two; cue x no }; invert { fail }; try { fail }; cue x three; hold",
    );
    assert_eq!(game.run(100), "one two three");
}

#[test]
fn waits_are_exact_and_take_tuning_or_keys() {
    let mut game = brain("set n 0.25; cue x go; wait 1; cue x go; wait $pause; cue x go; wait n; cue x go; hold");
    game.run(200);
    assert_eq!(game.ticks("go"), [1, 61, 91, 106]);
}

#[test]
fn the_four_abort_modes() {
    for (mode, aborts_self, aborts_lower) in
        [("none", false, false), ("self", true, false), ("lower-priority", false, true), ("both", true, true)]
    {
        let tree = format!("selector {{ when a abort={mode} {{ state high {{ hold }} }}; state low {{ hold }} }}");
        let mut game = brain(&tree);
        game.set("a", true);
        assert_eq!(game.run(5), "+high");
        game.set("a", false);
        assert_eq!(game.run(1), if aborts_self { "!high +low" } else { "" }, "{mode}");

        let mut game = brain(&tree);
        assert_eq!(game.run(5), "+low");
        game.set("a", true);
        assert_eq!(game.run(1), if aborts_lower { "!low +high" } else { "" }, "{mode}");
    }
}

#[test]
fn a_guard_that_stays_true_over_a_failing_branch_does_not_keep_interrupting() {
    let mut game = brain("selector { when a { cue x try; fail }; state low { hold } }");
    game.run(1);
    game.set("a", true);
    assert_eq!(game.run(1), "!low try +low");
    game.set("b", true);
    assert_eq!(game.run(60), "");
}

#[test]
fn nested_guards_interrupt_only_when_the_whole_way_in_is_open() {
    let mut game =
        brain("selector { selector { when a { unless b { state high { hold } } }; fail }; state low { hold } }");
    game.set("b", true);
    game.run(1);
    game.set("a", true);
    assert_eq!(game.run(5), "");
    game.set("b", false);
    assert_eq!(game.run(1), "!low +high");
}

#[test]
fn keys_are_compared_and_written() {
    let mut game = brain(
        "wait-until n at-least=2 below=3; add n 5; set a #true; set b a; when spot; clear spot; cue x done; hold",
    );
    game.set("spot", [1.0, 2.0, 3.0]);
    game.set("n", 3.0);
    assert_eq!(game.run(5), "");
    game.set("n", 2.0);
    assert_eq!(game.run(1), "done");
    let keys = ["n", "b", "spot"].map(|key| game.ai.key(game.me, key).unwrap());
    assert_eq!(keys, [Value::Number(7.0), Value::Bool(true), Value::Position(None)]);
}

#[test]
fn parallel_loops_its_background_until_the_main_task_ends() {
    let tree = |finish| {
        format!("parallel finish={finish} {{ state main {{ wait 1 }}; state back {{ wait 0.4 }} }}; cue x end; hold")
    };
    assert_eq!(brain(&tree("abort")).run(200), "+main +back -back +back -back +back -main !back end");
    let mut game = brain(&tree("wait"));
    assert_eq!(game.run(200), "+main +back -back +back -back +back -main -back end");
    assert_eq!(game.ticks("end"), [73]);
}

#[test]
fn random_follows_its_weights() {
    let mut game =
        brain("repeat 2000 { random { cue x one weight=1; cue x never weight=0; cue x three weight=3 } }; hold");
    game.run(2100);
    let [one, never, three] = ["one", "never", "three"].map(|name| game.ticks(name).len());
    assert!(one + three == 2000 && never == 0 && (440..560).contains(&one), "{one} {never} {three}");
}

#[test]
fn a_timeout_aborts_its_body_and_fails() {
    let mut game = brain(
        "selector { timeout 0.5 { state slow { hold } }; cue x late }; timeout 1 { wait 0.5 }; cue x quick; hold",
    );
    assert_eq!(game.run(200), "+slow !slow late quick");
    assert_eq!([game.ticks("late"), game.ticks("quick")], [[31], [61]]);
}

#[test]
fn a_cooldown_counts_from_the_end_and_can_take_over_when_ready() {
    let mut game = brain("selector { cooldown 1 abort=lower-priority { cue x go; wait 0.5 }; hold }");
    game.run(200);
    assert_eq!(game.ticks("go"), [1, 91, 181]);
    assert_eq!(brain("cooldown 5 { cue x bark; when a }").run(120), "bark");
    let mut game = brain("cooldown 5 { when a { cue x bark } }");
    game.run(30);
    game.set("a", true);
    assert_eq!(game.run(120), "bark");
}

#[test]
fn repeat_counts_and_stops_at_a_failure() {
    assert_eq!(
        brain("repeat 3 { cue x go; wait 0.1 }; repeat 0 { cue x no }; cue x end; hold").run(99),
        "go go go end"
    );
    assert_eq!(brain("try { repeat { add n 1; when n below=3; cue x go } }; hold").run(99), "go go");
}

#[test]
fn a_tree_that_never_waits_still_yields() {
    let mut game = brain("repeat { repeat { cue x go } }");
    game.run(60);
    assert!((10..=21).contains(&game.ticks("go").len()));
}

#[test]
fn a_service_runs_first_and_then_periodically_while_its_branch_does() {
    let mut game = brain("service cue x tick every=0.5 { cue x body; wait 1.2 }; hold");
    assert_eq!(game.run(300), "tick body tick tick");
    assert_eq!(game.ticks("tick"), [1, 31, 61]);
}

#[test]
fn subtrees_take_parameters_and_have_their_own_locals() {
    let trees = "
        tree count { params name=#null times=2 total=#null; locals { number n }
            repeat $times { run bump key=n; run bump key=$total }
            when n is=$times; cue x $name }
        tree bump { params key=#null; locals { number n 100 }; add $key 1 }";
    let mut game =
        with_extras(trees, "repeat 2 { run count name=two total=n }; run count name=five times=5 total=n; hold");
    assert_eq!(game.run(60), "two two five");
    assert_eq!(game.ai.key(game.me, "n"), Ok(Value::Number(9.0)));
}

#[test]
fn a_definition_extends_another_and_overrides_its_numbers() {
    let mut game = Game::new(
        "agent base { tuning pause=1 other=3; sight radius=5 half-angle=40; brain { wait $pause; cue x go; hold } }
         agent middle extends=base { sight radius=9 }
         agent me extends=middle { tuning pause=0.5 }",
    );
    game.run(100);
    assert_eq!(game.ticks("go"), [31]);
    assert_eq!(["other", "sight.radius", "sight.half-angle"].map(|name| game.number(name)), [3.0, 9.0, 40.0]);
}

const KNOCK: &str = "action knock { text door; number times 2; position at #null }";

#[test]
fn a_games_action_carries_its_arguments_and_waits_for_the_result() {
    for (success, then) in [(true, "yes"), (false, "no")] {
        let mut game = with_extras(KNOCK, "selector { sequence { knock front at=spot; cue x yes }; cue x no }; hold");
        game.set("spot", [1.0, 2.0, 3.0]);
        assert_eq!(game.run(30), "start:knock");
        let action = last_action(&game);
        assert_eq!(action.text("door"), Some("front"));
        assert_eq!([action.value("times"), action.value("at")], [Some(2.0.into()), Some([1.0, 2.0, 3.0].into())]);
        assert_eq!((action.values().count(), action.texts().collect::<Vec<_>>()), (2, vec![("door", "front")]));
        assert_eq!(game.ai.finish_action(fireteam::ActionId::from_bits(action.id().to_bits()), success), Ok(true));
        assert_eq!(game.ai.finish_action(action.id(), success), Ok(false));
        assert_eq!(game.run(1), then);
    }
}

#[test]
fn an_action_ends_once_when_its_result_crosses_an_abort() {
    for finishes_first in [true, false] {
        let mut game = with_extras(KNOCK, "selector { unless a { knock front }; hold }");
        game.run(1);
        let id = last_action(&game).id();
        game.set("a", true);
        if finishes_first {
            assert_eq!(game.ai.finish_action(id, true), Ok(true));
        }
        assert_eq!(game.run(1), if finishes_first { "" } else { "ActionAborted" });
        assert_eq!(game.ai.finish_action(id, true), Ok(false));
    }
}

/// Counts its turns into a key.
struct Count {
    into: Key<f32>,
    goal: Number,
}

impl Task for Count {
    type State = (u32, Option<[f32; 3]>);

    fn load(params: &mut Params<'_>) -> Self {
        Self { into: params.required("into"), goal: params.number("goal", Some(3.0), 1.0..=9.0) }
    }

    fn update(&self, (turns, start): &mut Self::State, cx: &mut Context<'_>) -> Status {
        assert_eq!(*start.get_or_insert(cx.position()), cx.position());
        *turns += 1;
        if *turns as f32 == cx.number(self.goal) {
            cx.set(self.into, *turns as f32);
            return Status::Failure("it ran out of fingers");
        }
        Status::Running
    }
}

struct High;

impl Condition for High {
    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.position()[1] > 5.0
    }
}

#[test]
fn rust_nodes_have_typed_parameters_and_plain_state() {
    let build = |body: &str| {
        let kdl = format!("agent me {{ {KEYS}; brain {{ {body} }} }}");
        Library::builder().task::<Count>("count").condition::<High>("high").source("test.kdl", kdl).build()
    };
    let library = build("try { count n goal=4 }; cue x counted; wait-until high; cue x up; hold").unwrap();
    let mut game = Game::with(library, ActorDef::new(RED).at([1.0, 2.0, 3.0]));
    game.run(60);
    assert_eq!((game.ticks("counted"), game.ai.key(game.me, "n")), (vec![18], Ok(4.0.into())));
    assert!(game.explain().contains("`count n goal=4` (test.kdl:1) failed: it ran out of fingers"));
    game.ai.set_position(game.me, [0.0, 9.0, 0.0]).unwrap();
    assert_eq!(game.run(6), "up");

    let error = build("count a gaol=4; count n goal=10").unwrap_err().to_string();
    assert!(["has type bool", "did you mean `goal`", "from 1 to 9"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn explain_names_the_guard_and_the_value_even_after_it_changes_back() {
    let mut game = brain("selector {\nwhen n above=5 abort=lower-priority { state high { hold } }\nhold }");
    game.run(1);
    game.set("n", 7.0);
    game.run(1);
    game.set("n", 0.0);
    game.run(30);
    let text = game.explain();
    assert!(text.contains("is in state high") && text.contains("n = 0"), "{text}");
    assert!(
        text.contains(
            "0.50 s ago, `when n above=5 abort=lower-priority` (test.kdl:3) began to pass and took over: its key was 7"
        ),
        "{text}"
    );
}
