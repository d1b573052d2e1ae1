//! Which kernels and instances there are, and all that each reaches.

use super::operand::Overloads;
use super::*;
use crate::ir::{Bounds, Kernel, Launch};
use crate::prose;
use crate::source::{Assumption, FileId, Fix};

/// An instance of a kernel, and what the text that asks for it shows.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub instance: Id<'a, Instance<'a>>,
    pub launch: Launch,
    pub basis: Basis<'a>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn read_kernels(&mut self, text: &Preprocessed) {
        let requested = self.want_requested(text.request_start);
        for (decl, scope) in std::mem::take(&mut self.declared.instantiations) {
            self.within(scope, |this| this.want_instantiation(decl));
        }
        self.find_launches();
        for (template, span) in std::mem::take(&mut self.declared.kernel_classes) {
            if let Err(fault) = self.guess_kernel_class(template, span) {
                self.give_up(fault, span);
            }
        }
        #[expect(clippy::mutable_key_type, reason = "an `Id` hashes by its address")]
        let mut read = FxHashSet::default();
        let is_main = |kernel: &Id<'a, Function<'a>>| kernel.decl.name.span.file == FileId::MAIN;
        let (has_own, mut left_out) =
            (self.declared.kernels.iter().any(is_main) || !self.wanted.is_empty(), Vec::new());
        for function in self.declared.kernels.clone() {
            // A prototype and its definition are two functions here, and calls choose the first.
            let Some(first) = self.first_declaration(function).filter(|first| read.insert(*first)) else { continue };
            // A library's headers have many templates that this file never uses. A wrong guess at one is no error of it.
            let name = self.spell_name(&function.decl.name);
            let is_named = self.setting.options.kernel.as_ref().is_some_and(|wanted| wanted.contains(&name));
            let is_unused = first.generic && !self.wanted.contains_key(&first) && !is_named;
            let known = self.module.kernels.len();
            let ((), basis) = self.tracked(|this| this.read_instances(first, &function.decl.name, text));
            if is_unused && has_own && !is_main(&function) && self.findings.errors(basis) > 0 {
                self.module.kernels.truncate(known);
                left_out.push(name);
            } else {
                self.rest_on(basis);
            }
        }
        if !left_out.is_empty() {
            let names = prose::quoted(left_out);
            let message =
                format!("left out {names}: no instance of these templates was found, and none could be guessed");
            self.report(Diagnostic::note(Span::default(), message), Span::default());
        }
        self.module.requested =
            requested.and_then(|it| it.map(|instance| instance.routine.get().flatten()).transpose());
    }

    /// Those that are wanted, or else a guessed one.
    fn read_instances(&mut self, kernel: Id<'a, Function<'a>>, name: &Name<'a>, text: &Preprocessed) {
        let span = name.span;
        if !self.has_own_instance(kernel) {
            self.want(span, Launch::default(), |this| this.default_instance(kernel));
        }
        let instances = self.wanted.get(&kernel).cloned().unwrap_or_default();
        if instances.len() > limits::KERNEL_INSTANCES {
            let (name, most) = (self.spell_name(name), limits::KERNEL_INSTANCES);
            let message =
                format!("`{name}` has more instances than the limit of {most}; name any other with its arguments");
            self.report(Diagnostic::note(span, message), span);
        }
        for wanted in instances.into_iter().take(limits::KERNEL_INSTANCES) {
            if let Err(fault) = self.read_kernel(wanted, &text.assumptions) {
                self.give_up(fault, span);
            }
        }
    }

    /// Whether an instance is wanted that is not an explicit specialisation.
    fn has_own_instance(&mut self, kernel: Id<'a, Function<'a>>) -> bool {
        let instances = self.wanted.get(&kernel).cloned().unwrap_or_default();
        let is_own = |wanted: Wanted<'a>| {
            let definition = self.tracked(|this| this.definition(wanted.instance)).0;
            definition.is_none_or(|(decl, _)| !decl.is_specialisation())
        };
        instances.into_iter().any(is_own)
    }

    /// The earliest declaration of the same kernel. Templates count as the same if their parameters are as many,
    /// and their constraints as long.
    fn first_declaration(&mut self, kernel: Id<'a, Function<'a>>) -> Option<Id<'a, Function<'a>>> {
        let namesakes = self.names.get(kernel.scope, kernel.decl.name.last.word).filter(|_| !self.is_shader());
        let Some(Entity::Functions(all)) = namesakes else { return Some(kernel) };
        let outline = |function: &Function<'a>| {
            let constraints: Vec<_> = function.decl.constraints().map(|it| it.tokens.range().len()).collect();
            (function.generic, function.template_params().len(), function.decl.ty.params.len(), constraints)
        };
        let mut types = |function: Id<'a, Function<'a>>| {
            let instance = self.tracked(|this| this.sole_instance(function, function.decl.name.span)).0.ok()?;
            Some(Vec::from_iter(instance.params.iter().map(|param| param.ty.kind)))
        };
        let is_same = |other: &Id<'a, Function<'a>>| {
            *other == kernel
                || other.decl.is_kernel()
                    && !other.decl.has_body()
                    && outline(other) == outline(&kernel)
                    && (kernel.generic || types(*other) == types(kernel))
        };
        all.iter().copied().find(is_same)
    }

    /// Reports a fault that ends some work, so that the next can start afresh.
    pub(super) fn give_up(&mut self, fault: &'a Fault<'a>, fallback: Span) {
        self.past_limit = None;
        self.report_fault(fault, fallback);
    }

    /// Adds the instance that `work` gives to those that are to be read.
    pub(super) fn want(
        &mut self,
        span: Span,
        launch: Launch,
        work: impl FnOnce(&mut Self) -> Fallible<'a, Id<'a, Instance<'a>>>,
    ) {
        let (instance, basis) = match self.tracked(work) {
            (Ok(instance), basis) => (instance, basis),
            (Err(fault), _) if fault.span == Span::default() => {
                return self.give_up(self.fault(span, fault.message), span);
            }
            (Err(fault), _) => return self.give_up(fault, span),
        };
        let all = self.wanted.entry(instance.function).or_default();
        match all.iter().position(|known| known.instance == instance) {
            Some(at) => {
                let known = &mut all[at].launch;
                known.workgroup = known.workgroup.or(launch.workgroup);
                known.dynamic_lds = known.dynamic_lds.max(launch.dynamic_lds);
            }
            None if all.len() > limits::KERNEL_INSTANCES => {}
            None => all.push(Wanted { instance, launch, basis }),
        }
    }

    /// The instance that the options name. A fault in that name is none of the text's.
    fn want_requested(&mut self, start: usize) -> Option<Result<Id<'a, Instance<'a>>, String>> {
        if self.tokens[start].text == sym::END {
            return None;
        }
        let (requested, basis) = self.tracked(|this| {
            let name = this.parser.lone_name(start)?;
            let named = |kernel: &&Id<'a, Function<'a>>| kernel.generic && kernel.decl.name.last.word == name.last.word;
            let namesakes: Vec<_> = this.declared.kernels.iter().filter(named).copied().collect();
            let Some(&kernel) = namesakes.first() else {
                return this.fail(name.span, format!("there is no kernel template `{}`", this.spell_name(&name)));
            };
            let explicit = this.within(kernel.scope, |this| this.explicit_arguments(&[kernel], &name))?;
            this.sole_function(
                Overloads { functions: this.slice(&namesakes), explicit: explicit.or(Some(&[])) },
                name.span,
            )
        });
        match requested {
            Ok(instance) => self.want(Span::default(), Launch::default(), |this| {
                this.rest_on(basis);
                Ok(instance)
            }),
            Err(_) => self.past_limit = None,
        }
        Some(requested.map_err(|fault| fault.message.to_owned()))
    }

    /// `template void kernel<float>(float*);`, or the same of a host function that may launch one.
    fn want_instantiation(&mut self, decl: &'a FunctionDecl<'a>) {
        let (span, is_extern) = (decl.name.span, self.tokens[decl.tokens.start as usize].text == sym::EXTERN);
        // A header may list hundreds of host functions that other files compile.
        if is_extern && !decl.is_kernel() && span.file != FileId::MAIN {
            return;
        }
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

    fn read_kernel(&mut self, wanted: Wanted<'a>, missing: &[Assumption]) -> Fallible<'a, ()> {
        let (instance, declared) = (wanted.instance, wanted.instance.function.decl);
        let Some(function) = self.routine(instance, declared.name.span)? else { return Ok(()) };
        let Routine { decl, scope, .. } = self.routines[function];
        self.start_budget();
        let (described, basis) = self.tracked(|this| {
            this.rest_on(wanted.basis);
            instance.function.class.map(|class| this.members(class, decl.name.span)).transpose()?;
            this.lowered(function)?;
            this.read_reached(function, wanted.launch);
            let mut bounds = Bounds::default();
            for (decl, scope) in [(declared, instance.scope), (decl, scope)] {
                this.within(scope, |this| this.read_bounds(decl, &mut bounds));
            }
            match this.shader.entry_point(instance.function) {
                Some(entry) => Ok((Vec::new(), entry.bounds)),
                None => Ok((this.kernel_params(instance, decl)?, bounds)),
            }
        });
        self.rest_on(basis);
        self.confirm_assertions(basis);
        let (params, bounds) = described?;
        let assumptions = missing.iter().chain(self.findings.assumptions(basis)).cloned().collect();
        let symbol = self.tracked(|this| this.symbol(instance, declared.c_linkage || decl.c_linkage)).0;
        let undecided = basis.iter().position(|number| self.unknowns.constraints.contains(number));
        let undecided = undecided.and_then(|at| self.findings.assumptions(&basis[at..]).next());
        let undecided = undecided.or(self.leniency.first.as_ref()).cloned();
        self.module.kernels.push(Kernel {
            function,
            symbol,
            stage: self.shader.entry_point(instance.function).map(|entry| entry.stage),
            params,
            bounds,
            launch: wanted.launch,
            assumptions,
            undecided,
        });
        Ok(())
    }

    /// Lowers every function that `kernel` may call.
    pub(super) fn read_reached(&mut self, kernel: FuncId, launch: Launch) {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![Def::Function(kernel)]);
        let mut dynamic_lds = None;
        while let Some(next) = pending.pop() {
            match next {
                Def::Function(id) if seen.insert(next) => match self.lowered(id) {
                    Ok(function) => {
                        pending.extend(function.references().filter(|def| !seen.contains(def)));
                        let takes_lds = id == kernel
                            && function.params().iter().any(|&param| function.ty(param) == Type::Ptr(Space::Shared));
                        dynamic_lds = dynamic_lds.or(takes_lds.then_some(function.span));
                    }
                    Err(fault) => self.give_up(fault, self.routines[kernel].decl.name.span),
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
}
