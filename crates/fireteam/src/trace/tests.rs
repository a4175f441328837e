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

#[test]
fn pieces_add_up_to_the_whole_and_a_file_that_ends_in_mid_piece_opens_as_far_as_it_is_whole() {
    let mut ai = Ai::new(Library::builder().presets().build().unwrap(), AiDef::default());
    ai.add_agent("turret", ActorDef::new(Team(0))).unwrap();
    let runner = ai.add_actor(ActorDef::new(Team(1))).unwrap();
    let [mut whole, mut live] = [(); 2].map(|()| Trace::new("gate", ai.space(), ai.tick_rate()));
    let mut pieces = Vec::new();
    for tick in 1..=120 {
        ai.set_position(runner, [tick as f32 / 20.0, 0.0, -5.0]).unwrap();
        ai.step(&mut Level::default());
        whole.capture(&mut ai).unwrap();
        live.capture(&mut ai).unwrap();
        pieces.extend((tick % 3 == 0).then(|| live.take_piece()));
    }
    let opened = |bytes: &[u8]| Trace::from_bytes("a", bytes);
    let file = pieces.concat();
    assert_eq!(opened(&file).unwrap().to_bytes(), opened(&whole.to_bytes()).unwrap().to_bytes());

    let cut_short = &file[..file.len() - 1];
    assert_eq!(opened(cut_short).unwrap().span().1, 1.95);
    assert_eq!(Trace::whole_pieces("a", cut_short), Ok(file.len() - pieces[39].len()));
    pieces.remove(7);
    assert!(opened(&pieces.concat()).unwrap_err().to_string().contains("a piece of it is missing"));
}
