//! What a kernel shows to the host: its arguments, and the bounds that its attributes set.

use super::layout::Leaf;
use super::*;
use crate::ir::{Bounds, KernelParam};

/// A struct with more scalars than this is read from among the arguments as it is needed.
const MOST_ARGUMENT_LEAVES: usize = 64;

impl<'a> Lowerer<'a> {
    pub(super) fn read_bounds(&mut self, decl: &'a FunctionDecl<'a>, bounds: &mut Bounds) {
        const BOUNDS: &[&str] =
            &["launch_bounds", "amdgpu_", "reqd_work_group_size", "intel_reqd_sub_group_size", "maxnreg"];
        for attribute in decl
            .specifiers
            .attributes
            .iter()
            .filter(|attribute| BOUNDS.iter().any(|name| attribute.name.starts_with(name)))
        {
            let numbers = attribute.arguments.iter().map(|number| self.count(number)).collect::<Fallible<Vec<_>>>();
            let numbers = numbers.inspect_err(|fault| self.give_up(fault, decl.name.span)).unwrap_or_default();
            let nth = |at: usize| numbers.get(at).copied().filter(|&number| number > 0);
            match attribute.name {
                "launch_bounds" => self.launch_bounds(nth(0), nth(1), decl.name.span, bounds),
                "amdgpu_flat_work_group_size" => bounds.max_threads = nth(1),
                "amdgpu_waves_per_eu" => (bounds.min_waves, bounds.max_waves) = (nth(0), nth(1)),
                "amdgpu_num_vgpr" | "maxnreg" => bounds.max_vgprs = nth(0),
                "intel_reqd_sub_group_size" => bounds.wave = nth(0),
                "reqd_work_group_size" if let (Some(x), Some(y), Some(z)) = (nth(0), nth(1), nth(2)) => {
                    (bounds.required_size, bounds.max_threads) =
                        (Some([x, y, z]), Some(x.saturating_mul(y).saturating_mul(z)));
                }
                _ => {}
            }
        }
    }

    /// The second bound means one thing to AMD's compiler and another to NVIDIA's.
    fn launch_bounds(&mut self, threads: Option<u32>, second: Option<u32>, span: Span, bounds: &mut Bounds) {
        bounds.max_threads = threads;
        let Some(second) = second else { return };
        let (field, meaning) = match self.setting.target.gpu.is_amd() {
            true => (
                &mut bounds.min_waves,
                "waves on a SIMD, as AMD's compiler reads it; NVIDIA's reads it as blocks on a multiprocessor",
            ),
            false => (
                &mut bounds.min_blocks,
                "blocks on a multiprocessor, as NVIDIA's compiler reads it; AMD's reads it as waves on a SIMD",
            ),
        };
        *field = Some(second);
        self.report(Diagnostic::note(span, format!("the second launch bound, {second}, is taken as {meaning}")), span);
    }

    /// `None` for an argument that is passed by reference.
    pub(super) fn kernel_leaves(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Option<&'a [Leaf]>> {
        Ok(self.leaves(ty, span)?.filter(|leaves| leaves.len() <= MOST_ARGUMENT_LEAVES))
    }

    pub(super) fn kernel_params(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        decl: &'a FunctionDecl<'a>,
    ) -> Fallible<'a, Vec<KernelParam>> {
        let (mut params, mut end) = (Vec::new(), 0u32);
        for (index, param) in instance.params.iter().enumerate() {
            let written = instance.written(param, decl);
            let (span, ty) = (written.span, param.ty);
            let name = written.name.map_or_else(|| format!("argument{}", index + 1), |name| self.word(name).to_owned());
            let ((size, align), shape) = (self.size_and_align(ty, span)?, self.shape(ty, span)?);
            let start = end.checked_next_multiple_of(align).unwrap_or(end);
            end = start.saturating_add(size);
            let plain = KernelParam {
                name,
                offset: start,
                by_reference: false,
                restrict: false,
                read_only: false,
                pointee: None,
                image: false,
            };
            let Some(leaves) = self.kernel_leaves(ty, span)? else {
                let read_only = written.ty.quals.constant;
                params.push(KernelParam { by_reference: true, pointee: Some(shape), read_only, ..plain });
                continue;
            };
            for &(offset, _) in leaves {
                let leaf = self.type_at(ty, offset, span)?;
                let (pointee, image) =
                    (leaf.and_then(|leaf| leaf.pointee().or(leaf.referent())), leaf.is_some_and(Ty::is_handle));
                params.push(KernelParam {
                    name: plain.name.clone() + &shape.path(offset),
                    offset: start.saturating_add(offset),
                    restrict: ty.quals.restrict || written.ty.quals.restrict,
                    read_only: pointee
                        .is_some_and(|pointee| pointee.quals.constant || pointee.quals.space == Some(Space::Constant)),
                    pointee: pointee
                        .filter(|pointee| !image && pointee.kind != Kind::Void)
                        .and_then(|pointee| self.tracked(|this| this.shape(pointee, span)).0.ok()),
                    image,
                    ..plain.clone()
                });
            }
        }
        Ok(params)
    }

    /// The type of the scalar at `offset`, unless it is in a vector.
    fn type_at(&mut self, mut ty: Ty<'a>, mut offset: u32, span: Span) -> Fallible<'a, Option<Ty<'a>>> {
        loop {
            (ty, offset) = match ty.kind {
                Kind::Array(&element, _) => (element, offset % self.size_of(element, span)?.max(1)),
                Kind::Class(class) => {
                    match self.layout(class, span)?.parts.iter().rfind(|part| part.offset <= offset) {
                        Some(part) => (part.ty, offset - part.offset),
                        None => return Ok(None),
                    }
                }
                _ => return Ok(ty.single().map(|_| ty)),
            };
        }
    }
}
