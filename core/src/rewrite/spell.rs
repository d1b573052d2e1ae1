//! The lines that steer a compiler, as each vendor and language spells them.

use super::body::Body;
use super::signature::Signature;
use super::{Refusal, macros};
use crate::ir::Type;
use crate::options::Language;

pub fn is_cpp(body: &Body) -> bool {
    matches!(body.module.language, Language::Hip | Language::Cuda)
}

/// Refuses a function that the host's compiler may build or evaluate too, since these lines mean nothing to that.
pub fn check_device_only(body: &Body) -> Result<(), Refusal> {
    let Some(signature) = body.kernel.is_none().then(|| Signature::read(body)).flatten() else { return Ok(()) };
    let spelled = signature.tokens[..signature.name].iter().map(|token| token.text.as_bytes());
    match spelled
        .flat_map(|word| macros::words_behind(body.analysis, word))
        .find(|&word| word == b"__host__" || word == b"constexpr")
    {
        Some(word) => {
            let word = String::from_utf8_lossy(word);
            Err(body.refuse(
                body.function.span,
                format_args!("is `{word}`, so it cannot hold a line that steers the GPU's compiler"),
            ))
        }
        None => Ok(()),
    }
}

/// Keeps the scheduler from moving code across this line. PTX and Intel's compiler have no such thing.
pub fn barrier(body: &Body) -> Option<&'static str> {
    match body.module.language {
        Language::Ptx | Language::Amdgcn => None,
        _ if body.analysis.target.gpu.is_intel() => None,
        _ if body.analysis.target.gpu.is_amd() => Some("__builtin_amdgcn_sched_barrier(0);"),
        // NVRTC knows only the first spelling, and strict C only the second.
        _ if is_cpp(body) => Some(r#"asm volatile("" ::: "memory");"#),
        _ => Some(r#"__asm__ volatile("" ::: "memory");"#),
    }
}

/// The asm constraint for a value in a per-lane register; `None` where the target has none for that type.
pub fn constraint(body: &Body, ty: Type) -> Option<char> {
    match ty {
        Type::Bool | Type::I8 | Type::Bf16 | Type::F16 | Type::F16x2 | Type::Bf16x2 => None,
        _ if body.analysis.target.gpu.is_intel() => None,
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

/// Hides from the compiler what `place` holds, without changing it.
pub fn pin(body: &Body, place: &str, ty: Type) -> Option<String> {
    Some(format!(r#"{} volatile("" : "+{}"({place}));"#, asm(body), constraint(body, ty)?))
}

/// A copy of 32 bits that the compiler cannot fold away.
pub fn real_move(body: &Body, to: &str, from: &str, ty: Type) -> Option<String> {
    let class = constraint(body, ty).filter(|_| matches!(ty, Type::I32 | Type::F32))?;
    let text = if body.analysis.target.gpu.is_amd() { "v_mov_b32 %0, %1" } else { "mov.b32 %0, %1;" };
    Some(format!(r#"{}("{text}" : "={class}"({to}) : "{class}"({from}));"#, asm(body)))
}

/// Makes the compiler forget what it has stored.
pub fn forget_memory(body: &Body) -> String {
    format!(r#"{} volatile("" ::: "memory");"#, asm(body))
}

/// Makes a private variable live in memory on AMD, by letting the compiler think that its address is kept.
pub fn keep_in_memory(body: &Body, name: &str) -> String {
    let cast = if is_cpp(body) { "(__attribute__((address_space(5))) void*)" } else { "" };
    format!(r#"{} volatile("" :: "v"({cast}&{name}) : "memory");"#, asm(body))
}

/// The thread's place in its workgroup, whatever the workgroup's shape.
pub fn thread_in_group(body: &Body) -> &'static str {
    match is_cpp(body) {
        true => "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)",
        false => "get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))",
    }
}

fn asm(body: &Body) -> &'static str {
    if is_cpp(body) { "asm" } else { "__asm__" }
}
