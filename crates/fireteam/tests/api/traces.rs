//! Debug items and traces.

use fireteam::trace::{Shape, Topic, Trace};
use fireteam::{ActorDef, Ai, AiDef, Level, Space};

use crate::game::{BLUE, RED, library};

/// A turret and its target in centimetres with Z up, and a trace of two seconds of them.
fn captured() -> (Ai, Trace) {
    let mut ai = Ai::new(library(""), AiDef::default().space(Space::UNREAL));
    let mut trace = Trace::new("range", ai.space(), ai.tick_rate());
    trace.set_name(ai.add_agent("turret", ActorDef::new(RED)).unwrap(), "gun");
    trace.set_name(ai.add_actor(ActorDef::new(BLUE).at([800.0, 100.0, 0.0])).unwrap(), "hero");
    for _ in 0..120 {
        ai.step(&mut Level::default());
        trace.capture(&mut ai).unwrap();
    }
    (ai, trace)
}

#[test]
fn items_are_in_the_games_space() {
    let (ai, _) = captured();
    let items = ai.inspect(ai.actors().next().unwrap(), |_| "hero".into()).unwrap();
    let find = |topic, name: &str| items.iter().find(|item| item.topic == topic && item.name == name).unwrap();
    assert_eq!(find(Topic::Contacts, "hero").shape, Some(Shape::Point([800.0, 100.0, 0.0])));
    assert!(matches!(find(Topic::Sight, "cone").shape, Some(Shape::Cone { radius: 1500.0, half_angle: 90.0, .. })));
    assert!(find(Topic::Aim, "wanted").text == "aligned" && find(Topic::Why, "branch").tick.is_some());
}

#[test]
fn a_trace_is_read_back_and_cut() {
    let (_, trace) = captured();
    let (bytes, sample) = (trace.to_bytes(), include_bytes!("../samples/v1.fttrace"));
    for bytes in [&bytes[..], sample] {
        let read = Trace::from_bytes("a", bytes).unwrap();
        assert_eq!((Vec::from_iter(read.names()), read.span().1), (vec!["gun", "hero"], 2.0));
        assert_eq!(read.cut(0.5, 1.0, &[]).span(), (0.5, 1.0));
        assert!(read.cut(0.0, 9.0, &["hero"]).to_bytes().len() < bytes.len() / 2);
    }
    let refusal = |bytes: &[u8]| Trace::from_bytes("a", bytes).unwrap_err().to_string();
    assert!(refusal(&bytes[..bytes.len() - 1]).contains("cut short") && refusal(b"hello").contains("not a trace"));
}

#[test]
fn pieces_of_the_first_version_open() {
    let read = Trace::from_bytes("a", include_bytes!("../samples/v1-pieces.fttrace")).unwrap();
    assert_eq!(Vec::from_iter(read.names()), ["floor-gun", "wall-gun", "roof-gun", "mortar", "runner"]);
    assert_eq!(read.span(), (0.0, 19.0 / 60.0));
}
