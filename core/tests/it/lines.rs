//! Liveness and uniformity as a user reads them: by line, with the source's names.

use std::collections::BTreeSet;

use wavefit_core::analysis::liveness::Class;
use wavefit_core::report::Live;

use crate::support::{analysis, cases};

#[test]
fn kernels_meet_the_expectations_in_their_comments() {
    for path in cases("liveness", "hip") {
        let text = std::fs::read_to_string(&path).unwrap();
        let analysis = analysis(text.clone());
        let tables = analysis.analysed().into_iter().map(|kernel| &kernel.table);
        let rows: Vec<_> = tables.flat_map(|table| table.details(&analysis.sources, &table.rows)).collect();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with("//")) {
            let place = format!("{}:{number}", path.display());
            for (key, expected) in
                line.split("// ").skip(1).flat_map(|it| it.split("; ")).filter_map(|it| it.split_once(": "))
            {
                let row = rows.iter().find(|row| row.at.line == number).expect(&place);
                let is_variable = |live: &&Live| !live.name.starts_with('(') && !live.name.contains("Idx.");
                let live = || row.dies.iter().chain(&row.stays).filter(is_variable);
                let names = |class| live().filter(|it| it.class == class).map(|it| &*it.name).collect::<BTreeSet<_>>();
                let (vector, scalar, words) =
                    (names(Class::Vector), names(Class::Scalar), expected.split(' ').collect());
                match key {
                    "live" => assert_eq!(&vector | &scalar, words, "{place}"),
                    "vgpr" => assert!(vector.is_superset(&words), "{place}: {vector:?}"),
                    "sgpr" => assert!(scalar.is_superset(&words), "{place}: {scalar:?}"),
                    "vgprs" => assert_eq!(row.demand.vgprs.to_string(), expected, "{place}"),
                    _ => panic!("{place}: what is {key}?"),
                }
            }
        }
    }
}

#[test]
fn a_divergent_value_says_why() {
    let analysis =
        analysis("__global__ void k(int* out, int n) {\nint i = threadIdx.x;\nint j = i * n + 1;\nout[0] = j;\n}");
    let kernel = analysis.kernel(0);
    let row = kernel.table.details(&analysis.sources, &kernel.table.rows).pop().unwrap();
    let j = row.dies.iter().find(|live| live.name == "j").unwrap();
    let j = kernel.table.variable(&analysis.sources, j.id, Default::default()).unwrap();
    let why: Vec<(u32, &str)> = j.why.iter().map(|reason| (reason.at.line, &*reason.text)).collect();
    assert_eq!(why, [(3, "`j` depends on `i`"), (2, "`i` is the thread's own index")]);
    assert_eq!((j.written[0].line, j.read[0].line, j.spans), (3, 4, vec![[3, 4]]));
}

#[test]
fn a_read_before_any_write_is_a_warning() {
    let report = analysis("__global__ void k(float* out) {\nfloat x;\nout[0] = x + 1;\n}").report();
    let [warning] = &report.diagnostics[..] else { panic!("{:?}", report.diagnostics) };
    assert!(warning.at.line == 3 && warning.message.contains("`x`"), "{warning:?}");
}

#[test]
fn the_chain_names_the_loads_that_wait_for_each_other() {
    let text = "__global__ void k(const int* a, const int* b, const int* c, int* out) {
        int x = a[threadIdx.x];
        int y = b[x];
        out[threadIdx.x] = c[y];
    }";
    let kernel = &analysis(text).report().kernels[0];
    let chain: Vec<&str> = kernel.chain.iter().map(|load| &*load.text).collect();
    assert_eq!((kernel.round_trips, chain), (3, vec!["a[threadIdx.x]", "b[x]", "c[y]"]));
}
