//! Every name in the headers is put to use. What the names mean is tested by `tests/builtins`.

use super::*;
use crate::ir::{OpaqueKind, verify};
use crate::options::{Language, Options};
use crate::source::{Severity, Sources};
use crate::target::Target;

/// Lists of arguments, a letter for each; see [`argument`]. For some function, each is the first that fits.
const CALLS: &str = "f ff fff i ii iii _ Ii Iii I fF fI fFF ffI ffff iiii iiiii iIi Ii_ IIi iiI iiF v vv vvv w ww h hh hhh \
    iF iv viF fiF iH fiH viH IIii iIIii IIiii FFi ffiiii iiiiii s Tf Tff Tfff Tffff Tfffff Tffvv Tfffvv Tffffvv fTi fTii fTiii";

/// Other ways to use the name `@`: as a value, a type, or a keyword.
const USES: &[&str] = &["*p = (long)(@);", "@* x;", "@ int x;", "@(4) int x;", "@ x = 1;"];

fn argument(letter: char, language: Language) -> String {
    let (space, image) =
        if language == Language::OpenCl { ("global", "image2d_t") } else { ("", "hipTextureObject_t") };
    let ty = match letter.to_ascii_lowercase() {
        'f' => "float",
        'i' => "int",
        'v' if language == Language::OpenCl => "float4",
        'v' => "float2",
        'w' if language == Language::OpenCl => "int4",
        'w' => "half2",
        'h' => "half",
        't' => return format!("({image})p"),
        _ => return "\"text\"".to_owned(),
    };
    format!("{}({space} {ty}*)p", if letter.is_lowercase() { "*" } else { "" })
}

fn forms(language: Language) -> Vec<String> {
    let call = |letters: &str| {
        let arguments: Vec<_> = letters.chars().filter(|&it| it != '_').map(|it| argument(it, language)).collect();
        format!("@({});", arguments.join(", "))
    };
    USES.iter().map(|&form| form.to_owned()).chain(CALLS.split_whitespace().map(call)).collect()
}

/// Whether these uses of `names` read with no error and nothing assumed. If they do, their IR must be valid.
fn reads(form: &str, names: &[String], language: Language) -> bool {
    let body: String = names.iter().map(|name| format!("{{ {} }}\n", form.replace('@', name))).collect();
    let text = format!("__kernel void k(__attribute__((address_space(1))) long* p) {{\n{body}}}");
    let options = Options::default();
    let target = Target::from_options(&options).unwrap();
    let module = super::super::read(&mut Sources::new("k", text.clone()), &options, language, target);
    let is_clean = module.diagnostics.iter().all(|it| it.severity != Severity::Error)
        && module.opaques.values().all(|opaque| opaque.kind != OpaqueKind::Unknown)
        && module.kernels.first().is_some_and(|kernel| kernel.assumptions.is_empty());
    let faults: Vec<_> = module.functions.values().filter(|_| is_clean).flat_map(verify).collect();
    assert!(faults.is_empty(), "{faults:?} in {text}");
    is_clean
}

/// The names that no form fits, and that neither the tests of meanings nor another section uses.
fn unusable(dialects: Dialects, language: Language) -> Vec<String> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/builtins");
    let cases = folder.read_dir().unwrap().map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    let lines_of = |dialects| HEADERS.iter().filter(move |it| it.0 == dialects).flat_map(|it| it.1.lines());
    let bodies = lines_of(Dialects::All)
        .chain(lines_of(Dialects::Kernels))
        .chain(lines_of(dialects))
        .filter(|line| !line.starts_with("//"));
    let cases: String = cases.collect();
    let words = |text: &'_ str| -> Vec<String> {
        text.split(|it: char| !it.is_alphanumeric() && it != '_').map(str::to_owned).collect()
    };
    let helpers = bodies.flat_map(words).filter(|word| word.starts_with("__"));
    let used: rustc_hash::FxHashSet<String> = words(&cases).into_iter().chain(helpers).collect();

    let (mut forms, mut failed) = (forms(language), Vec::new());
    let lines = lines_of(dialects).filter_map(|line| line.strip_prefix("//: "));
    for mut names in lines.flat_map(str::split_whitespace).map(pattern::names) {
        names.retain(|name| !name.contains('*'));
        assert!(
            names.iter().all(|name| !sections(name, Dialect::of(language).unwrap()).is_empty()),
            "{names:?} are not in the index"
        );
        // Where no form fits, one name that is in use stands for the rest of its pattern.
        let is_shown = names.iter().any(|name| used.contains(name));
        let mut rest = &names[..];
        while let Some(name) = rest.first() {
            match forms.iter().position(|form| reads(form, &rest[..1], language)) {
                Some(at) => forms[..=at].rotate_right(1),
                None if is_shown => break,
                None => failed.push(name.clone()),
            }
            rest = if rest.len() > 2 && reads(&forms[0], rest, language) { &[] } else { &rest[1..] };
        }
    }
    failed
}

#[test]
fn every_common_name_lowers() {
    assert_eq!(unusable(Dialects::Kernels, Language::Hip), [""; 0]);
}

#[test]
fn every_name_of_hip_and_cuda_lowers() {
    assert_eq!(unusable(Dialects::HipAndCuda, Language::Hip), [""; 0]);
}

#[test]
fn every_name_of_opencl_lowers() {
    assert_eq!(unusable(Dialects::OpenCl, Language::OpenCl), [""; 0]);
}

#[test]
fn a_section_is_filled_with_what_its_pattern_matched() {
    assert_eq!(pattern::choices("__{f,d}add_r{n,z}", "__dadd_rz"), Some(vec!["d", "z"]));
    assert_eq!(pattern::choices("{@unary}{,f}", "erff"), Some(vec!["erf", "f"]));
    assert_eq!(pattern::choices("{@unary}{,f}", "erfff"), None);
    assert_eq!(filled("$12 $0", "make_int2", &["int"]), "int2 make_int2");
}
