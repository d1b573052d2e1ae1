//! The parser. Every instruction has one shape (guard, opcode, operands), so it knows none of them.
//!
//! After a fault it goes on from the next `;` or brace.

use std::ops::Range;

use super::lexer::{Lexer, is_name};
use crate::ir::Bounds;
use crate::source::{Diagnostic, FileId, Span};

/// Brackets inside each other in one operand: `[texture, {x, y}]`, or a table's initial values.
const NESTING: u32 = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    /// A register, a variable, a label or a function, plus an offset.
    Name(&'a str, i64),
    /// `!%p`
    Not(&'a str),
    Integer(i64),
    /// Its bits, as `0f3F800000` gives them.
    Single(u32),
    Double(f64),
    /// `{a, b}`, `(a, b)`, or the two results of `a|b`.
    Group(Vec<Operand<'a>>),
    /// `[a + 4]`, or `[texture, {x, y}]`.
    Address(Vec<Operand<'a>>),
}

/// A register, a parameter or a variable in memory.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub span: Span,
    /// Its directives without their dots: `extern`, `shared`, `b8`.
    pub words: Vec<&'a str>,
    pub align: Option<u32>,
    /// `%r<8>` stands for `%r0` to `%r7`.
    pub numbered: Option<u32>,
    /// Elements, for an array. Zero where the brackets are empty.
    pub length: Option<u32>,
    pub initial: Option<Operand<'a>>,
}

impl Variable<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.words.contains(&word)
    }
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub guard: Option<(Operand<'a>, Span)>,
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Debug)]
pub enum Item<'a> {
    Open,
    Close,
    Label(&'a str),
    /// `name: .branchtargets a, b;`
    Targets(&'a str, Vec<Operand<'a>>),
    Declaration(Vec<Variable<'a>>),
    Instruction(Instruction<'a>),
    NoUnroll,
    Unread,
}

pub struct Routine<'a> {
    pub name: &'a str,
    pub span: Span,
    pub is_kernel: bool,
    pub returns: Vec<Variable<'a>>,
    pub params: Vec<Variable<'a>>,
    pub bounds: Bounds,
    /// From its opening brace to its closing one. Empty for a declaration.
    pub body: Vec<(Item<'a>, Span)>,
}

#[derive(Default)]
pub struct Unit<'a> {
    pub variables: Vec<Variable<'a>>,
    pub routines: Vec<Routine<'a>>,
    pub diagnostics: Vec<Diagnostic>,
}

type Parsed<T> = Result<T, Diagnostic>;

struct Parser<'a> {
    lexer: Lexer<'a>,
    unit: Unit<'a>,
}

pub fn parse(text: &str) -> Unit<'_> {
    let mut parser = Parser { lexer: Lexer::new(text), unit: Unit::default() };
    while !parser.lexer.peek().is_empty() {
        if let Err(fault) = parser.top_level() {
            parser.unit.diagnostics.push(fault);
            // The next directive that starts a definition is the surest place to go on from.
            parser.lexer.take();
            while !matches!(parser.lexer.peek(), "" | ".visible" | ".entry" | ".func" | ".weak" | ".extern") {
                parser.lexer.take();
            }
        }
    }
    parser.unit
}

fn span(range: Range<usize>) -> Span {
    Span::new(FileId::MAIN, range)
}

fn literal(token: &str) -> Option<Operand<'static>> {
    let digits = token.strip_suffix(['U', 'u']).unwrap_or(token);
    let radix = |radix| u64::from_str_radix(&digits[2..], radix).ok();
    Some(match digits.as_bytes() {
        [b'0', b'f' | b'F', ..] => Operand::Single(radix(16)?.try_into().ok()?),
        [b'0', b'd' | b'D', ..] => Operand::Double(f64::from_bits(radix(16)?)),
        [b'0', b'x' | b'X', ..] => Operand::Integer(radix(16)? as i64),
        [b'0', b'b' | b'B', ..] => Operand::Integer(radix(2)? as i64),
        [b'0'..=b'9', ..] if digits.contains(['.', 'e', 'E']) => Operand::Double(digits.parse().ok()?),
        [b'0', ..] => Operand::Integer(u64::from_str_radix(digits, 8).ok()? as i64),
        [b'1'..=b'9', ..] => Operand::Integer(digits.parse::<u64>().ok()? as i64),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.lexer.peek() {
            "" => "the end of the file".to_owned(),
            token => format!("`{}`", token.chars().take(40).collect::<String>()),
        };
        Err(Diagnostic::error(span(self.lexer.range()), format!("expected {what}, found {found}")))
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.lexer.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if is_name(self.lexer.peek()) { Ok(self.lexer.take()) } else { self.expected("a name") }
    }

    fn count(&mut self) -> Parsed<u32> {
        let Some(Operand::Integer(count @ 0..=0xffff_ffff)) = literal(self.lexer.peek()) else {
            return self.expected("a number");
        };
        self.lexer.take();
        Ok(count as u32)
    }

    /// Items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.lexer.eat(close) {
            if !items.is_empty() && !self.lexer.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn top_level(&mut self) -> Parsed<()> {
        match self.lexer.peek() {
            ".version" | ".target" | ".address_size" | ".file" | ".loc" => _ = self.lexer.take_line(),
            ".section" => self.lexer.skip_past(b'}'),
            ".pragma" | ".alias" | ";" => self.lexer.skip_past(b';'),
            token if token.starts_with('.') => {
                let (words, align) = self.directives()?;
                if words.contains(&"entry") || words.contains(&"func") {
                    return self.routine(words.contains(&"entry"));
                }
                let variables = self.list(";", |parser| parser.variable(words.clone(), align))?;
                self.unit.variables.extend(variables);
            }
            _ => return self.expected("a directive"),
        }
        Ok(())
    }

    fn directives(&mut self) -> Parsed<(Vec<&'a str>, Option<u32>)> {
        let (mut words, mut align) = (Vec::new(), None);
        while self.lexer.peek().starts_with('.') {
            words.extend(self.lexer.take().split('.').skip(1));
            match words.last().copied() {
                // After `.ptr`, it is the alignment of what is pointed to.
                Some("align") => align = Some(self.count()?).filter(|_| !words.contains(&"ptr")).or(align),
                Some("attribute") => self.lexer.skip_past(b')'),
                _ => {}
            }
        }
        Ok((words, align))
    }

    fn variable(&mut self, words: Vec<&'a str>, align: Option<u32>) -> Parsed<Variable<'a>> {
        let span = span(self.lexer.range());
        let mut variable =
            Variable { name: self.name()?, span, words, align, numbered: None, length: None, initial: None };
        if self.lexer.eat("<") {
            variable.numbered = Some(self.count()?);
            self.expect(">")?;
        }
        while self.lexer.eat("[") {
            let length = if self.lexer.peek() == "]" { 0 } else { self.count()? };
            variable.length = Some(variable.length.unwrap_or(1).saturating_mul(length));
            self.expect("]")?;
        }
        if self.lexer.eat("=") {
            variable.initial = Some(self.operand(0)?);
        }
        Ok(variable)
    }

    fn parameters(&mut self) -> Parsed<Vec<Variable<'a>>> {
        let parameter =
            |parser: &mut Self| parser.directives().and_then(|(words, align)| parser.variable(words, align));
        if self.lexer.eat("(") { self.list(")", parameter) } else { Ok(Vec::new()) }
    }

    fn routine(&mut self, is_kernel: bool) -> Parsed<()> {
        let returns = self.parameters()?;
        let (span, name) = (span(self.lexer.range()), self.name()?);
        let (params, bounds) = (self.parameters()?, self.bounds()?);
        let body = match self.lexer.peek() {
            "{" => self.body(),
            _ => self.expect(";").map(|()| Vec::new())?,
        };
        self.unit.routines.push(Routine { name, span, is_kernel, returns, params, bounds, body });
        Ok(())
    }

    fn bounds(&mut self) -> Parsed<Bounds> {
        let mut bounds = Bounds::default();
        while self.lexer.peek().starts_with('.') {
            let directive = self.lexer.take();
            let mut size = [1; 3];
            for axis in &mut size {
                if literal(self.lexer.peek()).is_some() {
                    *axis = self.count()?.max(1);
                    self.lexer.eat(",");
                }
            }
            let threads = Some(size.into_iter().fold(1, u32::saturating_mul));
            match directive {
                ".maxntid" => bounds.max_threads = threads,
                ".reqntid" => (bounds.max_threads, bounds.required_size) = (threads, Some(size)),
                ".minnctapersm" => bounds.min_blocks = Some(size[0]),
                ".maxnreg" => bounds.max_vgprs = Some(size[0]),
                ".pragma" => self.lexer.skip_past(b';'),
                _ => {}
            }
        }
        Ok(bounds)
    }

    /// Always gives as many `Close` as `Open`.
    fn body(&mut self) -> Vec<(Item<'a>, Span)> {
        let (mut items, mut depth) = (Vec::new(), 0);
        while depth > 0 || items.is_empty() {
            let start = self.lexer.range().start;
            if matches!(self.lexer.peek(), "" | ".entry" | ".func" | ".visible") {
                self.unit.diagnostics.extend(self.expected::<()>("`}`").err());
                items.extend((0..depth).map(|_| (Item::Close, span(start..start))));
                break;
            }
            let item = self.item().unwrap_or_else(|fault| {
                self.unit.diagnostics.push(fault);
                self.recover(start);
                Some(Item::Unread)
            });
            depth += i32::from(matches!(item, Some(Item::Open))) - i32::from(matches!(item, Some(Item::Close)));
            items.extend(item.map(|item| (item, span(self.lexer.since(start)))));
        }
        items
    }

    /// Goes to the end of a faulty statement. One that lacks only its `;` has ended already.
    fn recover(&mut self, start: usize) {
        if self.lexer.range().start == start || !self.lexer.starts_line() {
            self.lexer.take_line();
        }
    }

    fn item(&mut self) -> Parsed<Option<Item<'a>>> {
        let mut ahead = self.lexer;
        let first = ahead.take();
        Ok(Some(match first {
            "{" | "}" | ";" => {
                self.lexer.take();
                return Ok((first != ";").then(|| if first == "{" { Item::Open } else { Item::Close }));
            }
            ".loc" | ".file" => {
                self.lexer.take_line();
                return Ok(None);
            }
            ".pragma" => {
                self.lexer.skip_past(b';');
                return Ok((ahead.peek() == "\"nounroll\"").then_some(Item::NoUnroll));
            }
            _ if first.starts_with('.') => {
                let (words, align) = self.directives()?;
                Item::Declaration(self.list(";", |parser| parser.variable(words.clone(), align))?)
            }
            _ if is_name(first) && ahead.eat(":") => {
                self.lexer = ahead;
                if self.lexer.eat(".branchtargets") {
                    Item::Targets(first, self.list(";", |parser| parser.operand(0))?)
                } else if matches!(ahead.peek(), ".callprototype" | ".calltargets") {
                    self.lexer.skip_past(b';');
                    Item::Targets(first, Vec::new())
                } else {
                    Item::Label(first)
                }
            }
            _ => Item::Instruction(self.instruction()?),
        }))
    }

    fn instruction(&mut self) -> Parsed<Instruction<'a>> {
        let mut guard = None;
        if self.lexer.eat("@") {
            let start = self.lexer.range().start;
            let predicate =
                if self.lexer.eat("!") { Operand::Not(self.name()?) } else { Operand::Name(self.name()?, 0) };
            guard = Some((predicate, span(self.lexer.since(start))));
        }
        if !self.lexer.peek().starts_with(|c: char| c.is_ascii_alphabetic()) {
            return self.expected("an instruction");
        }
        Ok(Instruction { guard, opcode: self.lexer.take(), operands: self.list(";", |parser| parser.operand(0))? })
    }

    fn operand(&mut self, depth: u32) -> Parsed<Operand<'a>> {
        let first = self.simple_operand(depth)?;
        Ok(if self.lexer.eat("|") { Operand::Group(vec![first, self.simple_operand(depth)?]) } else { first })
    }

    fn simple_operand(&mut self, depth: u32) -> Parsed<Operand<'a>> {
        let close = [("{", "}"), ("(", ")"), ("[", "]")].into_iter().find(|&(open, _)| self.lexer.peek() == open);
        if let Some((open, close)) = close.filter(|_| depth < NESTING) {
            self.lexer.take();
            let items = self.list(close, |parser| parser.operand(depth + 1))?;
            return Ok(if open == "[" { Operand::Address(items) } else { Operand::Group(items) });
        }
        if self.lexer.eat("!") {
            return self.name().map(Operand::Not);
        }
        let mut operand = if is_name(self.lexer.peek()) { Operand::Name(self.lexer.take(), 0) } else { self.number()? };
        // Among initial values: `generic(table)`.
        if operand == Operand::Name("generic", 0) && self.lexer.eat("(") {
            operand = Operand::Name(self.name()?, 0);
            self.expect(")")?;
        }
        while let (Operand::Name(_, sum) | Operand::Integer(sum), "+" | "-") = (&mut operand, self.lexer.peek()) {
            self.lexer.eat("+");
            let Operand::Integer(term) = self.number()? else { return self.expected("a whole number") };
            *sum = sum.wrapping_add(term);
        }
        Ok(operand)
    }

    fn number(&mut self) -> Parsed<Operand<'a>> {
        let negated = self.lexer.eat("-");
        let Some(number) = literal(self.lexer.peek()) else { return self.expected("an operand") };
        self.lexer.take();
        Ok(match number {
            Operand::Integer(value) if negated => Operand::Integer(value.wrapping_neg()),
            Operand::Single(bits) if negated => Operand::Single((-f32::from_bits(bits)).to_bits()),
            Operand::Double(value) if negated => Operand::Double(-value),
            number => number,
        })
    }
}
