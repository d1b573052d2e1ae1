//! Operations whose operands must be in particular registers: calls, inline asm, exchanges between
//! lanes, and matrix products.

use super::operands::Shared;
use super::{Lowering, Regs};
use crate::ir::*;
use crate::predict::code::{Async, Class, Effect, Move, Role};

impl Lowering<'_> {
    fn in_vgprs(&mut self, values: &[Value]) -> Regs {
        values.iter().flat_map(|&value| self.tuple(&self.dwords(value))).collect()
    }

    /// Arguments and results pass through the lowest VGPRs, which the callee overwrites.
    pub(super) fn call(&mut self, callee_vgprs: Option<u16>, inst: &InstData) {
        let reads = self.registers_of(&inst.args);
        let returned: Regs = inst.results.iter().flat_map(|&result| self.define(result)).collect();
        self.emit(Effect::Call(callee_vgprs), self.latency.scalar, &returned, &reads);
    }

    pub(super) fn opaque(&mut self, opaque: Opaque, inst: &InstData) {
        let OpaqueData { kind, effects, spread, ref name, .. } = self.unit.module.opaques[opaque];
        if name == "printf" && self.selection.inlines_printf {
            return self.print(inst);
        }
        if kind == OpaqueKind::Input && inst.args.is_empty() {
            return self.arrive(opaque, inst);
        }
        let effect = if effects.is_removable() && !effects.reads { Effect::None } else { Effect::Ordered };
        if self.selection.binds_resources && effects.convergent && spread == Spread::Uniform && !inst.args.is_empty() {
            return self.reduce(inst);
        }
        let count = inst.args.first().and_then(|&arg| self.function.as_constant(arg));
        let effect = asynchronous(name, count).map_or(effect, Effect::Async);
        if kind != OpaqueKind::Asm || spread == Spread::Uniform {
            return self.plain(effect, self.latency.vector, inst);
        }
        let reads = self.in_vgprs(&inst.args);
        let writes = self.define_all(&inst.results);
        self.emit(effect, self.latency.scalar, &writes, &reads);
        // An asm with no text can only hand back the register that it was given.
        if name.trim().is_empty() {
            let pins = writes.iter().zip(&reads);
            self.code.pins.extend(pins.map(|(&to, &from)| Move { to, from }));
        }
    }

    /// A reduction over the wave works in VGPRs of its own, which hold a value in the inactive lanes too.
    fn reduce(&mut self, inst: &InstData) {
        let reads = self.registers_of(&inst.args);
        let spare = [(); 2].map(|()| self.register(Class::Vector, Role::Temporary));
        self.emit(Effect::None, self.latency.vector, &spare, &[]);
        let writes = self.define_all(&inst.results);
        self.emit(Effect::None, self.latency.vector, &writes, &[&reads, &spare[..]].concat());
    }

    /// What a shader's stage is given is in VGPRs from the first instruction on.
    fn arrive(&mut self, input: Opaque, inst: &InstData) {
        let user = std::mem::replace(&mut self.block, Block::ENTRY);
        let regs = self.share(Shared::Input(input), &[], |this| {
            let regs: Regs = inst.results.iter().map(|_| this.register(Class::Vector, Role::Data)).collect();
            this.code.blocks[0].params.extend(&regs);
            regs
        });
        self.block = user;
        inst.results.iter().zip(regs).for_each(|(&result, reg)| self.name(result, &[reg]));
    }

    pub(super) fn exchange(&mut self, lane: Lane, inst: &InstData) {
        if lane != Lane::Shuffle {
            return self.plain(Effect::None, self.latency.vector, inst);
        }
        let source = self.in_vgprs(&inst.args[1..]);
        let values = self.dwords(inst.args[0]);
        for (value, result) in values.into_iter().zip(self.define(inst.results[0])) {
            let reads: Regs = source.iter().copied().chain(self.tuple(&[value])).collect();
            self.emit(Effect::None, self.latency.near_memory, &[result], &reads);
        }
    }

    pub(super) fn matrix(&mut self, a: usize, b: usize, inst: &InstData) {
        let class = self.banks.class(inst.results[0]);
        let mut reads = Regs::new();
        for (class, values) in
            [(Class::Vector, &inst.args[..a]), (Class::Vector, &inst.args[a..a + b]), (class, &inst.args[a + b..])]
        {
            let operands = self.packed(values);
            if operands.iter().any(|operand| operand.reg().is_some()) {
                reads.extend(self.tuple_in(class, &operands));
            }
        }
        let writes = self.define_all(&inst.results);
        writes.iter().for_each(|&reg| self.code.regs[reg].role = Role::Data);
        self.tie(&writes);
        self.emit(Effect::None, self.latency.matrix, &writes, &reads);
        // The sums are updated in place.
        let sums =
            reads.iter().rev().zip(writes.iter().rev()).filter(|(from, _)| self.code.regs[**from].class == class);
        let pins: Vec<_> = sums.map(|(&from, &to)| Move { to, from }).collect();
        self.code.pins.extend(pins);
    }
}

/// The part that a PTX instruction has in asynchronous loads, by its name or its intrinsic's, or by an asm's text.
/// `count` is its first operand, where that is a constant.
fn asynchronous(text: &str, count: Option<u64>) -> Option<Async> {
    if text.contains("mbarrier.try_wait") || text.contains("mbarrier.test_wait") {
        return Some(Async::Wait(0));
    }
    let mut words = text.split_once("cp.async.")?.1.split([' ', '\t', '\n', ';']).filter(|word| !word.is_empty());
    match words.next()? {
        form if form.starts_with("commit") => Some(Async::Commit),
        form if form.starts_with("wait") => {
            let groups = words.next().and_then(|word| word.parse().ok()).or(count).unwrap_or(0);
            Some(Async::Wait(groups.try_into().unwrap_or(u16::MAX)))
        }
        // The destination comes first.
        form => (form.find("shared")? < form.find("global")?).then_some(Async::Copy),
    }
}
