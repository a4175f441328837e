//! Bad definitions are refused with their file, line and cause.

use fireteam::Library;

fn errors(kdl: &str) -> Vec<(usize, String)> {
    let error = Library::builder().presets().source("bad.kdl", kdl).build().unwrap_err();
    assert!(error.diagnostics().iter().all(|found| found.file() == "bad.kdl"), "{error}");
    error.diagnostics().iter().map(|found| (found.line().unwrap(), found.message().to_owned())).collect()
}

/// Each line that ends in a comment must have exactly one error, which says what the comment does.
fn expect(kdl: &str) {
    let wanted: Vec<(usize, &str)> =
        kdl.lines().zip(1..).filter_map(|(line, at)| Some((at, line.split_once("// ")?.1))).collect();
    let found = errors(kdl);
    let agrees =
        |(found, wanted): (&(usize, String), &(usize, &str))| found.0 == wanted.0 && found.1.contains(wanted.1);
    assert!(found.len() == wanted.len() && found.iter().zip(&wanted).all(agrees), "{found:#?}");
}

#[test]
fn every_error_in_a_tree_is_reported_at_once() {
    expect(
        "tags State.Calm
        action wave { number times }
        agent guard {
            tuning patience=2
            blackboard { bool alarm; number ammo; actor friend }
            brain {
                selectr {                       // did you mean `selector`?
                    when alrm { hold }          // did you mean `alarm`?
                    when has-targt { hold }     // did you mean `has-target`?
                    when alarm below=3          // needs a key of type number
                    when alarm abort=lower { hold } // expected one of: both, lower-priority, none, self
                    set ammo #true              // needs a number, not #true
                    set alarm ammo              // `ammo` has type number, and this needs bool
                    aim-at ammo                 // needs actor or position
                    wait $patiense              // did you mean `patience`?
                    wait -1                     // from 0 to
                    wait 1 sprad=2              // did you mean `spread`?
                    wait 1 2                    // no use for the argument 2
                    hold { hold }               // takes no nodes
                    when has-tag State.Clam     // did you mean `State.Calm`?
                    fire State.Calm             // no ability of this agent
                    wave                        // needs its `times`
                    cooldown 1                  // at least one node
                    service pick-targt { hold } // did you mean `pick-target`?
                    when alarm abort=lower-priority { hold } // no lower priority
                    wait 2,5                    // decimal point
                }
            }
        }",
    );
}

#[test]
fn sections_and_shared_definitions_are_checked() {
    expect(
        "agnet x                                    // did you mean `agent`?
        projectile dart kind=strait                 // did you mean `straight`?
        projectile ray speed=3                      // means nothing
        effect slow { multiply turn-rat 0.5 }       // did you mean `turn-rate`?
        effect slow                                 // already defined at bad.kdl:4
        tags A..B                                   // a tag like Weapon.Rocket
        agent a extends=turet                       // did you mean `turret`?
        agent b extends=turret {
            tuning rnage=30                         // did you mean `range`?
            sight radius=25                         // `sight.lose-radius` (20) is less than
            memory contacts=0                       // from 1 to 64
            ability gun projectile=rockit           // did you mean `rocket`?
            blackboard { bool target }              // already declared
        }
        agent d extends=turret {
            tuning cooldown=9                       // write `ability gun cooldown=9`
            ability gnu burst=1                     // did you mean `gun`?
        }
        agent c {
            tuning wide=400
            sight half-angle=$wide                  // from 0 to 180, and `wide` is 400
            sight                                   // already given
            upgrades fast-servos                    // which this agent lacks
            aim yaw-rate=#nan                       // finite
        }",
    );
}

#[test]
fn subtrees_are_blamed_where_the_fault_is() {
    expect(
        "tree nap { params seconds=#null; wait $seconds }
        tree unused { params who=#null; when anything { aim-at $who }; wiat 1 } // did you mean `wait`?
        tree ping { run pong }
        tree pong { run ping }              // runs itself: ping > pong > ping
        agent a { brain {
            run nap                         // needs `seconds=`
            run nap seconds=#true           // needs a number
            run nap seconds=1 extra=2       // unknown property `extra`
            run npa                         // did you mean `nap`?
            nap                             // write `run nap`
            run ping
        } }
        agent b extends=b                   // extends itself",
    );
}

#[test]
fn definitions_cannot_multiply_without_bound() {
    let doubling: String = (0..40).map(|at| format!("tree t{at} {{ run t{0}; run t{0} }}\n", at + 1)).collect();
    let found = errors(&format!("{doubling}tree t40 {{ hold }}\nagent a {{ brain {{ run t0 }} }}"));
    assert!(found[0].1.contains("limit of 16384 nodes"), "{found:?}");

    let chain: String = (0..200).map(|at| format!("tree t{at} {{ run t{} }}\n", at + 1)).collect();
    let found = errors(&format!("{chain}tree t200 {{ hold }}\nagent a {{ brain {{ run t0 }} }}"));
    assert!(found[0].1.contains("nests deeper"), "{found:?}");

    assert!(
        errors("agent a extends=b; agent b extends=c; agent c extends=a")
            .iter()
            .any(|error| error.1.contains("by way of `b`, `c`"))
    );

    let line: String = (0..40).map(|at| format!("agent a{} extends=a{at}\n", at + 1)).collect();
    assert!(errors(&format!("agent a0\n{line}"))[0].1.contains("limit of 32"));
}

#[test]
fn an_error_shows_its_line() {
    let error = Library::builder().source("a.kdl", "agent a {\n\tsigth radius=3\n}").build().unwrap_err();
    assert_eq!(error.to_string(), "a.kdl:2:2: unknown node `sigth`; did you mean `sight`?\n    sigth radius=3\n    ^");
}

#[test]
fn a_users_definition_takes_a_presets_place() {
    let library =
        Library::builder().presets().source("a.kdl", "agent turret { tuning mine=1; brain { wait } }; action wait");
    let mut ai = fireteam::Ai::new(library.build().unwrap(), fireteam::AiDef::default());
    let turret = ai.add_agent("turret", fireteam::ActorDef::new(crate::game::RED)).unwrap();
    ai.step(&mut fireteam::Level::default());
    assert_eq!((ai.number(turret, "mine"), crate::game::brief(&ai.events()[0].kind)), (Ok(1.0), "start:wait".into()));
}

#[test]
fn too_many_tags_are_one_error_in_the_file_that_has_them() {
    let kdl = String::from_iter((0..60_000).map(|at| format!("tags T{at}\n")));
    let error = fireteam::Library::builder().presets().source("mine.kdl", kdl).build().unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert!(only.file() == "mine.kdl" && only.message().contains("limit of 60000 tags"), "{error}");
}
