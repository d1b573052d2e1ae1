//! Which functions are entry points, of which stage, and with what workgroup.

use super::super::class::as_field;
use super::*;
use crate::ir::Bounds;
use crate::options::ShaderStage;
use crate::source::{FileId, Fix};

/// Threads along an axis whose size only the host knows.
const ASSUMED_THREADS: u32 = 64;

/// Each with the name of a stage that is not read: file endings, then words that only it has.
#[rustfmt::skip]
const OTHER_GLSL_STAGES: &[(&str, &[&str], &[&str])] = &[
    ("geometry", &["geom"], &["EmitVertex"]),
    ("tessellation", &["tesc", "tese"], &["gl_TessCoord", "gl_TessLevelOuter"]),
    ("mesh or task", &["mesh", "task"], &["SetMeshOutputsEXT", "EmitMeshTasksEXT", "gl_MeshVerticesNV"]),
    ("ray tracing", &["rgen", "rchit", "rahit", "rmiss", "rint", "rcall"], &["rayPayloadEXT", "rayPayloadInEXT"]),
];

#[derive(Clone, Copy)]
pub struct EntryPoint<'a> {
    /// A function of its own, so that a call of the one that the text declares is an ordinary call.
    pub function: Id<'a, Function<'a>>,
    pub stage: ShaderStage,
    pub bounds: Bounds,
    pub basis: Basis<'a>,
}

/// A stage that is read, or the name of one that is not.
type Staging = Result<ShaderStage, &'static str>;

impl<'a> Lowerer<'a> {
    pub(in super::super) fn find_entry_points(&mut self) {
        let mut found = Vec::new();
        match self.setting.dialect {
            Dialect::Cpp | Dialect::OpenCl => return,
            Dialect::Glsl => found.extend(self.glsl_entry_point().map(|function| (function, self.glsl_stage()))),
            Dialect::Hlsl => {
                let called = self.called_names();
                for function in self.shader.functions.clone() {
                    found.extend(self.hlsl_stage(function, &called).map(|stage| (function, stage)));
                }
            }
        }
        // A header's function with semantics is more likely a helper.
        let is_own = |(function, _): &(Id<'a, Function<'a>>, _)| function.decl.name.span.file == FileId::MAIN;
        if found.iter().any(is_own) {
            found.retain(|it| is_own(it) || it.0.decl.specifiers.has("numthreads") || self.is_asked_for(it.0));
        }
        let has_any = found.iter().any(|(_, stage)| stage.is_ok());
        for (function, stage) in found {
            let span = function.decl.name.span;
            match self.setting.options.stage.map_or(stage, Ok) {
                Ok(stage) => self.add_entry_point(function, stage),
                Err(stage) => {
                    let message = format!("this is a {stage} shader; compute, fragment and vertex shaders are read");
                    let diagnostic = if has_any { Diagnostic::note } else { Diagnostic::error };
                    self.report(diagnostic(span, message), span);
                }
            }
        }
    }

    fn add_entry_point(&mut self, declared: Id<'a, Function<'a>>, stage: ShaderStage) {
        let decl = declared.decl;
        let (bounds, basis) = self.tracked(|this| this.within(declared.scope, |this| this.entry_bounds(decl, stage)));
        let bounds = bounds.inspect_err(|fault| self.give_up(fault, decl.name.span)).unwrap_or_default();
        let decl = self.alloc(FunctionDecl { specifiers: Specifiers { kernel: true, ..decl.specifiers }, ..*decl });
        let function = self.id(Function { decl, sole: Once::default(), ..*declared.0 });
        self.declared.kernels.push(function);
        self.shader.entry_points.push(EntryPoint { function, stage, bounds, basis });
    }

    fn glsl_entry_point(&self) -> Option<Id<'a, Function<'a>>> {
        let named = |name| self.shader.functions.iter().find(|it| self.word(it.decl.name.last.word) == name);
        named("main").or_else(|| named("mainImage")).copied()
    }

    fn glsl_stage(&self) -> Staging {
        let ending = self.setting.sources[FileId::MAIN].name.trim_end_matches(".glsl").rsplit('.').next();
        let users = self.tokens.iter().filter(|token| token.is_name() && !self.is_builtin(token.span));
        let words: FxHashSet<&str> = users.map(|token| self.word(token.text)).collect();
        let mentions = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
        let is_other = |(_, endings, marks): &&(_, &[&str], &[&str])| {
            ending.is_some_and(|ending| endings.contains(&ending)) || mentions(marks)
        };
        let has_size = |global: &Id<'a, Variable<'a>>| {
            global.decl.specifiers.attributes.iter().any(|it| it.name.starts_with("local_size_"))
        };
        match ending {
            _ if let Some((stage, ..)) = OTHER_GLSL_STAGES.iter().find(is_other) => Err(stage),
            _ if self.shader.globals.iter().any(has_size) || mentions(&["gl_GlobalInvocationID"]) => {
                Ok(ShaderStage::Compute)
            }
            _ if mentions(&["gl_Position"]) => Ok(ShaderStage::Vertex),
            Some("comp") => Ok(ShaderStage::Compute),
            Some("vert") => Ok(ShaderStage::Vertex),
            _ => Ok(ShaderStage::Fragment),
        }
    }

    /// The names that stand before a `(` in some function's body.
    fn called_names(&self) -> FxHashSet<Symbol> {
        let body = |function: &Id<'a, Function<'a>>| match function.decl.body {
            Body::Skipped(body, _) => &self.tokens[body.range()],
            _ => &[],
        };
        let pairs = self.shader.functions.iter().flat_map(|function| body(function).windows(2));
        pairs.filter(|pair| pair[1].text == sym::L_PAREN).map(|pair| pair[0].text).collect()
    }

    fn is_asked_for(&self, function: Id<'a, Function<'a>>) -> bool {
        let name = self.word(function.decl.name.last.word);
        name == "main" || self.setting.options.kernel.as_deref() == Some(name)
    }

    /// `None` for a function that is no entry point.
    fn hlsl_stage(&mut self, function: Id<'a, Function<'a>>, called: &FxHashSet<Symbol>) -> Option<Staging> {
        let (decl, word) = (function.decl, function.decl.name.last.word);
        let has = |name| decl.specifiers.has(name);
        let stated = decl.specifiers.attribute("shader").and_then(|it| it.arguments.first());
        match stated.map(|it| it.kind) {
            _ if function.generic => return None,
            None | Some(ExprKind::String(b"compute" | b"pixel" | b"vertex")) => {}
            Some(_) => return Some(Err("ray tracing, mesh or node")),
        }
        let is_named = self.is_asked_for(function);
        match () {
            () if has("maxvertexcount") => return Some(Err("geometry")),
            () if has("domain") => return Some(Err("tessellation")),
            () if has("outputtopology") => return Some(Err("mesh")),
            () if has("numthreads") => return Some(Ok(ShaderStage::Compute)),
            () if called.contains(&word) && !is_named => return None,
            () => {}
        }
        let [inputs, outputs] = self.tracked(|this| this.interface_semantics(function)).0.unwrap_or_default();
        let gives = |start: &str| outputs.iter().any(|it| it.starts_with(start));
        match () {
            () if gives("sv_tessfactor") => None,
            () if gives("sv_position") || gives("position") => Some(Ok(ShaderStage::Vertex)),
            () if gives("sv_") || gives("color") || is_named => Some(Ok(ShaderStage::Fragment)),
            () => (matches!(decl.ty.returns.kind, TypeKind::Void) && outputs.is_empty() && !inputs.is_empty())
                .then_some(Ok(ShaderStage::Fragment)),
        }
    }

    /// Those of what it takes and of what it gives, in small letters.
    fn interface_semantics(&mut self, function: Id<'a, Function<'a>>) -> Fallible<'a, [Vec<String>; 2]> {
        let (decl, mut found) = (function.decl, [Vec::new(), Vec::new()]);
        let instance = self.sole_instance(function, decl.name.span)?;
        let params = decl.ty.params.iter().zip(instance.params);
        let params = params.map(|(written, param)| (written.is_output(), written.attributes, param.ty));
        let result = instance.returns.get().map(|ty| (true, decl.specifiers.attributes, ty));
        for (is_output, attributes, ty) in params.chain(result) {
            let fields = self.field_attributes(ty.without_reference(), decl.name.span)?;
            found[usize::from(is_output)]
                .extend(fields.into_iter().chain([attributes]).filter_map(|it| self.semantic(it)));
        }
        Ok(found)
    }

    /// Those of each field of a struct.
    pub(super) fn field_attributes(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Vec<&'a [Attribute<'a>]>> {
        let Some(class) = ty.class() else { return Ok(Vec::new()) };
        self.members(class, span)?;
        let members = self.class_definition(class, span)?.0.members.unwrap_or_default();
        Ok(members.iter().filter_map(as_field).map(|field| field.specifiers.attributes).collect())
    }

    pub(super) fn semantic(&self, attributes: &[Attribute<'a>]) -> Option<String> {
        let word = attribute(attributes, Attribute::SEMANTIC)?.arguments.first()?.name()?.word()?;
        Some(self.word(word).to_ascii_lowercase())
    }

    fn entry_bounds(&mut self, decl: &'a FunctionDecl<'a>, stage: ShaderStage) -> Fallible<'a, Bounds> {
        let wave = decl.specifiers.attribute("wavesize").and_then(|it| it.arguments.last());
        let wave = wave.map(|lanes| self.count(lanes)).transpose()?;
        if stage != ShaderStage::Compute {
            // Each wave runs by itself.
            return Ok(Bounds { wave, max_threads: Some(self.setting.target.wave), ..Bounds::default() });
        }
        let mut size = [1; 3];
        for (axis, threads) in size.iter_mut().enumerate() {
            *threads = match decl.specifiers.attribute("numthreads") {
                Some(stated) => stated.arguments.get(axis).map_or(Ok(1), |threads| self.count(threads))?,
                None => self.local_size(axis, decl.name.span)?,
            };
        }
        let threads = size.into_iter().fold(1, u32::saturating_mul);
        if !(1..=Target::MAX_WORKGROUP).contains(&threads) {
            let message = format!("a workgroup has from 1 to {} threads, not {threads}", Target::MAX_WORKGROUP);
            return self.fail(decl.name.span, message);
        }
        Ok(Bounds { wave, required_size: Some(size), max_threads: Some(threads), ..Bounds::default() })
    }

    /// By GLSL's `local_size_x`, or by the specialization constant that `local_size_x_id` names.
    fn local_size(&mut self, axis: usize, span: Span) -> Fallible<'a, u32> {
        let (name, globals) = (format!("local_size_{}", char::from(b'x' + axis as u8)), self.shader.globals.clone());
        let argument =
            |global: &Id<'a, Variable<'a>>, name: &str| global.decl.specifiers.attribute(name)?.arguments.first();
        let stated = |name: &str| globals.iter().find_map(|global| argument(global, name));
        let (size, id) = (stated(&name), stated(&format!("{name}_id")).map(|id| self.count(id)).transpose()?);
        for global in globals.iter().filter(|_| id.is_some()) {
            if let (Some(own), Init::Value(value)) = (argument(global, "constant_id"), global.decl.init)
                && Some(self.count(own)?) == id
            {
                return self.count(&value);
            }
        }
        let is_silent = globals.iter().all(|global| global.decl.name.is_some());
        match size {
            Some(size) => self.count(size),
            None if axis == 0 && (id.is_some() || is_silent) => {
                let threads = self.setting.options.workgroup.unwrap_or_else(|| {
                    let message = format!("the text does not give the workgroup's size; taken as {ASSUMED_THREADS}");
                    self.assume(span, message, Fix::Nothing);
                    ASSUMED_THREADS
                });
                Ok(threads)
            }
            None => Ok(1),
        }
    }
}
