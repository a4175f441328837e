//! Nodes that write and test the blackboard.

use crate::behavior::{Condition, Context, Key, Number, Operand, Params, Status, Task};
use crate::host::Value;

/// The next parameter as a key of any type, with that type if the key was found.
fn any_key(params: &mut Params<'_>) -> (Key<Value>, Option<Value>) {
    (params.required("key"), params.key.map(|slot| params.initial(slot)))
}

pub(super) struct Set {
    key: Key<Value>,
    value: Option<Operand>,
}

impl Task for Set {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let (key, like) = any_key(params);
        Self { key, value: params.needed("to").zip(like).and_then(|(bound, like)| params.read_operand(bound, like)) }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        if let Some(value) = self.value {
            cx.set(self.key, cx.operand(value));
        }
        Status::Success
    }
}

pub(super) struct Clear(Key<Value>);

impl Task for Clear {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("key"))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.set(self.0, cx.get(self.0).cleared());
        Status::Success
    }
}

pub(super) struct Add {
    key: Key<f32>,
    amount: Number,
    times: Number,
}

impl Task for Add {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            key: params.required("key"),
            amount: params.required("amount"),
            times: params.number("times", Some(1.0), crate::base::attribute::ANY),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        cx.set(self.key, cx.get(self.key) + cx.number(self.amount) * cx.number(self.times));
        Status::Success
    }
}

/// A key that is named in the place of a condition.
pub(crate) struct KeyTest {
    key: Key<Value>,
    /// With none, it tests that the key is true, not zero, or set.
    comparisons: Vec<(Comparison, Operand)>,
}

type Comparison = fn(Value, Value) -> bool;

macro_rules! ordering {
    ($operator:tt) => {
        |a, b| matches!((a, b), (Value::Number(a), Value::Number(b)) if a $operator b)
    };
}

const COMPARISONS: [(&str, Comparison); 5] = [
    ("is", |a, b| a == b),
    ("below", ordering!(<)),
    ("above", ordering!(>)),
    ("at-most", ordering!(<=)),
    ("at-least", ordering!(>=)),
];

impl Condition for KeyTest {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        let (key, like) = any_key(params);
        let mut comparisons = Vec::new();
        for (name, comparison) in COMPARISONS {
            let Some((bound, like)) = params.named(name).zip(like) else { continue };
            if name != "is" && !matches!(like, Value::Number(_)) {
                params
                    .error(&format!("`{name}` needs a key of type number, and this one has type {}", like.type_name()));
                continue;
            }
            comparisons.extend(params.read_operand(bound, like).map(|operand| (comparison, operand)));
        }
        Self { key, comparisons }
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        match cx.get(self.key) {
            Value::Bool(value) if self.comparisons.is_empty() => value,
            value if self.comparisons.is_empty() => value != value.cleared(),
            value => self.comparisons.iter().all(|(compare, operand)| compare(value, cx.operand(*operand))),
        }
    }
}

/// A `$tuning` number in the place of a condition, which passes unless it is zero.
pub(crate) struct Switch(Number);

impl Condition for Switch {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("number"))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.number(self.0) != 0.0
    }
}
