//! Expressions, as compiled: a flat list of instructions for a stack of numbers. A test is 1 or 0.

mod compile;
mod names;
pub(crate) use names::READINGS;
mod reading;

pub(super) use compile::Wanted;
use reading::Reading;
use smallvec::SmallVec;

use super::{Condition, Context, Knowledge, Number, Params};
use crate::base::math::{self, LARGEST};
use crate::defs::syntax::Operator;

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Push(f32),
    /// Pushes the value of the term with this index.
    Term(u16),
    Not,
    Minus,
    Apply(Operator),
    /// Calls a function with this many arguments.
    Call(Function, u16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Function {
    Min,
    Max,
    Abs,
    Floor,
    Pow,
    Clamp,
    If,
    Curve,
}

/// Something that an expression reads of the agent or of what it knows.
#[derive(Debug)]
pub(super) struct Term {
    /// As it is written.
    pub(super) text: String,
    pub(super) is_test: bool,
    reading: Reading,
}

#[derive(Debug, Default)]
pub(crate) struct Expression {
    code: Vec<Instruction>,
    pub(super) terms: Vec<Term>,
}

impl Expression {
    /// Whether it reads anything that can change without waking the brain.
    pub(super) fn is_polled(&self) -> bool {
        self.terms.iter().any(|term| term.reading.is_polled())
    }

    pub(super) fn term_values(&self, known: &Knowledge<'_>) -> impl Iterator<Item = f32> {
        self.terms.iter().map(|term| term.reading.read(known))
    }

    /// Its value, which is finite.
    pub(crate) fn value(&self, known: &Knowledge<'_>) -> f32 {
        let mut stack = SmallVec::<[f32; 32]>::new();
        for instruction in &self.code {
            let count = match *instruction {
                Instruction::Push(_) | Instruction::Term(_) => 0,
                Instruction::Not | Instruction::Minus => 1,
                Instruction::Apply(_) => 2,
                Instruction::Call(_, count) => usize::from(count),
            };
            let first = stack.len() - count;
            let arguments = &stack[first..];
            let value = match *instruction {
                Instruction::Push(number) => number,
                Instruction::Term(term) => self.terms[usize::from(term)].reading.read(known),
                Instruction::Not => f32::from(arguments[0] == 0.0),
                Instruction::Minus => -arguments[0],
                Instruction::Apply(operator) => apply(operator, arguments[0], arguments[1]),
                Instruction::Call(function, _) => call(function, arguments),
            };
            stack.truncate(first);
            stack.push(if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) });
        }
        stack[0]
    }
}

fn apply(operator: Operator, a: f32, b: f32) -> f32 {
    match operator {
        Operator::Or => f32::from(a != 0.0 || b != 0.0),
        Operator::And => f32::from(a != 0.0 && b != 0.0),
        Operator::Less => f32::from(a < b),
        Operator::AtMost => f32::from(a <= b),
        Operator::More => f32::from(a > b),
        Operator::AtLeast => f32::from(a >= b),
        Operator::Equal => f32::from(a == b),
        Operator::Unequal => f32::from(a != b),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide if b == 0.0 => 0.0,
        Operator::Divide => a / b,
    }
}

fn call(function: Function, arguments: &[f32]) -> f32 {
    let first = arguments[0];
    match function {
        Function::Min => arguments.iter().copied().fold(first, math::min),
        Function::Max => arguments.iter().copied().fold(first, math::max),
        Function::Abs => first.abs(),
        Function::Floor => first.floor(),
        Function::Pow => libm::powf(first, arguments[1]),
        Function::Clamp => math::min(math::max(first, arguments[1]), arguments[2]),
        Function::If => arguments[if first == 0.0 { 2 } else { 1 }],
        Function::Curve => math::curve(first, arguments[1..].as_chunks().0),
    }
}

/// An expression in the place of a condition.
pub(super) struct ExpressionTest(Number);

impl Condition for ExpressionTest {
    // The test is polled if its expression is.
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        let expression = params.positional().and_then(|bound| params.read_expression(bound, Wanted::Test));
        Self(expression.map_or(Number::literal(0.0), |source| Number { source, range: (0.0, 1.0) }))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.number(self.0) != 0.0
    }
}
