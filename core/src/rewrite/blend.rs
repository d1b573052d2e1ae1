//! Blend: accesses to a private array by an index that is not constant become chains of selects.
//!
//! One such access sends the whole array to scratch memory. With every index constant it stays in
//! registers, at the price of a select for each element at each access. As in ISPC's lowering of masked
//! stores, a store under an `if` becomes a load, a select and a store that always happens.
//!
//! ```text
//! if (w > 0) hist[bin] += w;   =>   float hist_bin = hist[0];
//!                                   for (int k = 0; k < BINS; k++) hist_bin = k == bin ? hist[k] : hist_bin;
//!                                   if (w > 0) hist_bin += w;
//!                                   for (int k = 0; k < BINS; k++) hist[k] = k == bin ? hist_bin : hist[k];
//! ```

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use serde::{Deserialize, Serialize};

use super::body::{Body, Direction, Nature, Variable, just};
use super::declaration::{Declaration, check_one_entry};
use super::occurrences::{self, Occurrence, replace};
use super::pin::refuse_product;
use super::profile::Profile;
use super::survey::{Change, Rewrite, Selection, Survey};
use super::text::{Around, Counter};
use super::tokens::{Token, between_commas, tokens};
use super::{About, Refusal};
use crate::ir::*;
use crate::limits;
use crate::predict::Home;
use crate::prose::count;
use crate::source::{Edit, Span};

/// With no variables, every array that an index keeps in scratch is blended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blend {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Rewrite for Blend {
    fn about(&self) -> &'static About {
        &About {
            name: "blend",
            purpose: "Turn variable indices into a private array into selects, so that it leaves scratch",
            line: "the declaration of the array",
            variables: "an array",
            unaided: "every array in scratch",
            steers_compiler: false,
        }
    }

    fn lack(&self) -> &'static str {
        "no private array has an index that stays variable"
    }

    fn survey(&self, body: &Body, profile: &Profile, survey: &mut Survey) {
        let mut blender =
            Blender { body, variable: runtime_variables(body, profile), names: Vec::new(), touched: Vec::new() };
        let is_on_line = |it: &Variable| self.selection.line.is_none_or(|line| body.sources.line(it.span) == line);
        for array in body.variables().filter(|it| self.selection.admits(it) && is_on_line(it)) {
            match profile.home_of(array.span) {
                _ if !matches!(array.shape, Shape::Array { .. }) && !self.selection.names(&array) => {}
                _ if self.selection.names(&array) => survey.add(blender.blend(&array)),
                Some(Home::Scratch) => survey.add(blender.blend(&array)),
                Some(_) => survey
                    .pass_over(body.refuse(array.span, "is small enough for the compiler to keep it out of scratch")),
                None => {}
            }
        }
    }
}

/// The variables that unrolling does not turn into constants.
fn runtime_variables(body: &Body, profile: &Profile) -> EntitySet<Slot> {
    let rolled = profile.rolled_loops(body);
    let starts = |id: Inst| {
        let inst = &body.function.insts[id];
        let in_body_of_loop = |stmt: Stmt| body.kind(stmt) != StatementKind::Loop || rolled.contains(&stmt);
        let reassigns = body.uses(&just(id)).iter().any(|it| it.writes && body.all_uses(it.slot)[0].inst != id);
        matches!(inst.op, Op::Id(..) | Op::Arguments | Op::Opaque(_) | Op::Call(_) | Op::CallIndirect)
            || inst.args.iter().any(|&arg| body.function.def(arg) == Def::Param(Block::ENTRY))
            || !body.events(&just(id)).is_empty()
            || reassigns && body.owner(id).is_some_and(in_body_of_loop)
    };
    body.spread(Direction::Forward, starts, |_| true).slots
}

struct Blender<'a> {
    body: &'a Body<'a>,
    variable: EntitySet<Slot>,
    names: Vec<String>,
    /// The statements that other arrays have put lines around.
    touched: Vec<Stmt>,
}

impl Blender<'_> {
    fn blend(&mut self, array: &Variable) -> Result<Change, Refusal> {
        let (body, declaration) = (self.body, Declaration::read(self.body, array)?);
        if array.dwords() > limits::REGISTER_ARRAY_DWORDS {
            return Err(body.refuse(
                array.span,
                format_args!(
                    "has more than {} dwords, which no thread has registers for",
                    limits::REGISTER_ARRAY_DWORDS
                ),
            ));
        }
        declaration.check_copyable(body, array)?;
        if body.fusing_variables().contains(array.slot) {
            return Err(refuse_product(body, array));
        }
        let (lifetime, rank) = (body.lifetime(array), declaration.lengths.len());
        let mut by_statement = BTreeMap::<Stmt, Vec<Occurrence>>::new();
        for occurrence in occurrences::find_all(body, array, &body.part(lifetime, lifetime))? {
            let subscripts = occurrence
                .subscripts
                .get(..rank)
                .ok_or_else(|| body.refuse(occurrence.name, "is used as a pointer"))?;
            if subscripts.iter().any(|&index| self.is_variable(index)) {
                by_statement
                    .entry(body.statement_around(occurrence.name).unwrap_or(lifetime))
                    .or_default()
                    .push(occurrence);
            }
        }
        if by_statement.is_empty() {
            return Err(body.refuse(array.span, "is not an array with an index that stays variable"));
        }
        let accesses = count(by_statement.values().map(Vec::len).sum::<usize>(), "access");
        let (mut above, mut below, mut touched) = (Vec::new(), Vec::new(), Vec::new());
        for (&stmt, found) in &by_statement {
            let statement =
                Indexing { body, array, declaration: &declaration, stmt, found, text: own_text(body, stmt) };
            let (around, [before, after], inner) = statement.rewrite(self)?;
            touched.push(around);
            above.extend([before].into_iter().chain(inner));
            below.push(after);
        }
        self.touched.extend(touched);
        // Where statements meet, the inner one closes first, and both close before the next one opens.
        let edits = below.into_iter().rev().chain(above).collect();
        Ok(Change::of(array, edits, format!("turned {accesses} to `{}` into selects", array.name)))
    }

    fn is_variable(&self, index: Span) -> bool {
        let body = self.body;
        let uses = body.statement_around(index).map(|stmt| body.uses(&body.statement(stmt).insts)).unwrap_or_default();
        let text = tokens(body.sources, index);
        let reads = |token: &Token| {
            uses.iter().any(|it| self.variable.contains(it.slot) && body.slot_name(it.slot) == token.text)
        };
        let goes_on = |pair: &[Token]| pair[0].is_name() && ["(", ".", "[", "->"].contains(&pair[1].text);
        text.iter().any(reads) || text.windows(2).any(goes_on)
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        let name = self.body.fresh_name(stem, &self.names);
        self.names.push(name.clone());
        name
    }
}

/// The text and the instructions of a statement, those inside it aside.
fn own_text(body: &Body, stmt: Stmt) -> Phrase {
    let Statement { span, insts, mentions, .. } = body.statement(stmt).clone();
    body.condition(stmt).cloned().unwrap_or(Phrase { span, insts, mentions, exact: true })
}

/// One statement with variable indices into the array.
struct Indexing<'a> {
    body: &'a Body<'a>,
    array: &'a Variable<'a>,
    declaration: &'a Declaration,
    stmt: Stmt,
    found: &'a [Occurrence<'a>],
    text: Phrase,
}

impl Indexing<'_> {
    /// The statement that gets lines around it, those lines, and the edits inside it.
    fn rewrite(&self, blender: &mut Blender) -> Result<(Stmt, [Edit; 2], Vec<Edit>), Refusal> {
        let Indexing { body, array, declaration, .. } = *self;
        let stored = self.check()?;
        let outer = self.mask().filter(|_| stored.is_some()).unwrap_or(self.stmt);
        let is_near = |&other: &Stmt| {
            body.contains(other, outer) || body.contains(outer, other) || body.next_sibling(outer) == Some(other)
        };
        if blender.touched.iter().any(is_near) {
            return Err(body.refuse(
                self.text.span,
                format_args!("lies against another blended array; blend `{}` in a further step", array.name),
            ));
        }
        declaration.check_holds_at(body, array, outer, body.statement(outer).span)?;
        let mut around =
            Around::new(body, outer).ok_or_else(|| body.refuse(self.text.span, "has no place for lines around it"))?;
        let mut edits = Vec::new();
        for (number, occurrence) in self.found.iter().enumerate() {
            let (mut counters, mut tests) = (Vec::new(), Vec::new());
            let (mut each, mut first, mut stem) = (array.name.to_owned(), array.name.to_owned(), "at");
            for (&index, length) in occurrence.subscripts.iter().zip(&declaration.lengths) {
                let text = body.sources.text(index);
                let value = match &tokens(body.sources, index)[..] {
                    [one] if one.is_name() && !self.assigns(one.text) => {
                        stem = one.text;
                        one.text.to_owned()
                    }
                    _ => {
                        let name = blender.fresh_name(&format!("{}_index", array.name));
                        around.before.line(format!("const int {name} = {};", text.trim()));
                        name
                    }
                };
                let counter = Counter::new(body, &counters, length);
                tests.push(format!("{} == {value}", counter.name));
                (each, first) = (format!("{each}[{}]", counter.name), first + "[0]");
                counters.push(counter);
            }
            let (element, test) = (blender.fresh_name(&format!("{}_{stem}", array.name)), tests.join(" && "));
            let is_stored = stored.is_some() && number == 0;
            let declared = format!("{} {element}", declaration.element);
            if is_stored && stored == Some("=") && outer == self.stmt {
                edits.push(replace(occurrence.through(counters.len()), declared));
            } else {
                around.before.line(format!("{declared} = {first};"));
                around.before.repeat(&counters, &format!("{element} = {test} ? {each} : {element};"));
                edits.push(replace(occurrence.through(counters.len()), element.clone()));
            }
            if is_stored {
                around.after.repeat(&counters, &format!("{each} = {test} ? {element} : {each};"));
            }
        }
        Ok((outer, around.finish(), edits))
    }

    /// Gives the token after the first occurrence, where the statement stores to that.
    fn check(&self) -> Result<Option<&str>, Refusal> {
        let Indexing { body, array, text: Phrase { span, ref insts, .. }, .. } = *self;
        let parent = body.statement(self.stmt).parent.unwrap_or(self.stmt);
        let in_head = body.kind(parent) != StatementKind::Block && !body.arms(parent).contains(&self.stmt);
        if in_head || matches!(body.kind(self.stmt), StatementKind::Loop | StatementKind::Switch | StatementKind::Block)
        {
            return Err(body.refuse(
                self.found[0].through(1),
                "is in the head of a loop or switch, which has no room for selects",
            ));
        }
        check_one_entry(body, self.stmt).or_else(|refusal| if self.is_arm() { Ok(()) } else { Err(refusal) })?;
        let all = tokens(body.sources, span);
        for (number, occurrence) in self.found.iter().enumerate() {
            let whole = occurrence.through(self.declaration.lengths.len());
            if occurrence.is_addressed {
                return Err(body.refuse(whole, "has its address taken"));
            }
            if !span.contains(whole) || self.found.get(number + 1).is_some_and(|next| whole.contains(next.name)) {
                return Err(body.refuse(whole, format_args!("has `{}` in its own index, or is in a macro", array.name)));
            }
            occurrence.subscripts[..self.declaration.lengths.len()]
                .iter()
                .try_for_each(|&index| self.check_index(index, &all))?;
        }
        let uses = body.uses_of(array.slot, insts);
        if let Some(call) = uses.iter().find(|it| matches!(body.function.insts[it.inst].op, Op::Call(_))) {
            return Err(body.refuse(body.span_of(call.inst), format_args!("takes `{}` by reference", array.name)));
        }
        // The one store must be the last thing done, to the element that the statement starts with.
        let start =
            all.iter().find(|token| !["++", "--"].contains(&token.text)).filter(|token| token.text == array.name);
        let mut writes = uses.iter().filter(|it| it.writes);
        match (writes.next(), writes.next(), start) {
            (None, ..) => Ok(None),
            (Some(write), None, Some(start))
                if self.is_last(write.inst) && between_commas(&all).len() == 1 && self.stores_to(start, &all) =>
            {
                let end = self.found[0].through(self.declaration.lengths.len()).end;
                Ok(all
                    .iter()
                    .find(|token| token.span.start >= end)
                    .filter(|_| start.span == self.found[0].name)
                    .map(|token| token.text))
            }
            _ => Err(body.refuse(span, format_args!("stores to `{}` in the middle of an expression", array.name))),
        }
    }

    /// Whether the statement is an assignment, an increment or a decrement of what it starts with.
    fn stores_to(&self, start: &Token, all: &[Token]) -> bool {
        let mut depth = 0;
        let mut outside = all.iter().filter(|token| token.span.start > start.span.start).filter(|token| {
            depth += token.nesting();
            depth == 0 && token.text != "]"
        });
        let is_store = |text: &str| {
            ["++", "--"].contains(&text) || text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text)
        };
        let next = outside.find(|token| token.text != "." && !token.is_name()).map_or("", |token| token.text);
        self.body.kind(self.stmt) == StatementKind::Simple && (is_store(next) || next == ";" && is_store(all[0].text))
    }

    fn is_arm(&self) -> bool {
        self.body.statement(self.stmt).parent.is_some_and(|parent| self.body.kind(parent) != StatementKind::Block)
    }

    fn is_last(&self, inst: Inst) -> bool {
        let later = just(inst).end..self.text.insts.end;
        self.body.uses(&later).is_empty() && self.body.events(&later).is_empty()
    }

    fn assigns(&self, name: &str) -> bool {
        self.body.uses(&self.text.insts).iter().any(|it| it.writes && self.body.slot_name(it.slot) == name)
    }

    /// The index is evaluated ahead of its statement, so nothing else in that may come first or skip it.
    fn check_index(&self, index: Span, all: &[Token]) -> Result<(), Refusal> {
        let (body, insts) = (self.body, &self.text.insts);
        let inside = tokens(body.sources, index);
        let times = |tokens: &[Token], name: &str| tokens.iter().filter(|token| token.text == name).count();
        let mut early =
            body.uses(insts).iter().filter(|it| it.writes && !self.is_last(it.inst)).map(|it| body.slot_name(it.slot));
        let shares = early.any(|name| times(&inside, name) > 0 && times(all, name) > times(&inside, name));
        let declares =
            body.declared_in(&just(self.stmt)).iter().any(|&(_, name)| times(&inside, &body.module.symbols[name]) > 0);
        let is_sequenced =
            all.iter().any(|token| ["?", "&&", "||"].contains(&token.text) && !index.contains(token.span));
        let has_effects = body.events(insts).iter().any(|it| it.writes && !self.is_last(it.inst))
            || body.insts(insts).any(|(_, inst)| body.nature(inst) >= Nature::Fixed);
        if shares || declares || !self.is_harmless(&inside) && (is_sequenced || has_effects) {
            return Err(body.refuse(index, "cannot be evaluated ahead of the rest of its statement"));
        }
        Ok(())
    }

    /// Whether an index only does arithmetic that cannot fail, on variables whose uses are all in sight.
    fn is_harmless(&self, index: &[Token]) -> bool {
        const OPERATORS: [&str; 11] = ["+", "-", "*", "&", "|", "^", "~", "<<", ">>", "(", ")"];
        let body = self.body;
        let is_local = |name: &str| body.uses(&self.text.insts).iter().any(|it| body.slot_name(it.slot) == name);
        let is_number = |token: &Token| token.text.starts_with(|it: char| it.is_ascii_digit());
        index.iter().enumerate().all(|(at, token)| match token.text {
            "*" => at > 0 && (index[at - 1].is_name() || is_number(&index[at - 1])),
            "/" | "%" => index.get(at + 1).is_some_and(is_number),
            "(" => at == 0 || !index[at - 1].is_name(),
            name if token.is_name() => is_local(name),
            text => is_number(token) || OPERATORS.contains(&text),
        })
    }

    /// The `if` with no `else` that controls this store alone, where the selects can go around it.
    fn mask(&self) -> Option<Stmt> {
        let body = self.body;
        let mut arm = self.stmt;
        let mut outer = body.statement(arm).parent?;
        if body.kind(outer) == StatementKind::Block && body.children(outer).count() == 1 {
            (arm, outer) = (outer, body.statement(outer).parent?);
        }
        let test = body
            .condition(outer)
            .filter(|_| body.kind(outer) == StatementKind::If && body.children(outer).eq([arm]))?;
        let is_quiet = body.uses(&test.insts).iter().all(|it| !it.writes && it.slot != self.array.slot);
        let is_harmless =
            |it: &Occurrence| it.subscripts.iter().all(|&index| self.is_harmless(&tokens(body.sources, index)));
        let is_declarable = check_one_entry(body, outer).is_ok();
        // The condition may be all that says that an index has been set.
        let is_set = |slot| body.all_uses(slot).iter().any(|it| it.writes && body.precedes(it.inst, test.insts.start));
        let is_ready =
            body.uses(&self.text.insts).iter().all(|it| it.writes || it.slot == self.array.slot || is_set(it.slot));
        (is_quiet && is_ready && is_declarable && self.found.iter().all(is_harmless)).then_some(outer)
    }
}
