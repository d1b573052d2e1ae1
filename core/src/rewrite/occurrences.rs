//! The places where the text names a variable, with the subscripts and the member that follow.

use super::body::{Body, Part, Variable, each};
use super::tokens::{Token, closing, tokens};
use super::{Refusal, macros};
use crate::ir::{Inst, InstData, Op, Statement, StatementKind, Value};
use crate::source::{Edit, Span};

#[derive(Clone, Debug)]
pub struct Occurrence<'a> {
    pub name: Span,
    /// What lies between each pair of brackets.
    pub subscripts: Vec<Span>,
    /// The `w` of `t[k].w`.
    pub member: Option<Token<'a>>,
    /// It follows a `&` or a cast to a reference, so what lies next to it in memory may be reached too.
    pub is_addressed: bool,
}

impl Occurrence<'_> {
    /// From the name to the end of its first `count` subscripts.
    pub fn through(&self, count: usize) -> Span {
        self.subscripts[..count].last().map_or(self.name, |last| Span { end: last.end + 1, ..self.name })
    }

    pub fn renamed(&self, name: &str) -> Edit {
        replace(self.name, name)
    }
}

pub fn replace(span: Span, text: impl Into<Vec<u8>>) -> Edit {
    Edit { range: span.range(), text: text.into() }
}

/// Those in `span`, its declaration aside. A macro's body may hold more.
pub fn find<'a>(body: &Body<'a>, variable: &Variable, span: Span) -> Vec<Occurrence<'a>> {
    let tokens = tokens(body.sources, span);
    let is_ours =
        |&index: &usize| tokens[index].span != variable.span && body.is_visible(variable, tokens[index].span.start);
    named(&tokens, variable.name).filter(is_ours).map(|index| read(&tokens, index)).collect()
}

/// Every one in `part`. Refuses where a pointer, a macro, the preprocessor or a namesake may hide one.
pub fn find_all<'a>(body: &Body<'a>, variable: &Variable, part: &Part) -> Result<Vec<Occurrence<'a>>, Refusal> {
    body.check_crossing(
        &Part { span: Span { end: part.span.start, ..part.span }, ..part.clone() },
        &part.stmts,
        part.span,
    )?;
    let is_its_address = |&value: &Value| {
        body.function.ty(value).space().is_some()
            && body.aliases.object(body.module, body.function, value).slot() == Some(variable.slot)
    };
    let keeps_address =
        |(_, inst): &(Inst, &InstData)| matches!(inst.op, Op::Store(_)) && inst.args[1..].iter().any(is_its_address);
    let name = variable.name;
    if let Some((store, _)) = body.insts(&body.all_insts()).find(keeps_address) {
        return Err(body.refuse(body.span_of(store), format_args!("keeps a pointer or a reference into `{name}`")));
    }
    let is_it = |symbol| &body.module.symbols[symbol] == name;
    let count = |span: Span| named(&tokens(body.sources, span), name).count();
    for &(stmt, _) in body.declared_in(&part.stmts).iter().filter(|&&(_, symbol)| is_it(symbol)) {
        let statement = body.statement(stmt);
        if Some(stmt) != variable.declarer && count(statement.span) > 1 {
            return Err(body.refuse(statement.span, format_args!("both declares and uses a `{name}`")));
        }
    }
    let statements = each(&part.stmts).rev().map(|stmt| body.statement(stmt));
    let mut naming = statements.filter(|it| mentions(body, it, name) > 0);
    match naming.find_map(|it| Some((it.span, obstacle_to_renaming(body, it, name)?))) {
        Some((span, reason)) => Err(body.refuse(span, format_args!("uses `{name}` {reason}"))),
        None => Ok(find(body, variable, part.span)),
    }
}

/// Those in `span` that a namesake with the same value can take over. The rest may go on reading the original.
pub fn find_renamable<'a>(body: &Body<'a>, variable: &Variable, span: Span) -> Vec<Occurrence<'a>> {
    let is_plain = |it: &Occurrence| {
        let statement = body.statement_around(it.name).map(|stmt| body.statement(stmt));
        statement.is_some_and(|statement| obstacle_to_renaming(body, statement, variable.name).is_none())
    };
    find(body, variable, span).into_iter().filter(is_plain).collect()
}

/// Completes "uses `name` ...", where changing each token that spells it would change the statement's meaning.
fn obstacle_to_renaming(body: &Body, statement: &Statement, name: &str) -> Option<&'static str> {
    let tokens = tokens(body.sources, statement.span);
    let is_simple = matches!(statement.kind, StatementKind::Simple | StatementKind::Declaration);
    let has = |texts: &[&str]| is_simple && tokens.iter().any(|token| texts.contains(&token.text));
    if named(&tokens, name).count() != mentions(body, statement, name)
        || statement.kind != StatementKind::Block
            && macros::may_paste(body.analysis, body.sources.bytes(statement.span))
    {
        return Some("by way of a macro");
    }
    (has(&["struct", "class", "union", "enum"]) && has(&["{"])).then_some("in the definition of a type")
}

/// How often the statement has `name` once its macros are expanded.
fn mentions(body: &Body, statement: &Statement, name: &str) -> usize {
    body.mentions(&statement.mentions).iter().filter(|&&symbol| &body.module.symbols[symbol] == name).count()
}

/// The indexes of the tokens that spell `name` and are no member of something else.
fn named<'t>(tokens: &'t [Token], name: &'t str) -> impl Iterator<Item = usize> {
    let is_member = |index: usize| index > 0 && [".", "->", "::"].contains(&tokens[index - 1].text);
    (0..tokens.len()).filter(move |&index| tokens[index].text == name && !is_member(index))
}

fn read<'a>(tokens: &[Token<'a>], index: usize) -> Occurrence<'a> {
    let (mut subscripts, mut next) = (Vec::new(), index + 1);
    while let Some(open) = tokens.get(next).filter(|token| token.text == "[")
        && let Some(end) = closing(tokens, next)
    {
        subscripts.push(Span { start: open.span.end, end: tokens[end].span.start, ..open.span });
        next = end + 1;
    }
    let member = tokens.get(next + 1).filter(|_| tokens[next].text == ".").copied();
    Occurrence { name: tokens[index].span, subscripts, member, is_addressed: takes_address(&tokens[..index]) }
}

fn takes_address(ahead: &[Token]) -> bool {
    let mut behind = ahead.iter().rev().skip_while(|token| token.text == "(");
    match (behind.next().map(|token| token.text), behind.next()) {
        // After a name, a number or a subscript it is an operator; after `)` it may follow a cast.
        (Some("&"), Some(left)) => {
            !left.text.ends_with(|last: char| last.is_alphanumeric() || last == '_' || last == ']')
        }
        (Some(")" | ">"), Some(left)) => ["&", "&&"].contains(&left.text),
        _ => false,
    }
}
