//! Expressions: their values, what they read, when they wake a brain, and their errors.

use fireteam::{ActorDef, EventKind, Library, Value};

use crate::game::{BLUE, Game};

const AGENT: &str = "tuning low=30; sight radius=40 half-angle=60 build-up=0; ability gun tag=Weapon magazine=6
    blackboard { bool a; number n 4; number out; position spot; actor friend }";

fn brain(body: &str) -> Game {
    Game::new(&format!("agent me {{ {AGENT}; brain {{ {body} }} }}"))
}

/// An agent that keeps the value of an expression in `out`.
fn watcher(expression: &str) -> Game {
    brain(&format!("try {{ pick-target }}; set out \"{expression}\"; wait 0.05"))
}

fn out(game: &mut Game) -> f32 {
    game.run(30);
    let Value::Number(number) = game.ai.key(game.me, "out").unwrap() else { unreachable!() };
    number
}

/// The column and the message of the one error in a line of a brain.
fn error(line: &str) -> (usize, String) {
    let kdl = format!("agent me {{ {AGENT}; brain {{\n{line}\n}} }}");
    let error = Library::builder().source("bad.kdl", &kdl).build().unwrap_err();
    let [found] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(found.line(), Some(3), "{error}");
    (found.column().unwrap(), found.message().to_owned())
}

#[test]
fn arithmetic_logic_and_curves() {
    for (expression, wanted) in [
        ("1 + 2 * 3 - 4 / 2", 5.0),
        ("10 - 3 - 2", 5.0),
        ("-(n + 1) * 2", -10.0),
        ("$low / n", 7.5),
        ("n > 3 and not a or n == 9", 1.0),
        ("not n < 5", 0.0),
        ("2 * (n != 4) + (n >= 4) + (n <= 4)", 2.0),
        ("min(n, 9, 3) + max(n, 1) + abs(-2) + floor(1.9) + pow(2, 3)", 18.0),
        ("clamp(n, 0, 1) + if(a, 10, 20)", 21.0),
        ("curve(n, 0, 0, 8, 1, 10, 0)", 0.5),
        ("curve(-1, 0, 3, 8, 1) + curve(99, 0, 3, 8, 1)", 4.0),
        ("friend == target", 1.0),
        ("ammo(Weapon)", 6.0),
        ("n / 0", 0.0),
        ("pow(-1, 0.5)", 0.0),
        ("pow(10, 100)", 1e9),
    ] {
        assert_eq!(out(&mut watcher(expression)), wanted, "{expression}");
    }
}

#[test]
fn what_is_not_known_is_far_off_and_long_ago() {
    for (expression, wanted) in
        [("distance(target)", 1e9), ("since-seen(target)", 1e9), ("angle(spot)", 180.0), ("speed(target)", 0.0)]
    {
        assert_eq!(out(&mut watcher(expression)), wanted, "{expression}");
    }
}

#[test]
fn another_is_read_only_as_the_agent_knows_it() {
    // It faces -Z, as the agent does, so it has its back turned.
    let seen_and_hidden = |expression| {
        let mut game = watcher(expression);
        let enemy = game.enemy([0.0, 0.0, -10.0]);
        game.ai.set_facing(enemy, [1.0, 0.0, 0.0]).unwrap();
        let seen = out(&mut game);
        game.ai.teleport(enemy, [0.0, 0.0, 25.0]).unwrap();
        [seen, out(&mut game)].map(|value| (value * 10.0).round() / 10.0)
    };
    assert_eq!(seen_and_hidden("distance(target)"), [10.0, 10.0]);
    assert_eq!(seen_and_hidden("angle(target, self)"), [90.0, 180.0]);
    assert_eq!(seen_and_hidden("sees(target) + enemies(12) + enemies(8)"), [2.0, 0.0]);
    assert_eq!(seen_and_hidden("since-seen(target) > 0.2"), [0.0, 1.0]);
}

#[test]
fn a_guard_takes_over_and_says_which_values_decided() {
    let mut game = brain(r#"selector { when "n * 10 < $low and not a" { state low { hold } }; state fine { hold } }"#);
    assert_eq!(game.run(30), "+fine");
    game.set("n", 2.5);
    assert_eq!(game.run(1), "!fine +low");
    assert!(game.explain().contains("n was 2.5, $low was 30, a was false"), "{}", game.explain());
}

#[test]
fn a_guard_on_a_distance_notices_with_nothing_to_wake_the_brain() {
    let mut game = brain(r#"set spot 0 0 -9; selector { when "distance(spot) < 3" { state near { hold } }; hold }"#);
    assert_eq!(game.run(30), "");
    game.ai.set_position(game.me, [0.0, 0.0, -7.0]).unwrap();
    assert_eq!(game.run(7), "+near");
}

#[test]
fn an_expression_stands_for_any_number_or_switch() {
    let mut game = Game::new(&format!(
        r#"action wave {{ number times; bool hard }}
        tree pause {{ params seconds=#null; wait "$seconds / 2" }}
        agent me {{ {AGENT}; brain {{ run pause seconds="n - 3"; when n above="$low / 10"; wave times="n + 1" hard="n > 3" }} }}"#
    ));
    game.run(40);
    let [(31, EventKind::ActionStarted(wave))] = &game.log[..] else { panic!("{:?}", game.log) };
    assert_eq!([wave.value("times"), wave.value("hard")], [Some(Value::Number(5.0)), Some(Value::Bool(true))]);
}

#[test]
fn a_key_can_be_set_to_a_point_or_to_the_player() {
    let mut game = brain("set spot 1 2 3; set friend player; hold");
    let player = game.ai.add_actor(ActorDef::new(BLUE).player()).unwrap();
    game.run(1);
    assert_eq!(game.ai.key(game.me, "spot").unwrap(), Value::from([1.0, 2.0, 3.0]));
    assert_eq!(game.ai.key(game.me, "friend").unwrap(), Value::from(player));
}

#[test]
fn an_error_has_the_column_of_its_cause() {
    for (line, cause, message) in [
        (r#"when "n > 1 and spto""#, "spto", "did you mean `spot`?"),
        (r#"when "a && a""#, "&&", "write `and` for `&&`"),
        (r#"when "a or n + 1""#, "n + 1", "a test is needed"),
        (r#"when "1 < n < 3""#, "< 3", "do not chain"),
        (r#"wait "2 * target""#, "target", "such as `distance(target)`"),
        (r#"wait "1 + speed(spot)""#, "spot", "has type position"),
        (r#"wait "1 + distanse(spot)""#, "distanse", "did you mean `distance`?"),
        (r#"wait "2 * clamp(n, 1)""#, "clamp", "clamp(X, LOW, HIGH)"),
        (r#"wait "2 * n-1""#, "n-1", "a space on each side"),
        (r#"wait "1 + 2s""#, "2s", "units are not written"),
        (r#"wait "curve(n, 5, 0, 2, 1)""#, "2, 1", "in order"),
        (r#"when "a == true""#, "true", "write `#true`"),
        (r#"when "a or spot == friend""#, "spot", "use `distance`"),
        ("clear player", "player", "a key of the agent's own"),
        (r#"wait "n-1""#, "\"n-1", "a space on each side"),
        ("replace idle", "replace", "in braces of its own"),
        ("on took-hit { hold }", "on", "belongs in a `machine`"),
    ] {
        let (column, found) = error(line);
        assert!(line[column - 1..].starts_with(cause) && found.contains(message), "{line}: {column}: {found}");
    }
}

#[test]
fn an_expression_beyond_a_limit_is_refused_with_it() {
    let deep = format!("wait \"{}1{}\"", "(".repeat(64), ")".repeat(64));
    assert!(error(&deep).1.contains("limit of 64"));
    assert!(error(&format!("wait \"{}1\"", "1+".repeat(1000))).1.contains("limit of 2000 bytes"));
    assert_eq!(out(&mut watcher(&format!("{}1", "1+".repeat(999)))), 1000.0);
}
