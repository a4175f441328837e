//! The tests that are syntax and have no name: a key, or a `$tuning` number, in the place of a condition.

use fireteam_kdl::{Fact, Setting};

use super::{Argument, Condition, Context, Key, Number, Params};
use crate::host::Value;

/// A key that is named in the place of a condition.
pub(super) struct KeyTest {
    key: Key<Value>,
    /// With none, it tests that the key is true, not zero, or set.
    comparisons: Vec<(Comparison, Argument)>,
}

type Comparison = fn(Value, Value) -> bool;

macro_rules! ordering {
    ($operator:tt) => {
        |a, b| matches!((a, b), (Value::Number(a), Value::Number(b)) if a $operator b)
    };
}

const COMPARISONS: [(Setting<'_>, Comparison); 5] = [
    (Setting::new("is", "what the key must equal"), |a, b| a == b),
    (Setting::new("below", "what the key must be less than"), ordering!(<)),
    (Setting::new("above", "what the key must be more than"), ordering!(>)),
    (Setting::new("at-most", "the most that the key may be"), ordering!(<=)),
    (Setting::new("at-least", "the least that the key may be"), ordering!(>=)),
];

impl Condition for KeyTest {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        params.fields.help("passes if the key meets every comparison, or with none, if it is true, not zero, or set");
        let key = params.required(Setting::new("key", "the key to test"));
        let like = params.key.map(|slot| params.initial(slot));
        let mut comparisons = Vec::new();
        for (setting, comparison) in COMPARISONS {
            params.fields.declare(setting, || Fact::Takes("a value or a key".into()));
            let Some((bound, like)) = params.named(setting).zip(like) else { continue };
            let name = setting.name();
            if name != "is" && !matches!(like, Value::Number(_)) {
                params
                    .error(&format!("`{name}` needs a key of type number, and this one has type {}", like.type_name()));
                continue;
            }
            comparisons.extend(params.read_argument(bound, like).map(|argument| (comparison, argument)));
        }
        Self { key, comparisons }
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        match cx.get(self.key) {
            Value::Bool(value) if self.comparisons.is_empty() => value,
            value if self.comparisons.is_empty() => value != value.cleared(),
            value => self.comparisons.iter().all(|(compare, argument)| compare(value, cx.value(*argument))),
        }
    }
}

/// A `$tuning` number in the place of a condition, which passes unless it is zero.
pub(super) struct Switch(Number);

impl Condition for Switch {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("number"))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.number(self.0) != 0.0
    }
}
