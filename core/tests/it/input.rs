//! Input as people paste it: which language it is, what surrounds it, and what is not a kernel at all.

use wavefit_core::driver::Analysis;
use wavefit_core::limits;
use wavefit_core::options::{Language, Options};
use wavefit_core::rewrite::hoist::{Anchor, Fetches, Hoist};
use wavefit_core::rewrite::{Request, plan};
use wavefit_core::source::{Severity, Sources};

use crate::support::analysis;

const KERNEL: &str = "\
__global__ void k(float* __restrict__ out, const float* __restrict__ in, int n) {
    int i = threadIdx.x << 1;
    float a = n > 0 && i < n ? 1.f : 2.f;
    float b = a * a;
    float c = in[i];
    out[i] = b + c;
}
";

fn errors(read: &Analysis) -> Vec<String> {
    read.diagnostics().into_iter().filter(|it| it.severity == Severity::Error).map(|it| it.message).collect()
}

fn hoisted(text: &str, line: u32) -> Result<String, String> {
    let read = analysis(text);
    let request = Request::Hoist(Hoist::new(Anchor::Variable("a".to_owned()), vec![Fetches::Line(line)]));
    let edited = plan(&read, &request).and_then(|plan| plan.apply(&read.sources));
    edited.map(|bytes| String::from_utf8(bytes).unwrap()).map_err(|refusal| refusal.message)
}

#[test]
fn the_language_comes_from_the_text_before_the_name() {
    let language = |name: &str, text: &str, target: &str| {
        let options = Options { target: Some(target.to_owned()), ..Options::default() };
        Analysis::new(Sources::new(name, text), options).unwrap().module.language
    };
    let with = |line: &str| format!("{line}\n{KERNEL}");
    assert_eq!(language("kernel.hip", "kernel void k(global int* p) { *p = 1; }", "gfx1100"), Language::OpenCl);
    assert_eq!(language("kernel.hip", &with("#include <cuda_runtime.h>"), "gfx1100"), Language::Cuda);
    assert_eq!(language("main.cu", &with("#include \"hip/hip_runtime.h\""), "gfx1100"), Language::Hip);
    assert_eq!(language("main.cu", &with("// was a __kernel; see hipMalloc"), "gfx1100"), Language::Cuda);
    assert_eq!(language("k.cl", KERNEL, "gfx1100"), Language::Hip);
    assert_eq!(language("<stdin>", KERNEL, "sm_80"), Language::Cuda);
    assert_eq!(language("k.hip", "```asm\nk:\n v_mov_b32 v0, 0\n s_endpgm\n```", "gfx1100"), Language::Amdgcn);
    assert_eq!(analysis("k: ; old line ends\r v_mov_b32 v3, 0\r s_endpgm\r").kernel(0).report.vgprs, 4);
}

#[test]
fn prose_around_a_fence_is_left_alone() {
    let (before, after) = ("It's slow:\n```sh\nhipcc k.hip\n```\n```cpp\n", "```\nAny idea why (see /* above)?\n");
    let expected = format!("{before}{}{after}", hoisted(KERNEL, 5).unwrap());
    assert_eq!(hoisted(&format!("{before}{KERNEL}{after}"), 10), Ok(expected));
    for text in [format!("/*\n```\nusage\n```\n*/\n{KERNEL}"), format!("{KERNEL}```\n"), format!("~~~\n{KERNEL}")] {
        assert_eq!(analysis(text).module.kernels.len(), 1);
    }
}

#[test]
fn text_from_a_web_page_gives_the_same_report() {
    let numbered = |after: &str| (9..).zip(KERNEL.lines()).map(|(at, line)| format!("{at}{after}{line}\n")).collect();
    let escaped = KERNEL.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace("  ", "&nbsp; ");
    let spaced = KERNEL.replace(' ', "\u{A0}").replace(';', ";\u{200B}");
    let coloured = KERNEL.replace("float", "\x1b[1;32mfloat\x1b[0m") + "\0";
    let figures = |text: &str| {
        let read = analysis(text);
        assert_eq!(errors(&read), [""; 0], "{text}");
        let kernel = read.kernel(0);
        (kernel.report.vgprs, kernel.table.rows.iter().map(|row| (row.line.number, row.demand)).collect::<Vec<_>>())
    };
    for text in [numbered(" "), numbered("\t"), numbered(": "), numbered(" | "), escaped.clone(), spaced, coloured] {
        assert_eq!(figures(&text), figures(KERNEL), "{text}");
    }
    assert!(hoisted(&numbered(" "), 5).unwrap_err().contains("line numbers"));
    assert!(hoisted(&escaped, 5).unwrap_err().contains("HTML entities"));
    assert!(errors(&analysis(KERNEL.replace("a * a", "printf(“a”)")))[0].contains("curly quote"));
    assert_eq!(errors(&analysis("__global__ void k(int** p, int lt) { *p = &lt; } // a < b")), [""; 0]);
}

#[test]
fn a_bare_body_is_read_as_a_kernel() {
    let body = "int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i < n)\n    y[i] += 2.f * x[i];\n";
    for text in [body.to_owned(), format!("{{\n{body}}}"), "y[get_global_id(0)] = 1;".to_owned()] {
        let read = analysis(text);
        assert_eq!(errors(&read), [""; 0]);
        assert!(read.kernels()[0].assumptions.iter().any(|it| it.message.contains("no kernel around them")));
        assert!(read.kernel(0).report.vgprs > 0);
    }
}

#[test]
fn the_wrong_kind_of_input_is_told_what_to_give() {
    let oversized = vec![b' '; limits::FILE_BYTES + 1];
    let inputs: [(&[u8], &str); 15] = [
        (b"import triton\n@triton.jit\ndef add(x):\n    if (x): pass;\n", "asm[\"amdgcn\"]"),
        (b"from numba import cuda\n@cuda.jit\ndef f(a):\n    a[cuda.threadIdx.x] = 1\n", "compile_ptx"),
        (b"import numpy as np\nx = np.zeros(3)\n", "Python"),
        (b"@compute @workgroup_size(64)\nfn main() {}\n", "naga"),
        (b"kernel void add(device float* a [[buffer(0)]], uint i [[thread_position_in_grid]]) { a[i] = 1; }", "Metal"),
        (b"Here it is:\ndefine amdgpu_kernel void @k(ptr %p) {\n  ret void\n}\n", "give the IR alone"),
        (b"\tcode for sm_80\n  /*0000*/ MOV R1, c[0x0][0x28] ;\n", "nvcc -ptx"),
        (b"; SPIR-V\n  OpCapability Shader\n", "SPIR-V"),
        (b"\x03\x02\x23\x07\0\0\x01\0", "SPIR-V"),
        (b"\x7fELF\x02\x01\x01\0", "this is a binary"),
        (b"_\0_\0g\0l\0", "UTF-16"),
        (b" \r\n", "empty"),
        (b"__device__ float twice(float x) { return 2 * x; }", "only device functions"),
        (b"int main() { for (;;) {} }", "there is no kernel here"),
        (&oversized, "limit of 32 MiB"),
    ];
    for (text, advice) in inputs {
        let (read, start) = (analysis(text), String::from_utf8_lossy(&text[..text.len().min(20)]));
        let errors = errors(&read);
        assert!(read.kernels().is_empty() && errors.len() == 1 && errors[0].contains(advice), "{start}: {errors:?}");
    }
}
