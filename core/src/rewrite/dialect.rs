//! What each language and vendor spells its own way, and what each allows.
//!
//! Rewrites write assignments, `if`s and loops themselves, since every dialect has those. They ask here for the rest.

use crate::ir::Type;
use crate::options::Language;
use crate::target::Target;

#[derive(Clone, Copy)]
pub struct Dialect {
    family: Family,
    target: Target,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// HIP and CUDA.
    Cpp,
    C,
    Assembly,
}

impl Dialect {
    pub fn new(language: Language, target: Target) -> Dialect {
        let family = match language {
            Language::Hip | Language::Cuda => Family::Cpp,
            Language::OpenCl | Language::Glsl | Language::Hlsl => Family::C,
            Language::Llvm | Language::Ptx | Language::Amdgcn => Family::Assembly,
        };
        Dialect { family, target }
    }

    fn either<T>(self, cpp: T, c: T) -> T {
        match self.family {
            Family::Cpp => cpp,
            Family::C | Family::Assembly => c,
        }
    }

    pub fn has_lambdas(self) -> bool {
        self.either(true, false)
    }

    pub fn has_launch_bounds(self) -> bool {
        self.either(true, false)
    }

    pub fn allows_declaration_after_label(self) -> bool {
        self.either(true, false)
    }

    pub fn allows_lds_in_inner_blocks(self) -> bool {
        self.either(true, false)
    }

    /// Whether a sampled read is defined for any coordinates. An OpenCL sampler need not clamp them.
    pub fn clamps_samples(self) -> bool {
        self.family != Family::C
    }

    /// The type of a variable that takes that of its initialiser.
    pub fn deduced_type(self) -> &'static str {
        self.either("auto", "__auto_type")
    }

    pub fn restrict(self) -> &'static str {
        self.either("__restrict__", "restrict")
    }

    /// What follows `=` to make a variable zero.
    pub fn zero(self, is_number: bool) -> &'static str {
        if is_number { self.either("{}", "0") } else { "{}" }
    }

    /// The type of an element of an array in LDS.
    pub fn in_lds(self, element: &str) -> String {
        match self.family {
            Family::Cpp => format!("__shared__ {element}"),
            Family::C | Family::Assembly if element.ends_with('*') => format!("{element} __local"),
            Family::C | Family::Assembly => format!("__local {element}"),
        }
    }

    pub fn launch_bound(self, threads: u32) -> String {
        self.either(
            format!("__launch_bounds__({threads})"),
            format!("__attribute__((amdgpu_flat_work_group_size(1, {threads})))"),
        )
    }

    /// An operand of `#if` that fails while the host's side is compiled, where there is such a pass.
    pub fn device_pass(self) -> Option<&'static str> {
        self.either(Some("(defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__))"), None)
    }

    /// Keeps the scheduler from moving code across this line. PTX and Intel's compiler have no such thing.
    pub fn barrier(self) -> Option<&'static str> {
        match self.family {
            Family::Assembly => None,
            _ if self.target.gpu.is_intel() => None,
            _ if self.target.gpu.is_amd() => Some("__builtin_amdgcn_sched_barrier(0);"),
            Family::Cpp => Some(r#"asm volatile("" ::: "memory");"#),
            Family::C => Some(r#"__asm__ volatile("" ::: "memory");"#),
        }
    }

    /// The asm constraint for a value in a per-lane register; `None` where the target has none for that type.
    fn constraint(self, ty: Type) -> Option<char> {
        match ty {
            Type::Bool | Type::I8 | Type::Bf16 | Type::F16 | Type::F16x2 | Type::Bf16x2 => None,
            _ if self.target.gpu.is_intel() => None,
            _ if self.target.gpu.is_amd() => Some('v'),
            Type::I16 => Some('h'),
            Type::I32 => Some('r'),
            Type::F32 => Some('f'),
            Type::F64 => Some('d'),
            Type::I64 | Type::Ptr(_) => Some('l'),
        }
    }

    /// Makes the compiler have these values in registers here, without changing them.
    pub fn use_of(self, values: &[(String, Type)]) -> Option<String> {
        let operand = |(text, ty): &(String, Type)| Some(format!(r#""{}"({text})"#, self.constraint(*ty)?));
        let operands: Vec<String> = values.iter().filter_map(operand).collect();
        (!operands.is_empty()).then(|| format!(r#"{} volatile("" :: {});"#, self.asm(), operands.join(", ")))
    }

    /// Hides from the compiler what `place` holds, without changing it.
    pub fn pin(self, place: &str, ty: Type) -> Option<String> {
        Some(format!(r#"{} volatile("" : "+{}"({place}));"#, self.asm(), self.constraint(ty)?))
    }

    /// A copy of 32 bits that the compiler cannot fold away.
    pub fn real_move(self, to: &str, from: &str, ty: Type) -> Option<String> {
        let class = self.constraint(ty).filter(|_| matches!(ty, Type::I32 | Type::F32))?;
        let text = if self.target.gpu.is_amd() { "v_mov_b32 %0, %1" } else { "mov.b32 %0, %1;" };
        Some(format!(r#"{}("{text}" : "={class}"({to}) : "{class}"({from}));"#, self.asm()))
    }

    /// Makes the compiler forget what it has stored.
    pub fn forget_memory(self) -> String {
        format!(r#"{} volatile("" ::: "memory");"#, self.asm())
    }

    /// Makes a private variable live in memory on AMD, by letting the compiler think that its address is kept.
    pub fn keep_in_memory(self, name: &str) -> String {
        let cast = self.either("(__attribute__((address_space(5))) void*)", "");
        format!(r#"{} volatile("" :: "v"({cast}&{name}) : "memory");"#, self.asm())
    }

    /// The thread's place in its workgroup, whatever the workgroup's shape.
    pub fn thread_in_group(self) -> &'static str {
        self.either(
            "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)",
            "get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))",
        )
    }

    /// NVRTC knows only the first spelling, and strict C only the second.
    fn asm(self) -> &'static str {
        self.either("asm", "__asm__")
    }
}

/// `const float name`, or `float* const name`.
pub fn constant_of(ty: &str, name: &str) -> String {
    if ty.ends_with('*') { format!("{ty} const {name}") } else { format!("const {ty} {name}") }
}

/// Source text for the number of elements of `array`.
pub fn length_of(array: &str) -> String {
    format!("(int)(sizeof({array}) / sizeof({array}[0]))")
}
