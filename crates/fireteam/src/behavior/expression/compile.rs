//! Checks an expression's types, and compiles it.

use std::ops::RangeInclusive;

use fireteam_kdl::{Entry, Report, Value as Written};

use super::names::Extra;
use super::{Expression, Function, Instruction, Reading, Term};
use crate::base::attribute::Operand;
use crate::behavior::compile::{Bound, Frame, Scope};
use crate::behavior::{AgentDef, Params, Symbols};
use crate::defs::syntax::{self, Fault, Form, Operator, Syntax};
use crate::host::Value;

/// Each function of numbers, with how many arguments it takes and how it is written.
pub(super) const FUNCTIONS: [(&str, Function, RangeInclusive<usize>, &str); 8] = [
    ("min", Function::Min, 2..=usize::MAX, "min(A, B, …)"),
    ("max", Function::Max, 2..=usize::MAX, "max(A, B, …)"),
    ("abs", Function::Abs, 1..=1, "abs(X)"),
    ("floor", Function::Floor, 1..=1, "floor(X)"),
    ("pow", Function::Pow, 2..=2, "pow(X, POWER)"),
    ("clamp", Function::Clamp, 3..=3, "clamp(X, LOW, HIGH)"),
    ("if", Function::If, 3..=3, "if(TEST, THEN, ELSE)"),
    ("curve", Function::Curve, 5..=usize::MAX, "curve(X, X1, Y1, X2, Y2, …)"),
];

/// How many subtrees' arguments one expression can draw in, one through another or side by side.
const MAX_ARGUMENTS: usize = 32;

/// What the place of an expression needs. A test also counts as a number, 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::behavior) enum Wanted {
    Number,
    Test,
}

/// The type of a part of an expression.
type Type = Wanted;

impl<'a> Params<'a> {
    /// Compiles an entry's text into the tree's list of expressions.
    pub(in crate::behavior) fn read_expression(
        &mut self,
        (entry, frame): Bound<'a>,
        wanted: Wanted,
    ) -> Option<Operand> {
        let text = entry.as_text()?;
        let report = |fault: Fault| self.scope.report.error(&entry.place.within(text, fault.at), fault.message);
        // A subtree that no agent uses has no keys to check against.
        if self.scope.is_detached {
            return syntax::parse(text).map_err(report).ok().and(None);
        }
        let expression = Expression::compile(text, self.scope, frame, Extra::None, wanted).map_err(report).ok()?;
        self.is_polled |= expression.is_polled();
        let expressions = &mut self.scope.mentions.borrow_mut().expressions;
        expressions.push(expression);
        self.expression = Some(expressions.len() as u32 - 1);
        self.expression.map(Operand::Expression)
    }
}

impl Expression {
    fn compile<'a>(
        text: &'a str,
        scope: &'a Scope<'a>,
        frame: Option<&'a Frame<'a>>,
        extra: Extra<'a>,
        wanted: Wanted,
    ) -> Result<Self, Fault> {
        let mut compiler = Compiler { scope, extra, text, frame, arguments: 0, expression: Self::default() };
        compiler.typed(&syntax::parse(text)?, wanted)?;
        Ok(compiler.expression)
    }

    /// Compiles a measure of a position query for one kind of agent.
    pub(crate) fn measure(entry: &Entry, def: &AgentDef, symbols: &Symbols) -> Result<Self, String> {
        let report = Report::default();
        let text = entry.as_text().unwrap_or("");
        let compiled = Self::compile(text, &Scope::new(def, symbols, &report), None, Extra::Candidate, Wanted::Number);
        compiled.map_err(|fault| format!("at {}, {}", entry.place.within(text, fault.at), fault.message))
    }

    /// Compiles the game's text, in which `names` gives the value of any name that is no key.
    pub(crate) fn with_names(
        text: &str,
        def: &AgentDef,
        symbols: &Symbols,
        names: &dyn Fn(&str) -> Option<Value>,
    ) -> Result<Self, Fault> {
        let report = Report::default();
        Self::compile(text, &Scope::new(def, symbols, &report), None, Extra::Given(names), Wanted::Number)
    }
}

pub(super) struct Compiler<'a> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) extra: Extra<'a>,
    /// The text that is being compiled, and the frame that its names belong to.
    text: &'a str,
    pub(super) frame: Option<&'a Frame<'a>>,
    /// How many subtrees' arguments have been drawn in.
    arguments: usize,
    expression: Expression,
}

impl<'a> Compiler<'a> {
    /// Compiles an argument of a reading, which the reading works out itself.
    pub(super) fn nested(&mut self, syntax: &Syntax<'_>) -> Result<Expression, Fault> {
        let outer = std::mem::take(&mut self.expression);
        let result = self.number(syntax);
        let inner = std::mem::replace(&mut self.expression, outer);
        result.map(|_| inner)
    }
    fn typed(&mut self, syntax: &Syntax<'_>, wanted: Wanted) -> Result<(), Fault> {
        let found = self.compile(syntax)?;
        self.check(found, wanted, syntax.span.clone())
    }

    fn check(&self, found: Type, wanted: Wanted, span: std::ops::Range<usize>) -> Result<(), Fault> {
        if (found, wanted) != (Type::Number, Wanted::Test) {
            return Ok(());
        }
        let written = &self.text[span.clone()];
        Err(Fault::new(
            span.start,
            format!("`{written}` is a number, and a test is needed here, such as `{written} > 0`"),
        ))
    }

    fn emit(&mut self, instruction: Instruction, result: Type) -> Result<Type, Fault> {
        self.expression.code.push(instruction);
        Ok(result)
    }

    fn emit_term(&mut self, text: &str, reading: Reading, result: Type) -> Result<Type, Fault> {
        let terms = &mut self.expression.terms;
        terms.push(Term { text: text.to_owned(), is_test: result == Type::Test, reading });
        let index = terms.len() as u16 - 1;
        self.emit(Instruction::Term(index), result)
    }

    fn compile(&mut self, syntax: &Syntax<'_>) -> Result<Type, Fault> {
        let at = syntax.span.start;
        match &syntax.form {
            Form::Number(number) => self.emit(Instruction::Push(*number), Type::Number),
            Form::Name(name) => self.name(name, at),
            Form::Not(inner) => self.typed(inner, Wanted::Test).and_then(|()| self.emit(Instruction::Not, Type::Test)),
            Form::Minus(inner) => self.number(inner).and_then(|_| self.emit(Instruction::Minus, Type::Number)),
            Form::Chain(first, rest) => self.chain(first, rest),
            Form::Call(name, arguments) => match FUNCTIONS.iter().find(|(known, ..)| known == name) {
                Some((_, function, counts, usage)) => {
                    let is_curve_whole = *function != Function::Curve || arguments.len() % 2 == 1;
                    if !counts.contains(&arguments.len()) || !is_curve_whole {
                        return Err(Fault::new(at, format!("this is written `{usage}`")));
                    }
                    self.function(*function, arguments)
                }
                None => {
                    let reading = self.reading(name, arguments, at)?;
                    let result = if reading.is_test() { Type::Test } else { Type::Number };
                    self.emit_term(&self.text[syntax.span.clone()], reading, result)
                }
            },
        }
    }

    /// Compiles an operand of arithmetic, which an actor or a position cannot be.
    fn number(&mut self, syntax: &Syntax<'_>) -> Result<Type, Fault> {
        if self.place(syntax).is_ok() {
            let name = &self.text[syntax.span.clone()];
            let message =
                format!("`{name}` is an actor or a position, and a number is needed here, such as `distance({name})`");
            return Err(Fault::new(syntax.span.start, message));
        }
        self.compile(syntax)
    }

    fn chain(&mut self, first: &Syntax<'_>, mut rest: &[(Operator, Syntax<'_>)]) -> Result<Type, Fault> {
        let is_logic = |operator| matches!(operator, Operator::And | Operator::Or);
        let start = first.span.start;
        let mut end = first.span.end;
        let mut so_far = match rest {
            [(operator @ (Operator::Equal | Operator::Unequal), second), more @ ..] if self.place(first).is_ok() => {
                let [(left, like), (right, other_like)] = [self.place(first)?, self.place(second)?];
                if !like.same_type(&other_like) {
                    return Err(Fault::new(start, "an actor is never the same as a position: use `distance`"));
                }
                let reading = Reading::Same(left, right);
                let [one, other] = [first, second].map(|side| &self.text[side.span.clone()]);
                self.emit_term(&format!("{one} == {other}"), reading, Type::Test)?;
                self.expression.code.extend((*operator == Operator::Unequal).then_some(Instruction::Not));
                rest = more;
                Type::Test
            }
            [(operator, _), ..] if is_logic(*operator) => self.compile(first)?,
            _ => self.number(first).map(|_| Type::Number)?,
        };
        for (operator, operand) in rest {
            if is_logic(*operator) {
                self.check(so_far, Wanted::Test, start..end)?;
                self.typed(operand, Wanted::Test)?;
            } else {
                self.number(operand)?;
            }
            let is_arithmetic =
                matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide);
            so_far = self.emit(Instruction::Apply(*operator), if is_arithmetic { Type::Number } else { Type::Test })?;
            end = operand.span.end;
        }
        Ok(so_far)
    }

    fn function(&mut self, function: Function, arguments: &[Syntax<'_>]) -> Result<Type, Fault> {
        // A choice between two tests is a test.
        let mut result = if function == Function::If { Type::Test } else { Type::Number };
        for (index, argument) in arguments.iter().enumerate() {
            if function == Function::If && index == 0 {
                self.typed(argument, Wanted::Test)?;
            } else if self.number(argument)? == Type::Number {
                result = Type::Number;
            }
        }
        let literal =
            |syntax: &Syntax<'_>| if let Form::Number(x) = syntax.form { Some((x, syntax.span.start)) } else { None };
        let xs = Vec::from_iter(arguments.iter().skip(1).step_by(2).filter_map(literal));
        if let Some(pair) = xs.windows(2).find(|pair| function == Function::Curve && pair[1].0 < pair[0].0) {
            return Err(Fault::new(pair[1].1, "a curve's points must be in order of their first numbers"));
        }
        self.emit(Instruction::Call(function, arguments.len() as u16), result)
    }

    /// The argument of a subtree that a `$name` stands for, if it does.
    pub(super) fn argument(frame: Option<&'a Frame<'a>>, name: &str) -> Option<Bound<'a>> {
        let name = name.strip_prefix('$')?;
        frame?.args.iter().find(|(known, _)| *known == name).map(|(_, bound)| *bound)
    }

    fn name(&mut self, name: &str, at: usize) -> Result<Type, Fault> {
        match (name, Self::argument(self.frame, name)) {
            ("#true" | "#false", _) => self.emit(Instruction::Push(f32::from(name == "#true")), Type::Test),
            (_, None) => {
                let (operand, like) = self.operand(name, self.frame, at)?;
                let result = if matches!(like, Value::Number(_)) { Type::Number } else { Type::Test };
                self.emit_term(name, Reading::Value(operand), result)
            }
            (_, Some((entry, frame))) => match &entry.value {
                Written::Number(number) => self.emit(Instruction::Push(*number as f32), Type::Number),
                Written::Bool(flag) => self.emit(Instruction::Push(f32::from(*flag)), Type::Test),
                Written::Text(text) => {
                    self.draw_in(text, frame).map_err(|fault| Fault::new(at, format!("in `{name}`, {}", fault.message)))
                }
                _ => Err(Fault::new(at, format!("`{name}` has been given no value"))),
            },
        }
    }

    /// Compiles the text of a subtree's argument, with the names of the place where it was written.
    fn draw_in(&mut self, text: &'a str, frame: Option<&'a Frame<'a>>) -> Result<Type, Fault> {
        self.arguments += 1;
        if self.arguments > MAX_ARGUMENTS {
            return Err(Fault::new(
                0,
                format!("there are more than the limit of {MAX_ARGUMENTS} uses of subtrees' arguments"),
            ));
        }
        let syntax = syntax::parse(text)?;
        let outer_text = std::mem::replace(&mut self.text, text);
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        let result = self.compile(&syntax);
        self.text = outer_text;
        self.frame = outer_frame;
        result
    }
}
