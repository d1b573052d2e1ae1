//! The lines that steer a compiler, as each vendor and language spells them.

use super::body::Body;
use crate::ir::Type;
use crate::options::Language;

pub fn is_cpp(body: &Body) -> bool {
    matches!(body.module.language, Language::Hip | Language::Cuda)
}

/// Keeps the scheduler from moving code across this line. PTX has no such thing.
pub fn barrier(body: &Body) -> Option<&'static str> {
    match body.module.language {
        Language::Ptx | Language::Amdgcn => None,
        _ if body.analysis.target.gpu.is_amd() => Some("__builtin_amdgcn_sched_barrier(0);"),
        _ => Some(r#"__asm__ volatile("" ::: "memory");"#),
    }
}

/// The asm constraint for a value in a per-lane register; `None` where the target has none for that type.
pub fn constraint(body: &Body, ty: Type) -> Option<char> {
    match ty {
        Type::Bool | Type::I8 | Type::Bf16 | Type::F16 | Type::F16x2 | Type::Bf16x2 => None,
        _ if body.analysis.target.gpu.is_amd() => Some('v'),
        Type::I16 => Some('h'),
        Type::I32 => Some('r'),
        Type::F32 => Some('f'),
        Type::F64 => Some('d'),
        Type::I64 | Type::Ptr(_) => Some('l'),
    }
}

/// Makes the compiler have these values in registers here, without changing them.
pub fn use_of(body: &Body, values: &[(String, Type)]) -> Option<String> {
    let operand = |(text, ty): &(String, Type)| Some(format!(r#""{}"({text})"#, constraint(body, *ty)?));
    let operands: Vec<String> = values.iter().filter_map(operand).collect();
    (!operands.is_empty()).then(|| format!(r#"{} volatile("" :: {});"#, asm(body), operands.join(", ")))
}

fn asm(body: &Body) -> &'static str {
    if is_cpp(body) { "asm" } else { "__asm__" }
}
