//! The second pass over a listing: where each kernel and function starts, and where control goes.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Routine;
use super::decode::{Decoder, Machine};
use super::instruction::*;
use super::lines::{Label, Line, Lines};
use super::opcode::Opcode;
use super::operands::{Operands, number, split_word};
use super::register::{Access, Bank, Register, Role};
use crate::source::{Assumption, Diagnostic, FileId, Fix, Span};
use crate::target::Target;

/// The scratch descriptor gets its wave's offset within this many instructions of a kernel's start.
const PROLOGUE: usize = 64;

/// A routine before it is decoded.
pub struct Extent<'a> {
    pub label: Option<&'a Label<'a>>,
    pub code: Range<usize>,
}

fn is(line: &Line, prefix: &str) -> bool {
    line.mnemonic.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn is_padding(line: &Line) -> bool {
    ["s_nop", "s_code_end", "v_illegal", ".long"].iter().any(|prefix| is(line, prefix))
        || line.comment.ends_with(": 00000000")
}

fn never_falls_through(line: &Line) -> bool {
    ["s_endpgm", "s_branch", "s_setpc"].iter().any(|prefix| is(line, prefix))
}

fn is_local(name: &str) -> bool {
    let numbered =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()));
    name == "disasm"
        || name.starts_with(".L")
        || name.starts_with("label_")
        || ["", "BB", "L", "_L"].into_iter().any(numbered)
}

/// A label starts a routine if it is declared to, or if nothing branches or falls to it.
pub fn extents<'a>(lines: &'a Lines<'a>) -> Vec<Extent<'a>> {
    let branches = lines.code.iter().filter(|line| is(line, "s_branch") || is(line, "s_cbranch"));
    let targets: FxHashSet<&str> = branches.map(|line| line.operands.trim()).collect();
    let mut extents = vec![Extent { label: None, code: 0..lines.code.len() }];
    for label in lines.labels.iter().filter(|label| label.at < lines.code.len()) {
        let Some(last) = extents.last_mut() else { break };
        let above = || lines.code[last.code.start..label.at].iter().rev().find(|line| !is_padding(line));
        let declared = lines.functions.contains(label.name);
        let free = || !is_local(label.name) && !targets.contains(label.name);
        // RADV names no shader, but numbers each one's blocks from zero.
        let restarts = label.name == "BB0" && label.at > last.code.start;
        if declared || restarts || free() && (label.is_heading || above().is_none_or(never_falls_through)) {
            last.code.end = label.at;
            extents.push(Extent { label: (!restarts).then_some(label), code: label.at..lines.code.len() });
        }
    }
    for extent in &mut extents {
        let code = &lines.code[extent.code.clone()];
        let last = code.iter().rposition(|line| !is_padding(line)).filter(|&last| never_falls_through(&code[last]));
        extent.code.end = last.map_or(extent.code.end, |last| extent.code.start + last + 1);
    }
    // A disassembler gives the padding at the end of a section a heading of its own.
    let only_pads = |extent: &Extent| extent.label.is_some() && lines.code[extent.code.clone()].iter().all(is_padding);
    extents.retain(|extent| !extent.code.is_empty() && !only_pads(extent));
    extents
}

/// The wave size that the code shows, by the width at which it handles EXEC.
pub fn wave_of(code: &[Line]) -> Option<u32> {
    code.iter().filter(|line| is(line, "s_")).find_map(|line| {
        let whole = || line.operands.split(',').any(|operand| operand.trim() == "exec");
        if line.mnemonic.ends_with("exec_b32") {
            Some(32)
        } else {
            (line.mnemonic.ends_with("exec_b64") || line.mnemonic.ends_with("_b64") && whole()).then_some(64)
        }
    })
}

/// A compiler spills only once it has used all the registers that some number of waves allows. A
/// function also saves its caller's.
fn may_spill(routine: &Routine) -> bool {
    let vgprs =
        routine.instructions.iter().flat_map(|it| &it.accesses).filter(|access| access.first.bank() == Bank::Vector);
    let used = vgprs.map(|access| access.first.number() + u32::from(access.count)).max().unwrap_or(0);
    let target = routine.target;
    let budget = |waves| target.registers_for_waves(waves).min(target.addressable_vgprs());
    // Before gfx90a, one register is kept back for copies between AGPRs.
    !routine.is_kernel() || (1..=target.gpu.max_waves).any(|waves| (used..=used + 1).contains(&budget(waves)))
}

/// What the routines of one listing share while they are decoded.
pub struct Context<'a> {
    pub lines: &'a Lines<'a>,
    pub diagnostics: Vec<Diagnostic>,
    opcodes: FxHashMap<&'a str, Opcode>,
    routine_by_name: FxHashMap<&'a str, u32>,
    routine_by_address: FxHashMap<u64, u32>,
    marks_spills: bool,
}

/// A code address that a pair of SGPRs has been given.
#[derive(Clone, Copy)]
enum Pointer {
    /// Straight from `s_getpc_b64`, with that instruction's end if it is known.
    Here(Option<u64>),
    Instruction(u32),
    Routine(u32),
}

impl<'a> Context<'a> {
    pub fn new(lines: &'a Lines<'a>, extents: &[Extent<'a>]) -> Context<'a> {
        let numbered = || extents.iter().zip(0..);
        Context {
            lines,
            diagnostics: Vec::from_iter(lines.refusal.clone()),
            opcodes: FxHashMap::default(),
            routine_by_name: numbered().filter_map(|(it, index)| Some((it.label?.name, index))).collect(),
            routine_by_address: numbered()
                .filter_map(|(it, index)| Some((lines.code[it.code.start].address?, index)))
                .collect(),
            marks_spills: !lines.functions.is_empty() && lines.code.iter().any(|line| line.comment.contains("Folded")),
        }
    }

    pub fn decode(&mut self, extent: &Extent, routine: &mut Routine) {
        let lines = self.lines;
        let code = &lines.code[extent.code.clone()];
        let first_label = lines.labels.partition_point(|label| label.at < extent.code.start);
        let labels = lines.labels[first_label..].iter().take_while(|label| label.at <= extent.code.end);
        // A label after the last instruction may be the next routine's, and then must not hide one of this.
        let labels = labels
            .clone()
            .filter(|label| label.at == extent.code.end)
            .chain(labels.filter(|label| label.at < extent.code.end));
        let mut pass = Pass {
            labels: labels.map(|label| (label.name, (label.at - extent.code.start) as u32)).collect(),
            context: self,
            code,
            first: extent.code.start,
            pointers: FxHashMap::default(),
            scratch_descriptor: None,
            indexing: None,
            unknown: FxHashSet::default(),
            routine,
        };
        pass.routine.instructions.reserve(code.len());
        code.iter().for_each(|line| pass.instruction(line));
        self.mark_undefined(extent.code.clone(), &mut routine.instructions);
        if !self.marks_spills && routine.facts.vgpr_spills.is_none() && !may_spill(routine) {
            for instruction in &mut routine.instructions {
                if let Action::Memory(Memory { scratch: Some(scratch), .. }) = &mut instruction.action {
                    *scratch = Scratch::Data;
                }
            }
        }
    }

    /// An `implicit-def` becomes a write by a neighbour that runs under the same EXEC.
    fn mark_undefined(&self, code: Range<usize>, instructions: &mut [Instruction]) {
        let all = &self.lines.undefined;
        for mark in all[all.partition_point(|mark| mark.at < code.start)..].iter().take_while(|mark| mark.at < code.end)
        {
            let next = mark.at - code.start;
            let quiet = |at: &usize| instructions[*at].control == Control::Next && !instructions[*at].writes_exec();
            let above = next.checked_sub(1).filter(|_| !mark.starts_block).filter(quiet);
            let labelled = self.lines.labels.binary_search_by_key(&mark.at, |label| label.at).is_ok();
            let Some(at) = above.or((mark.starts_block || !labelled).then_some(next)) else { continue };
            let names = split_word(mark.registers.trim_start()).0.trim_start_matches('$').split('_');
            let registers = names.filter_map(|name| {
                let (bank, number) = name.split_once("gpr")?;
                let bank = [("v", Bank::Vector), ("a", Bank::Accumulator), ("s", Bank::Scalar)]
                    .into_iter()
                    .find(|it| it.0 == bank)?;
                Register::numbered(bank.1, number.parse().ok()?)
            });
            instructions[at].accesses.extend(registers.map(|register| Access::whole(register, 1, Role::Undefine)));
        }
    }
}

struct Pass<'a, 'b> {
    context: &'b mut Context<'a>,
    code: &'a [Line<'a>],
    /// The number of its first instruction in the listing.
    first: usize,
    labels: FxHashMap<&'a str, u32>,
    pointers: FxHashMap<Register, Pointer>,
    scratch_descriptor: Option<Register>,
    /// Between `s_set_gpr_idx_on` and `_off`: whether M0 offsets the destination and the first source.
    indexing: Option<(bool, bool)>,
    unknown: FxHashSet<&'a str>,
    routine: &'b mut Routine,
}

impl<'a> Pass<'a, '_> {
    fn assume(&mut self, span: Span, message: String) {
        self.routine.assumptions.push(Assumption { span, message, fix: Fix::Nothing });
    }

    fn instruction(&mut self, line: &'a Line<'a>) {
        let mut out = Instruction {
            span: Span::new(FileId::MAIN, line.range.clone()),
            unit: Unit::Unknown,
            accesses: Default::default(),
            control: Control::Next,
            action: Action::None,
            source: line.source,
        };
        let dual = is(line, "v_dual").then(|| line.operands.split_once("::")).flatten();
        let operands = self.operation(line.mnemonic, dual.map_or(line.operands, |(first, _)| first), &mut out);
        if let Some((mnemonic, operands)) = dual.map(|(_, second)| split_word(second.trim_start())) {
            self.operation(mnemonic, operands, &mut out);
        }
        match out.unit {
            Unit::Branch => out.control = self.control(line, &operands, out.span),
            Unit::Scalar | Unit::Other => self.scalar(line, &operands),
            Unit::VectorLoad | Unit::VectorStore => self.scratch(line, &operands, &mut out),
            Unit::Vector => self.index(&operands, &mut out),
            _ => {}
        }
        self.routine.instructions.push(out);
    }

    fn operation(&mut self, mnemonic: &'a str, text: &'a str, out: &mut Instruction) -> Operands<'a> {
        let operands = Operands::new(text, self.context.lines.assignments.at(self.first + self.here()));
        let opcode =
            self.context.opcodes.entry(mnemonic).or_insert_with(|| Opcode::new(&mnemonic.to_ascii_lowercase()));
        let Target { gpu, wave, .. } = self.routine.target;
        Decoder { opcode, operands: &operands, machine: Machine { generation: gpu.generation, wave }, out }.decode();
        if opcode.form.is_none() && self.unknown.insert(mnemonic) {
            let message = match mnemonic {
                "" | ".long" => "the disassembler could not decode this word; taken to touch no register".to_owned(),
                _ => format!("`{mnemonic}` is not known; taken to read all its operands and to change the first"),
            };
            self.assume(out.span, message);
        }
        if let Some(text) = operands.malformed {
            self.context.diagnostics.push(Diagnostic::error(out.span, format!("`{text}` is not a register")));
        }
        operands
    }

    fn here(&self) -> usize {
        self.routine.instructions.len()
    }

    fn at_address(&self, address: u64) -> Option<u32> {
        self.code.binary_search_by_key(&Some(address), |line| line.address).ok().map(|at| at as u32)
    }

    /// A branch names a label, or counts dwords from its own end.
    fn target(&self, line: &Line, text: &str) -> Option<u32> {
        self.labels.get(text.trim_matches(['<', '>'])).copied().or_else(|| {
            let dwords = i64::from(number(text)? as i16);
            self.at_address(line.address?.checked_add_signed(4 + 4 * dwords)?)
        })
    }

    fn control(&mut self, line: &Line, operands: &Operands, span: Span) -> Control {
        let pointer = |operand| operands.tuple(operand).and_then(|tuple| self.pointers.get(&tuple.first)).copied();
        let last = operands.texts.last().copied().unwrap_or_default();
        let mnemonic = line.mnemonic.to_ascii_lowercase();
        let condition = match mnemonic.trim_end_matches("_b64") {
            "s_swappc" if let Some(Pointer::Routine(callee)) = pointer(1) => return Control::Call(Some(callee)),
            "s_swappc" => return Control::Call(None),
            "s_call" => return Control::Call(self.context.routine_by_name.get(last).copied()),
            "s_setpc" => {
                let returns = operands.tuple(0).map(|tuple| tuple.first) == Register::numbered(Bank::Scalar, 30);
                return match pointer(0) {
                    Some(Pointer::Instruction(target)) => Control::Jump(target),
                    Some(Pointer::Routine(callee)) if !returns => Control::TailCall(Some(callee)),
                    Some(Pointer::Here(_)) if !returns => Control::TailCall(None),
                    _ => Control::Return,
                };
            }
            "s_branch" => None,
            "s_cbranch_execz" => Some(Condition::Empty(Register::EXEC)),
            "s_cbranch_execnz" => Some(Condition::NotEmpty(Register::EXEC)),
            "s_cbranch_vccz" => Some(Condition::Empty(Register::VCC)),
            "s_cbranch_vccnz" => Some(Condition::NotEmpty(Register::VCC)),
            other if other.starts_with("s_endpgm") => return Control::End,
            _ => Some(Condition::Other),
        };
        let target = self.target(line, last).unwrap_or_else(|| {
            self.assume(span, format!("the target `{last}` is not in the listing; taken to read no register"));
            self.code.len() as u32
        });
        condition.map_or(Control::Jump(target), |condition| Control::Branch(condition, target))
    }

    /// Follows the few scalar idioms that matter: code addresses, the scratch descriptor, indexing.
    fn scalar(&mut self, line: &Line, operands: &Operands) {
        if is(line, "s_set_gpr_idx_o") {
            let mode = |name, bit: i64| operands.has(name) || operands.constant(1).is_some_and(|mode| mode & bit != 0);
            self.indexing = is(line, "s_set_gpr_idx_on").then(|| (mode("DST", 8), mode("SRC0", 1)));
        }
        let Some(destination) = operands.tuple(0).map(|tuple| tuple.first) else { return };
        let source = operands.tuple(1).map(|tuple| tuple.first);
        let adds = is(line, "s_add_u32") || is(line, "s_add_co_u32");
        if adds && source == Some(destination) && operands.tuple(2).is_some() && self.here() < PROLOGUE {
            self.scratch_descriptor =
                self.scratch_descriptor.or(self.holds_first_argument(destination).then_some(destination));
        }
        let pointer = match source.and_then(|source| self.pointers.get(&source).copied()) {
            _ if is(line, "s_getpc") => Some(Pointer::Here(line.address.and_then(|address| address.checked_add(4)))),
            Some(Pointer::Here(end)) if adds => Some(self.displaced(end, operands).unwrap_or(Pointer::Here(None))),
            Some(pointer) if is(line, "s_mov_b") => Some(pointer),
            _ => None,
        };
        if let Some(Pointer::Routine(callee)) = pointer.filter(|_| adds) {
            self.routine.callees.push(callee);
        }
        match pointer {
            Some(pointer) => _ = self.pointers.insert(destination, pointer),
            None if !self.pointers.is_empty() && !is(line, "s_cmp") => _ = self.pointers.remove(&destination),
            None => {}
        }
    }

    /// Whether `register` still has what `s0` had at the start, where a kernel finds its scratch descriptor.
    fn holds_first_argument(&self, register: Register) -> bool {
        let first = Register::numbered(Bank::Scalar, 0);
        let writes = |access: &Access| access.role != Role::Read && access.registers().any(|it| it == register);
        let writer = self.routine.instructions.iter().rfind(|instruction| instruction.accesses.iter().any(writes));
        match writer.map(|it| it.action) {
            None => Some(register) == first,
            Some(Action::Mask(op)) => {
                op.logic == Logic::COPY && Some(op.sources[0]) == first.map(|it| MaskSource::Place(it.into()))
            }
            Some(_) => false,
        }
    }

    /// `foo@rel32@lo+4`, `(.LBB0_7-.Lpost_getpc0)&4294967295`, or a disassembler's plain number.
    fn displaced(&self, end: Option<u64>, operands: &Operands) -> Option<Pointer> {
        let text = operands.texts.get(2)?;
        let symbol = text.split_once('@').map_or(split_word(text.trim_start_matches('(')).0, |(symbol, _)| symbol);
        let address = || end?.checked_add_signed((operands.constant(2)? as i32).into());
        let context = &self.context;
        let routine = context.routine_by_name.get(symbol).or_else(|| context.routine_by_address.get(&address()?));
        let instruction = || self.labels.get(symbol).copied().or_else(|| self.at_address(address()?));
        routine.map(|&routine| Pointer::Routine(routine)).or_else(|| instruction().map(Pointer::Instruction))
    }

    fn scratch(&mut self, line: &Line, operands: &Operands, out: &mut Instruction) {
        let Action::Memory(memory) = &mut out.action else { return };
        let marked = line.comment.contains("Folded Spill") || line.comment.contains("Folded Reload");
        let stack_offset = operands.tuple(3).is_some_and(|tuple| matches!(tuple.first.number(), 32 | 33));
        let descriptor = operands.tuple(2).map(|tuple| tuple.first);
        let on_stack = stack_offset && descriptor == Register::numbered(Bank::Scalar, 0);
        let through_buffer =
            is(line, "buffer_") && (on_stack || descriptor.is_some() && descriptor == self.scratch_descriptor);
        if marked || through_buffer || is(line, "scratch_") {
            let fixed = operands.tuples.iter().filter(|tuple| tuple.first.is_per_lane()).count() == 1;
            let guessed = fixed && !self.context.marks_spills && self.routine.facts.vgpr_spills != Some(0);
            memory.scratch = Some(if marked || guessed { Scratch::Spill } else { Scratch::Data });
        }
    }

    /// gfx9 indexes registers by a mode that applies to the moves after it.
    fn index(&self, operands: &Operands, out: &mut Instruction) {
        let Some((destination, source)) = self.indexing else { return };
        let writes = out.accesses.iter_mut().filter(|access| destination && access.role == Role::Write);
        writes.for_each(|access| access.role = Role::Update);
        out.accesses.push(Access::whole(Register::M0, 1, Role::Read));
        if let Some(base) = operands.tuple(1).filter(|_| source) {
            out.action = Action::Indexed(base.first);
        }
    }
}
