//! Everything that a front end read from one input.

use std::rc::Rc;

use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};

use super::{Def, Effects, Function, Op, Opaque, OpaqueData, Preprocessing, Shape, SourceLines, Space, Type};
use crate::options::{Language, ShaderStage};
use crate::source::{Assumption, Diagnostic, Span, Symbols};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "fn");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Global(u32);
entity_impl!(Global, "global");

#[derive(Default)]
pub struct Module {
    pub language: Language,
    /// A compiler has optimised the functions already, so they are not as written and have no outlines.
    pub is_optimized: bool,
    pub source_lines: SourceLines,
    /// The kernels, and the functions that they reach.
    pub functions: PrimaryMap<FuncId, Function>,
    pub globals: PrimaryMap<Global, GlobalData>,
    pub opaques: PrimaryMap<Opaque, OpaqueData>,
    /// In source order, with one entry for each instantiation of a template.
    pub kernels: Vec<Kernel>,
    /// The instance of a template that the options name with its arguments, or why there is none.
    pub requested: Option<Result<FuncId, String>>,
    /// The user's classes and aliases that those functions need.
    pub types: Vec<TypeDefinition>,
    pub preprocessing: Preprocessing,
    /// Spellings for the symbols in outlines and directives.
    pub symbols: Symbols,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeDefinition {
    pub span: Span,
    /// An alias for a number's type.
    pub is_number: bool,
}

impl Module {
    /// `roots`, then the functions that they call or take the address of.
    pub fn reached_from(&self, roots: &[FuncId]) -> Vec<FuncId> {
        let mut found = roots.to_vec();
        let mut seen: EntitySet<FuncId> = EntitySet::new();
        seen.extend(found.iter().copied());
        let mut next = 0;
        while let Some(function) = found.get(next).map(|&id| &self.functions[id]) {
            let named =
                function.values.values().filter_map(|it| if let Def::Function(id) = it.def { Some(id) } else { None });
            found.extend(function.callees().chain(named).filter(|&id| seen.insert(id)));
            next += 1;
        }
        found
    }

    pub fn effects(&self, op: Op) -> Effects {
        op.effects(|opaque| self.opaques[opaque].effects)
    }
}

#[derive(Clone, Debug)]
pub struct GlobalData {
    pub name: Rc<str>,
    pub span: Span,
    pub space: Space,
    pub shape: Rc<Shape>,
    pub align: u32,
    /// `extern __shared__`: the launch gives its size, and all such arrays start at one address.
    pub dynamic: bool,
    /// Nothing can change it, the host included, so a load from it may be folded.
    pub immutable: bool,
    /// A shader's uniforms, as against a buffer that it only reads.
    pub is_uniform_block: bool,
    /// Its initial scalars in order of offset; what they leave out is zero.
    pub initial: Vec<Initial>,
}

#[derive(Clone, Copy, Debug)]
pub struct Initial {
    pub offset: u32,
    pub ty: Type,
    /// A constant, or the address of a global or function.
    pub value: Def,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub function: FuncId,
    /// The name that the compiler gives it: mangled, unless it has C linkage.
    pub symbol: String,
    /// `None` unless it is a shader's entry point.
    pub stage: Option<ShaderStage>,
    /// One for each parameter of the function.
    pub params: Vec<KernelParam>,
    pub bounds: Bounds,
    /// What a launch in the host code shows.
    pub launch: Launch,
    /// Those that this kernel's figures rest on.
    pub assumptions: Vec<Assumption>,
    /// Why a compiler may make other code of it than was read: a constraint that cannot be decided, or a lenient reading.
    pub undecided: Option<Assumption>,
}

/// One scalar of the kernel's arguments. A struct is spread into its scalars; one with very many
/// is passed `by_reference`, as a `Ptr(Constant)` to where it lies among the arguments.
#[derive(Clone, Debug)]
pub struct KernelParam {
    /// `p.width`
    pub name: String,
    /// Its place in the argument segment.
    pub offset: u32,
    pub by_reference: bool,
    /// A pointer declared `__restrict__` directly in the parameter list.
    pub restrict: bool,
    /// A pointer to `const`, or a `const` struct that is passed by reference.
    pub read_only: bool,
    /// What a pointer points to.
    pub pointee: Option<Rc<Shape>>,
    /// A texture, surface or image handle.
    pub image: bool,
}

/// What the kernel's attributes promise or ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The most threads that a workgroup may have.
    pub max_threads: Option<u32>,
    /// The only workgroup size allowed.
    pub required_size: Option<[u32; 3]>,
    /// AMD: waves that must fit on a SIMD, and the most that are wanted.
    pub min_waves: Option<u32>,
    pub max_waves: Option<u32>,
    /// NVIDIA: blocks that must fit on a multiprocessor.
    pub min_blocks: Option<u32>,
    pub max_vgprs: Option<u32>,
    /// A required subgroup size.
    pub wave: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub workgroup: Option<[u32; 3]>,
    pub dynamic_lds: Option<u32>,
}
