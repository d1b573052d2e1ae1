//! What a decision owes to this particular build, and lines that stop any other from compiling.
//!
//! A rewrite sees one arm of each `#if`. Where the text that it judged uses a macro, or calls a
//! function, that another build would read differently, its output asserts that the same arms are
//! taken. Macros that are plain numbers or names need nothing: no decision rests on a constant or a type.

use std::collections::BTreeSet;

use super::text::words;
use super::{Plan, Refusal, macros};
use crate::ir::{Directive, DirectiveKind, Function, Op};
use crate::report::Analysis;
use crate::source::{Edit, Span};

/// Adds the assertions that `plan` needs, above the function that it changes.
pub fn assert_build(analysis: &Analysis, mut plan: Plan) -> Result<Plan, Refusal> {
    let Some((first, last)) = plan.edits.first().zip(plan.edits.last()) else { return Ok(plan) };
    let edited = Span::new(plan.file, first.range.start..last.range.end);
    let functions = analysis.module.functions.values();
    let Some(function) = functions.into_iter().find(|it| body_of(it).is_some_and(|body| body.contains(edited))) else {
        return Ok(plan);
    };
    let file = &analysis.sources[plan.file];
    let line = file.line_range(file.line(function.span.start)).unwrap_or(0..0);
    let newline = if file.text[line.clone()].ends_with(b"\r\n") { "\r\n" } else { "\n" };
    for condition in conditions(analysis, function, edited)? {
        let lines = [
            &format!("#if !({condition})"),
            r#"#error "this was rewritten for another build; see the condition above""#,
            "#endif",
            "",
        ];
        let assertion = lines.join(newline).into_bytes();
        if memchr::memmem::find(&file.text, &assertion).is_none() {
            plan.edits.insert(0, Edit::insert(line.start, assertion));
        }
    }
    Ok(plan)
}

fn body_of(function: &Function) -> Option<Span> {
    function.outline.statements.values().next().map(|body| body.span)
}

/// What must hold for the statements that `edited` touches to mean what they mean now.
fn conditions(analysis: &Analysis, function: &Function, edited: Span) -> Result<Vec<String>, Refusal> {
    let Analysis { sources, module, options, .. } = analysis;
    let macros = module.directives.iter().filter(|it| matches!(it.kind, DirectiveKind::Macro(_)));
    let code = macros.map(|it| it.span).filter(|&span| is_code(sources.bytes(span)));
    let code: Vec<Span> = code.chain(module.functions.values().filter_map(body_of)).collect();
    let touches = |texts: &[Span], arm: Span| texts.iter().any(|&text| text.contains(arm) || arm.contains(text));
    let mut arms = arms_taken(analysis);
    arms.retain(|&(arm, _)| touches(&code, arm) && !arm.contains(edited));
    if arms.is_empty() && options.defines.is_empty() {
        return Ok(Vec::new());
    }

    let mut texts = texts_behind(analysis, function, edited);
    let all: Vec<&[u8]> = texts.iter().map(|&span| sources.bytes(span)).collect();
    for used in macros::behind(analysis, &all.join(&b' ')) {
        match used.span {
            Some(span) => texts.extend(is_code(sources.bytes(span)).then_some(span)),
            None if is_code(used.value) => {
                let define = format!("{}={}", used.name, String::from_utf8_lossy(used.value));
                let message = format!("this depends on `-D {define}`, which is code that another build may change");
                return Err(Refusal::at(edited, message));
            }
            None => {}
        }
    }
    Ok(arms.into_iter().filter(|&(arm, _)| touches(&texts, arm)).map(|(_, condition)| condition).collect())
}

/// The outermost statements that the edits touch, the parameters, and the user's functions called there.
fn texts_behind(analysis: &Analysis, function: &Function, edited: Span) -> Vec<Span> {
    let statements = function.outline.statements.values().skip(1).map(|statement| statement.span);
    let judged = statements.filter(|it| it.start < edited.end && edited.start < it.end).fold(edited, Span::to);
    let insts = function.insts.values().filter(|inst| judged.contains(function.origins[inst.origin].span));
    let calls: BTreeSet<_> =
        insts.filter_map(|inst| if let Op::Call(callee) = inst.op { Some(callee) } else { None }).collect();
    let callees = analysis.module.reached_from(&Vec::from_iter(calls));
    let bodies = callees.into_iter().filter_map(|id| body_of(&analysis.module.functions[id]));
    let parameters = body_of(function).map(|body| function.span.to(Span { end: body.start, ..body }));
    [judged].into_iter().chain(parameters).chain(bodies).filter(|span| !analysis.sources[span.file].builtin).collect()
}

/// An `#if` that has been read as far as some directive.
#[derive(Default)]
struct Conditional {
    /// What must hold for the arm that was taken to be taken.
    tests: Vec<String>,
    /// The directives on either side of that arm.
    start: Option<Span>,
    end: Option<Span>,
}

impl Conditional {
    fn add(&mut self, span: Span, test: Option<String>, is_taken: bool) {
        if self.start.is_some() {
            self.end.get_or_insert(span);
        } else {
            self.tests.extend(test.map(|test| if is_taken { test } else { format!("!{test}") }));
            self.start = is_taken.then_some(span);
        }
    }
}

/// For each `#if`: the arm that was read (or the `#endif`, for none), and the condition for that.
fn arms_taken(analysis: &Analysis) -> Vec<(Span, String)> {
    let (mut open, mut arms) = (Vec::<Conditional>::new(), Vec::new());
    for &Directive { kind, span } in &analysis.module.directives {
        let DirectiveKind::Conditional { taken } = kind else { continue };
        let text = analysis.sources.text(span).replace("\\\r\n", " ").replace("\\\n", " ");
        let text = text.trim_start_matches(['#', ' ', '\t']);
        let (verb, operand) = text.split_at(text.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(text.len()));
        if verb.starts_with("if") {
            open.push(Conditional::default());
        }
        if let Some(innermost) = open.last_mut() {
            innermost.add(span, test_of(verb, operand.trim()), taken);
        }
        if let Some(Conditional { tests, start, end }) = open.pop_if(|_| verb == "endif") {
            arms.push((start.unwrap_or(span).to(end.unwrap_or(span)), tests.join(" && ")));
        }
    }
    arms.retain(|(arm, condition)| !changes_its_condition(analysis, *arm, condition));
    arms
}

/// The directive's test as an operand of `#if`. `#else` and `#endif` have none.
fn test_of(verb: &str, operand: &str) -> Option<String> {
    match verb.trim_start_matches("el") {
        "if" => Some(format!("({operand})")),
        "ifdef" => Some(format!("defined({operand})")),
        "ifndef" => Some(format!("(!defined({operand}))")),
        _ => None,
    }
}

/// An arm that defines a macro which it tests, as an include guard does, cannot be tested for again.
fn changes_its_condition(analysis: &Analysis, arm: Span, condition: &str) -> bool {
    let is_tested = |name| words(condition.as_bytes()).any(|word| word == analysis.module.symbols[name].as_bytes());
    let mut inside = analysis.module.directives.iter().filter(|it| arm.contains(it.span));
    inside.any(|it| matches!(it.kind, DirectiveKind::Macro(name) if is_tested(name)))
}

/// Whether a macro's text can read, write or promise anything.
fn is_code(text: &[u8]) -> bool {
    let calls = text.windows(2).any(|pair| pair[1] == b'(' && (pair[0].is_ascii_alphanumeric() || pair[0] == b'_'));
    calls
        || text.iter().any(|byte| b";=[".contains(byte))
        || words(text).any(|word| word.starts_with(b"__restrict") || word == b"restrict")
}
