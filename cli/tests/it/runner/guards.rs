//! What a page cannot make the runner do. After each attempt, the runner still serves.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use wavefit_core::limits;
use wavefit_core::remote::PROTOCOL_VERSION;

use super::support::{Folder, SCALE, Served, clang, cuda, needs, program, rocm};

const SECRET: &str = "the_secret_word";
/// Whole words long, as LLVM can hang on code that is not.
const PRIVATE: &str = "#error the_secret_word\n the_secret_word\n";

fn get(runner: &Served, path: &str, host: &str) -> String {
    let (mut stream, mut response) = (runner.stream(), String::new());
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[track_caller]
fn assert_refused(reply: &Value, reason: &str) {
    assert!(reply["type"] == "refused" && reply["message"].as_str().unwrap().contains(reason), "{reply}");
}

#[test]
fn nothing_is_done_without_the_token() {
    let folder = Folder::with(&[]);
    let runner = folder.serve(&[]);
    let token = &runner.pairing.token;
    let hello = |version: u32, token: &str| json!({"type": "hello", "version": version, "token": token});
    let cases = [
        (hello(PROTOCOL_VERSION, &"0".repeat(token.len())), "not the runner's token"),
        (hello(PROTOCOL_VERSION, ""), "not the runner's token"),
        (hello(PROTOCOL_VERSION, &token[..8]), "not the runner's token"),
        (hello(PROTOCOL_VERSION + 1, token), "update the runner"),
        (hello(PROTOCOL_VERSION, &"0".repeat(limits::GREETING_BYTES)), "past the limit"),
        (json!({"type": "compile", "id": 1, "program": program(SCALE, "gfx1100")}), "must be a hello"),
        (json!(["hello"]), "cannot be read"),
    ];
    for (message, reason) in cases {
        let mut client = runner.connect();
        assert_refused(&client.ask(message), reason);
        assert!(client.is_closed());
    }
    runner.assert_still_serves();
    assert!(!std::fs::read_to_string(folder.path("serve.log")).unwrap().contains(token));
    assert_ne!(&folder.serve(&[]).pairing.token, token);
}

#[test]
fn a_foreign_origin_or_host_is_refused() {
    let folder = Folder::with(&[("site/index.html", "page")]);
    let runner = folder.serve(&["site", "--page", "https://pages.example/wavefit/"]);
    assert!(runner.link.starts_with("https://pages.example/wavefit/#runner="));
    let own = format!("http://{}", runner.host());
    let foreign =
        ["https://pages.example.evil.example", "http://pages.example", "null", "http://127.0.0.1", &format!("{own}0")];
    for origin in foreign.map(Some).into_iter().chain([None]) {
        assert!(runner.connect_from(origin).is_err_and(|refusal| refusal.contains("403")), "{origin:?}");
    }
    assert!(runner.connect_from(Some("https://pages.example")).is_ok());
    for path in ["/", "/runner"] {
        assert!(get(&runner, path, &format!("rebound.example:{}", runner.pairing.port)).starts_with("HTTP/1.1 403"));
    }
    runner.assert_still_serves();
}

#[test]
fn only_the_sites_own_files_are_served() {
    let files =
        [("site/index.html", "page"), ("site/a/b.wasm", "code"), ("site/.hidden.js", SECRET), ("secret.js", SECRET)];
    let folder = Folder::with(&files);
    std::os::unix::fs::symlink(folder.path("secret.js"), folder.path("site/link.js")).unwrap();
    let runner = folder.serve(&["site"]);
    let get = |path: &str| get(&runner, path, &runner.host());
    assert_eq!(runner.link.trim(), format!("http://{}/{}", runner.host(), runner.pairing.fragment()));
    assert!(get("/?embed").ends_with("\r\n\r\npage") && get("/a/b.wasm").contains("application/wasm"));
    let absolute = format!("/{}", folder.path("secret.js").display());
    for path in ["/../secret.js", "/a/../../secret.js", "/%2e%2e/secret.js", "/link.js", "/.hidden.js", "/a", &absolute]
    {
        assert!(get(path).starts_with("HTTP/1.1 404"), "{path}");
    }
}

#[test]
fn an_oversized_message_ends_its_connection_alone() {
    let folder = Folder::with(&[]);
    let runner = folder.serve(&[]);
    assert_refused(&runner.pair().compile(&" ".repeat(limits::MESSAGE_BYTES), "gfx1100"), "past the limit");
    runner.assert_still_serves();
}

#[test]
fn options_cannot_become_flags_or_paths() {
    needs!(rocm(), "ROCm");
    let folder = Folder::with(&[]);
    let runner = folder.serve(&[]);
    let compile = |name: &str, options: Value| {
        let program = json!({"files": [{"name": name, "text": SCALE}], "options": options});
        runner.pair().ask(json!({"type": "compile", "id": 1, "program": program}))
    };
    for options in [
        json!({"target": "gfx1100 -save-temps"}),
        json!({"target": "gfx9999"}),
        json!({"include_dirs": ["a; touch b"]}),
        json!({"defines": ["A\n#error"]}),
        json!({"includes": ["a\"\n#error"]}),
    ] {
        assert_eq!(compile("k.hip", options.clone())["failure"]["cause"], "invalid", "{options}");
    }
    let outside = folder.path("written.hip");
    for name in [outside.display().to_string(), format!("../../../..{}", outside.display())] {
        assert_eq!(compile(&name, json!({"defines": ["A=1 -O0 $(x)"]}))["type"], "compiled");
        assert!(!outside.exists());
    }
}

/// Ways of naming the file `PATH`, each of which shows its contents, or that it exists.
const READS: [&str; 8] = [
    "#include \"PATH\"",
    "#include <PATH>",
    "#include \"../../../../../../../..PATH\"",
    "#define QUOTE(x) #x\n#define NAME(x) QUOTE(x)\n#inc\\\nlude NAME(PATH)",
    "%:include_next \"PATH\"",
    "__device__ char bytes[] = {\n#embed \"PATH\"\n};",
    "#define JOIN(a, b) a##b\n#if JOIN(__has_, include)(\"PATH\")\n#error it exists\n#endif",
    "#pragma GCC dependency \"PATH\"",
];
const ASSEMBLED: [&str; 2] = [
    r#"__global__ void a() { asm volatile(".inc" "bin \"PATH\""); }"#,
    r#"__global__ void b() { asm volatile(".incl" "ude \"PATH\""); }"#,
];

/// The runner answers for a file that exists exactly as it does for one that does not.
fn assert_blind(arguments: &[&str], target: &str, attempts: &[&str]) {
    let folder = Folder::with(&[("private/aaaa.h", PRIVATE)]);
    let runner = folder.serve(arguments);
    let mut client = runner.pair();
    for attempt in attempts {
        let mut answer = |name: &str| {
            let path = folder.path(&format!("private/{name}.h"));
            let text = format!("{}\n{SCALE}", attempt.replace("PATH", &path.to_string_lossy()));
            let reply = client.compile(&text, target);
            assert!(!reply.to_string().contains(SECRET), "{attempt}: {reply}");
            let said = json!([reply["failure"], reply["compiled"]["diagnostics"], reply["compiled"]["kernels"]]);
            said.to_string().replace(name, "NAME")
        };
        assert_eq!(answer("aaaa"), answer("bbbb"), "{attempt}");
    }
    assert_eq!(client.compile(SCALE, target)["type"], "compiled");
}

/// Without this, the tests below could pass because an attempt is misspelt.
#[test]
fn each_way_of_reading_works_on_the_users_own_files() {
    needs!(rocm(), "ROCm");
    let folder = Folder::with(&[("aaaa.h", PRIVATE)]);
    for attempt in READS.iter().chain(&ASSEMBLED) {
        let answer = |name: &str| {
            let path = folder.path(&format!("{name}.h"));
            folder.write("k.hip", &format!("{}\n{SCALE}", attempt.replace("PATH", &path.to_string_lossy())));
            folder.run("compile k.hip --language hip").errors.replace(name, "NAME")
        };
        assert_ne!(answer("aaaa"), answer("bbbb"), "{attempt}");
    }
}

#[test]
fn hiprtc_cannot_read_the_machines_files() {
    needs!(rocm(), "ROCm");
    assert_blind(&[], "gfx1100", &[&READS[..], &ASSEMBLED].concat());
}

#[test]
fn clang_cannot_read_the_machines_files() {
    let clang = needs!(rocm().and(clang()), "ROCm and clang");
    assert_blind(&["--compiler", &clang], "gfx1100", &[&READS[..], &ASSEMBLED].concat());
}

#[test]
fn nvrtc_cannot_read_the_machines_files() {
    needs!(cuda(), "CUDA");
    assert_blind(&[], "sm_86", &READS);
}

#[test]
fn a_folder_given_to_the_runner_can_be_included() {
    needs!(rocm(), "ROCm");
    let folder = Folder::with(&[("engine/scale.h", SCALE), ("private.h", SCALE)]);
    let runner = folder.serve(&["-I", "engine"]);
    assert_eq!(runner.pair().compile("#include <scale.h>", "gfx1100")["type"], "compiled");
    assert_eq!(runner.pair().compile("#include <../private.h>", "gfx1100")["type"], "failed");
}

#[test]
fn a_crash_or_a_glutton_costs_one_job() {
    needs!(rocm(), "ROCm");
    let folder = Folder::with(&[]);
    let runner = folder.serve(&["--memory", "400"]);
    let mut client = runner.pair();
    let crashed = client.compile("#pragma clang __debug crash\n", "gfx1100");
    assert_eq!(crashed["failure"]["cause"], "crashed", "{crashed}");
    let doubling = format!("#define TWICE(x) x x\n{}1{}", "TWICE(".repeat(40), ")".repeat(40));
    let glutton = client.compile(&doubling, "gfx1100");
    assert!(glutton["failure"]["message"].as_str().unwrap().contains("limit of 400 MiB"), "{glutton}");
    assert_eq!(client.compile(SCALE, "gfx1100")["type"], "compiled");
}

/// A runner whose compiler never ends.
fn hanging(folder: &Folder, arguments: &[&str]) -> Served {
    folder.write("tools/bin/clang", "#!/bin/sh\n[ \"$1\" = --version ] || exec sleep 600\n");
    std::fs::set_permissions(folder.path("tools/bin/clang"), PermissionsExt::from_mode(0o755)).unwrap();
    folder.serve(&[&["--compiler", "tools/bin/clang"], arguments].concat())
}

#[test]
fn a_hung_job_is_stopped_at_the_limit() {
    let folder = Folder::with(&[]);
    let runner = hanging(&folder, &["--timeout", "1"]);
    let mut client = runner.pair();
    let hung = client.compile(SCALE, "gfx1100");
    assert_eq!(hung["failure"]["message"], "The compile was stopped at the limit of 1 s, which --timeout sets.");
    assert_eq!(client.compile(SCALE, "gfx9999")["failure"]["cause"], "invalid");
}

#[test]
fn the_queue_is_bounded_and_can_be_cancelled() {
    let folder = Folder::with(&[]);
    let runner = hanging(&folder, &[]);
    let mut client = runner.pair();
    let job = |id: usize| json!({"type": "compile", "id": id, "program": program(SCALE, "gfx1100")});
    client.send(job(0));
    while client.receive()["progress"]["stage"] != "Compiling" {}
    (1..=limits::QUEUED_JOBS).for_each(|id| client.send(job(id)));
    assert_eq!(client.ask(job(100))["failure"]["cause"], "busy");
    for id in (0..=limits::QUEUED_JOBS).rev() {
        let reply = client.ask(json!({"type": "cancel", "id": id}));
        assert_eq!((&reply["id"], &reply["failure"]["cause"]), (&json!(id), &json!("cancelled")));
    }
    assert_eq!(client.compile(SCALE, "gfx9999")["failure"]["cause"], "invalid");
}

#[test]
fn a_page_that_leaves_takes_its_job_with_it() {
    let folder = Folder::with(&[]);
    let runner = hanging(&folder, &["--timeout", "600"]);
    let mut client = runner.pair();
    client.send(json!({"type": "compile", "id": 1, "program": program(SCALE, "gfx1100")}));
    while client.receive()["progress"]["stage"] != "Compiling" {}
    drop(client);
    assert_eq!(runner.pair().compile(SCALE, "gfx9999")["failure"]["cause"], "invalid");
}
