//! The syntax of an expression, such as `distance(target) < 10 and health > $low`. It knows no names and no types.

use std::ops::Range;

/// The longest that an expression can be, in bytes.
const MAX_BYTES: usize = 2000;
/// How deep an expression can nest. The parser and the compiler recurse this far.
const MAX_DEPTH: usize = 64;

/// What is wrong with an expression, and at which of its bytes.
#[derive(Debug, PartialEq)]
pub(crate) struct Fault {
    pub(crate) at: usize,
    pub(crate) message: String,
}

impl Fault {
    pub(crate) fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Less,
    AtMost,
    More,
    AtLeast,
    Equal,
    Unequal,
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// Each operator, with how tightly it binds.
const OPERATORS: [(&str, Operator, u8); 12] = [
    ("or", Operator::Or, 1),
    ("and", Operator::And, 2),
    ("<", Operator::Less, COMPARISON),
    ("<=", Operator::AtMost, COMPARISON),
    (">", Operator::More, COMPARISON),
    (">=", Operator::AtLeast, COMPARISON),
    ("==", Operator::Equal, COMPARISON),
    ("!=", Operator::Unequal, COMPARISON),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
];
/// How tightly `not`, a comparison and a minus sign bind.
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const MINUS: u8 = 7;

/// What other languages write, and what to write here.
const FOREIGN: [(&str, &str); 4] = [("&&", "and"), ("||", "or"), ("!", "not"), ("=", "==")];

/// A part of an expression, with the bytes that it is written in.
#[derive(Debug, PartialEq)]
pub(crate) struct Syntax<'a> {
    pub(crate) form: Form<'a>,
    pub(crate) span: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Form<'a> {
    Number(f32),
    /// It may start with `$` or `#`.
    Name(&'a str),
    Call(&'a str, Vec<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    Minus(Box<Syntax<'a>>),
    /// The first operand, and then each of the rest with the operator before it. They are applied from the left.
    Chain(Box<Syntax<'a>>, Vec<(Operator, Syntax<'a>)>),
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_-.".contains(character)
}

/// Whether a text is more than one name, and so can only be meant as an expression.
pub(crate) fn is_expression(text: &str) -> bool {
    let name = text.strip_prefix('$').unwrap_or(text);
    !name.chars().all(is_in_name) || text.starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

/// The `$` names in a text, which may be one whole name or an expression.
pub(crate) fn dollar_names(text: &str) -> impl Iterator<Item = &str> {
    let within = text.split('$').skip(1).filter_map(|rest| rest.split(|next| !is_in_name(next)).next());
    within.chain(text.strip_prefix('$'))
}

pub(crate) fn parse(text: &str) -> Result<Syntax<'_>, Fault> {
    if text.len() > MAX_BYTES {
        return Err(Fault::new(0, format!("this expression is longer than the limit of {MAX_BYTES} bytes")));
    }
    let mut parser = Parser { text, at: 0, depth: 0 };
    let whole = parser.expression(0)?;
    match parser.peek() {
        "" => Ok(whole),
        _ => Err(parser.unexpected("an operator")),
    }
}

struct Parser<'a> {
    text: &'a str,
    /// The byte after the last token that was taken.
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Where the next token starts.
    fn start(&self) -> usize {
        self.text.len() - self.text[self.at..].trim_start().len()
    }

    /// The next token, which is empty at the end.
    fn peek(&self) -> &'a str {
        let rest = &self.text[self.start()..];
        let Some(first) = rest.chars().next() else { return "" };
        let run = |is_part: fn(char) -> bool| {
            let after = &rest[first.len_utf8()..];
            rest.len() - after.trim_start_matches(is_part).len()
        };
        let length = match first {
            '0'..='9' | '.' => run(|next| next.is_alphanumeric() || next == '.'),
            '<' | '>' | '=' | '!' if rest[1..].starts_with('=') => 2,
            '&' | '|' => run(|next| "&|".contains(next)),
            _ if first.is_alphabetic() || "_$#".contains(first) => run(is_in_name),
            _ => first.len_utf8(),
        };
        &rest[..length]
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.at = self.start() + token.len();
        token
    }

    fn unexpected(&self, wanted: &str) -> Fault {
        let token = self.peek();
        let message = match FOREIGN.iter().find(|(foreign, _)| *foreign == token) {
            Some((foreign, own)) => format!("write `{own}` for `{foreign}`"),
            None if token.is_empty() => format!("the expression ends where {wanted} should come"),
            None => format!("{wanted} should come here, and not `{token}`"),
        };
        Fault::new(self.start(), message)
    }

    fn close(&mut self) -> Result<(), Fault> {
        if self.peek() != ")" {
            return Err(self.unexpected("`)`"));
        }
        self.take();
        Ok(())
    }

    /// An operand, and all that follows it with operators that bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Syntax<'a>, Fault> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Fault::new(
                self.start(),
                format!("this expression nests deeper than the limit of {MAX_DEPTH}"),
            ));
        }
        let first = self.operand()?;
        let mut rest = Vec::new();
        let mut last_binding = 0;
        while let Some(&(_, operator, binding)) =
            OPERATORS.iter().find(|(sign, _, binding)| *sign == self.peek() && *binding > floor)
        {
            if binding == COMPARISON && last_binding == COMPARISON {
                return Err(Fault::new(self.start(), "comparisons do not chain: join the two with `and`"));
            }
            self.take();
            rest.push((operator, self.expression(binding)?));
            last_binding = binding;
        }
        self.depth -= 1;
        let span = first.span.start..self.at;
        Ok(if rest.is_empty() { first } else { Syntax { form: Form::Chain(Box::new(first), rest), span } })
    }

    fn operand(&mut self) -> Result<Syntax<'a>, Fault> {
        let start = self.start();
        let token = self.peek();
        let is_number = token.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        let is_name = token.starts_with(|first: char| first.is_alphabetic() || "_$#".contains(first));
        if !is_number && !is_name && token != "(" && token != "-" || token == "and" || token == "or" {
            return Err(self.unexpected("a number, a name or `(`"));
        }
        self.take();
        let form = match token {
            "(" => {
                let inner = self.expression(0)?;
                self.close()?;
                inner.form
            }
            "-" => Form::Minus(Box::new(self.expression(MINUS)?)),
            "not" => Form::Not(Box::new(self.expression(NOT)?)),
            _ if is_number => {
                let number = token.parse().ok().filter(|number| *number <= crate::base::math::LARGEST);
                let message = || format!("`{token}` is no number from 0 to a thousand million; units are not written");
                Form::Number(number.ok_or_else(|| Fault::new(start, message()))?)
            }
            _ if self.peek() == "(" => Form::Call(token, self.arguments()?),
            _ => Form::Name(token),
        };
        Ok(Syntax { form, span: start..self.at })
    }

    fn arguments(&mut self) -> Result<Vec<Syntax<'a>>, Fault> {
        self.take();
        let mut arguments = Vec::new();
        if self.peek() != ")" {
            arguments.push(self.expression(0)?);
            while self.peek() == "," {
                self.take();
                arguments.push(self.expression(0)?);
            }
        }
        self.close().map(|()| arguments)
    }
}
