//! What the command says of a prediction: its doubts, its stages, and its accuracy on a recorded folder.

use serde_json::{Value, json};

use crate::commands::wavefit;

const GATES: &str = include_str!("../../../tests/accuracy/quantum_gates.hip");
const COPY: &str = "__global__ void k(const int* a, int* b) { int x = a[threadIdx.x]; b[threadIdx.x] = x; }\n";

fn kernel(arguments: &str, text: &str) -> Value {
    serde_json::from_str::<Value>(&wavefit(&format!("analyze - --format json {arguments}"), text).1).unwrap()["kernels"]
        [0]
    .take()
}

#[test]
fn unsure_waves_are_a_range_with_the_decision_that_is_open() {
    let unsure = kernel("--target gfx942", GATES);
    assert_eq!(unsure["waves_range"], json!([5, 8]));
    assert_eq!(unsure["open_decisions"][0], "whether the loop on line 11 is unrolled");
    let text = wavefit("analyze - --target gfx942", GATES).1;
    assert!(text.contains("5 to 8 waves: it depends on whether the loop on line 11 is unrolled"), "{text}");

    let sure = kernel("--target gfx942", COPY);
    assert_eq!((&sure["waves_range"], &sure["open_decisions"]), (&json!([8, 8]), &Value::Null));
    assert!(!wavefit("analyze - --target gfx942", COPY).1.contains("unsure"));
}

#[test]
fn each_stage_prints_the_kernel_in_its_own_form() {
    let emit = |stage| {
        let (status, text, errors) = wavefit(&format!("analyze - --emit {stage}"), COPY);
        assert_eq!((status, errors.as_str()), (0, ""), "{stage}");
        text
    };
    let [written, optimized, prepared, selected, scheduled] =
        ["written", "optimized", "prepared", "selected", "scheduled"].map(emit);
    // As written, each variable is a slot that is stored to.
    assert!(written.matches("store").count() > 1, "{written}");
    for ir in [&optimized, &prepared] {
        assert_eq!([ir.matches("load").count(), ir.matches("store").count()], [1, 1], "{ir}");
    }
    assert_ne!(prepared, selected);
    assert!(!selected.is_empty() && !scheduled.is_empty());
}

#[test]
fn a_failed_gate_gives_the_range_of_a_prediction() {
    let (status, _, errors) = wavefit("analyze - --target gfx942 --min-waves 8", GATES);
    assert!(status == 1 && errors.contains("has 7 waves (predicted; 5 to 8 are likely)"), "{errors}");
}

#[test]
fn a_loop_is_named_by_its_own_line_and_not_by_a_branch_in_it() {
    let text = "__global__ void k(const float* in, float* out, int n) {
        float v[48];
        for (int j = 0; j < 48; j++) v[j] = in[threadIdx.x * 48 + j];
        for (int i = 0; i < n; i++) {
            if (in[i + threadIdx.x] > 0)
                for (int j = 0; j < 48; j++) v[j] = v[j] * v[j] + out[i];
        }
        for (int j = 0; j < 48; j++) out[threadIdx.x * 48 + j] = v[j];
    }";
    let report = wavefit("analyze - --vgpr-budget 32", text).1;
    assert!(report.contains("in the loop on line 4"), "{report}");
}
