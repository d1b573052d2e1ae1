//! Where a shader's globals live, and the resources that are bound to them.

use super::*;
use crate::ir::GlobalData;
use crate::options::ShaderStage;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Each thread's own, or a constant.
    Private,
    Input,
    Output,
    Shared,
    /// Nothing changes it while the shader runs.
    Uniform,
    Buffer,
}

impl<'a> Lowerer<'a> {
    pub(super) fn storage_class(&self, variable: Id<'a, Variable<'a>>, stage: Option<ShaderStage>) -> Class {
        let specifiers = variable.decl.specifiers;
        let is_global = matches!(self.scopes[variable.scope].kind, ScopeKind::Namespace(_));
        match () {
            () if specifiers.has("shared") => Class::Shared,
            () if specifiers.has("uniform") || specifiers.has("buffer") && specifiers.has("readonly") => Class::Uniform,
            () if specifiers.has("buffer") => Class::Buffer,
            () if specifiers.has("out") || specifiers.has("varying") && stage == Some(ShaderStage::Vertex) => {
                Class::Output
            }
            () if specifiers.has("in") || specifiers.has("varying") => Class::Input,
            // A specialization constant keeps its default.
            () if specifiers.is_static || specifiers.has("constant_id") => Class::Private,
            () if self.setting.dialect == Dialect::Hlsl && is_global && !self.is_plain_constant(variable.decl) => {
                Class::Uniform
            }
            () => Class::Private,
        }
    }

    /// With no `static`, DXC takes it for a uniform and glslang for a constant. Its author means the second.
    fn is_plain_constant(&self, decl: &VariableDecl<'a>) -> bool {
        decl.ty.core().quals.constant && !matches!(decl.init, Init::None)
    }

    /// `None` for a constant, or a static variable in a function, which are as in C.
    pub(in super::super) fn shader_storage(
        &mut self,
        variable: Id<'a, Variable<'a>>,
    ) -> Fallible<'a, Option<(Ty<'a>, Storage)>> {
        let (decl, span, class) = (variable.decl, variable.decl.span(), self.storage_class(variable, None));
        let is_local = !self.shader.globals.contains(&variable);
        let is_constant =
            |this: &mut Self| this.is_plain_constant(decl) && this.trial(|this| this.initial_value(decl)).is_ok();
        if class == Class::Private && (is_local || is_constant(self)) {
            return Ok(None);
        }
        let ty = self.in_scratch(Mode::Unevaluated, |this| {
            let is_open = matches!(decl.ty.kind, TypeKind::Array(_, None));
            let start = this.start(if is_open { decl.init } else { Init::None }, false)?;
            this.variable_type(decl, &start)
        })?;
        let innermost = std::iter::successors(Some(ty), |ty| ty.element()).last().unwrap_or(ty);
        let resource = self.resource_pointer(innermost, span)?;
        let space = match class {
            Class::Private | Class::Input | Class::Output => Space::Private,
            Class::Shared => Space::Shared,
            Class::Buffer => Space::Global,
            Class::Uniform => resource.and_then(Type::space).unwrap_or(Space::Constant),
        };
        let global = GlobalData {
            is_uniform_block: class == Class::Uniform && !decl.specifiers.has("buffer") && resource.is_none(),
            name: decl.word().map_or_else(|| "".into(), |name| self.symbols.share(name)),
            span,
            space,
            shape: self.shape(ty, span)?,
            align: self.size_and_align(ty, span)?.1,
            dynamic: false,
            immutable: false,
            initial: Vec::new(),
        };
        Ok(Some((ty, Storage::Global(self.module.globals.push(global)))))
    }

    /// A texture or one of HLSL's buffers is a built-in struct with one pointer. Gives that pointer's type.
    pub(super) fn resource_pointer(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Option<Type>> {
        let Some(class) = ty.class().filter(|class| self.scopes[class.parent].builtin) else { return Ok(None) };
        self.layout(class, span)?;
        Ok(match self.leaves(ty, span)? {
            Some(&[(_, pointer @ Type::Ptr(_))]) => Some(pointer),
            _ => None,
        })
    }

    /// No memory holds the pointer of a resource that is bound to the shader: it is the address of the global itself.
    pub(in super::super) fn bound_resource(&mut self, operand: Operand<'a>) -> Fallible<'a, Operand<'a>> {
        let is_bound =
            |place: &Place| matches!(self.type_in_ir(place.pointer), Type::Ptr(Space::Constant | Space::Global));
        let Some(place) = operand.place().filter(is_bound) else { return Ok(operand) };
        Ok(match self.resource_pointer(operand.ty, operand.span)? {
            Some(pointer) => Operand::single(operand.ty, self.address(place, pointer), operand.span),
            None => operand,
        })
    }

    /// GLSL's `x.length()`
    pub(in super::super) fn is_length_query(&self, object: &Operand<'a>, name: &Name<'a>) -> bool {
        self.setting.dialect == Dialect::Glsl
            && self.word(name.last.word) == "length"
            && matches!(object.ty.kind, Kind::Array(..) | Kind::Vector(_))
    }

    pub(in super::super) fn length_of(&mut self, object: Operand<'a>, span: Span) -> Fallible<'a, Operand<'a>> {
        let length = match object.ty.kind {
            Kind::Vector(vector) => vector.matrix().map_or(vector.length, |[major, _]| major).into(),
            Kind::Array(_, Some(length)) => length,
            _ => {
                // It is read from the buffer's descriptor.
                let op = self.opaque("length", ir::OpaqueKind::Intrinsic, ir::Effects::NONE, ir::Spread::Uniform);
                let address = self.materialize(object).map(|array| self.exact_address(array.place))?;
                return self.operation(op, &[address], Scalar::Int.into(), span);
            }
        };
        Ok(self.literal(Scalar::Int, length.into(), span))
    }
}
