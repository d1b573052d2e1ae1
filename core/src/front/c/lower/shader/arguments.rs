//! `out` and `inout`: the callee works on a copy, which is assigned to the argument when it returns.

use super::super::operand::{Object, Portion};
use super::*;

impl<'a> Lowerer<'a> {
    /// Puts a copy in the place of each such argument, and gives the arguments with their copies.
    pub(in super::super) fn copy_in(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        arguments: &mut [Operand<'a>],
    ) -> Fallible<'a, Vec<(Operand<'a>, Object<'a>)>> {
        let mut copies = Vec::new();
        for (at, param) in instance.params.iter().enumerate().take(if self.is_shader() { arguments.len() } else { 0 }) {
            let (written, ty) = (&instance.function.decl.ty.params[param.declared], param.ty.without_reference());
            if !written.is_output() || self.needs_no_copy(arguments, at, ty) {
                continue;
            }
            let copy = self.temporary(ty, arguments[at].span)?;
            let argument = std::mem::replace(&mut arguments[at], copy.into()).into_target();
            if written.is_input() {
                self.initialize_from(copy, argument.clone())?;
            }
            copies.push((argument, copy));
        }
        Ok(copies)
    }

    /// A local variable that the call is given once cannot be seen any other way while the callee runs.
    fn needs_no_copy(&self, arguments: &[Operand<'a>], at: usize, ty: Ty<'a>) -> bool {
        let Some(place) = arguments[at].place().filter(|place| place.portion == Portion::Whole) else { return false };
        let is_same = |other: &&Operand<'a>| other.place().is_some_and(|other| other.pointer == place.pointer);
        arguments[at].ty.kind == ty.kind
            && matches!(self.frame.builder.function.def(place.pointer), Def::Slot(_))
            && arguments.iter().filter(is_same).count() == 1
    }
}
