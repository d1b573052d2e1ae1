//! GLSL and HLSL: what they mean, how they are recognised, and ACO's figures for them.

use wavefit_core::check::{self, Verdict};
use wavefit_core::driver::Analysis;
use wavefit_core::ir::{Cfg, Op, eval};
use wavefit_core::options::{Language, Options, ShaderStage};
use wavefit_core::report::KernelReport;
use wavefit_core::source::Severity;

use crate::support::{analysis, analysis_with, for_gpu};

const LIGHT_TILES: &str = include_str!("../../../www/examples/light_tiles.comp");
const TRIPLANAR: &str = include_str!("../../../www/examples/triplanar.hlsl");

fn glsl(declarations: &str, body: &str) -> String {
    let head = "#version 460\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer Results { float results[]; };";
    format!("{head}\n{declarations}\nvoid main() {{\nuint id = gl_GlobalInvocationID.x;\n{body}\n}}\n")
}

fn hlsl(declarations: &str, body: &str) -> String {
    let head = "RWStructuredBuffer<float> results;";
    format!("{head}\n{declarations}\n[numthreads(64, 1, 1)]\nvoid main(uint id : SV_DispatchThreadID) {{\n{body}\n}}\n")
}

/// Its errors and assumptions.
fn faults(analysis: &Analysis) -> Vec<String> {
    let report = analysis.report();
    let errors = report.diagnostics.into_iter().filter(|it| it.severity == Severity::Error).map(|it| it.message);
    errors.chain(report.kernels.into_iter().flat_map(|it| it.assumptions).map(|it| it.message)).collect()
}

fn clean(text: &str, options: Options) -> KernelReport {
    let analysis = analysis_with(text, options);
    assert_eq!(faults(&analysis), [""; 0], "{text}");
    analysis.report().kernels.remove(0)
}

/// The constant that the optimiser finds the shader to store, or what went wrong.
fn stored(text: &str) -> Result<f64, String> {
    let analysis = analysis(text);
    faults(&analysis).into_iter().next().map_or(Ok(()), Err)?;
    let function = analysis.optimize(analysis.kernels()[0]).function;
    let order = Cfg::of(&function).order;
    let store = function.insts_in(&order).find(|inst| matches!(inst.op, Op::Store(_))).ok_or("no store")?;
    let bits = function.as_constant(store.args[1]).ok_or_else(|| format!("no constant in {function}"))?;
    Ok(eval::to_f64(function.ty(store.args[1]), bits))
}

/// Each case has its declarations, statements that end in an expression, and the value of that.
fn check_values(shader: fn(&str, &str) -> String, cases: &[(&str, &str, f64)]) {
    let wrong = cases.iter().filter_map(|&(declarations, code, expected)| {
        let (before, value) = code.rsplit_once(';').unwrap_or(("", code));
        let found = stored(&shader(declarations, &format!("{before}; results[id] = float({value});")));
        (!found.as_ref().is_ok_and(|found| (found - expected).abs() < 1e-4)).then(|| format!("{code}: {found:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn glsl_computes_what_its_specification_says() {
    let swap = "void swap(inout float a, inout float b) { float old = a; a = b; b = old; }";
    let twice = "void twice(inout float a, out float b) { b = 7.0; a += a; }";
    check_values(
        glsl,
        &[
            ("", "(mat2(1, 2, 3, 4) * vec2(1, 10)).y", 42.0),
            ("", "(vec2(1, 10) * mat2(1, 2, 3, 4)).y", 43.0),
            ("", "(mat2(1, 2, 3, 4) * mat2(0, 1, 10, 0))[1].y", 20.0),
            ("", "(mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 10)).z", 63.0),
            ("", "transpose(mat2x3(1, 2, 3, 4, 5, 6))[2].x", 3.0),
            ("", "mat4(mat2(5.0))[1][1] + mat4(mat2(5.0))[3].w + mat3(2.0)[0].y", 6.0),
            ("", "mat2 m = mat2(1, 2, 3, 4); m *= m; m[0].y", 10.0),
            ("", "inverse(mat2(1, 2, 3, 4))[1].x", 1.5),
            ("", "mat3 m = mat3(2, 0, 1, 1, 3, 0, 0, 1, 4); (inverse(m) * m * vec3(1, 2, 3)).z", 3.0),
            (
                "",
                "mat4 m = mat4(2, 0, 1, 5, 1, 3, 0, 1, 0, 1, 4, 2, 7, 1, 1, 3); (inverse(m) * m * vec4(1, 2, 3, 4)).y",
                2.0,
            ),
            ("", "determinant(mat4(2, 0, 0, 0, 1, 3, 0, 0, 5, 1, 4, 0, 7, 1, 1, 5))", 120.0),
            ("", "outerProduct(vec3(1, 2, 3), vec2(10, 20))[1].z", 60.0),
            ("", "matrixCompMult(mat2(1, 2, 3, 4), mat2(1, 2, 3, 4))[1].x", 9.0),
            ("", "vec4 v = vec4(vec2(1, 2), ivec2(3, 4)); v.wx = v.st; v.w * 10.0 + v.x", 12.0),
            ("", "vec2(vec4(1, 2, 3, 4)).y + 2.0.xxx.z", 4.0),
            ("", "(ivec2(7, 8) / 2 + 0.5).x", 3.5),
            ("", "int(vec2(1, 2) == vec2(1, 3)) + 10 * int(equal(vec2(1, 2), vec2(1, 3)).x)", 10.0),
            ("", "int(any(not(lessThan(vec2(1, 5), vec2(2))))) + 2 * int(true ^^ true)", 1.0),
            ("", "mix(vec2(1, 2), vec2(10, 20), bvec2(false, true)).y + mix(0.0, 8.0, 0.25)", 22.0),
            ("", "mod(-1.0, 4.0) + step(2.0, 2.0) + sign(-3.0) + clamp(9, 0, 5)", 8.0),
            ("", "cross(vec3(1, 2, 3), vec3(4, 5, 6)).y + length(vec2(3, 4))", 11.0),
            ("", "findMSB(40) + findLSB(40u) + findMSB(0) + findMSB(-1) + bitCount(7)", 9.0),
            ("", "bitfieldExtract(0xABCDu, 4, 8) + bitfieldInsert(0u, 3u, 8, 1)", 444.0),
            (
                "",
                "unpackHalf2x16(packHalf2x16(vec2(1.5, 2.5))).y + unpackUnorm4x8(packUnorm4x8(vec4(0, 0, 1, 0))).z",
                3.5,
            ),
            ("", "floatBitsToUint(1.0) >> 23", 127.0),
            ("", "float[3] a = float[](1, 2, 3), b = a; a[1] = 9.0; b[1] + b.length()", 5.0),
            ("float first(float a[2]) { a[0] += 1.0; return a[0]; }", "float a[2] = {1.0, 2.0}; first(a); a[0]", 1.0),
            (swap, "vec3 v = vec3(1, 2, 3); swap(v.x, v.z); v.x * 10.0 + v.z", 31.0),
            ("void add(inout vec2 v) { v += vec2(1, 10); }", "vec3 v = vec3(0); add(v.zx); v.x", 10.0),
            (twice, "float x = 1.0, y; twice(x, y); x * y", 14.0),
            ("float total = 1.0; void add(inout float x) { total = 5.0; x += 1.0; }", "add(total); total", 2.0),
            ("float seed = 3.0; float next() { return seed *= 2.0; }", "next(); next()", 12.0),
            ("struct S { vec3 v; float f; };", "S s = S(vec3(1, 2, 3), 4.0); s.v = s.v.zyx; s.f + s.v.x", 7.0),
            ("layout(constant_id = 3) const int N = 4; const vec2 V = normalize(vec2(3, N));", "V.x", 0.6),
            ("", "float x = 2.0, y; { float x = x * 3.0; y = x; }; y", 6.0),
            ("", "gl_WorkGroupSize.x + gl_LocalInvocationID.y + gl_SubgroupSize", 128.0),
        ],
    );
}

#[test]
fn hlsl_computes_what_its_specification_says() {
    let pair = "struct Pair { float2 a; int b[2]; float Sum() { return a.y + b[1]; } };";
    check_values(
        hlsl,
        &[
            ("", "mul(float2x2(1, 2, 3, 4), float2(1, 10)).y", 43.0),
            ("", "mul(float2(1, 10), float2x2(1, 2, 3, 4)).y", 42.0),
            ("", "mul(float2x3(1, 2, 3, 4, 5, 6), float3x2(1, 0, 0, 1, 10, 0))._21", 64.0),
            ("", "float2x2 m = {1, 2, 3, 4}; (m * m)[1][0] + m._m01_m10.x", 11.0),
            ("", "float4x4 m = 0; m[1] = float4(1, 2, 3, 4); ((float3x3)m)[1].z", 3.0),
            ("", "float2 v = float4(1, 2, 3, 4); float x = v.yx; x", 2.0),
            ("", "(float3(1, 2, 3) + float2(10, 20)).y + 7.5 % 2", 23.5),
            ("", "(float2(1, 5) > 2 ? 10 : float2(3, 4)).x + dot(int2(1, 2) == 2, float2(10, 100))", 103.0),
            ("", "half h = 2048; h + 1.0", 2048.0),
            ("", "select(bool2(true, false), 1, 2).y + lerp(2, 4, 0.5) + saturate(3.0) + frac(2.25)", 6.25),
            ("", "firstbithigh(40u) + firstbitlow(40) + countbits(7u) + sign(-2.0)", 10.0),
            ("", "f16tof32(f32tof16(float2(1.5, 2.5))).y + (asuint(1.0) >> 23)", 129.5),
            ("", "float s, c; sincos(0.0, s, c); c", 1.0),
            ("", "float2 a[] = {1, 2, float2(3, 4)}; a[1].x", 3.0),
            (pair, "Pair p = (Pair)3; p.Sum()", 6.0),
            (pair, "Pair p = {1, 2, 3, 4.9}; p.Sum()", 6.0),
            ("template <typename T> T Twice(T x) { return x + x; }", "Twice(vector<int, 2>(1, 2)).y", 4.0),
            ("static float count = 1; void Bump() { count += 2; }", "Bump(); Bump(); count", 5.0),
            ("void Split(float x, out int whole) { whole = x; }", "float w; Split(2.75, w); w", 2.0),
            ("", "float sample = 1, linear = 2, line = 3; sample + linear + line", 6.0),
        ],
    );
}

#[test]
fn every_kind_of_resource_is_read_with_nothing_assumed() {
    let declarations = "uniform sampler2D a; uniform usampler3D b; uniform texture2D c[]; uniform sampler s;
        uniform samplerCubeArrayShadow d; layout(r32ui) uniform uimage2D e; uniform sampler2DMS f; shared uint sum;
        layout(buffer_reference) buffer Node; layout(buffer_reference) buffer Node { Node next; f16vec4 value; };
        layout(push_constant) uniform Push { Node first; uint64_t address; };";
    let body = "vec2 uv = vec2(id); ivec2 p = ivec2(id);
        vec4 v = textureLod(a, uv, 1.0) + textureGrad(a, uv, uv, uv) + textureOffset(a, uv, ivec2(1)) + texelFetch(f, p, 2)
            + textureGather(a, uv, 2) + textureGatherOffsets(a, uv, ivec2[](p, p, p, p)) + textureProj(a, uv.xyx)
            + texelFetch(b, p.xyx, 0) + texture(sampler2D(c[nonuniformEXT(id)], s), uv) + texture(d, uv.xyxy, 0.5)
            + texelFetchOffset(a, p, 0, ivec2(1)) + vec4(textureSize(d, 0), imageSize(e).x) + texture2D(a, uv)
            + first.next.value + Node(address).value + subgroupInclusiveAdd(uv).xyxy + subgroupShuffleXor(uv, 1).xyxy;
        imageStore(e, p, imageLoad(e, p) + imageAtomicMax(e, p, id) + atomicCompSwap(sum, 0u, id));
        if (subgroupElect()) results[subgroupBallotExclusiveBitCount(subgroupBallot(v.x > 0.0))] = dot(v, v);";
    assert_eq!(clean(&glsl(declarations, body), Options::default()).lds_bytes, 4);

    let declarations = "struct Frame { float4x4 m; }; ConstantBuffer<Frame> Frame : register(b0, space1);
        [[vk::binding(1)]] Texture2D a; Texture2DArray<unorm float2> b[]; TextureCube<float> c; Texture2DMS<float4> d;
        RWTexture2D<uint> e; RWTexture3D<float4> f; Buffer<float4> g; ByteAddressBuffer h; RWByteAddressBuffer i;
        AppendStructuredBuffer<float3> j; SamplerState s { Filter = LINEAR; }; SamplerComparisonState t; groupshared uint sum;";
    let body = "float2 uv = id; uint2 p = id, size; uint old; a.GetDimensions(size.x, size.y);
        float4 v = a.SampleLevel(s, uv, 0, int2(1, 1)) + a.SampleGrad(s, uv, uv, uv) + a.GatherGreen(s, uv) + a[p] + g[id]
            + a.Load(int3(p, 0)) + b[NonUniformResourceIndex(id)].SampleLevel(s, uv.xyx, 1).xyxy + d.Load(p, 1)
            + c.SampleCmpLevelZero(t, uv.xyx, 0.5) + asfloat(h.Load4(id * 16)) + h.Load<float4>(0) + WavePrefixSum(uv.x);
        InterlockedAdd(e[p], 1, old); InterlockedMax(sum, old); i.InterlockedOr(4, sum); i.Store2(id * 8, size);
        f[p.xyx] += mul(Frame.m, v); j.Append(f[p.yxy].xyz); results[WaveActiveCountBits(v.x > 0)] = v.y;";
    assert_eq!(clean(&hlsl(declarations, body), Options::default()).lds_bytes, 4);
}

#[test]
fn the_language_the_stage_and_the_entry_points_are_recognised() {
    use ShaderStage::*;
    let several = "struct V { float4 p : SV_Position; float2 uv : TEXCOORD0; };
        float4 Tint(V v) : SV_Target { return v.uv.xyxy; }
        V Vs(float3 p : POSITION) { V v = (V)0; v.p.xyz = p; return v; }
        float4 Ps(V v) : SV_Target { return Tint(v); }";
    let cases: [(&str, Language, &[ShaderStage]); 6] = [
        (LIGHT_TILES, Language::Glsl, &[Compute]),
        (TRIPLANAR, Language::Hlsl, &[Fragment]),
        (several, Language::Hlsl, &[Vertex, Fragment]),
        ("in vec3 p; void main() { gl_Position = vec4(p, 1); }", Language::Glsl, &[Vertex]),
        (
            "precision highp float; varying vec2 uv; void main() { gl_FragColor = uv.xyxy; }",
            Language::Glsl,
            &[Fragment],
        ),
        (
            "void mainImage(out vec4 c, in vec2 at) { c = texture(iChannel0, at / iResolution.xy); }",
            Language::Glsl,
            &[Fragment],
        ),
    ];
    for (text, language, stages) in cases {
        let analysis = analysis(text);
        let found: Vec<_> = analysis.kernels().iter().filter_map(|kernel| kernel.stage).collect();
        assert_eq!((analysis.module.language, &found[..], faults(&analysis)), (language, stages, vec![]), "{text}");
    }
    let kernel = "// like gl_FragCoord\n__global__ void k(float* SV_out) { *SV_out = 1; }";
    assert_eq!(analysis(kernel).module.language, Language::Hip);
    let geometry = analysis("#version 450\nvoid main() { EmitVertex(); }");
    assert_eq!(faults(&geometry), ["this is a geometry shader; compute, fragment and vertex shaders are read"]);
}

#[test]
fn a_fragment_of_an_engine_gets_a_report_with_its_assumptions() {
    let text = "#include \"common.hlsli\"
        float4 main(Surface s, float2 uv : TEXCOORD) : SV_Target { return float4(Shade(s, uv).rgb * Exposure, 1); }";
    let report = analysis(text).report();
    assert!(!report.has_errors(), "{:?}", report.diagnostics);
    assert_eq!(report.kernels[0].assumptions.len(), 4, "{:?}", report.kernels[0].assumptions);
}

#[test]
fn a_wave_is_wide_unless_the_workgroup_fits_a_narrow_one() {
    let wave = |threads: &str, options| clean(&glsl("", "results[id] = 1.0;").replace("64", threads), options).wave;
    let narrow = Options { wave: Some(32), ..Options::default() };
    assert_eq!(
        [
            wave("64", Options::default()),
            wave("32", Options::default()),
            wave("32", for_gpu("gfx900")),
            wave("64", narrow)
        ],
        [64, 32, 64, 32]
    );
}

/// The figures are those of Mesa 26.2.6 after glslang 16.6: "Pre-Sched VGPRs", VGPRs and round trips.
#[test]
fn the_examples_are_near_the_drivers_figures() {
    let recorded = [
        (LIGHT_TILES, "gfx900", [33, 48, 2]),
        (LIGHT_TILES, "gfx1100", [30, 48, 2]),
        (TRIPLANAR, "gfx900", [37, 48, 2]),
        (TRIPLANAR, "gfx1100", [34, 48, 2]),
    ];
    for (text, gpu, [demand, vgprs, trips]) in recorded {
        let report = clean(text, for_gpu(gpu));
        let (ours, [low, high]) = (report.scheduled.unwrap().unscheduled.unwrap(), report.vgprs_range);
        assert!(ours.abs_diff(demand) * 4 <= demand, "{gpu}: a demand of {ours}, not {demand}");
        assert!((low..=high).contains(&vgprs), "{gpu}: {low} to {high} VGPRs, not {vgprs}");
        assert!(report.round_trips.abs_diff(trips) <= 1, "{gpu}: {} trips, not {trips}", report.round_trips);
    }
}

#[test]
fn an_array_of_more_than_256_bytes_is_in_scratch_memory() {
    let scratch = |length: u32| {
        let body =
            format!("float a[{length}]; for (uint i = 0; i < id; i++) a[i] = results[i]; results[id] = a[id / 2];");
        clean(&glsl("", &body), Options::default()).scratch_bytes
    };
    assert_eq!([64, 65].map(scratch), [0, 260]);
}

#[test]
fn lds_has_no_padding() {
    let text = glsl("shared vec3 tile[64];", "tile[id] = vec3(id); barrier(); results[id] = tile[id ^ 1u].y;");
    assert_eq!(clean(&text, Options::default()).lds_bytes, 768);
}

#[test]
fn an_input_takes_registers_only_from_its_first_use() {
    let demand = |before: &str| {
        let text = format!(
            "#version 450\nin vec4 a[8]; out vec4 colour; uniform int n;
            vec4 all8() {{ return a[0] * a[1] + a[2] * a[3] + a[4] * a[5] + a[6] * a[7]; }}
            void main() {{ vec4 v = {before}; for (int i = 0; i < n; i++) v = sin(v);
                colour = v * a[0] * a[1] * a[2] * a[3] * a[4] * a[5] * a[6] * a[7]; }}"
        );
        clean(&text, Options::default()).peak.demand.vgprs
    };
    assert!(demand("gl_FragCoord") <= 12 && demand("all8()") >= 36, "{:?}", ["gl_FragCoord", "all8()"].map(demand));
}

#[test]
fn another_vendors_gpu_has_no_prediction_and_says_so() {
    let report = clean(LIGHT_TILES, for_gpu("sm_90"));
    assert_eq!(report.target, "gfx1100");
    assert!(report.missing[0].message.starts_with("there is no prediction for a shader on sm_90"));
}

#[test]
fn a_shader_is_neither_rewritten_nor_called_the_same_as_another() {
    let shader = analysis(LIGHT_TILES);
    let request = serde_json::from_str(r#"{"rewrite": "sink"}"#).unwrap();
    assert!(
        wavefit_core::rewrite::plan(&shader, &request).is_err_and(|it| it.message.contains("shaders are analysed"))
    );
    assert!(matches!(check::kernels(&shader, &shader, Default::default())[0].verdict, Verdict::Unchecked { .. }));
}

#[test]
fn half_typed_shaders_get_an_answer() {
    for (text, language) in [(LIGHT_TILES, Language::Glsl), (TRIPLANAR, Language::Hlsl)] {
        let options = Options { language: Some(language), ..Options::default() };
        for cut in (0..text.len()).step_by(13) {
            let without_a_word = text[..cut].to_owned() + text[cut..].split_once(' ').unwrap_or_default().1;
            for text in [&text[..cut], &without_a_word] {
                let report = analysis_with(text, options.clone()).report();
                assert!(!report.kernels.is_empty() || report.has_errors(), "{text}");
            }
        }
    }
}

#[test]
fn a_name_from_another_language_changes_neither_the_language_nor_the_stage() {
    let body = "uint threadIdx = id, get_global_id = 1; results[threadIdx] = get_global_id;";
    let fragment = "#version 450\nout vec4 c; void main() { int local_size_x = 2; c = vec4(local_size_x); }";
    for (text, language, stage) in [
        (&*glsl("", body), Language::Glsl, Some(ShaderStage::Compute)),
        (&hlsl("", body), Language::Hlsl, Some(ShaderStage::Compute)),
        (fragment, Language::Glsl, Some(ShaderStage::Fragment)),
        ("float s = a[i]; out[numthreads] = s;", Language::Hip, None),
    ] {
        let analysis = analysis(text);
        assert_eq!((analysis.module.language, analysis.kernels()[0].stage), (language, stage), "{text}");
    }
}

#[test]
fn an_array_that_is_copied_from_a_constant_buffer_is_read_there() {
    let scratch = |change: &str| {
        let body = format!("Row row = rows[id]; {change} results[id] = row.cells[uint(results[id])];");
        clean(&hlsl("struct Row { float cells[192]; }; StructuredBuffer<Row> rows;", &body), Options::default())
            .scratch_bytes
    };
    assert_eq!(["", "row.cells[id] = 1;"].map(scratch), [0, 768]);
}

#[test]
fn a_small_array_is_indexed_with_no_loop() {
    let report = clean(&glsl("", "float a[3] = {1.0, 2.0, 3.0}; results[id] = a[id % 3];"), Options::default());
    let forms: Vec<_> = report.memory.iter().map(|it| it.form.to_string()).collect();
    assert!(forms.contains(&"register".into()) && !forms.contains(&"per-lane loop".into()), "{forms:?}");
}

#[test]
fn the_heaps_of_shader_model_6_6_give_any_resource() {
    let body = "Texture2D<float4> image = ResourceDescriptorHeap[1]; SamplerState with = SamplerDescriptorHeap[0];
        RWByteAddressBuffer sums = ResourceDescriptorHeap[2]; sums.InterlockedAdd64(8, image.SampleLevel(with, id, 0).x);";
    assert_eq!(clean(&hlsl("", body), Options::default()).scratch_bytes, 0);
}
