//! The instructions whose meaning the IR does not hold: only what they read, write and do to memory.
//!
//! That is all that liveness, prediction and the legality of a rewrite need.

use super::body::{Lowered, Lowerer};
use super::registers::Element;
use super::syntax::Operand;
use super::types::Opcode;
use crate::front::compiled::listed;
use crate::ir::*;
use crate::source::{Assumption, Fix};

/// These only compute their first operand from the others.
const PURE: &str = "abs add bfe bfi bfind bmsk cnot copysign cos createpolicy cvt cvta div dp2a dp4a ex2 fma fns \
    getctarank isspacep istypep lg2 lop3 mad mad24 mapa max min mul mul24 neg prmt rcp rem rsqrt sad set setp shf sin \
    slct sqrt sub szext tanh testp vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 \
    vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4";
/// So do these, from what other lanes have too.
const ACROSS_LANES: &str = "elect match mma movmatrix redux vote";
/// These may do anything to memory. A first operand that is no address is their result.
const WITH_RESULT: &str = "alloca atom clusterlaunchcontrol ld mbarrier multimem stacksave";
/// And these have no result.
const WITHOUT_RESULT: &str = "applypriority bar barrier brkpt cp discard fence griddepcontrol membar nanosleep pmevent \
    prefetch red setmaxnreg st stackrestore stmatrix sured tcgen05 tensormap wgmma wmma";

/// What becomes of the first operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum First {
    Read,
    Written,
    Both,
}

fn classify(opcode: &Opcode) -> Option<(First, Effects, Spread)> {
    let is_in = |list: &str| listed(list, opcode.base);
    let together = Effects { convergent: true, ..Effects::NONE };
    let loads_together = (First::Written, Effects { reads: true, ..together }, Spread::Divergent);
    Some(match (opcode.base, opcode.modifiers.first().copied().unwrap_or_default()) {
        ("ldmatrix", _) | ("wmma", "load") => loads_together,
        ("wmma", "mma") => (First::Written, together, Spread::Divergent),
        ("wgmma", "mma_async") => (First::Both, Effects::ANY, Spread::Divergent),
        ("tcgen05", "ld") => (First::Written, Effects::ANY, Spread::Divergent),
        ("bar" | "barrier", _) if opcode.has("red") => (First::Written, Effects::ANY, Spread::Uniform),
        _ if is_in(PURE) => (First::Written, Effects::NONE, Spread::AsArguments),
        _ if is_in(ACROSS_LANES) => (First::Written, together, Spread::Divergent),
        _ if is_in(WITH_RESULT) => (First::Written, Effects::ANY, Spread::Divergent),
        _ if is_in(WITHOUT_RESULT) => (First::Read, Effects::ANY, Spread::Divergent),
        _ => return None,
    })
}

impl<'a> Lowerer<'a, '_> {
    pub fn by_effects(&mut self, opcode: &Opcode, operands: &'a [Operand<'a>]) -> Lowered<()> {
        let known = classify(opcode);
        let kind = if known.is_some() { OpaqueKind::Intrinsic } else { OpaqueKind::Unknown };
        let (first, effects, spread) = known.unwrap_or_else(|| {
            let message = format!(
                "`{}` is not known in this form; taken to change its first operand and any memory",
                opcode.text
            );
            if !self.assumptions.iter().any(|assumption| assumption.message == message) {
                self.assumptions.push(Assumption { span: self.span, message, fix: Fix::Nothing });
            }
            (First::Both, Effects::ANY, Spread::Divergent)
        });
        let results = operands.first().filter(|it| first != First::Read && !matches!(it, Operand::Address(_)));
        let mut results = results.map(|operand| self.elements(operand)).unwrap_or_default();
        let mut args = Args::new();
        let skipped = usize::from(first == First::Written && !results.is_empty());
        operands[skipped..].iter().try_for_each(|operand| self.gather(operand, &mut args))?;
        results.retain(|element| first == First::Written || self.declared_type(*element).is_some());
        let types: Vec<Type> = results.iter().map(|&element| self.result_type(opcode, element)).collect();
        let op = self.opaque(opcode.text, kind, effects, spread);
        let values = self.builder.inst(op, Flags::default(), &args, &types);
        results.into_iter().zip(values).try_for_each(|(element, value)| self.write(element, value, false))
    }

    /// The register's own type, or the instruction's float type if that is as wide.
    fn result_type(&self, opcode: &Opcode, element: Element<'a>) -> Type {
        let declared = self.declared_type(element).unwrap_or(Type::I32);
        opcode.types.first().map(|scalar| scalar.ty).filter(|ty| ty.bits() == declared.bits()).unwrap_or(declared)
    }

    fn gather(&mut self, operand: &'a Operand<'a>, args: &mut Args) -> Lowered<()> {
        match operand {
            Operand::Group(members) | Operand::Address(members) => {
                members.iter().try_for_each(|member| self.gather(member, args))
            }
            Operand::Name("_", _) => Ok(()),
            _ => self.elements(operand).into_iter().try_for_each(|element| {
                let fits = |value: i64| i32::try_from(value).is_ok() || u32::try_from(value).is_ok();
                let is_long =
                    matches!(*operand, Operand::Double(_)) || matches!(*operand, Operand::Integer(it) if !fits(it));
                self.read_raw(element, if is_long { Type::I64 } else { Type::I32 }).map(|value| args.push(value))
            }),
        }
    }
}
