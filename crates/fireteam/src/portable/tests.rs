//! The public types that the record holds must keep the forms in which saves have stored them. They may gain variants at their ends.

use serde::Serialize;
use serde_json::{json, to_value};

use super::*;

#[test]
fn handles_and_values_are_stored_as_they_always_were() {
    let actor = ActorId::from_bits(2 << 32 | 7);
    let stored = json!({ "index": 7, "generation": 2 });
    assert_eq!(to_value((actor, Team(3), Name::from("a"))).unwrap(), json!([stored, 3, "a"]));

    let values = [Value::Bool(true), Value::Number(0.5), Value::Actor(Some(actor)), Value::Position(Some([1.0; 3]))];
    let expected = json!([{ "Bool": true }, { "Number": 0.5 }, { "Actor": stored }, { "Position": [1.0, 1.0, 1.0] }]);
    assert_eq!(to_value(values).unwrap(), expected);

    let foci = json!(["None", "Rest", { "Actor": stored }, { "Point": [1.0, 1.0, 1.0] }]);
    assert_eq!(to_value([Focus::None, Focus::Rest, Focus::Actor(actor), Focus::Point([1.0; 3])]).unwrap(), foci);
}

/// Each name must be read as the variant in its place.
fn assert_variants<T: Serialize + for<'a> Deserialize<'a>>(names: &str) {
    for (name, index) in names.split(' ').zip(0..) {
        let variant: T = serde_json::from_value(json!(name)).unwrap();
        assert_eq!(crate::base::hash::encode(&variant), [index], "{name}");
    }
}

#[test]
fn variants_keep_their_names_and_their_order() {
    assert_variants::<Gait>("Walk Run Sprint Crouch Swim");
    assert_variants::<LinkKind>("Walk Jump Drop Ladder Swim Crouch Special Door Lift Vault");
    assert_variants::<Lod>("Full Distant Asleep");
    assert_variants::<Relation>("Enemy Neutral Friend");
    assert_variants::<Sense>("Sight Hearing Damage Told");
}
