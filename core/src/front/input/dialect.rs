//! Which dialect of C: by the words that only one of them has, else by the file's name, else by the target.
//!
//! No rewrite writes any of these words, so its result is read in the language of its input.

use crate::options::{Language, Options};
use crate::target::Target;

/// A `*` stands for a capital letter and whatever follows it, and a `+` for any ending.
const OPENCL: &[&str] = &["__kernel", "kernel void", "get_global_id", "get_local_id", "get_group_id"];
const HIP_OR_CUDA: &[&str] = &["__global__", "__device__", "threadIdx"];
const HIP: &[&str] = &["hip*", "hip_+"];
const CUDA: &[&str] = &["cuda*", "cuda_+", "cuda.h", "nvcuda", "__nv_+"];
#[rustfmt::skip]
const GLSL: &[&str] = &["#version", "#extension", "gl_*", "mainImage", "local_size_x", "uniform sampler+", "uniform vec+"];
#[rustfmt::skip]
const HLSL: &[&str] = &["SV_+", "cbuffer", "StructuredBuffer", "RWStructuredBuffer", "SamplerState", "groupshared"];

pub fn of(code: &[u8], file_name: &str, options: &Options) -> Language {
    let extension = file_name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| has_word(code, word));
    if let Some(shader) = declared_shader(&extension, has) {
        return shader;
    }
    let is_opencl = match &*extension {
        "cl" | "ocl" => !has(HIP_OR_CUDA) || has(OPENCL),
        // Metal has `kernel void` too, with attributes that OpenCL C does not.
        _ => !has(HIP_OR_CUDA) && has(OPENCL) && !has(&["[[buffer", "[[texture", "[[thread+", "metal_stdlib"]),
    };
    if is_opencl {
        return Language::OpenCl;
    }
    if let Some(shader) = (!has(HIP_OR_CUDA)).then(|| likely_shader(&extension, has)).flatten() {
        return shader;
    }
    let for_nvidia = Target::from_options(options).is_ok_and(|target| target.gpu.is_nvidia());
    match (has(HIP), has(CUDA), &*extension) {
        (true, false, _) | (false, false, "hip") => Language::Hip,
        (false, true, _) | (false, false, "cu" | "cuh") => Language::Cuda,
        _ if for_nvidia => Language::Cuda,
        _ => Language::Hip,
    }
}

/// By what no variable's name can be mistaken for. A shader is free to call one `threadIdx`.
fn declared_shader(extension: &str, has: impl Fn(&[&str]) -> bool) -> Option<Language> {
    match extension {
        _ if has(&["__global__", "__kernel"]) => None,
        _ if has(&["#version"]) => Some(Language::Glsl),
        _ if has(&["[numthreads", "[NumThreads"]) => Some(Language::Hlsl),
        "hlsl" | "hlsli" | "fx" | "fxh" | "compute" | "usf" | "ush" => Some(Language::Hlsl),
        "glsl" => Some(Language::Glsl),
        _ => None,
    }
}

/// Projects give files of either language the name of the stage, so that comes last.
fn likely_shader(extension: &str, has: impl Fn(&[&str]) -> bool) -> Option<Language> {
    match extension {
        _ if has(HLSL) => Some(Language::Hlsl),
        _ if has(GLSL) || has(&["void main"]) && has(&["vec2", "vec3", "vec4"]) => Some(Language::Glsl),
        "comp" | "frag" | "vert" => Some(if has(&["float4"]) { Language::Hlsl } else { Language::Glsl }),
        _ => None,
    }
}

/// Whether `word` stands anywhere in the code. Comments and strings are judged by their line alone.
fn has_word(code: &[u8], word: &str) -> bool {
    let stem = word.trim_end_matches(['*', '+']);
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    memchr::memmem::find_iter(code, stem.as_bytes()).any(|at| {
        let (before, next) = (&code[..at], code.get(at + stem.len()));
        let ends_well = match &word[stem.len()..] {
            "*" => next.is_some_and(u8::is_ascii_uppercase),
            "+" => true,
            _ => !next.is_some_and(in_word),
        };
        ends_well && !before.last().is_some_and(in_word) && !is_aside(before)
    })
}

/// Whether the line that `before` ends in has turned into a comment or a string.
fn is_aside(before: &[u8]) -> bool {
    const LONGEST_LINE: usize = 256;
    let near = &before[before.len().saturating_sub(LONGEST_LINE)..];
    let line = super::trimmed(&near[memchr::memrchr2(b'\n', b'\r', near).map_or(0, |end| end + 1)..]);
    let in_string = memchr::memchr_iter(b'"', line).count() % 2 == 1 && !line.starts_with(b"#");
    let in_block = super::contains(line, "/*") && !super::contains(line, "*/");
    in_string || in_block || line == b"*" || line.starts_with(b"* ") || super::contains(line, "//")
}
