//! A function's body: its scopes, labels and branches, with one statement for each instruction.

use rustc_hash::{FxHashMap, FxHashSet};

use super::registers::{Meaning, RegisterKey};
use super::syntax::{Instruction, Item, Operand, Routine, Variable};
use super::types::Opcode;
use super::{Outer, global};
use crate::ir::*;
use crate::limits::PTX_SCOPES;
use crate::source::{Assumption, Diagnostic, Span};

/// The error is a message about the statement in hand.
pub type Lowered<T> = Result<T, String>;

#[derive(Default)]
pub struct Scope<'a> {
    pub names: FxHashMap<&'a str, Meaning<'a>>,
    /// `%r` for `%r<8>`.
    pub families: FxHashMap<&'a str, Meaning<'a>>,
    statement: Option<Stmt>,
}

pub struct Lowerer<'a, 'm> {
    pub builder: Builder,
    pub module: &'m mut Module,
    pub outer: &'m mut Outer<'a>,
    pub routine: &'a Routine<'a>,
    pub scopes: Vec<Scope<'a>>,
    pub registers: FxHashMap<RegisterKey, (Value, Type)>,
    /// Registers that were given a 32-bit pointer's type and then something else. The function is
    /// lowered again, with those as `never_short`.
    pub too_short: Vec<RegisterKey>,
    never_short: Option<&'m FxHashSet<RegisterKey>>,
    /// The kernel's parameters that are pointers, by their variable and their offset in it.
    pub pointer_parameters: FxHashMap<(Value, i32), Type>,
    /// The flag that `add.cc` leaves for `addc`.
    pub carry: Option<Value>,
    /// Loads that are marked `.nc`: nothing writes their memory while the kernel runs.
    pub unchanging: FxHashSet<Inst>,
    pub assumptions: Vec<Assumption>,
    pub diagnostics: Vec<Diagnostic>,
    pub span: Span,
}

impl<'a, 'm> Lowerer<'a, 'm> {
    /// With no `never_short`, no register is shortened.
    pub fn new(
        module: &'m mut Module,
        outer: &'m mut Outer<'a>,
        routine: &'a Routine<'a>,
        never_short: Option<&'m FxHashSet<RegisterKey>>,
    ) -> Lowerer<'a, 'm> {
        Lowerer {
            builder: Builder::new(crate::front::compiled::plain_name(routine.name), routine.span),
            module,
            outer,
            routine,
            scopes: vec![Scope::default()],
            registers: FxHashMap::default(),
            too_short: Vec::new(),
            never_short,
            pointer_parameters: FxHashMap::default(),
            carry: None,
            unchanging: FxHashSet::default(),
            assumptions: Vec::new(),
            diagnostics: Vec::new(),
            span: routine.span,
        }
    }

    pub fn may_shorten(&self, key: RegisterKey) -> bool {
        self.never_short.is_some_and(|keys| !keys.contains(&key))
    }

    pub fn body(&mut self) {
        let items = &self.routine.body;
        let mut labels = labels_by_scope(items).into_iter();
        for (item, span) in items {
            self.span = *span;
            match item {
                Item::Open if self.scopes.len() > PTX_SCOPES => {
                    let message = format!("more than {PTX_SCOPES} scopes are inside each other");
                    self.diagnostics.push(Diagnostic::error(*span, message));
                    return (1..self.scopes.len()).for_each(|_| self.close());
                }
                Item::Open => self.open(labels.next().unwrap_or_default()),
                Item::Close => self.close(),
                Item::Label(name) => self.label(name),
                Item::Targets(..) => {}
                Item::Declaration(variables) => self.declaration(variables),
                Item::Instruction(instruction) => self.statement(instruction),
                Item::NoUnroll => self.builder.function.blocks[self.builder.block].unroll = Unroll::By(1),
                Item::Unread => {
                    let statement = self.begin(StatementKind::Unread, &[]);
                    self.unread();
                    self.builder.end_statement(statement);
                }
            }
        }
    }

    fn mentioned(&self) -> u32 {
        self.builder.outline.mentions.len() as u32
    }

    fn mention(&mut self, operand: &Operand) {
        match operand {
            Operand::Name(name, _) | Operand::Not(name) => {
                let symbol = self.module.symbols.intern(name.split('.').next().unwrap_or(name));
                self.builder.outline.mentions.push(symbol);
            }
            Operand::Group(members) | Operand::Address(members) => members.iter().for_each(|it| self.mention(it)),
            Operand::Integer(_) | Operand::Single(_) | Operand::Double(_) => {}
        }
    }

    fn begin(&mut self, kind: StatementKind, operands: &[Operand]) -> Stmt {
        let first = self.mentioned();
        operands.iter().for_each(|operand| self.mention(operand));
        self.builder.begin_statement(kind, self.span, first..self.mentioned())
    }

    fn end(&mut self, statement: Stmt) {
        self.builder.outline.statements[statement].mentions.end = self.mentioned();
        self.builder.end_statement(statement);
    }

    fn open(&mut self, labels: Labels<'a>) {
        let statement = Some(self.begin(StatementKind::Block, &[]));
        let mut meaning =
            |targets: Option<_>| targets.map_or_else(|| Meaning::Label(self.builder.new_block()), Meaning::Targets);
        let names = labels.into_iter().map(|(name, targets)| (name, meaning(targets))).collect();
        self.scopes.push(Scope { names, statement, ..Scope::default() });
    }

    fn close(&mut self) {
        let Some(statement) = self.scopes.last().and_then(|scope| scope.statement) else { return };
        self.builder.outline.statements[statement].span.end = self.span.end;
        self.end(statement);
        if self.scopes.len() == 2 {
            self.builder.at(self.span);
            let exit = self.return_exit();
            self.builder.exit(exit, self.builder.block);
        }
        self.scopes.pop();
    }

    /// A label that only the debugger knows starts no block.
    fn label(&mut self, name: &str) {
        let statement = self.begin(StatementKind::Label, &[]);
        if let Some(Meaning::Label(block)) = self.scopes.last().and_then(|scope| scope.names.get(name).copied()) {
            match self.builder.function.blocks[block].exit == Exit::Unreachable && block != self.builder.block {
                true => self.builder.exit(Exit::Jump(block.into()), block),
                false => self.diagnostics.push(Diagnostic::error(self.span, format!("`{name}` is a label already"))),
            }
        }
        self.builder.end_statement(statement);
    }

    fn declaration(&mut self, variables: &'a [Variable<'a>]) {
        let statement = self.begin(StatementKind::Declaration, &[]);
        for variable in variables {
            let meaning = match variable.space() {
                _ if variable.is("reg") => Meaning::Registers(variable, Some(statement)),
                Some(space @ (Space::Shared | Space::Global | Space::Constant)) => {
                    let global = *self
                        .outer
                        .inner_globals
                        .entry(variable.span)
                        .or_insert_with(|| self.module.globals.push(global(variable, space)));
                    Meaning::Address(self.builder.function.pooled(Type::Ptr(space), Def::Global(global)))
                }
                _ => Meaning::Address(self.slot(variable, variable.shape())),
            };
            if !variable.is("reg") {
                self.builder.declare(self.module.symbols.intern(variable.name));
            }
            self.bind(variable, meaning);
        }
        self.builder.end_statement(statement);
    }

    pub fn slot(&mut self, variable: &Variable, shape: std::rc::Rc<Shape>) -> Value {
        let (name, depth) = (Some(variable.name.into()), self.scopes.len() as u32);
        self.builder.function.add_slot(SlotData { name, shape, span: variable.span, depth })
    }

    pub fn bind(&mut self, variable: &Variable<'a>, meaning: Meaning<'a>) {
        let Some(scope) = self.scopes.last_mut() else { return };
        let names = if variable.numbered.is_some() { &mut scope.families } else { &mut scope.names };
        names.insert(variable.name, meaning);
    }

    fn statement(&mut self, instruction: &'a Instruction<'a>) {
        let opcode = Opcode::new(instruction.opcode);
        let kind = match opcode.base {
            "bra" | "brx" | "ret" | "exit" | "trap" => StatementKind::Jump,
            // Registers are written, or given up, behind the code's back until these have run.
            "wgmma" | "setmaxnreg" => StatementKind::Context,
            "tcgen05" if opcode.modifiers.iter().any(|word| word.starts_with("wait")) => StatementKind::Context,
            _ => StatementKind::Simple,
        };
        let is_branch = kind == StatementKind::Jump && instruction.guard.is_some();
        let statement = self.begin(if is_branch { StatementKind::If } else { kind }, &[]);
        let lowered = match &instruction.guard {
            Some((guard, span)) => self.guarded(statement, (guard, *span), &opcode, &instruction.operands),
            None => {
                instruction.operands.iter().for_each(|operand| self.mention(operand));
                self.operation(&opcode, &instruction.operands)
            }
        };
        if let Err(message) = lowered {
            self.diagnostics.push(Diagnostic::error(self.span, format!("`{}`: {message}", opcode.text)));
            self.builder.outline.statements[statement].kind = StatementKind::Unread;
            self.unread();
        }
        self.end(statement);
    }

    /// `@p bra L` is an `if` around a jump. Any other guarded instruction is one statement that branches inside.
    fn guarded(
        &mut self,
        statement: Stmt,
        (guard, span): (&'a Operand<'a>, Span),
        opcode: &Opcode,
        operands: &'a [Operand<'a>],
    ) -> Lowered<()> {
        let (first_inst, first_mention) = (self.builder.function.insts.next_key(), self.mentioned());
        self.mention(guard);
        let holds = self.read(guard, Type::Bool)?;
        let insts = first_inst..self.builder.function.insts.next_key();
        let condition = Phrase { span, insts, mentions: first_mention..self.mentioned(), exact: true };
        let (then, after) = (self.builder.new_block(), self.builder.new_block());
        self.builder.exit(Exit::Branch(holds, [then.into(), after.into()]), then);
        let lowered;
        if self.builder.outline.statements[statement].kind == StatementKind::If {
            self.builder.outline.conditions.push((statement, condition));
            let whole = std::mem::replace(
                &mut self.span,
                Span { start: span.end, ..self.builder.outline.statements[statement].span },
            );
            let jump = self.begin(StatementKind::Jump, operands);
            lowered = self.operation(opcode, operands);
            self.builder.end_statement(jump);
            self.span = whole;
        } else {
            operands.iter().for_each(|operand| self.mention(operand));
            lowered = self.operation(opcode, operands);
            let insts = condition.insts.end..self.builder.function.insts.next_key();
            self.builder.outline.operands.push(ConditionalOperand { insts, condition, when: true });
        }
        self.builder.exit(Exit::Jump(after.into()), after);
        lowered
    }

    fn operation(&mut self, opcode: &Opcode, operands: &'a [Operand<'a>]) -> Lowered<()> {
        let exit = match (opcode.base, operands) {
            ("bra", [target]) => Exit::Jump(self.target(target)?.into()),
            ("brx", [index, Operand::Name(table, _)]) => return self.indexed_branch(index, table),
            ("bra" | "brx", _) => return Err("expected a label".to_owned()),
            ("ret", _) => self.return_exit(),
            ("exit", _) if self.routine.is_kernel => self.return_exit(),
            ("exit" | "trap", _) => {
                let op = self.opaque(opcode.base, OpaqueKind::Intrinsic, Effects::ANY, Spread::Uniform);
                self.builder.effect(op, &[]);
                Exit::Unreachable
            }
            ("call", _) => return self.call(operands),
            _ => {
                let exact = self.arithmetic(opcode, operands)?
                    || self.memory(opcode, operands)?
                    || self.warp(opcode, operands)?;
                return if exact { Ok(()) } else { self.by_effects(opcode, operands) };
            }
        };
        let next = self.builder.new_block();
        self.builder.exit(exit, next);
        Ok(())
    }

    fn target(&self, label: &Operand) -> Lowered<Block> {
        let Operand::Name(name, 0) = label else { return Err("expected a label".to_owned()) };
        match self.meaning(name) {
            Some(Meaning::Label(block)) => Ok(block),
            _ => Err(format!("there is no label `{name}` here")),
        }
    }

    fn indexed_branch(&mut self, index: &'a Operand<'a>, table: &str) -> Lowered<()> {
        let Some(Meaning::Targets(targets)) = self.meaning(table) else {
            return Err(format!("`{table}` is no list of branch targets"));
        };
        let index = self.read(index, Type::I32)?;
        for (target, number) in targets.iter().zip(0..) {
            let (target, next) = (self.target(target)?, self.builder.new_block());
            let number = self.constant(Type::I32, number);
            let chosen = self.compare(Compare::Eq, index, number);
            self.builder.exit(Exit::Branch(chosen, [target.into(), next.into()]), next);
        }
        let next = self.builder.new_block();
        self.builder.exit(Exit::Unreachable, next);
        Ok(())
    }

    fn unread(&mut self) {
        let op = self.opaque("text that was not read", OpaqueKind::Unknown, Effects::ANY, Spread::Divergent);
        self.builder.effect(op, &[]);
    }

    pub fn opaque(&mut self, name: &str, kind: OpaqueKind, effects: Effects, spread: Spread) -> Op {
        let known = self.outer.opaques.get(name).copied();
        Op::Opaque(known.unwrap_or_else(|| {
            let id = self.module.opaques.push(OpaqueData { name: name.to_owned(), kind, effects, spread });
            *self.outer.opaques.entry(name.to_owned()).or_insert(id)
        }))
    }
}

type Labels<'a> = Vec<(&'a str, Option<&'a [Operand<'a>]>)>;

/// For each scope in the order in which they open: the labels that are branched to, and the lists of targets.
fn labels_by_scope<'a>(items: &'a [(Item<'a>, Span)]) -> Vec<Labels<'a>> {
    let named = items.iter().flat_map(|(item, _)| match item {
        Item::Instruction(instruction) if instruction.opcode.starts_with("bra") => &instruction.operands[..],
        Item::Targets(_, targets) => targets,
        _ => &[],
    });
    let targets: FxHashSet<&str> =
        named.filter_map(|it| if let Operand::Name(name, _) = it { Some(*name) } else { None }).collect();
    let (mut scopes, mut open) = (Vec::<Labels>::new(), Vec::new());
    for (item, _) in items {
        match (item, open.last().copied()) {
            (Item::Open, _) => {
                open.push(scopes.len());
                scopes.push(Vec::new());
            }
            (Item::Close, _) => _ = open.pop(),
            (Item::Label(name), Some(scope)) if targets.contains(name) => scopes[scope].push((name, None)),
            (Item::Targets(name, targets), Some(scope)) => scopes[scope].push((name, Some(targets))),
            _ => {}
        }
    }
    scopes
}
