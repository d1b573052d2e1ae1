//! Input that wavefit does not read, and what to give it instead.
//!
//! Text is only judged here once it has failed to yield a kernel, so a wrong guess costs no report.

use super::{contains, lines, trimmed};
use crate::options::Language;

/// Bytes at the start of a file that are looked at.
const SAMPLE: usize = 1 << 16;

const SPIR_V: &str = "this is SPIR-V; compile it for a GPU and give the assembly: \
    `rga -s vk-spv-offline -c gfx1100 --isa kernel.s --comp shader.spv`";
const BUILT: &str =
    "this is a binary, which `analyze`, `compare`, `disassemble` and `link` read; here, give its source";

const BY_MAGIC: &[(&[u8], &str)] = &[
    (b"\x03\x02\x23\x07", SPIR_V),
    (b"BC\xc0\xde", "this is LLVM's bitcode; give it as text: `llvm-dis kernel.bc -o kernel.ll`"),
    (
        b"PK\x03\x04",
        "this is a ZIP archive or an office document; unpack it, or give the kernel's source as plain text",
    ),
    (b"\x1f\x8b", "this file is compressed; unpack it with `gunzip` and give the kernel's source"),
    (b"%PDF-", "this is a PDF; copy the kernel's source out of it"),
    (b"{\\rtf", "this is rich text (RTF); save it as plain text"),
];

/// The message for a file that is not plain text.
pub fn binary(text: &[u8]) -> Option<&'static str> {
    const HEAD: usize = 256;
    if crate::built::is_binary(text) {
        return Some(BUILT);
    }
    let known = BY_MAGIC.iter().find(|(magic, _)| text.starts_with(magic)).map(|&(_, message)| message);
    // Text that a program dumped may have a stray zero.
    let has_zeros = memchr::memchr_iter(0, &text[..text.len().min(HEAD)]).count() > 2;
    known.or(has_zeros.then_some(
        "this file is binary, or text in UTF-16 or UTF-32 with no mark to say so; give a kernel's source as UTF-8",
    ))
}

struct Kind {
    /// Any one of these gives it away. A `^` ties it to the start of a line.
    marks: &'static [&'static str],
    message: &'static str,
}

/// The more particular come first.
const KINDS: &[Kind] = &[
    Kind {
        marks: &["^@triton.", "^import triton", "tl.program_id("],
        message: "this is Triton; give the assembly that it makes: \
            `print(kernel[grid](...).asm[\"amdgcn\"])`, or `.asm[\"ptx\"]` on NVIDIA",
    },
    Kind {
        marks: &["^@cuda.jit", "^from numba", "^import numba", "^@numba."],
        message: "this is Numba; give the PTX that it makes: `print(cuda.compile_ptx(kernel, signature)[0])`",
    },
    Kind {
        marks: &["^<!DOCTYPE html", "^<!doctype html", "^<html"],
        message: "this is a web page; give the kernel's source itself, as the page's Raw button shows it",
    },
    Kind {
        marks: &["^diff --git", "^@@ -"],
        message: "this is a patch; apply it with `git apply` and give the whole file",
    },
    Kind { marks: &["^; SPIR-V", "^OpCapability ", "^OpEntryPoint "], message: SPIR_V },
    Kind {
        marks: &["^; ModuleID", "^target triple = ", "^target datalayout = ", "^define "],
        message: "this has LLVM IR after other text; give the IR alone, or say that the language is `llvm`",
    },
    Kind {
        marks: &["^code for sm_", "^.headerflags", "c[0x0][0x", " SR_TID.X"],
        message: "this is SASS, NVIDIA's machine code; give the source, or its PTX: `nvcc -ptx kernel.cu`",
    },
    Kind {
        marks: &["^#include <metal_stdlib>", "^using namespace metal", "[[buffer(", "[[thread_position_in_"],
        message: "this is Metal, and Apple's GPUs are not modelled; give a kernel in HIP, CUDA or OpenCL C",
    },
    Kind {
        marks: &["^@compute", "^@group(", "@workgroup_size(", "^@fragment", "^@vertex"],
        message: "this is WGSL; make SPIR-V with `naga shader.wgsl shader.spv`, compile that and give the assembly: \
            `rga -s vk-spv-offline -c gfx1100 --isa kernel.s --comp shader.spv`",
    },
    Kind {
        marks: &["^import ", "^def ", "^\"nbformat\":"],
        message: "this is Python; give the kernel's own source, such as the string that goes to `RawKernel`, \
            `SourceModule` or `cl.Program`",
    },
];

/// The message for text in a language that wavefit does not read.
pub fn is_foreign(text: &[u8]) -> Option<&'static str> {
    let text = &text[..text.len().min(SAMPLE)];
    let shows = |mark: &&str| match mark.strip_prefix('^') {
        Some(start) => {
            contains(text, start) && lines(text).any(|(_, line)| trimmed(line).starts_with(start.as_bytes()))
        }
        None => contains(text, mark),
    };
    KINDS.iter().find(|kind| kind.marks.iter().any(shows)).map(|kind| kind.message)
}

/// The message for source that is in order, but has no kernel.
pub fn explain_no_kernel(text: &[u8], language: Language) -> &'static str {
    match () {
        () if trimmed(text).is_empty() => {
            "the input is empty; give HIP, CUDA, OpenCL C, GLSL or HLSL, or LLVM IR, PTX or AMDGCN assembly"
        }
        () if language == Language::Glsl => "this GLSL has no `main` or `mainImage`; add one that calls its functions",
        () if language == Language::Hlsl => {
            "this HLSL has no entry point; give a function `[numthreads]` or semantics, or name it as the kernel"
        }
        () if contains(text, "__global__") || contains(text, "__kernel") => {
            "no kernel is defined here; if one is inside an `#if`, define what that tests, and if it is in a string, \
             give the string's contents"
        }
        () if contains(text, "<<<") => "kernels are launched here, but none is defined; add the file that has them",
        () if contains(text, "__device__") => {
            "there is no kernel here, only device functions; add a `__global__` function that calls them"
        }
        () => {
            "there is no kernel here; give a `__global__` function, an OpenCL `__kernel`, or assembly from \
             `hipcc -S --offload-device-only` or `nvcc -ptx`"
        }
    }
}
