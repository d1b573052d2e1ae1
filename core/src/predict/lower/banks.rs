//! Which register file each value lives in.
//!
//! Being uniform is not enough for an SGPR: the scalar unit must also be able to compute the value.
//! It has no float arithmetic before RDNA 3.5, reads no LDS, and loads only from memory that the
//! kernel has not written. Whatever is computed from a VGPR stays in VGPRs.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Context;
use crate::analysis::Uniformity;
use crate::ir::*;
use crate::predict::code::Class;
use crate::predict::prepare::{Writes, alias_type};

/// Rounds of spreading round loops. Each carries a value through one more parameter of a loop.
const ROUNDS: usize = 4;

pub struct Banks {
    classes: SecondaryMap<Value, Class>,
}

impl Banks {
    pub fn new(context: &Context, uniformity: &Uniformity) -> Banks {
        let (function, structure) = (&context.unit.function, &context.unit.structure);
        let mut banks = Banks { classes: SecondaryMap::with_default(Class::Scalar) };
        banks.classes.resize(function.values.len());
        let scalar_loads = scalar_loads(context, uniformity);
        for _ in 0..ROUNDS {
            let mut settled = true;
            for &block in &structure.loops.layout {
                let data = &function.blocks[block];
                for &param in data.params.iter().filter(|&&param| uniformity.per_lane(param).is_some()) {
                    banks.raise(function, param, Class::Vector);
                }
                for &id in &data.insts {
                    let inst = &function.insts[id];
                    let class = banks.class_of_results(context, inst, scalar_loads.contains(id));
                    for &result in &inst.results {
                        let per_lane = class == Class::Scalar && uniformity.per_lane(result).is_some();
                        banks.raise(function, result, if per_lane { Class::Vector } else { class });
                    }
                }
                for edge in data.exit.edges() {
                    let goes_back = structure.loops.place(edge.to) <= structure.loops.place(block);
                    for (&param, &arg) in function.blocks[edge.to].params.iter().zip(&edge.args) {
                        settled &= !(banks.raise(function, param, banks.class(arg)) && goes_back);
                    }
                }
            }
            if settled {
                break;
            }
        }
        banks
    }

    /// A condition is a mask in SGPRs, whoever computes it.
    pub fn class(&self, value: Value) -> Class {
        self.classes[value]
    }

    /// Moves `value` from SGPRs to VGPRs, or from either to AGPRs, and says whether that changed anything.
    fn raise(&mut self, function: &Function, value: Value, class: Class) -> bool {
        let now = self.classes[value];
        let rises =
            class != now && class != Class::Scalar && now != Class::Accumulator && function.ty(value) != Type::Bool;
        if rises {
            self.classes[value] = class;
        }
        rises
    }

    fn class_of_results(&self, context: &Context, inst: &InstData, is_scalar_load: bool) -> Class {
        let (function, gpu) = (&context.unit.function, context.unit.target.gpu);
        let needs_vector_unit = |&value: &Value| match function.ty(value) {
            Type::F32 | Type::F16 => !gpu.scalar_float,
            ty => ty.is_float(),
        };
        let reads_vgpr = inst.args.iter().any(|&arg| self.class(arg) != Class::Scalar);
        let vector = match inst.op {
            Op::Matrix { .. } if context.accumulators => return Class::Accumulator,
            Op::Load(_) => !is_scalar_load,
            Op::Image { kind: Image::Query, .. } if context.unit.compiler.selection.binds_resources => reads_vgpr,
            Op::Image { .. } | Op::Lane(Lane::Shuffle) | Op::Math(_) | Op::Binary(Binary::FDiv) => true,
            Op::Lane(_) | Op::Id(..) => false,
            Op::Opaque(opaque) => context.unit.module.opaques[opaque].spread != Spread::Uniform,
            Op::Unary(Unary::FNeg | Unary::FAbs) | Op::Convert(Convert::Bits) | Op::Select | Op::Pack | Op::Unpack => {
                reads_vgpr
            }
            _ => reads_vgpr || inst.args.iter().chain(&inst.results).any(needs_vector_unit),
        };
        if vector { Class::Vector } else { Class::Scalar }
    }
}

/// The loads that go through the scalar cache: uniform, of whole dwords, and not written on the way there.
fn scalar_loads(context: &Context, uniformity: &Uniformity) -> EntitySet<Inst> {
    let unit = context.unit;
    let (function, loops) = (&unit.function, &unit.structure.loops);
    let mut written = Writes::default();
    let mut loads = EntitySet::new();
    let mut noted = 0;
    for (place, &block) in loops.layout.iter().enumerate() {
        // What a loop writes anywhere comes before all that it reads.
        if let Some(outermost) = loops.around(block).last().filter(|_| place >= noted) {
            function.insts_in(loops.blocks(outermost)).for_each(|inst| note_writes(context, inst, &mut written));
            noted = loops.all[outermost].places.end;
        }
        for &id in &function.blocks[block].insts {
            let inst = &function.insts[id];
            if matches!(inst.op, Op::Load(access) if !access.volatile) && uniformity.per_lane(inst.args[0]).is_none() {
                let (read, ty) =
                    (context.aliases.object(unit.module, function, inst.args[0]), alias_type(function, inst));

                let bytes: u32 = inst.results.iter().map(|&result| function.ty(result).bytes()).sum();
                let cached =
                    unit.compiler.selection.scalar_loads && unit.kernel.is_some() && read.space == Space::Global;
                let whole = function.ty(inst.results[0]).bytes() >= 4 && bytes >= 4;
                if read.space == Space::Constant || cached && whole && !written.may_change(context.aliases, read, ty) {
                    loads.insert(id);
                }
            } else if place >= noted {
                note_writes(context, inst, &mut written);
            }
        }
    }
    loads
}

/// A barrier orders other waves' writes, which LLVM takes not to touch what is read through the scalar cache.
fn note_writes(context: &Context, inst: &InstData, written: &mut Writes) {
    if !matches!(inst.op, Op::Barrier | Op::Fence) {
        written.note(context.unit.module, &context.unit.function, context.aliases, inst);
    }
}
