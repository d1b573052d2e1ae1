//! The kernels: which there are, their arguments and bounds, and all that each reaches.

use super::assume::ASSUMED_SIZE;
use super::layout::Leaf;
use super::template::Bindings;
use super::*;
use crate::ir::{Bounds, Kernel, KernelParam, Launch};
use crate::source::{Assumption, Fix};

/// A struct with more scalars than this is read from among the arguments as it is needed.
const MOST_ARGUMENT_LEAVES: usize = 64;

/// An instance of a kernel, and what the text that asks for it shows.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub instance: Id<'a, Instance<'a>>,
    pub launch: Launch,
    pub basis: Basis<'a>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn read_kernels(&mut self, text: &Preprocessed) {
        self.want_requested(text.request_start);
        for (decl, scope) in std::mem::take(&mut self.declared.instantiations) {
            self.within(scope, |this| this.want_instantiation(decl));
        }
        self.find_launches();
        let mut read = FxHashSet::default();
        for function in self.declared.kernels.clone() {
            let word = function.decl.name.last.word;
            let is_wanted = |wanted: &Wanted| {
                wanted.instance.function.decl.name.last.word == word
                    && wanted.instance.function.scope == function.scope
                    && wanted.instance.function.generic
            };
            let is_covered = self
                .wanted
                .iter()
                .any(|wanted| wanted.instance.function == function || function.generic && is_wanted(wanted));
            if !is_covered {
                self.want(function.decl.name.span, Launch::default(), |this| this.default_instance(function));
            }
            for wanted in self.wanted.clone().into_iter().filter(|wanted| wanted.instance.function == function) {
                if let Err(fault) = self.read_kernel(wanted, &text.missing_headers, &mut read) {
                    self.past_limit = None;
                    self.report_fault(fault, function.decl.name.span);
                }
            }
        }
    }

    /// Adds the instance that `work` gives to those that are to be read.
    pub(super) fn want(
        &mut self,
        span: Span,
        launch: Launch,
        work: impl FnOnce(&mut Self) -> Fallible<'a, Id<'a, Instance<'a>>>,
    ) {
        match self.tracked(work) {
            (Ok(instance), _) if let Some(known) = self.wanted.iter_mut().find(|known| known.instance == instance) => {
                known.launch.workgroup = known.launch.workgroup.or(launch.workgroup);
                known.launch.dynamic_lds = known.launch.dynamic_lds.max(launch.dynamic_lds);
            }
            (Ok(instance), basis) => self.wanted.push(Wanted { instance, launch, basis }),
            (Err(fault), _) => {
                self.past_limit = None;
                self.report_fault(fault, span);
            }
        }
    }

    /// The instance that the options name.
    fn want_requested(&mut self, start: usize) {
        if self.tokens[start].text == sym::END {
            return;
        }
        self.want(Span::default(), Launch::default(), |this| {
            let name = this.parser.lone_name(start)?;
            let named = |kernel: &&Id<'a, Function<'a>>| kernel.generic && kernel.decl.name.last.word == name.last.word;
            let Some(&kernel) = this.declared.kernels.iter().find(named) else {
                return this.fail(name.span, format!("there is no kernel template `{}`", this.spell_name(&name)));
            };
            let explicit = this.within(kernel.scope, |this| this.explicit_arguments(&[kernel], &name))?;
            this.instance_for(kernel, explicit.unwrap_or_default(), &[], name.span)
        });
    }

    /// `template void kernel<float>(float*);`, or the same of a host function that may launch one.
    fn want_instantiation(&mut self, decl: &'a FunctionDecl<'a>) {
        let span = decl.name.span;
        let Ok(Some(Entity::Functions(functions))) = self.trial(|this| this.lookup(&decl.name)) else { return };
        let instance = |this: &mut Self| {
            let explicit = this.explicit_arguments(functions, &decl.name)?.or(Some(&[]));
            this.in_scratch(Mode::Unevaluated, |this| {
                let params = this.parameters(decl.ty.params, &[])?;
                let arguments: Vec<_> =
                    params.iter().map(|param| this.undefined(param.ty.without_reference(), span)).collect();
                Ok(this
                    .choose(functions, overload::Call { explicit, ..overload::Call::new(&arguments, span) })?
                    .instance)
            })
        };
        match functions.iter().any(|function| function.decl.is_kernel()) {
            true => self.want(span, Launch::default(), instance),
            false => {
                let instance = self.tracked(instance).0;
                self.host_instances.extend(instance);
            }
        }
    }

    /// Where nothing gives a template its arguments, those with no default are guessed.
    fn default_instance(&mut self, function: Id<'a, Function<'a>>) -> Fallible<'a, Id<'a, Instance<'a>>> {
        let (params, name) = (function.template_params(), function.decl.name);
        if !function.generic {
            return self.sole_instance(function, name.span);
        }
        let guess = |param: &TemplateParam<'a>| match param.kind {
            _ if param.default.is_some() || param.pack => None,
            TemplateParamKind::Value(TypeExpr { kind: TypeKind::Scalar(Scalar::Bool), .. }) => {
                Some(Entity::Constant(Scalar::Bool.into(), Def::Const(0)))
            }
            TemplateParamKind::Value(ty) => {
                let is_enum = matches!(
                    self.within(function.scope, |this| this.trial(|this| this.resolve(&ty))),
                    Ok(Ty { kind: Kind::Enum(..), .. })
                );
                Some(Entity::Constant(Scalar::Int.into(), Def::Const(if is_enum { 0 } else { ASSUMED_SIZE })))
            }
            _ => Some(Entity::Type(self.stand_in_type(param.name.unwrap_or(sym::TYPENAME)))),
        };
        let bindings: Bindings = params.iter().map(guess).collect();
        let names: Vec<_> = params.iter().map(|param| param.name.map_or("_", |name| self.word(name))).collect();
        let signature = format!("{}<{}>", self.spell_name(&name), names.join(", "));
        let instance = self.instance_with(function, &bindings, name.span).map_err(|fault| {
            self.fault(
                name.span,
                &format!("give the template arguments of `{signature}`; with a guess at them, {}", fault.message),
            )
        })?;
        if bindings.iter().any(Option::is_some) {
            let message =
                format!("nothing gives `{signature}` its arguments; taken as `{}`", self.spell_instance(instance));
            self.assume(name.span, message, Fix::Instantiate(signature));
        }
        Ok(instance)
    }

    fn read_kernel(
        &mut self,
        wanted: Wanted<'a>,
        missing: &[Assumption],
        read: &mut FxHashSet<(u32, &'a [Entity<'a>])>,
    ) -> Fallible<'a, ()> {
        let (instance, declared) = (wanted.instance, wanted.instance.function.decl);
        let Some(function) = self.routine(instance, declared.name.span)? else { return Ok(()) };
        let Routine { decl, scope, .. } = self.routines[function];
        if !read.insert((decl.tokens.start, instance.arguments)) {
            return Ok(());
        }
        let (described, basis) = self.tracked(|this| {
            this.rest_on(wanted.basis);
            this.lowered(function)?;
            this.read_reached(function, wanted.launch);
            let mut bounds = Bounds::default();
            for (decl, scope) in [(declared, instance.scope), (decl, scope)] {
                this.within(scope, |this| this.read_bounds(decl, &mut bounds));
            }
            Ok((this.kernel_params(instance, decl)?, bounds))
        });
        let (params, bounds) = described?;
        let own = basis.iter().map(|&number| &self.assumptions.all[number as usize]);
        let assumptions = missing.iter().chain(own).cloned().collect();
        let symbol = self.tracked(|this| this.symbol(instance, declared.c_linkage || decl.c_linkage)).0;
        self.module.kernels.push(Kernel { function, symbol, params, bounds, launch: wanted.launch, assumptions });
        Ok(())
    }

    /// Lowers every function that `kernel` may call.
    fn read_reached(&mut self, kernel: FuncId, launch: Launch) {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![Def::Function(kernel)]);
        let mut dynamic_lds = None;
        while let Some(next) = pending.pop() {
            match next {
                Def::Function(id) if seen.insert(next) => match self.lowered(id) {
                    Ok(function) => {
                        let addresses = function
                            .values
                            .values()
                            .map(|value| value.def)
                            .filter(|def| matches!(def, Def::Function(_) | Def::Global(_)));
                        let calls = function
                            .insts
                            .values()
                            .filter_map(|inst| if let Op::Call(id) = inst.op { Some(Def::Function(id)) } else { None });
                        pending.extend(addresses.chain(calls).filter(|def| !seen.contains(def)));
                        let takes_lds = id == kernel
                            && function.params().iter().any(|&param| function.ty(param) == Type::Ptr(Space::Shared));
                        dynamic_lds = dynamic_lds.or(takes_lds.then_some(function.span));
                    }
                    Err(fault) => {
                        self.past_limit = None;
                        self.report_fault(fault, self.routines[kernel].decl.name.span);
                    }
                },
                Def::Global(global) if seen.insert(next) => {
                    let global = &self.module.globals[global];
                    dynamic_lds = dynamic_lds.or(global.dynamic.then_some(global.span));
                    pending.extend(
                        global.initial.iter().map(|initial| initial.value).filter(|def| !matches!(def, Def::Const(_))),
                    );
                }
                _ => {}
            }
        }
        if let Some(span) = dynamic_lds.filter(|_| self.setting.options.dynamic_lds.or(launch.dynamic_lds).is_none()) {
            let message = format!(
                "the launch of `{}` decides how much dynamic LDS it has; taken as none",
                self.spell_name(&self.routines[kernel].decl.name)
            );
            self.assume(span, message, Fix::DynamicLds);
        }
    }

    fn read_bounds(&mut self, decl: &'a FunctionDecl<'a>, bounds: &mut Bounds) {
        const BOUNDS: &[&str] =
            &["launch_bounds", "amdgpu_", "reqd_work_group_size", "intel_reqd_sub_group_size", "maxnreg"];
        for attribute in decl
            .specifiers
            .attributes
            .iter()
            .filter(|attribute| BOUNDS.iter().any(|name| attribute.name.starts_with(name)))
        {
            let numbers = attribute.arguments.iter().map(|number| self.count(number)).collect::<Fallible<Vec<_>>>();
            let numbers = numbers.inspect_err(|fault| self.report_fault(fault, decl.name.span)).unwrap_or_default();
            self.past_limit = None;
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
        self.report(
            Diagnostic::note(span, format!("the second launch bound asks for at least {second} {meaning}")),
            span,
        );
    }

    /// `None` for an argument that is passed by reference.
    pub(super) fn kernel_leaves(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Option<&'a [Leaf]>> {
        Ok(self.leaves(ty, span)?.filter(|leaves| leaves.len() <= MOST_ARGUMENT_LEAVES))
    }

    fn kernel_params(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        decl: &'a FunctionDecl<'a>,
    ) -> Fallible<'a, Vec<KernelParam>> {
        let (mut params, mut end) = (Vec::new(), 0u32);
        for (index, param) in instance.params.iter().enumerate() {
            let written =
                decl.ty.params.get(param.declared).unwrap_or(&instance.function.decl.ty.params[param.declared]);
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
                params.push(KernelParam { by_reference: true, pointee: Some(shape), read_only: true, ..plain });
                continue;
            };
            for &(offset, _) in leaves {
                let pointee = self.type_at(ty, offset, span)?.and_then(|leaf| leaf.pointee().or(leaf.referent()));
                let handle = pointee.and_then(|pointee| {
                    pointee.class()?.definition.get()?.0.attributes.iter().find(|attribute| attribute.name == "image")
                });
                params.push(KernelParam {
                    name: plain.name.clone() + &shape.path(offset),
                    offset: start.saturating_add(offset),
                    restrict: ty.quals.restrict || written.ty.quals.restrict,
                    read_only: pointee
                        .is_some_and(|pointee| pointee.quals.constant || pointee.quals.space == Some(Space::Constant)),
                    pointee: pointee
                        .filter(|pointee| handle.is_none() && pointee.kind != Kind::Void)
                        .and_then(|pointee| self.tracked(|this| this.shape(pointee, span)).0.ok()),
                    image: handle.is_some(),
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
