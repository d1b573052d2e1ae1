//! `wavefit time`. The stand-in fails any call that is malformed or out of order, and any launch
//! whose inputs were not restored.

use serde_json::{Value, json};

use super::support::{Folder, SCALE, cuda, needs, rocm};

const SMALL: &str = "--arg x=64 --runs 10 --grid 2,3 --block 64";

const MIXED: &str = "struct Tuning { char mode; double weight; };
extern \"C\" __global__ void mixed(short bias, float* x, Tuning tuning, cudaTextureObject_t in, cudaSurfaceObject_t out, int n) {
    float4 texel = tex2D<float4>(in, threadIdx.x, threadIdx.y);
    texel.x += x[n] * tuning.weight + bias + tuning.mode;
    surf2Dwrite(texel, out, 16 * threadIdx.x, threadIdx.y);
}";

const TRANSLATED: &str = r#"#include "native_rt.h"
struct __attribute__((aligned(8))) blur_params { uint8_t b[48]; };
extern "C" __attribute__((global)) __attribute__((amdgpu_flat_work_group_size(1, 128))) void blur(blur_params) {
    const AS4 uint8_t* KARGP = (const AS4 uint8_t*)__builtin_amdgcn_kernarg_segment_ptr();
    uint32_t r1, r2, r3, r4;
    uint64_t rd1, rd2, rd3;
    float f1;
    r1 = (uint32_t)__builtin_amdgcn_workitem_id_x();
    r2 = (uint32_t)__builtin_amdgcn_workgroup_id_y();
    rd1 = (uint64_t)(*(const AS4 uint64_t*)(KARGP + 8));
    rd2 = (uint64_t)(*(const AS4 uint64_t*)(KARGP + 16));
    r3 = (uint32_t)*(const AS4 uint32_t*)(KARGP + 24);
    r4 = (uint32_t)*(const AS4 uint32_t*)(KARGP + 28);
    rd3 = (uint64_t)(*(const AS4 uint64_t*)(KARGP + 40));
    { ::f4 t_ = tex_fetch(rd1, (int32_t)(r1 % r3), (int32_t)r2);
    f1 = t_[0];
    }
    f1 = f1 * asf(r4) + *(const AS1 float*)(rd3 + (uint64_t)r1 * 4u);
    d4r_sust_b32(rd2, (int32_t)r1, (int32_t)r2, asu(f1));
}"#;

/// Two versions of one kernel, which the stand-in tells apart by a symbol in each.
fn pair(first: &str, second: &str) -> Option<Folder> {
    let marked = |mark: &str| format!("__device__ int standin_{mark};\n{SCALE}");
    Some(Folder::with(&[("a.hip", &marked(first)), ("b.hip", &marked(second))]).with_hip_stand_in(&rocm()?))
}

fn launches(folder: &Folder) -> Vec<String> {
    let calls = folder.calls();
    assert!(!calls.contains("VIOLATION") && calls.ends_with("live 0\n"), "{calls}");
    calls.lines().filter_map(|line| line.strip_prefix("launch ")).map(String::from).collect()
}

#[test]
fn two_kernels_take_turns_and_are_compared() {
    let folder = needs!(pair("slow", "plain"), "ROCm");
    let timed = folder.run(&format!("time a.hip b.hip {SMALL} --arg gain=1.5 --format json")).json();
    let number = |value: &Value| value.as_f64().unwrap();
    assert_eq!(timed["device"], json!({"name": "Stand-in GPU", "processor": "gfx1100"}));
    assert!((20_000.0..20_300.0).contains(&number(&timed["variants"][0]["spread"]["median"])), "{timed}");
    assert!(number(&timed["ratio"]["low"]) > 1.95 && number(&timed["ratio"]["high"]) < 2.05, "{timed}");
    assert_eq!(timed["outputs"]["kind"], "equal");

    let launches = launches(&folder);
    assert!(launches.iter().all(|launch| launch.ends_with("grid 2,3,1 block 64,1,1 lds 0: buffer(256) 0x3fc00000")));
    let order: String = launches.iter().map(|launch| &launch[..1]).collect();
    let (untimed, timed) = order.split_at(order.len() - 20);
    assert_eq!((untimed, timed), (&*"01".repeat(8), &*"0110".repeat(5)));
}

#[test]
fn the_verdicts_are_told_apart() {
    let cases = [
        ("plain", "plain", 0, "b.hip: no measurable difference"),
        ("plain", "slow", 0, "b.hip: slower: "),
        ("plain", "other", 1, "The outputs differ in `x`, first at element 2"),
        ("noisy", "noisy", 0, "two runs of the original differ in `x`"),
        ("idle", "idle", 0, "Nothing was compared"),
    ];
    for (first, second, status, verdict) in cases {
        let ended = needs!(pair(first, second), "ROCm").run(&format!("time a.hip b.hip {SMALL}"));
        assert!(ended.status == status && ended.out.contains(verdict), "{verdict}: {}{}", ended.out, ended.errors);
    }
}

fn assert_mixed_layout(folder: &Folder, target: &str) {
    let values = "--arg bias=-2 --arg x=16 --arg tuning.mode=7 --arg tuning.weight=2 --arg n=9";
    let ended =
        folder.run(&format!("time k.cu --target {target} {values} --arg in=8x4 --arg out=2x2 --dynamic-lds 128"));
    assert_eq!(ended.status, 0, "{}", ended.errors);
    let arguments = "lds 128: 0xfffe buffer(64) 0x7 0x4000000000000000 texture(512) surface(64) 0x9";
    assert_eq!(launches(folder)[0], format!("0 grid 64,64,1 block 16,16,1 {arguments}"));
    assert!(folder.calls().contains("array 8x4 format 0x20 channels 4\nsampler filter 0 flags 0\n"));
}

#[test]
fn hip_gets_each_argument_at_its_offset() {
    assert_mixed_layout(&Folder::with(&[("k.cu", MIXED)]).with_hip_stand_in(&needs!(rocm(), "ROCm")), "gfx1100");
}

#[test]
fn cuda_gets_each_argument_at_its_offset() {
    needs!(cuda(), "CUDA");
    assert_mixed_layout(&Folder::with(&[("k.cu", MIXED)]).with_cuda_stand_in(), "sm_86");
}

#[test]
fn the_translators_block_is_proposed_by_offset() {
    let folder = Folder::with(&[("k.hip", TRANSLATED)]);
    let launch = folder.run("time k.hip --print-launch").json();
    let describe = |argument: &Value| format!("{} {} {}", argument["name"], argument["kind"], argument["number"]);
    let arguments: Vec<String> = launch["arguments"].as_array().unwrap().iter().map(describe).collect();
    let expected = "+8 texture f32, +16 surface f32, +24 scalar i32, +28 scalar f32, +40 buffer f32";
    assert_eq!((&*arguments.join(", ").replace('"', ""), &launch["block"]), (expected, &json!([16, 8, 1])));

    let folder = folder.with_hip_stand_in(&needs!(rocm(), "ROCm"));
    folder.write("launch.json", &launch.to_string());
    let ended = folder.run("time k.hip --launch launch.json --arg +8=2x2 --arg +16=4x4 --arg +40=8");
    assert_eq!(ended.status, 0, "{}", ended.errors);
    assert!(launches(&folder)[0].ends_with(": 0 texture(64) surface(256) 0x3f80000000000400 0 buffer(32)"));
}

#[test]
fn an_integer_is_proposed_by_what_it_counts() {
    let proposed = |body: &str| {
        let text = format!("__global__ void k(float* x, int n, int steps) {{ int i = blockIdx.x; {body} }}");
        let launch = Folder::with(&[("k.hip", &text)]).run("time k.hip --print-launch").json();
        [1, 2].map(|index| launch["arguments"][index]["value"].as_str().unwrap().to_owned())
    };
    assert_eq!(proposed("if (i < n) x[i] = steps;"), ["1048576", "4"]);
    assert_eq!(proposed("x[(size_t)i * n] = steps;"), ["1024", "4"]);
    assert_eq!(proposed("if (threadIdx.y < n) x[i] = steps;"), ["1024", "4"]);
}

#[test]
fn a_launch_that_does_not_suit_the_kernel_never_starts() {
    let folder = needs!(pair("plain", "plain"), "ROCm");
    folder.write("bound.hip", &SCALE.replace("void", "void __launch_bounds__(32)"));
    folder.write("shorter.hip", "__global__ void scale(float* x) { x[0] = 1; }");
    folder.write("longer.hip", "__global__ void scale(float* x, float gain, float* y) { x[0] = y[0]; }");
    folder.write("wider.hip", "__global__ void scale(float* x, float gain, int n) { x[n] = gain; }");
    let time = |other: &str| folder.run(&format!("time a.hip {other} {SMALL}"));
    time("bound.hip").assert_failed(1, "The block has 64 threads, and the kernel allows 32.");
    time("shorter.hip").assert_failed(1, "`gain` lies past the kernel's 8 bytes of arguments.");
    time("longer.hip").assert_failed(1, "The kernel takes a pointer at offset 16");
    time("wider.hip").assert_failed(1, "do not take the same arguments");
    time("--arg gian=2").assert_failed(2, "the arguments are x, gain");
    time("--arg gain=two").assert_failed(2, "`gain`: `two` is not a number");
    assert_eq!(folder.calls(), "");
}

#[test]
fn a_fault_is_reported_and_cleaned_up_after() {
    let folder = needs!(pair("plain", "fault"), "ROCm");
    let ended = folder.run(&format!("time a.hip b.hip {SMALL}"));
    ended.assert_failed(1, "hipEventSynchronize gave IllegalAddress (700). Check the launch");
    assert_eq!((launches(&folder).len(), &*ended.out), (2, ""));
}

#[test]
fn with_no_gpu_nothing_is_timed() {
    needs!(rocm(), "ROCm");
    let has_gpu = ["/dev/kfd", "/dev/nvidiactl", "/dev/dxg"].iter().any(|device| std::path::Path::new(device).exists());
    needs!((!has_gpu).then_some(()), "a machine with no GPU");
    let ended = Folder::with(&[("k.hip", SCALE)]).run("time k.hip");
    ended.assert_failed(1, "There is no GPU to time on. The HIP runtime is installed, and finds no GPU.");
    assert_eq!(ended.out, "");
}
