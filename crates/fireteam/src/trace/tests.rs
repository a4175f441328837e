use super::{Trace, TraceFull};
use crate::{ActorDef, Ai, AiDef, Level, Library, Team};

#[test]
fn a_full_trace_says_so_to_the_game_and_again_when_it_is_cut_or_opened() {
    let mut ai = Ai::new(Library::builder().presets().build().unwrap(), AiDef::default());
    ai.add_agent("turret", ActorDef::new(Team(0))).unwrap();
    ai.add_actor(ActorDef::new(Team(1)).at([3.0, 0.0, -5.0])).unwrap();
    let mut trace = Trace::new("", ai.space(), ai.tick_rate());
    for _ in 0..60 {
        ai.step(&mut Level::default());
        assert_eq!(trace.capture(&mut ai), Ok(()));
    }
    let reopened = |trace: &Trace| Trace::from_bytes("", &trace.to_bytes()).unwrap();
    assert!(!reopened(&trace).is_full());

    trace.limit = trace.tape.bytes();
    ai.step(&mut Level::default());
    assert_eq!(trace.capture(&mut ai), Err(TraceFull));
    let trace = reopened(&trace);
    assert!(trace.is_full() && trace.span().1 == 1.0);
    assert!(trace.cut(0.5, 9.0, &["nobody"]).is_full());
    assert!(!trace.cut(0.0, 0.5, &[]).is_full());
}
