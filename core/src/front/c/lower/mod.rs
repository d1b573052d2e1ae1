//! From the syntax tree to the IR: names, types, overloads and templates, then instructions.
//!
//! Everything is lazy. Declarations are only entered under their names; a type, a constant or a
//! function is worked out when a kernel first reaches it, so host code can hold anything. A
//! template is instantiated by walking its tree again with its parameters bound. There is no
//! typed tree: an expression is checked as it is lowered, and one that is needed only for its
//! type or its constant value is lowered into a scratch function.
//!
//! It accepts much that a compiler would reject, and checks no access rights.

mod arithmetic;
mod asm;
mod assertion;
mod assume;
mod bit_field;
mod branch;
mod call;
mod class;
mod comparison;
mod constant;
mod constraint;
mod construct;
mod convert;
mod cost;
mod declarator;
mod declare;
mod deduce;
mod emit;
mod entity;
mod expression;
mod findings;
mod function;
mod guess;
mod head;
mod initialize;
mod instance;
mod interface;
mod intrinsic;
mod kernel;
mod lambda;
mod launch;
mod layout;
mod leniency;
mod lifetime;
mod lookup;
mod loops;
mod mangle;
mod member;
mod names;
mod object_argument;
mod operand;
mod overload;
mod phrase;
mod probe;
mod query;
mod resolve;
mod selector;
mod shader;
mod spelling;
mod statement;
mod subsumption;
mod template;
mod types;
mod unread;
mod variable;
mod vector;

use std::rc::Rc;

use bumpalo::Bump;
use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::assume::Unknowns;
use self::entity::*;
use self::findings::{Basis, Findings};
use self::function::{Frame, Mode, Routine};
use self::lookup::{Scope, ScopeData, ScopeKind};
use self::operand::{Form, Operand, Place};
use self::types::{Kind, Ty};
use super::arguments::Copied;
use super::depth::Depth;
use super::dialect::Dialect;
use super::parse::Parser;
use super::preprocess::{Preprocessed, Skipped};
use super::scalar::Scalar;
use super::syntax::*;
use super::token::{Token, Tokens, sym};
use crate::ir::{self, Args, Def, FuncId, Module, Op, Shape, Space, Type, Value};
use crate::limits;
use crate::options::Options;
use crate::source::{Diagnostic, Sources, Span, Symbol, Symbols};
use crate::target::Target;

/// What a reading is of, and for.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub dialect: Dialect,
    pub target: Target,
    pub copied: &'a Copied,
}

/// The functions, globals and kernels of `text`, and what is wrong with them.
pub fn lower(text: &Preprocessed, setting: Setting) -> Module {
    let arena = Bump::new();
    let mut lowerer = Lowerer::new(&arena, text, setting);
    for (scope, start) in [(Scope::BUILTIN, text.prelude_start), (Scope::GLOBAL, 0)] {
        lowerer.scope = scope;
        let declarations = lowerer.parser.unit(start);
        lowerer.declare_all(declarations);
    }
    lowerer.find_entry_points();
    lowerer.read_kernels(text);
    lowerer.finish()
}

struct Lowerer<'a> {
    arena: &'a Bump,
    symbols: &'a Symbols,
    tokens: &'a [Token],
    skipped: &'a [Skipped],
    setting: Setting<'a>,
    parser: Parser<'a>,
    scopes: PrimaryMap<Scope, ScopeData<'a>>,
    scope: Scope,
    names: names::Names<'a>,
    declared: Declared<'a>,
    known: Known<'a>,
    unknowns: Unknowns,
    leniency: leniency::Leniency,
    shader: shader::Shader<'a>,
    findings: Findings,
    /// All but its functions, which are among the routines until the end.
    module: Module,
    routines: PrimaryMap<FuncId, Routine<'a>>,
    frame: Box<Frame<'a>>,
    frames: u32,
    /// What `auto` stands for in the type that is being resolved.
    auto: Option<Ty<'a>>,
    /// A fault now only rules a candidate out, so nothing unknown is to be assumed.
    on_trial: bool,
    /// A conversion by a constructor is being weighed, and another may not be added to it.
    converting: bool,
    /// A value is being asked for that is not needed, so no unknown name is to get one for its sake.
    only_looking: bool,
    lacks_headers: bool,
    /// Tokens from here to the prelude are of files that only count for their launches.
    companions_start: usize,
    wanted: FxHashMap<Id<'a, Function<'a>>, Vec<kernel::Wanted<'a>>>,
    /// The names of kernels, and of the host templates that lead to them.
    launchers: FxHashSet<Symbol>,
    host_instances: Vec<Id<'a, Instance<'a>>>,
    depth: Depth,
    steps: usize,
    most_steps: usize,
    /// A limit was passed, and everything fails until the statement that passed it is left.
    past_limit: Option<&'a Fault<'a>>,
}

/// Declarations that are not found by their scope.
#[derive(Default)]
struct Declared<'a> {
    kernels: Vec<Id<'a, Function<'a>>>,
    /// The user's functions that are not marked as the device's.
    hosts: Vec<Id<'a, Function<'a>>>,
    /// Class templates with a kernel among their members.
    kernel_classes: Vec<(Id<'a, Template<'a>>, Span)>,
    instantiations: Vec<(&'a FunctionDecl<'a>, Scope)>,
    /// Functions with a body outside any class, by their last name.
    definitions: FxHashMap<Symbol, Vec<(&'a FunctionDecl<'a>, Scope)>>,
    /// Classes and enums that a type defines in passing, by their place in the text.
    inline_types: FxHashMap<(usize, Scope), Entity<'a>>,
    /// Declarations that did not parse, and may be host code.
    unread: Vec<(&'a Fault<'a>, Tokens)>,
}

/// A template and its arguments.
type Applied<'a, T, A> = (Id<'a, T>, &'a [A]);

/// What has been worked out already.
#[derive(Default)]
struct Known<'a> {
    instances: FxHashMap<Applied<'a, Template<'a>, Entity<'a>>, (Entity<'a>, Basis<'a>)>,
    signatures: FxHashMap<Applied<'a, Function<'a>, Option<Entity<'a>>>, Fallible<'a, Id<'a, Instance<'a>>>>,
    verdicts: FxHashMap<Applied<'a, Template<'a>, Entity<'a>>, constraint::Verdict<'a>>,
    specials: FxHashMap<(Id<'a, Class<'a>>, lifetime::Special), bool>,
    /// By the candidates and the types of the arguments, for calls where those are all that counts.
    choices: FxHashMap<overload::PlainCall<'a>, Id<'a, Instance<'a>>>,
    bodies: FxHashMap<u32, Definition<'a>>,
    shapes: FxHashMap<Kind<'a>, Rc<Shape>>,
    leaves: FxHashMap<Kind<'a>, Option<&'a [layout::Leaf]>>,
    declarable: FxHashMap<Kind<'a>, Option<Rc<str>>>,
    plain: FxHashMap<Id<'a, Class<'a>>, bool>,
    objects: object_argument::Objects<'a>,
    strings: FxHashMap<&'a [u8], ir::Global>,
    opaques: FxHashMap<ir::OpaqueData, ir::Opaque>,
}

impl<'a> Lowerer<'a> {
    fn new(arena: &'a Bump, text: &'a Preprocessed, setting: Setting<'a>) -> Lowerer<'a> {
        let mut scopes = PrimaryMap::new();
        let builtin = scopes.push(ScopeData::new(None, ScopeKind::Namespace(None), true));
        scopes.push(ScopeData::new(Some(builtin), ScopeKind::Namespace(None), false));
        Lowerer {
            arena,
            symbols: &text.symbols,
            tokens: &text.tokens,
            skipped: &text.skipped,
            setting,
            parser: Parser::new(arena, &text.symbols, &text.tokens, setting.dialect),
            scopes,
            scope: builtin,
            names: names::Names::default(),
            declared: Declared::default(),
            known: Known::default(),
            unknowns: Unknowns::default(),
            leniency: Default::default(),
            shader: Default::default(),
            findings: Findings::default(),
            module: Module::default(),
            routines: PrimaryMap::new(),
            frame: Frame::new(0, Mode::Unevaluated, String::new(), Span::default()),
            frames: 0,
            auto: None,
            on_trial: false,
            converting: false,
            only_looking: false,
            lacks_headers: !text.assumptions.is_empty(),
            companions_start: text.companions_start.unwrap_or(usize::MAX),
            wanted: FxHashMap::default(),
            launchers: FxHashSet::default(),
            host_instances: Vec::new(),
            depth: Depth::new(),
            steps: 0,
            most_steps: limits::KERNEL_STEPS,
            past_limit: None,
        }
    }

    fn finish(mut self) -> Module {
        self.module.functions = self.routines.into_iter().map(|(_, routine)| routine.into_function()).collect();
        Module { diagnostics: self.findings.reported(), ..self.module }
    }

    fn is_opencl(&self) -> bool {
        self.setting.dialect == Dialect::OpenCl
    }

    fn is_shader(&self) -> bool {
        self.setting.dialect.is_shader()
    }

    fn word(&self, symbol: Symbol) -> &'a str {
        &self.symbols[symbol]
    }

    fn alloc<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    fn id<T>(&self, value: T) -> Id<'a, T> {
        Id(self.alloc(value))
    }

    fn slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(values)
    }

    #[cold]
    fn fault(&self, span: Span, message: &str) -> &'a Fault<'a> {
        self.past_limit.unwrap_or_else(|| self.alloc(Fault { span, message: self.arena.alloc_str(message) }))
    }

    fn fail<T>(&self, span: Span, message: impl AsRef<str>) -> Fallible<'a, T> {
        Err(self.fault(span, message.as_ref()))
    }

    fn limit_passed(&mut self, span: Span, message: &str) -> &'a Fault<'a> {
        self.past_limit.insert(self.fault(span, message))
    }

    fn is_builtin(&self, span: Span) -> bool {
        self.setting.sources[span.file].builtin
    }

    /// Runs `work` one level deeper.
    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Fallible<'a, T>) -> Fallible<'a, T> {
        if self.past_limit.is_some() || !self.depth.enter(limits::TEMPLATE_DEPTH) {
            return Err(self.too_deep(span));
        }
        let result = work(self);
        self.depth.leave();
        result
    }

    /// The same for a step that takes as much of the browser's stack as several `levels`.
    fn nested_by<T>(
        &mut self,
        levels: usize,
        span: Span,
        work: impl FnOnce(&mut Self) -> Fallible<'a, T>,
    ) -> Fallible<'a, T> {
        self.depth.levels += levels - 1;
        let result = self.nested(span, work);
        self.depth.levels -= levels - 1;
        result
    }

    #[cold]
    fn too_deep(&mut self, span: Span) -> &'a Fault<'a> {
        let limit = limits::TEMPLATE_DEPTH;
        let message =
            format!("templates, constants and expressions nest deeper than the limit of {limit}, or of the stack");
        self.limit_passed(span, &message)
    }

    /// Gives the next kernel, or the search for launches, its own allowance of steps.
    fn start_budget(&mut self) {
        let for_one = self.steps.saturating_add(limits::KERNEL_STEPS + self.tokens.len());
        self.most_steps = for_one.min(limits::FILE_STEPS + 4 * self.tokens.len());
    }

    /// Counts work that templates and initialisers can multiply beyond the size of the text.
    fn charge(&mut self, steps: usize, span: Span) -> Fallible<'a, ()> {
        if steps > self.most_steps.saturating_sub(self.steps) {
            let (one, all) = (limits::KERNEL_STEPS, limits::FILE_STEPS);
            let message = format!(
                "templates and constants take more than the limit of {one} steps for a kernel, or {all} for all"
            );
            return Err(self.limit_passed(span, &message));
        }
        self.steps += steps;
        Ok(())
    }

    /// Runs `work` to see whether it can be done. If not, nothing that it assumed is kept.
    fn trial<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<'a, T>) -> Fallible<'a, T> {
        let outer = std::mem::replace(&mut self.on_trial, true);
        let (result, basis) = self.tracked(work);
        self.on_trial = outer;
        result.inspect(|_| self.rest_on(basis))
    }

    /// What `cell` holds, which `work` gives the first time.
    fn once<T: Copy>(
        &mut self,
        cell: &Once<'a, T>,
        span: Span,
        work: impl FnOnce(&mut Self) -> Fallible<'a, T>,
    ) -> Fallible<'a, T> {
        let (result, basis) = match cell.0.get() {
            Progress::Done(value, basis) => (Ok(value), basis),
            Progress::Started => return self.fail(span, "this is defined in terms of itself"),
            Progress::NotStarted => {
                cell.0.set(Progress::Started);
                let outer = (self.auto.take(), std::mem::take(&mut self.converting));
                let (result, basis) = self.tracked(|this| this.nested(span, work));
                (self.auto, self.converting) = outer;
                cell.0.set(result.map_or(Progress::NotStarted, |value| Progress::Done(value, basis)));
                (result, basis)
            }
        };
        self.rest_on(basis);
        result
    }
}
