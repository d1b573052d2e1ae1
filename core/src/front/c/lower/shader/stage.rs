//! The start and the end of an entry point: what its stage gives it, and what it hands on.

use super::super::operand::Object;
use super::super::types::{Style, Vector};
use super::globals::Class as StorageClass;
use super::*;
use crate::front::c::builtins::Fact;
use crate::ir::{Effects, OpaqueKind, Spread};
use crate::options::ShaderStage;

/// How an input comes from the vertices of its primitive.
#[derive(Clone, Copy, Default)]
struct Interpolation {
    flat: bool,
    linear: bool,
    /// `centroid` or `sample`.
    at: Option<&'static str>,
}

impl Interpolation {
    fn with(self, attributes: &[Attribute]) -> Interpolation {
        let has = |name: &str| attribute(attributes, name).is_some();
        Interpolation {
            flat: self.flat || has("flat"),
            linear: self.linear || has("noperspective"),
            at: ["centroid", "sample"].into_iter().find(|name| has(name)).or(self.at),
        }
    }

    /// That of the pair of registers which it needs.
    fn name(self) -> String {
        format!(
            "{} barycentrics at the {}",
            if self.linear { "linear" } else { "perspective" },
            self.at.unwrap_or("centre")
        )
    }
}

/// The inputs of one entry point, as they are filled.
struct Inputs {
    stage: ShaderStage,
    count: u64,
}

impl<'a> Lowerer<'a> {
    /// For an entry point, gives its globals and parameters their values, and says where its outputs will be.
    pub(in super::super) fn enter_stage(
        &mut self,
        instance: Id<'a, Instance<'a>>,
        decl: &'a FunctionDecl<'a>,
    ) -> Fallible<'a, Option<Vec<Object<'a>>>> {
        let Some(entry) = self.shader.entry_point(instance.function) else { return Ok(None) };
        self.rest_on(entry.basis);
        self.shader.workgroup = entry.bounds.required_size;
        let (mut inputs, mut outputs) = (Inputs { stage: entry.stage, count: 0 }, Vec::new());
        for global in self.shader.globals.clone() {
            let span = global.decl.span();
            self.frame.builder.at(span);
            outputs.extend(
                self.tolerate(span, Tokens::default(), |this| this.start_global(global, &mut inputs)).flatten(),
            );
        }
        for (param, written) in instance.params.iter().zip(decl.ty.params) {
            self.frame.builder.at(written.span);
            let object = self.slot(written.name, param.ty.without_reference(), written.span)?;
            match self.setting.dialect {
                _ if !written.is_input() => self.zero_fill(object)?,
                // That of `mainImage`.
                Dialect::Glsl => _ = self.system_value("sv_position", object, inputs.stage)?,
                _ => self.fill_input(object, written.attributes, Interpolation::default(), &mut inputs)?,
            }
            self.define_local(written.name, object, None);
            outputs.extend(written.is_output().then_some(object));
        }
        if let Some(returns) = instance.returns.get().filter(|ty| ty.kind != Kind::Void) {
            let result = self.temporary(returns, decl.name.span)?;
            self.frame.result = Some(result.place);
            outputs.push(result);
        }
        self.frame.epilogue = Some(self.frame.builder.new_block());
        Ok(Some(outputs))
    }

    /// Gives the variable, if it is an output.
    fn start_global(&mut self, global: Id<'a, Variable<'a>>, inputs: &mut Inputs) -> Fallible<'a, Option<Object<'a>>> {
        let (decl, class) = (global.decl, self.storage_class(global, Some(inputs.stage)));
        let has_value = class == StorageClass::Private && !matches!(decl.init, Init::None);
        if decl.name.is_none() || !has_value && !matches!(class, StorageClass::Input | StorageClass::Output) {
            return Ok(None);
        }
        let (ty, Storage::Global(own)) = self.storage(global, decl.span())? else { return Ok(None) };
        if self.module.globals[own].space != Space::Private {
            return Ok(None);
        }
        let operand = self.global_operand(own, ty, decl.span());
        let object = self.materialize(operand)?;
        match class {
            StorageClass::Input => {
                self.fill_input(object, decl.specifiers.attributes, Interpolation::default(), inputs)?
            }
            StorageClass::Output => return Ok(Some(object)),
            _ => self
                .within(global.scope, |this| this.start(decl.init, false))
                .and_then(|it| self.initialize(object, it))?,
        }
        Ok(None)
    }

    pub(in super::super) fn leave_stage(&mut self, outputs: Vec<Object<'a>>) -> Fallible<'a, ()> {
        let Some(epilogue) = self.frame.epilogue.take() else { return Ok(()) };
        self.jump(epilogue, epilogue);
        let export = self.opaque(
            "export",
            OpaqueKind::Intrinsic,
            Effects { volatile: true, ..Effects::NONE },
            Spread::Divergent,
        );
        let mut values = Vec::new();
        for output in outputs {
            values.extend(self.read(output.into())?);
        }
        if !values.is_empty() {
            self.frame.builder.effect(export, &values);
        }
        Ok(())
    }

    pub(super) fn input_op(&mut self, name: &str) -> Op {
        self.opaque(name, OpaqueKind::Input, Effects::NONE, Spread::Divergent)
    }

    fn fill_input(
        &mut self,
        object: Object<'a>,
        attributes: &[Attribute<'a>],
        outer: Interpolation,
        inputs: &mut Inputs,
    ) -> Fallible<'a, ()> {
        let (span, how) = (object.span, outer.with(attributes));
        if let Some(semantic) = self.semantic(attributes)
            && self.system_value(&semantic, object, inputs.stage)?
        {
            return Ok(());
        }
        if let Some(layout) = object.ty.class().map(|class| self.layout(class, span)).transpose()? {
            let all = std::iter::repeat_n(&[][..], layout.bases).chain(self.field_attributes(object.ty, span)?);
            for (part, attributes) in layout.parts.iter().zip(all) {
                self.nested(span, |this| this.fill_input(object.part(part), attributes, how, inputs))?;
            }
            return Ok(());
        }
        let mut values = Args::new();
        for &(_, ty) in self.small_leaves(object.ty, span)? {
            inputs.count += 1;
            let mut args: Args = smallvec::smallvec![self.number(Type::I32, inputs.count)];
            if inputs.stage == ShaderStage::Fragment && ty.is_float() && !how.flat {
                let barycentrics = self.input_op(&how.name());
                args.extend(self.effect_at(span, barycentrics, &[], &[Type::F32; 2]));
            }
            // A vertex's attributes are fetched before it starts.
            let (op, args) = match inputs.stage {
                ShaderStage::Fragment => (self.input_op("interpolate"), &args[..]),
                ShaderStage::Compute | ShaderStage::Vertex => {
                    (self.input_op(&format!("attribute {}", inputs.count)), &[][..])
                }
            };
            values.extend(self.effect_at(span, op, args, &[ty]));
        }
        self.store(object, &values)
    }

    /// Fills `object` with what one of HLSL's semantics stands for, if the hardware gives that.
    fn system_value(&mut self, semantic: &str, object: Object<'a>, stage: ShaderStage) -> Fallible<'a, bool> {
        let span = object.span;
        let mut ids = |fact| (Scalar::UInt, (0..3).map(|axis| self.fact_along(fact, axis)).collect::<Args>());
        let (element, lanes) = match semantic {
            "sv_dispatchthreadid" => ids(Fact::GlobalId),
            "sv_groupid" => ids(Fact::Given(ir::Id::Group)),
            "sv_groupthreadid" => ids(Fact::Given(ir::Id::Thread)),
            "sv_groupindex" => {
                let (sizes, ids) = (ids(Fact::Given(ir::Id::GroupSize)).1, ids(Fact::Given(ir::Id::Thread)).1);
                let rank = [1, 0].into_iter().fold(ids[2], |outer, axis| {
                    let whole = self.binary(Binary::Mul, outer, sizes[axis]);
                    self.binary(Binary::Add, whole, ids[axis])
                });
                (Scalar::UInt, smallvec::smallvec![rank])
            }
            "sv_position" if stage == ShaderStage::Fragment => {
                let op = self.input_op("gl_FragCoord");
                (Scalar::Float, self.effect_at(span, op, &[], &[Type::F32; 4]))
            }
            "sv_isfrontface" | "sv_sampleindex" | "sv_coverage" | "sv_vertexid" | "sv_instanceid" => {
                let op = self.input_op(semantic);
                (Scalar::UInt, self.effect_at(span, op, &[], &[Type::I32]))
            }
            _ => return Ok(false),
        };
        let given =
            self.vector_from_lanes(Vector { element, length: lanes.len() as u16, style: Style::Shader }, lanes, span);
        self.initialize_from(object, given).map(|()| true)
    }
}
