//! What each instruction does in the active lanes of a wave.

use smallvec::SmallVec;

use super::machine::{Accessor, Machine, Misuse, Stop};
use super::memory::{PRIVATE, State};
use super::races::Touch;
use super::wave::{Wave, lanes};
use crate::ir::*;
use crate::source::Span;

/// What every image reports as its width, height and depth.
const IMAGE_SIZE: u64 = 64;

pub type Operands = SmallVec<[u64; 8]>;

/// The lane that is making an access. Finding the text takes time, so it is done once, and on demand.
struct Site {
    lane: usize,
    span: Option<Span>,
}

impl Wave<'_> {
    pub fn execute(&mut self, machine: &mut Machine, inst: &InstData) -> Result<(), Stop> {
        if let Some(&variable) = inst.args.first().filter(|&&address| self.frame.code.held.contains(address)) {
            match inst.results.first() {
                Some(&result) => self.frame.assign(result, variable),
                None => self.frame.assign(variable, inst.args[1]),
            }
            return Ok(());
        }
        self.spread_unset(machine, inst);
        match inst.op {
            Op::Load(_) | Op::Store(_) | Op::Copy | Op::Fill | Op::Atomic(_) | Op::Image { .. } => {
                let mut site = Site { lane: 0, span: None };
                for lane in lanes(self.frame.active) {
                    site.lane = lane;
                    self.access(machine, inst, &mut site)?;
                }
            }
            Op::Id(id, axis) => {
                self.give(inst, |wave, lane| identity(machine, id, axis.into(), wave.first_thread, lane as u32).into())
            }
            Op::Arguments => self.give(inst, |_, _| machine.inputs.argument_segment()),
            Op::Lane(how) => self.exchange(machine.runner.lanes, how, inst),
            Op::Matrix { .. } | Op::Opaque(_) => self.opaque(machine, inst)?,
            Op::Prefetch | Op::Fence | Op::SchedBarrier => {}
            _ => self.compute(machine, inst),
        }
        Ok(())
    }

    /// Results are unset where an operand is, except for one that a select, an `&&` or an `||` passes over.
    fn spread_unset(&mut self, machine: &mut Machine, inst: &InstData) {
        let (frame, active) = (&self.frame, self.frame.active);
        let any = |values: &[Value]| values.iter().fold(0, |mask, &value| mask | frame.unset(value)) & active;
        let mut unset = any(&inst.args);
        if unset != 0 {
            let address = match inst.op {
                Op::Load(_) | Op::Store(_) | Op::Atomic(_) | Op::Copy | Op::Fill => &inst.args[..1],
                Op::Image { kind: Image::Store, coordinates } => {
                    &inst.args[..inst.args.len().min(1 + usize::from(coordinates))]
                }
                _ => &[],
            };
            if any(address) != 0 {
                self.misuse(machine, Misuse::UnsetAddress);
            }
            match (inst.op, &inst.args[..]) {
                (Op::Select, &[condition, yes, no]) => {
                    let holds = frame.ballot(condition);
                    unset = any(&[condition]) | any(&[yes]) & holds | any(&[no]) & !holds;
                }
                (Op::Binary(op @ (Binary::And | Binary::Or)), &[first, second]) if self.ty(first) == Type::Bool => {
                    let undecided = if op == Binary::And { frame.ballot(first) } else { !frame.ballot(first) };
                    unset = any(&[first]) | any(&[second]) & undecided;
                }
                _ => {}
            }
        }
        inst.results.iter().for_each(|&result| self.frame.mark_unset(result, active, unset));
    }

    fn give(&mut self, inst: &InstData, mut bits: impl FnMut(&Self, usize) -> u64) {
        let mask = self.ty(inst.results[0]).mask();
        for lane in lanes(self.frame.active) {
            self.frame.set(inst.results[0], lane, bits(self, lane) & mask);
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.frame.code.function.ty(value)
    }

    pub fn operands(&self, values: &[Value], lane: usize) -> Operands {
        values.iter().map(|&value| self.frame.get(value, lane)).collect()
    }

    /// Division by zero gives zero, where a GPU gives some number and goes on.
    fn compute(&mut self, machine: &mut Machine, inst: &InstData) {
        let (from, to) = (self.ty(inst.args[0]), self.ty(inst.results[0]));
        if matches!(inst.op, Op::Compare(Compare::Eq | Compare::Ne)) && from.bytes() == 8 {
            let first = self.frame.active.trailing_zeros() as usize;
            if let [0, address] | [address, 0] = self.operands(&inst.args, first)[..]
                && machine.inputs.region(address).is_some_and(|(_, offset)| offset == 0)
            {
                machine.outcome.tested.insert(address);
            }
        }
        let frame = &mut self.frame;
        let registers = [0, 1, 2].map(|index| frame.code.registers[inst.args[index.min(inst.args.len() - 1)]]);
        let (result, count) = (frame.code.registers[inst.results[0]], inst.args.len().min(registers.len()));
        if inst.results.len() > 1 {
            for lane in lanes(frame.active) {
                let results = eval::op(inst.op, from, to, &[frame.get(inst.args[0], lane)]).unwrap_or_default();
                inst.results.iter().zip(results).for_each(|(&result, bits)| frame.set(result, lane, bits));
            }
            return;
        }
        // Neighbours often have the same operands, as with a loop's counter.
        let (cells, [first, second, third], mut last) = (&mut frame.cells[..], registers, None);
        for lane in lanes(frame.active) {
            let args = (cells[first.index(lane)], cells[second.index(lane)], cells[third.index(lane)]);
            let bits = match last {
                Some((before, bits)) if before == args => bits,
                _ => eval::single(inst.op, from, to, &[args.0, args.1, args.2][..count]).unwrap_or(0),
            };
            cells[result.index(lane)] = bits;
            last = Some((args, bits));
        }
    }

    /// An inactive lane has nothing to give, and reads as zero.
    fn exchange(&mut self, width: usize, how: Lane, inst: &InstData) {
        let active = self.frame.active;
        self.give(inst, |wave, lane| {
            let source = match how {
                Lane::Ballot => {
                    return wave.frame.ballot(inst.args[0]);
                }
                Lane::ReadFirst => active.trailing_zeros() as usize,
                Lane::Shuffle | Lane::Read => wave.frame.get(inst.args[1], lane) as usize % width,
            };
            if active >> source & 1 == 1 { wave.frame.get(inst.args[0], source) } else { 0 }
        });
    }

    fn access(&mut self, machine: &mut Machine, inst: &InstData, site: &mut Site) -> Result<(), Stop> {
        let (lane, pointer) = (site.lane, self.frame.get(inst.args[0], site.lane));
        match inst.op {
            Op::Load(access) => {
                self.load(machine, pointer.wrapping_add_signed(access.offset.into()), &inst.results, site)
            }
            Op::Store(access) => {
                self.store(machine, pointer.wrapping_add_signed(access.offset.into()), &inst.args[1..], site)
            }
            Op::Atomic(how) => {
                let ty = self.ty(inst.args[inst.args.len() - 1]);
                let (old, state) = self.read(machine, pointer, ty, site, Touch::Atomic)?;

                let new = eval::atomic(how, ty, old, &self.operands(&inst.args[1..], lane)).unwrap_or(old);
                inst.results.iter().for_each(|&result| self.deliver(result, lane, (old, state)));
                self.write(machine, pointer, ty, (new, state), site, Touch::Atomic)
            }
            Op::Image { kind: Image::Query, .. } => {
                inst.results.iter().for_each(|&result| self.frame.set(result, lane, IMAGE_SIZE));
                Ok(())
            }
            Op::Image { .. } if pointer == 0 => Err(Stop::Fault("uses a null image", self.span())),
            Op::Image { kind, coordinates } => {
                let (place, channels) = inst.args[1..].split_at(usize::from(coordinates).min(inst.args.len() - 1));
                let mut place = self.operands(place, lane);
                place.extend((kind == Image::Gather).then_some(1));
                let texel = machine.inputs.texel(pointer, &place, matches!(kind, Image::Fetch | Image::Store));
                self.load(machine, texel, &inst.results, site)?;
                self.store(machine, texel, channels, site)
            }
            _ => self.copy(machine, inst, site),
        }
    }

    fn deliver(&mut self, result: Value, lane: usize, (bits, state): (u64, State)) {
        self.frame.set(result, lane, bits & self.ty(result).mask());
        if state == State::Unset {
            self.frame.mark_unset(result, 1 << lane, u64::MAX);
        }
    }

    fn load(
        &mut self,
        machine: &mut Machine,
        mut address: u64,
        results: &[Value],
        site: &mut Site,
    ) -> Result<(), Stop> {
        for &result in results {
            let ty = self.ty(result);
            let read = self.read(machine, address, ty, site, Touch::Read)?;
            self.deliver(result, site.lane, read);
            address = address.wrapping_add(ty.bytes().into());
        }
        Ok(())
    }

    fn store(
        &mut self,
        machine: &mut Machine,
        mut address: u64,
        values: &[Value],
        site: &mut Site,
    ) -> Result<(), Stop> {
        for &value in values {
            let ty = self.ty(value);
            let state = if self.frame.unset(value) >> site.lane & 1 == 1 { State::Unset } else { State::Set };
            self.write(machine, address, ty, (self.frame.get(value, site.lane), state), site, Touch::Write)?;
            address = address.wrapping_add(ty.bytes().into());
        }
        Ok(())
    }

    /// A copy or a fill. What was unset stays so.
    fn copy(&mut self, machine: &mut Machine, inst: &InstData, site: &mut Site) -> Result<(), Stop> {
        let [to, from, bytes] = [0, 1, 2].map(|index| self.frame.get(inst.args[index], site.lane));
        const BYTES_PER_STEP: u64 = 32;
        for step in 0..bytes {
            // The ends may overlap.
            let offset = if to > from { bytes - 1 - step } else { step };
            let byte = match inst.op {
                Op::Fill => (from, State::Set),
                _ => self.read(machine, from.wrapping_add(offset), Type::I8, site, Touch::Read)?,
            };
            self.write(machine, to.wrapping_add(offset), Type::I8, byte, site, Touch::Write)?;
            machine.spend(u64::from(step % BYTES_PER_STEP == 0))?;
        }
        Ok(())
    }

    fn accessor(&self, site: &mut Site, touch: Touch) -> Accessor {
        Accessor {
            thread: self.first_thread + site.lane as u32,
            span: *site.span.get_or_insert_with(|| self.span()),
            touch,
        }
    }

    fn read(
        &mut self,
        machine: &mut Machine,
        address: u64,
        ty: Type,
        site: &mut Site,
        touch: Touch,
    ) -> Result<(u64, State), Stop> {
        let (bits, state) = match PRIVATE.contains(&address) {
            true => self.stacks[site.lane].read(address - PRIVATE.start, ty.bytes()),
            false => machine.read(address, ty, self.accessor(site, touch))?,
        };
        if state == State::Guard {
            self.stray(machine, address);
            return Ok((0, State::Set));
        }
        Ok((bits, state))
    }

    fn write(
        &mut self,
        machine: &mut Machine,
        address: u64,
        ty: Type,
        (bits, state): (u64, State),
        site: &mut Site,
        touch: Touch,
    ) -> Result<(), Stop> {
        let inside = match PRIVATE.contains(&address) {
            true => self.stacks[site.lane].write(address - PRIVATE.start, ty.bytes(), bits, state),
            false => machine.write(address, ty, (bits, state), self.accessor(site, touch))?,
        };
        if !inside {
            self.stray(machine, address);
        } else if state == State::Unset && address >= PRIVATE.end {
            self.misuse(machine, Misuse::UnsetStore);
        }
        Ok(())
    }

    #[cold]
    fn stray(&self, machine: &mut Machine, address: u64) {
        let name = if PRIVATE.contains(&address) { self.variable_near(address) } else { machine.global_near(address) };
        self.misuse(machine, Misuse::Outside(name));
    }

    #[cold]
    pub fn misuse(&self, machine: &mut Machine, misuse: Misuse) {
        machine.outcome.misuses.entry(misuse).or_insert_with(|| self.span());
    }

    fn variable_near(&self, address: u64) -> String {
        let offset = (address - PRIVATE.start) as usize;
        let frame = std::iter::once(&self.frame).chain(self.callers.iter().rev()).find(|frame| frame.stack <= offset);
        let name = frame.and_then(|frame| {
            let (offset, code) = ((offset - frame.stack) as u32, &frame.code);
            let after = code.slots.partition_point(|&(start, _)| start <= offset);
            let distance = |&&(start, slot): &&(u32, Slot)| {
                start
                    .saturating_sub(offset)
                    .max((offset + 1).saturating_sub(start + code.function.slots[slot].shape.bytes()))
            };
            let &(_, slot) = code.slots[after.saturating_sub(1)..].iter().take(2).min_by_key(distance)?;
            code.function.slots[slot].name.as_deref()
        });
        name.unwrap_or("a temporary").to_owned()
    }
}

fn identity(machine: &Machine, id: Id, axis: usize, first_thread: u32, lane: u32) -> u32 {
    let (size, axis) = (machine.trial.workgroup, axis.min(2));
    match id {
        Id::Thread => (first_thread + lane) / size[..axis].iter().product::<u32>() % size[axis],
        Id::Group => machine.trial.group,
        Id::GroupSize => size[axis],
        Id::GroupCount => machine.trial.group + 2,
        Id::Lane => lane,
    }
}
