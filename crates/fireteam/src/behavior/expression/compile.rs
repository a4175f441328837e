//! Checks an expression's names and types, and compiles it.

use std::ops::RangeInclusive;

use fireteam_kdl::{Value as Written, hint};

use super::{Expression, Function, Instruction, Reading, Term};
use crate::base::attribute::{Operand, Slot};
use crate::base::tag::Tag;
use crate::behavior::Params;
use crate::behavior::compile::{Bound, Frame};
use crate::defs::syntax::{self, Fault, Form, Operator, Syntax};
use crate::host::Value;

/// Each function of numbers, with how many arguments it takes and how it is written.
const FUNCTIONS: [(&str, Function, RangeInclusive<usize>, &str); 8] = [
    ("min", Function::Min, 2..=usize::MAX, "min(A, B, …)"),
    ("max", Function::Max, 2..=usize::MAX, "max(A, B, …)"),
    ("abs", Function::Abs, 1..=1, "abs(X)"),
    ("floor", Function::Floor, 1..=1, "floor(X)"),
    ("pow", Function::Pow, 2..=2, "pow(X, POWER)"),
    ("clamp", Function::Clamp, 3..=3, "clamp(X, LOW, HIGH)"),
    ("if", Function::If, 3..=3, "if(TEST, THEN, ELSE)"),
    ("curve", Function::Curve, 5..=usize::MAX, "curve(X, X1, Y1, X2, Y2, …)"),
];

/// Each function that reads something, with how many arguments it takes and how it is written.
const READINGS: [(&str, RangeInclusive<usize>, &str); 12] = [
    ("distance", 1..=2, "distance(PLACE) or distance(PLACE, PLACE)"),
    ("angle", 1..=2, "angle(PLACE) or angle(ACTOR, PLACE)"),
    ("speed", 1..=1, "speed(ACTOR)"),
    ("awareness", 1..=1, "awareness(ACTOR)"),
    ("sees", 1..=1, "sees(ACTOR)"),
    ("since-seen", 1..=1, "since-seen(ACTOR)"),
    ("can-hit", 1..=1, "can-hit(ACTOR)"),
    ("enemies", 1..=1, "enemies(METRES)"),
    ("squadmates", 1..=1, "squadmates(METRES)"),
    ("has-tag", 1..=1, "has-tag(TAG)"),
    ("can-fire", 1..=1, "can-fire(ABILITY)"),
    ("ammo", 1..=1, "ammo(ABILITY)"),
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
        let syntax = syntax::parse(text).map_err(report).ok()?;
        // A subtree that no agent uses has no keys to check against.
        if self.scope.is_detached {
            return None;
        }
        let mut compiler = Compiler { params: self, text, frame, arguments: 0, expression: Expression::default() };
        compiler.typed(&syntax, wanted).map_err(report).ok()?;
        let expression = compiler.expression;
        self.is_polled |= expression.is_polled();
        let expressions = &mut self.scope.mentions.borrow_mut().expressions;
        expressions.push(expression);
        self.expression = Some(expressions.len() as u32 - 1);
        self.expression.map(Operand::Expression)
    }
}

struct Compiler<'p, 'a> {
    params: &'p Params<'a>,
    /// The text that is being compiled, and the frame that its names belong to.
    text: &'a str,
    frame: Option<&'a Frame<'a>>,
    /// How many subtrees' arguments have been drawn in.
    arguments: usize,
    expression: Expression,
}

impl<'a> Compiler<'_, 'a> {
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
            Form::Minus(inner) => self.number(inner).and_then(|()| self.emit(Instruction::Minus, Type::Number)),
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
                    let (reading, result) = self.reading(name, arguments, at)?;
                    self.emit_term(&self.text[syntax.span.clone()], reading, result)
                }
            },
        }
    }

    /// Compiles an operand of arithmetic, which an actor or a position cannot be.
    fn number(&mut self, syntax: &Syntax<'_>) -> Result<(), Fault> {
        if self.place(syntax).is_ok() {
            let name = &self.text[syntax.span.clone()];
            let message =
                format!("`{name}` is an actor or a position, and a number is needed here, such as `distance({name})`");
            return Err(Fault::new(syntax.span.start, message));
        }
        self.typed(syntax, Wanted::Number)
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
            _ => self.number(first).map(|()| Type::Number)?,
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
        for (index, argument) in arguments.iter().enumerate() {
            match function {
                Function::If if index == 0 => self.typed(argument, Wanted::Test)?,
                _ => self.number(argument)?,
            }
        }
        let literal =
            |syntax: &Syntax<'_>| if let Form::Number(x) = syntax.form { Some((x, syntax.span.start)) } else { None };
        let xs = Vec::from_iter(arguments.iter().skip(1).step_by(2).filter_map(literal));
        if let Some(pair) = xs.windows(2).find(|pair| function == Function::Curve && pair[1].0 < pair[0].0) {
            return Err(Fault::new(pair[1].1, "a curve's points must be in order of their first numbers"));
        }
        self.emit(Instruction::Call(function, arguments.len() as u16), Type::Number)
    }

    /// The argument of a subtree that a `$name` stands for, if it does.
    fn argument(frame: Option<&'a Frame<'a>>, name: &str) -> Option<Bound<'a>> {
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

    /// A key, a tuning number, `self` or `player`, with a value of its type.
    fn operand(&self, name: &str, frame: Option<&'a Frame<'a>>, at: usize) -> Result<(Operand, Value), Fault> {
        let numbers = &self.params.scope.agent.numbers;
        if let Some(tuning) = name.strip_prefix('$') {
            let names = numbers.iter().map(|number| number.name.as_str());
            let slot = names.clone().position(|known| known == tuning);
            let slot = slot.ok_or_else(|| unknown("tuning number", tuning, names, at))?;
            return Ok((Operand::Tuning(Slot(slot as u16)), Value::Number(0.0)));
        }
        let keys = || self.params.visible_keys(frame);
        match keys().find(|(known, _)| *known == name) {
            Some((_, slot)) => Ok((Operand::Key(slot), self.params.initial(slot))),
            None if name == "self" => Ok((Operand::Myself, Value::Actor(None))),
            None if name == "player" => Ok((Operand::Player, Value::Actor(None))),
            None if name == "true" || name == "false" => Err(Fault::new(at, format!("write `#{name}` for `{name}`"))),
            None => match READINGS.iter().find(|(known, ..)| *known == name) {
                Some((.., usage)) => Err(Fault::new(at, format!("this is written `{usage}`"))),
                None => Err(unknown("key", name, keys().map(|(known, _)| known), at)),
            },
        }
    }

    /// A bare name, or the one that a subtree's argument gives in its place, with the frame that it belongs to.
    fn word<'s>(&self, syntax: &Syntax<'s>, wanted: &str) -> Result<(&'s str, Option<&'a Frame<'a>>), Fault>
    where
        'a: 's,
    {
        let fault = || Fault::new(syntax.span.start, format!("{wanted} is needed here"));
        let Form::Name(name) = syntax.form else { return Err(fault()) };
        match Self::argument(self.frame, name) {
            Some((entry, frame)) => Ok((entry.as_text().ok_or_else(fault)?, frame)),
            None => Ok((name, self.frame)),
        }
    }

    /// A name whose type `suits`.
    fn named(&self, syntax: &Syntax<'_>, wanted: &str, suits: fn(Value) -> bool) -> Result<(Operand, Value), Fault> {
        let at = syntax.span.start;
        let (name, frame) = self.word(syntax, wanted)?;
        let (operand, like) = self.operand(name, frame, at)?;
        let mismatch =
            || Fault::new(at, format!("`{name}` has type {}, and {wanted} is needed here", like.type_name()));
        suits(like).then_some((operand, like)).ok_or_else(mismatch)
    }

    fn place(&self, syntax: &Syntax<'_>) -> Result<(Operand, Value), Fault> {
        self.named(syntax, "an actor or a position", |like| matches!(like, Value::Actor(_) | Value::Position(_)))
    }

    fn actor(&self, syntax: &Syntax<'_>) -> Result<Operand, Fault> {
        self.named(syntax, "an actor", |like| matches!(like, Value::Actor(_))).map(|(operand, _)| operand)
    }

    fn metres(&self, syntax: &Syntax<'_>) -> Result<Operand, Fault> {
        let given = match syntax.form {
            Form::Number(number) => Some(number),
            Form::Name(name) => Self::argument(self.frame, name).and_then(|(entry, _)| match entry.value {
                Written::Number(number) => Some(number as f32),
                _ => None,
            }),
            _ => None,
        };
        let named = || self.named(syntax, "a number, a key or a `$` name", |like| matches!(like, Value::Number(_)));
        given.map_or_else(|| named().map(|(operand, _)| operand), |number| Ok(Operand::number(number)))
    }

    fn tag(&self, syntax: &Syntax<'_>) -> Result<Tag, Fault> {
        let (name, _) = self.word(syntax, "a tag")?;
        let tags = self.params.scope.symbols.tags();
        tags.find(name).ok_or_else(|| unknown("tag", name, tags.names(), syntax.span.start))
    }

    fn ability(&self, syntax: &Syntax<'_>) -> Result<Tag, Fault> {
        let scope = self.params.scope;
        let own = || scope.agent.weapon.abilities.iter().map(|ability| ability.tag);
        let (name, _) = self.word(syntax, "the tag of an ability")?;
        let tag = scope.symbols.tags().find(name).filter(|tag| own().any(|own| own.is_a(*tag)));
        tag.ok_or_else(|| {
            unknown("ability tag", name, own().map(|tag| scope.symbols.tags().name(tag)), syntax.span.start)
        })
    }

    fn reading(&self, name: &str, arguments: &[Syntax<'_>], at: usize) -> Result<(Reading, Type), Fault> {
        let Some((_, counts, usage)) = READINGS.iter().find(|(known, ..)| *known == name) else {
            let names = FUNCTIONS.iter().map(|(name, ..)| *name).chain(READINGS.iter().map(|(name, ..)| *name));
            return Err(unknown("function", name, names, at));
        };
        if !counts.contains(&arguments.len()) {
            return Err(Fault::new(at, format!("this is written `{usage}`")));
        }
        let reading = match (name, arguments) {
            ("distance", [to]) => Reading::Distance(Operand::Myself, self.place(to)?.0),
            ("distance", [from, to]) => Reading::Distance(self.place(from)?.0, self.place(to)?.0),
            ("angle", [to]) => Reading::Angle(Operand::Myself, self.place(to)?.0),
            ("angle", [from, to]) => Reading::Angle(self.actor(from)?, self.place(to)?.0),
            ("speed", [who]) => Reading::Speed(self.actor(who)?),
            ("awareness", [who]) => Reading::Awareness(self.actor(who)?),
            ("sees", [who]) => Reading::Sees(self.actor(who)?),
            ("since-seen", [who]) => Reading::SinceSeen(self.actor(who)?),
            ("can-hit", [who]) => Reading::CanHit(self.actor(who)?),
            ("enemies", [range]) => Reading::Enemies(self.metres(range)?),
            ("squadmates", [range]) => Reading::Squadmates(self.metres(range)?),
            ("has-tag", [tag]) => Reading::HasTag(self.tag(tag)?),
            ("can-fire", [ability]) => Reading::CanFire(self.ability(ability)?),
            _ => Reading::Ammo(self.ability(&arguments[0])?),
        };
        let is_test =
            matches!(reading, Reading::Sees(_) | Reading::CanHit(_) | Reading::HasTag(_) | Reading::CanFire(_));
        Ok((reading, if is_test { Type::Test } else { Type::Number }))
    }
}

fn unknown<'n>(kind: &str, name: &str, known: impl IntoIterator<Item = &'n str>, at: usize) -> Fault {
    let known = Vec::from_iter(known);
    let advice = match name.split_once('-') {
        Some((first, _)) if known.contains(&first) => "; to subtract, put a space on each side of the `-`".to_owned(),
        _ => hint(name, known),
    };
    Fault::new(at, format!("unknown {kind} `{name}`{advice}"))
}
