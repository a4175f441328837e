//! Turn-based battles.

use fireteam::Team;
use fireteam::tactics::{
    Action, Attack, Battle, BattleDef, Choice, Field, Map, Plan, Prompt, Reaction, Rules, Stance, StandardRules, Step,
    Tile, UnitId,
};
use proptest::prelude::*;

use crate::game::{BLUE, RED, library, seeded};

/// `r` and `b` are soldiers, and `m` is a red medic. Units are in reading order.
pub(crate) fn battle(rows: &[&str], kdl: &str, doctrine: &str, def: BattleDef) -> (Battle, Vec<UnitId>) {
    let floors = Vec::from_iter(rows.iter().map(|row| row.replace(['r', 'b', 'm'], ".")));
    let mut battle = Battle::new(library(kdl), Map::parse(floors.iter().map(String::as_str)).unwrap(), def);
    battle.add_team(RED, doctrine).unwrap();
    battle.add_team(BLUE, doctrine).unwrap();
    let letters = rows
        .iter()
        .zip(0..)
        .flat_map(|(row, y)| row.chars().zip(0..).map(move |(letter, x)| (letter, Tile::new(x, y))));
    let units = letters.filter(|(letter, _)| letter.is_alphabetic()).map(|(letter, tile)| {
        let kind = if letter == 'm' { "medic" } else { "soldier" };
        let team = if letter == 'b' { BLUE } else { RED };
        battle.add_unit(kind, team, tile).unwrap()
    });
    let units = units.collect();
    (battle, units)
}

fn plain(rows: &[&str]) -> (Battle, Vec<UnitId>) {
    battle(rows, "", "freelance", BattleDef::default())
}

/// Activates a unit, which declares this.
pub(crate) fn declare(battle: &mut Battle, unit: UnitId, first: Action, second: Action) {
    for choice in [Choice::Unit(unit), Choice::Plan(Plan { first, second })] {
        battle.answer(choice).unwrap();
        battle.step();
    }
}

fn letter(step: &Step) -> char {
    match step {
        Step::Activated { .. } => 'A',
        Step::Declared { .. } => 'd',
        Step::ReactionChosen { .. } => 'c',
        Step::Replanned { .. } => 'p',
        Step::Acted { .. } => 'x',
        Step::Reacted { .. } => 'r',
        _ => ' ',
    }
}

/// The rest of the activation.
fn finish(battle: &mut Battle) -> Vec<Step> {
    std::iter::from_fn(|| battle.active().map(|_| battle.step())).collect()
}

fn random_rows() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("([.]|[.]|[.]|[.]|[.#+*]){11}", 7)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn sight_is_the_same_both_ways(rows in random_rows()) {
        let map = Map::parse(rows.iter().map(String::as_str)).unwrap();
        let tiles = Vec::from_iter((0..77).map(|at| Tile::new(at % 11, at / 11)));
        prop_assert!(tiles.iter().all(|a| tiles.iter().all(|b| map.sees(*a, *b) == map.sees(*b, *a))));
    }

    /// Some choices are the AI's, and some are a human's who picks at random.
    #[test]
    fn every_action_is_legal_and_no_cap_is_passed(rows in random_rows(), seed: u64, watch_paths: bool) {
        let rows = [&["rrmr.......".to_owned()], &rows[..], &[".......bbbb".to_owned()]].concat();
        let rows = Vec::from_iter(rows.iter().map(String::as_str));
        let (mut battle, _) = battle(&rows, "", "teamwork", BattleDef::default().seed(seed).rounds(5).watch_paths(watch_paths));
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut letters = String::new();
        while !battle.is_over() {
            if let Some(Prompt::Plan(unit)) = battle.prompt().filter(|_| rng.u8(..3) == 0) {
                let first = rng.choice(battle.legal_actions(unit).unwrap()).unwrap();
                let from = if let Action::Move(to) = first { to } else { battle.unit(unit).unwrap().tile };
                let second = rng.choice(battle.legal_actions_from(unit, from).unwrap()).unwrap();
                battle.answer(Choice::Plan(Plan { first, second })).unwrap();
            }
            let before = battle.clone();
            let step = battle.step();
            if let Step::Acted { unit, action, .. } = step {
                prop_assert!(before.legal_actions(unit).unwrap().contains(&action), "{step:?}");
            }
            letters.push(letter(&step));
            prop_assert_eq!(battle.validate(), Ok(()));
            let mut loaded = before;
            loaded.load("save", &battle.save()).unwrap();
            prop_assert_eq!(loaded.state_hash(), battle.state_hash());
            for ticket in battle.tickets() {
                prop_assert!(ticket.holders.len() <= ticket.cap as usize);
                let twins = battle.tickets().filter(|other| (&other.kind, other.team, other.subject) == (&ticket.kind, ticket.team, ticket.subject));
                prop_assert_eq!(twins.count(), 1);
            }
            let living = Vec::from_iter(battle.field().units.iter().filter(|unit| unit.is_alive()));
            prop_assert!(living.iter().all(|unit| living.iter().filter(|other| other.tile == unit.tile).count() == 1));
            prop_assert!(battle.field().units.iter().all(|unit| unit.is_alive() || battle.ticket(unit.id).is_none()));
        }
        for activation in letters.split('A').skip(1) {
            let order = activation.trim().replace(['c', 'r'], "");
            prop_assert!(["dpx", "dpxx"].contains(&order.as_str()) && activation.matches('r').count() <= activation.matches('c').count(), "{activation}");
        }
    }
}

#[test]
fn a_bad_map_says_where() {
    let fault = |rows: &[&str]| Map::parse(rows.iter().copied()).map(drop).unwrap_err().to_string();
    assert!(fault(&["...", ".x."]).starts_with("row 2, column 2: 'x' is no tile"));
    assert_eq!(fault(&["...", "...", ".."]), "row 3, column 3: this row has 2 tiles, and the first has 3");
    assert!(fault(&[]).contains("no tiles") && fault(&[&".".repeat(4097)]).contains("4096"));
}

#[test]
fn a_dodge_lowers_the_chance_and_reactions_fall_between_the_actions() {
    let (mut battle, units) = plain(&["r...b", "....b"]);
    let usual = battle.hit_chance(units[0], Tile::new(0, 0), units[1]).unwrap();
    declare(&mut battle, units[0], Action::Shoot(units[1]), Action::Wait);
    for reaction in [Reaction::Dodge, Reaction::Shoot] {
        battle.answer(Choice::Reaction(reaction)).unwrap();
        battle.step();
    }
    let steps = finish(&mut battle);
    assert_eq!(String::from_iter(steps.iter().map(letter)), "pxrrx");
    assert!(matches!(&steps[1], Step::Acted { outcome, .. } if (outcome.chance - 0.6 * usual).abs() < 1e-6));
}

/// Every shot that can be taken kills.
struct Deadly;

impl Rules for Deadly {
    fn hit_chance(&self, field: Field<'_>, attack: &Attack<'_>) -> f32 {
        StandardRules.hit_chance(field, attack).ceil()
    }

    fn damage(&self, _: Field<'_>, _: &Attack<'_>) -> f32 {
        99.0
    }
}

#[test]
fn death_cancels_the_second_action_and_a_dead_target_changes_it() {
    let (start, units) = battle(&["r...b", "r...#", "###.b"], "", "freelance", BattleDef::default().rules(Deadly));
    let mut battle = start.clone();
    declare(&mut battle, units[0], Action::Wait, Action::Wait);
    assert!(String::from_iter(finish(&mut battle).iter().map(letter)).ends_with("pxr"));

    let mut battle = start;
    let shot = Action::Shoot(units[1]);
    declare(&mut battle, units[0], shot, shot);
    while battle.answer(Choice::Reaction(Reaction::None)).is_ok() {
        battle.step();
    }
    battle.answer(Choice::Second(shot)).unwrap();
    let steps = finish(&mut battle);
    assert!(
        matches!(steps[..], [_, Step::Acted { action: first, .. }, Step::Acted { action: second, .. }] if first == shot && second != shot)
    );
}

#[test]
fn only_a_watcher_of_paths_reacts_to_a_dash_across_a_gap() {
    for watch_paths in [false, true] {
        let (mut battle, units) = battle(
            &["r....", "##.##", "##.##", "##b##"],
            "",
            "freelance",
            BattleDef::default().watch_paths(watch_paths),
        );
        declare(&mut battle, units[0], Action::Move(Tile::new(4, 0)), Action::Wait);
        assert_eq!(finish(&mut battle).iter().any(|step| matches!(step, Step::Reacted { .. })), watch_paths);
    }
}

#[test]
fn an_objective_scores_for_the_team_that_alone_stands_on_it() {
    let kdl = "unit soldier range=0 stride=0";
    let (mut battle, _) = battle(&["**.*"], kdl, "freelance", BattleDef::default().rounds(3));
    for (team, x) in [(RED, 0), (BLUE, 1), (RED, 3)] {
        battle.add_unit("soldier", team, Tile::new(x, 0)).unwrap();
    }
    while !battle.is_over() {
        battle.step();
    }
    assert_eq!((Vec::from_iter(battle.scores()), battle.leader()), (vec![(RED, 3), (BLUE, 0)], Some(RED)));
}

#[test]
fn a_human_is_waited_for_at_each_choice_and_cannot_cheat() {
    let (mut battle, units) = plain(&["r.*..b", "r....b"]);
    let mut machine = battle.clone();
    battle.set_human(BLUE, true).unwrap();
    let mut kinds = std::collections::BTreeSet::new();
    while !battle.is_over() {
        let mut step = battle.step();
        if let Step::Waiting(prompt) = step {
            kinds.insert(format!("{prompt:?}")[..4].to_owned());
            let far = Action::Move(Tile::new(9, 9));
            assert!(
                [Choice::Unit(units[0]), Choice::Second(far)].into_iter().all(|choice| battle.answer(choice).is_err())
            );
            battle.answer(battle.suggestion().unwrap()).unwrap();
            step = battle.step();
        }
        assert_eq!(step, machine.step());
    }
    assert_eq!(Vec::from_iter(kinds), ["Plan", "Reac", "Seco", "Unit"]);
}

#[test]
fn a_clone_goes_on_the_same_and_asking_changes_nothing() {
    let (mut battle, units) = battle(&["rm.+..*...b", "r..#.*..+.b"], "", "teamwork", BattleDef::default());
    while !battle.is_over() {
        let mut copy = battle.clone();
        _ = (battle.suggestion(), battle.heat_map(units[0]), battle.clone().step());
        assert_eq!((battle.step(), battle.state_hash()), (copy.step(), copy.state_hash()));
    }
}

#[test]
fn heat_is_the_sum_of_its_terms_and_follows_the_weights() {
    let rows = ["r.....*..", "...+....b"];
    let (battle, units) = plain(&rows);
    let heat = battle.heat_map(units[0]).unwrap();
    assert!(heat.tiles().iter().all(|tile| tile.terms().map(|(_, term)| term).sum::<f32>() == tile.score));
    assert!(heat.stance == Stance::Pressing && heat.best().tile.x > 1);
    let kdl = "doctrine timid extends=freelance wary=2 protect=50 objective=0";
    let heat = self::battle(&rows, kdl, "timid", BattleDef::default()).0.heat_map(units[0]).unwrap();
    assert_eq!((heat.stance, heat.best().tile), (Stance::Protecting, Tile::new(2, 1)));
}

#[test]
fn one_that_means_to_hide_shoots_first() {
    let (battle, units) = battle(
        &["r+....b", "#.....b", "......b"],
        "doctrine shy extends=freelance response=9 protect=0 approach=1; unit soldier stride=0",
        "shy",
        BattleDef::default(),
    );
    assert!(matches!(battle.heat_map(units[0]).unwrap().best().action, Action::Shoot(_)));
}

#[test]
fn a_ticket_for_one_who_cannot_be_reached_keeps_nobody_from_an_objective() {
    let (mut battle, _) = battle(&["*........r#b"], "", "teamwork", BattleDef::default().rounds(4));
    while !battle.is_over() {
        battle.step();
    }
    assert!(battle.scores().next().unwrap().1 >= 3);
}

/// An empty battle on the map of `samples/v1-fort/make.rs`.
fn fort() -> Battle {
    let map = Map::parse(["....#.......", ".+....**..+.", ".......#...."]).unwrap();
    Battle::new(library(""), map, BattleDef::default().rounds(5))
}

/// The battle that `samples/v1-fort/make.rs` saved, played again from its start.
fn fort_when_saved() -> Battle {
    let mut battle = fort();
    for (team, x) in [(Team(0), 0), (Team(1), 11)] {
        battle.add_team(team, "teamwork").unwrap();
        battle.add_unit("soldier", team, Tile::new(x, 0)).unwrap();
        battle.add_unit("soldier", team, Tile::new(x, 2)).unwrap();
    }
    for _ in 0..33 {
        battle.step();
    }
    battle
}

#[test]
fn stored_saves_of_each_version_have_the_recorded_facts_and_play_to_the_end() {
    if let Some(path) = std::env::var_os("FIRETEAM_WRITE_SAMPLE_BATTLE") {
        std::fs::write(path, fort_when_saved().save()).unwrap();
    }
    let samples: [&[u8]; 2] =
        [include_bytes!("../samples/v1-fort/battle.ftturn"), include_bytes!("../samples/v2.ftturn")];
    for (sample, version) in samples.into_iter().zip(1..) {
        assert_eq!(fireteam_kdl::Format::version_of(sample), version);
        let mut battle = fort();
        battle.load("sample", sample).unwrap();
        let mut facts = format!("{:?}\n", battle.active());
        for unit in battle.field().units {
            facts +=
                &format!("{:?} {:?} {} {:?} {}\n", unit.team, unit.tile, unit.health, unit.posture, unit.has_acted);
        }
        assert_eq!(facts, include_str!("../samples/v1-fort/battle.txt"));

        let mut original = fort_when_saved();
        assert_eq!(battle.state_hash(), original.state_hash(), "version {version}");
        while !battle.is_over() {
            assert_eq!(battle.validate(), Ok(()));
            assert_eq!(battle.step(), original.step());
        }
    }
}

#[test]
fn a_refused_choice_is_named_in_words() {
    let (mut battle, units) = plain(&["r...b"]);
    let plan = Choice::Plan(Plan { first: Action::Move(Tile::new(9, 9)), second: Action::Shoot(units[1]) });
    let refusal = "invalid choice: the plan `move to (9, 9), then shoot unit 1`";
    let early = battle.answer(plan).unwrap_err().to_string();
    assert_eq!(early, format!("{refusal} does not answer the prompt for a unit of team {}", RED.0));
    battle.step();
    assert_eq!(battle.answer(plan).unwrap_err().to_string(), format!("{refusal} is not legal"));
}
