//! Changes one value of a save at a time, to find one that is neither refused nor safe to play on.
//!
//! For a longer search, set `FIRETEAM_CASES` and `FIRETEAM_SEED`. `FIRETEAM_FIELD` keeps to the fields with that in their names.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ciborium::Value;
use fastrand::Rng;

const CASES: u64 = 2000;

/// Where a value is: in which save, and by which indices.
type Place = (usize, Vec<usize>);

/// Lists every value under a name such as `.actors[].pose.position`, so that rare fields are tried as often as common ones.
fn list(value: &Value, name: &str, place: &mut Place, all: &mut BTreeMap<String, Vec<Place>>) {
    all.entry(name.to_owned()).or_default().push(place.clone());
    let children = match value {
        Value::Array(items) => Vec::from_iter(items.iter().map(|item| (format!("{name}[]"), item))),
        Value::Map(entries) => {
            Vec::from_iter(entries.iter().map(|(key, item)| (format!("{name}.{}", key.as_text().unwrap_or("*")), item)))
        }
        _ => Vec::new(),
    };
    for (step, (name, child)) in children.into_iter().enumerate() {
        place.1.push(step);
        list(child, &name, place, all);
        place.1.pop();
    }
}

fn at<'a>(save: &'a mut Value, path: &[usize]) -> &'a mut Value {
    path.iter().fold(save, |value, step| match value {
        Value::Array(items) => &mut items[*step],
        Value::Map(entries) => &mut entries[*step].1,
        _ => unreachable!("a path leads through lists and maps"),
    })
}

/// `other` is a value that the same field, or one of the same name, has somewhere else.
fn mutate(value: &mut Value, other: Value, random: &mut Rng) {
    match value {
        _ if random.usize(..4) == 0 => *value = other,
        Value::Bool(flag) => *flag = !*flag,
        Value::Integer(number) => {
            let own = u64::try_from(*number).unwrap_or(0);
            let near = [own.wrapping_add(1), own.saturating_sub(1), own ^ 1 << random.u32(..32), random.u64(..70)];
            let far = [0, 0xff, 0xffff, 0xffff_ffff, u64::MAX];
            *value = random.choice([&near[..], &far].concat()).unwrap().into();
        }
        Value::Float(number) => {
            let wild = [f64::NAN, f64::INFINITY, f32::MAX.into(), 1e20, 9e8, 1e5, 1e-30, 0.0, *number, *number + 3.0];
            *number = random.choice(wild).unwrap() * if random.bool() { 1.0 } else { -1.0 };
        }
        Value::Array(items) if !items.is_empty() => match random.usize(..4) {
            0 => items.clear(),
            1 => _ = items.remove(random.usize(..items.len())),
            2 => items.push(items[random.usize(..items.len())].clone()),
            _ => items.reverse(),
        },
        Value::Bytes(bytes) if !bytes.is_empty() => {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        Value::Map(_) if random.usize(..4) == 0 => *value = Value::Null,
        _ => *value = other,
    }
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

/// `play` is given a save's index and its changed contents, and returns whether it took them.
pub(crate) fn assert_no_change_panics(mut saves: Vec<Value>, play: impl Fn(usize, Value) -> bool) {
    let mut fields = BTreeMap::new();
    for (index, save) in saves.iter().enumerate() {
        assert!(play(index, save.clone()), "save {index} is refused as it is");
        list(save, "", &mut (index, Vec::new()), &mut fields);
    }
    let wanted = std::env::var("FIRETEAM_FIELD").unwrap_or_default();
    fields.retain(|name, _| name.contains(&wanted) && !name.is_empty());
    let fields = Vec::from_iter(fields);

    let mut random = Rng::with_seed(setting("FIRETEAM_SEED").unwrap_or(1));
    let cases = setting("FIRETEAM_CASES").unwrap_or(CASES);
    let mut taken = 0;
    let mut panics = BTreeMap::new();
    for _ in 0..cases {
        let (name, places) = random.choice(&fields).unwrap();
        let (index, path) = random.choice(places).unwrap();
        let namesakes = fields.iter().filter(|(other, _)| other.rsplit('.').next() == name.rsplit('.').next());
        let (_, namesake) = random.choice(Vec::from_iter(namesakes)).unwrap();
        let lender = if random.bool() { places } else { namesake };
        let (other_index, other_path) = random.choice(lender).unwrap();
        let other = at(&mut saves[*other_index], other_path).clone();
        let mut save = saves[*index].clone();
        mutate(at(&mut save, path), other, &mut random);
        let case = format!("save {index}, {:.100}", format!("{:?}", at(&mut save, path)));
        match catch_unwind(AssertUnwindSafe(|| play(*index, save))) {
            Ok(is_taken) => taken += u64::from(is_taken),
            Err(_) => {
                eprintln!("That was with {name} in {case}");
                panics.insert(name, case);
            }
        }
    }
    assert!(panics.is_empty(), "these changes caused a panic: {panics:#?}");
    assert!(0 < taken && taken < cases, "{taken} of {cases} were taken");
}
