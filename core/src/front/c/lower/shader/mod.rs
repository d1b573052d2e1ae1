//! What GLSL and HLSL add to C: entry points, resources, their own rules for vectors, and matrices.
//!
//! A uniform, a buffer or a texture is a global of the module. So is a variable that each thread has outside any
//! function, in private memory; the optimiser makes it a local one once every call is inlined.

mod arguments;
mod constructors;
mod entry;
mod globals;
mod matrix;
mod operators;
mod stage;
mod texel;

use self::entry::EntryPoint;
pub use self::operators::{conversion_rank, swizzle};
use super::*;
use crate::front::c::builtins::ShaderAction;
use crate::ir::Binary;

#[derive(Default)]
pub struct Shader<'a> {
    /// The user's, with a body.
    pub functions: Vec<Id<'a, Function<'a>>>,
    /// In the order of the text. A `layout(...) in;` is among them, with no name.
    pub globals: Vec<Id<'a, Variable<'a>>>,
    entry_points: Vec<EntryPoint<'a>>,
    /// The size of the workgroup of the entry point in hand.
    workgroup: Option<[u32; 3]>,
    /// The operation that gives a reference to a texel, once there is one.
    texel: Option<Op>,
}

impl<'a> Shader<'a> {
    pub fn entry_point(&self, function: Id<'a, Function<'a>>) -> Option<EntryPoint<'a>> {
        self.entry_points.iter().find(|entry| entry.function == function).copied()
    }

    /// An id or a size that the workgroup's shape decides.
    pub fn fixed_id(&self, id: ir::Id, axis: u64) -> Option<u32> {
        match (id, self.workgroup?[axis as usize]) {
            (ir::Id::GroupSize, size) => Some(size),
            (ir::Id::Thread, 1) => Some(0),
            _ => None,
        }
    }
}

fn attribute<'a>(attributes: &[Attribute<'a>], name: &str) -> Option<Attribute<'a>> {
    attributes.iter().rfind(|attribute| attribute.name == name).copied()
}

impl<'a> Lowerer<'a> {
    pub(super) fn shader_intrinsic(
        &mut self,
        action: ShaderAction,
        name: Symbol,
        mut arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        match action {
            // HLSL's rows lie as GLSL's columns do.
            ShaderAction::Product => self.product(arguments.remove(1), arguments.remove(0), span),
            ShaderAction::Transpose => self.transposed(arguments.remove(0), span),
            ShaderAction::Any | ShaderAction::All => {
                let holds = self.lanes_as(arguments.remove(0), Scalar::Bool)?;
                Ok(self.joined(&holds, if action == ShaderAction::Any { Binary::Or } else { Binary::And }, span))
            }
            ShaderAction::Texel => self.texel(arguments, returns, span),
            ShaderAction::Input => {
                let op = self.input_op(self.word(name));
                self.operation(op, &[], returns, span)
            }
        }
    }

    /// `holds` is not empty.
    fn joined(&mut self, holds: &[Value], op: Binary, span: Span) -> Operand<'a> {
        Operand::single(Scalar::Bool, holds[1..].iter().fold(holds[0], |all, &next| self.binary(op, all, next)), span)
    }
}
