//! The registers that calls, returns and indexed moves touch without naming them.
//!
//! A callee in the listing shows what it reads and writes. Elsewhere the code around is the evidence:
//! a value that was written and has not been read since is there for whatever reads unnamed registers.

use fixedbitset::FixedBitSet;

use crate::front::amdgcn::{Access, Action, Bank, Control, Instruction, Register, Role};

/// The calling convention passes values in `v0` to `v31` and `s0` to `s29`, and the stack in `s32`.
const VECTOR_ARGUMENTS: u32 = 32;
const SCALAR_ARGUMENTS: u32 = 30;
const STACK_POINTER: u32 = 32;
/// LLVM keeps no longer array in registers.
const LONGEST_ARRAY: u8 = 32;

/// What a call to a routine does to its caller's registers, by their indexes.
#[derive(Clone)]
pub struct Interface {
    pub reads: FixedBitSet,
    pub writes: FixedBitSet,
}

fn holds_results(register: Register) -> bool {
    register.bank() == Bank::Vector && register.number() < VECTOR_ARGUMENTS
}

fn holds_arguments(register: Register) -> bool {
    let number = register.number();
    holds_results(register) || register.bank() == Bank::Scalar && (number < SCALAR_ARGUMENTS || number == STACK_POINTER)
}

/// Results, and the registers that a function saves for its caller.
fn outlives_return(register: Register) -> bool {
    register.is_per_lane() || register.bank() == Bank::Scalar && register.number() >= SCALAR_ARGUMENTS
}

fn accesses(role: Role, chosen: impl Fn(Register) -> bool) -> impl Iterator<Item = Access> {
    Register::all().filter(move |&register| chosen(register)).map(move |register| Access::whole(register, 1, role))
}

/// Adds them to the instructions, and gives every register that the code writes.
pub fn add(code: &mut [Instruction], interface: impl Fn(Option<u32>) -> Option<Interface>) -> FixedBitSet {
    let mut written = FixedBitSet::with_capacity(Register::COUNT);
    let mut unread = written.clone();
    for instruction in code.iter_mut() {
        if let Control::Call(callee) | Control::TailCall(callee) = instruction.control {
            let callee = interface(callee);
            let reads = callee.as_ref().map_or(&unread, |callee| &callee.reads);
            let writes = |register: Register| callee.as_ref().is_none_or(|callee| callee.writes[register.index()]);
            instruction.accesses.extend(accesses(Role::Read, |it| holds_arguments(it) && reads[it.index()]));
            instruction.accesses.extend(accesses(Role::Undefine, |it| holds_results(it) && writes(it)));
        }
        let Action::Indexed(base) = instruction.action else {
            note(instruction, &mut written, &mut unread);
            continue;
        };
        // The elements stay unread, as the next indexed move may want them too.
        let array = Access::whole(base, array_length(base, &written, &unread), Role::Read);
        note(instruction, &mut written, &mut unread);
        instruction.accesses.push(array);
    }
    for instruction in code.iter_mut().filter(|instruction| instruction.control == Control::Return) {
        instruction.accesses.extend(accesses(Role::Read, |it| outlives_return(it) && unread[it.index()]));
    }
    written
}

fn note(instruction: &Instruction, written: &mut FixedBitSet, unread: &mut FixedBitSet) {
    let (reads, writes) = (|access: &&Access| access.role == Role::Read, |access: &&Access| access.role != Role::Read);
    for access in instruction.accesses.iter().filter(reads).chain(instruction.accesses.iter().filter(writes)) {
        for index in access.registers().map(Register::index) {
            unread.set(index, !matches!(access.role, Role::Read | Role::Undefine));
            written.set(index, written[index] || writes(&access));
        }
    }
}

/// The run of written registers from `base`, up to the last of them that nothing has read by name.
fn array_length(base: Register, written: &FixedBitSet, unread: &FixedBitSet) -> u8 {
    let is_element =
        |&offset: &u8| base.plus(offset).bank() == base.bank() && written.contains(base.plus(offset).index());
    (1..LONGEST_ARRAY).take_while(is_element).filter(|&offset| unread[base.plus(offset).index()]).last().unwrap_or(0)
        + 1
}
