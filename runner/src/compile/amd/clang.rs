//! clang or hipcc, for OpenCL, for targets that hiprtc lacks, and where the user names one.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wavefit_core::options::Language;
use wavefit_core::remote::Failure;
use wavefit_core::target::Target;

use super::flags::{HIP_RUNTIME, TRIPLE, common_flags};
use crate::compile::compiler::{self, Build, Compiler, Output, Tool, strings};
use crate::compile::stage::{self, Stage};
use crate::compile::supplied::{CUDA_ON_HIP, Header, IN_HIPRTC, STANDARD, TRANSLATOR};
use crate::ffi::{self, Rtc};
use crate::installation::{self, HIPRTC, Installation};

const WAVE_MACRO: &str = "__AMDGCN_WAVEFRONT_SIZE";

pub fn knows(clang: &Path, gpu: &str) -> bool {
    let mut command = Command::new(clang);
    command.args(["-target", TRIPLE, &format!("-mcpu={gpu}"), "-nogpulib", "-fsyntax-only", "-x", "c", "-"]);
    command.stdin(Stdio::null()).output().is_ok_and(|ended| ended.status.success())
}

pub struct Clang<'a> {
    build: Build<'a>,
    tool: Tool,
    /// The compiler's own, then ROCm.
    installations: Vec<Installation>,
    /// Stands in for HIP's headers where they are not installed.
    prelude: Option<&'static [u8]>,
}

impl<'a> Clang<'a> {
    pub fn new(build: Build<'a>, path: &Path, rocm: Option<Installation>) -> Result<Clang<'a>, Failure> {
        let builtins = rocm.as_ref().and_then(|rocm| rocm.library("libhiprtc-builtins"));
        let installations = Installation::of_program(path).into_iter().chain(rocm.clone()).collect();
        let mut clang = Clang { build, tool: Tool::new(path)?, installations, prelude: None };
        if clang.folder_with(HIP_RUNTIME).is_none() {
            clang.prelude = builtins.and_then(|library| ffi::hiprtc_prelude(&library).ok());
        }
        if clang.device_libraries().is_none() {
            clang.installations.extend(rocm.and_then(|rocm| unpack_device_libraries(build, &rocm)));
        }
        Ok(clang)
    }

    fn folder_with(&self, file: &str) -> Option<PathBuf> {
        self.installations.iter().find_map(|installation| installation.folder_with(file))
    }

    fn device_libraries(&self) -> Option<PathBuf> {
        self.folder_with(&format!("oclc_isa_version_{}.bc", self.build.target.gpu.name.trim_start_matches("gfx")))
    }

    fn language_flags(&self, stage: &Stage) -> Result<Vec<String>, Failure> {
        let target = self.build.target;
        if self.build.language == Language::OpenCl {
            return Ok(strings(&[
                "-x",
                "cl",
                "-cl-std=CL2.0",
                "-target",
                TRIPLE,
                &format!("-mcpu={}", target.gpu.name),
            ]));
        }
        let mut flags = strings(&["-x", "hip", "-std=c++17", "--cuda-device-only", "--no-gpu-bundle-output"]);
        flags.push(format!("--offload-arch={}", target.gpu.name));
        // Newer clangs no longer define the wave's size, which ROCm 6's headers read.
        let wave = format!("#ifndef {WAVE_MACRO}\n#define {WAVE_MACRO} {}\n#endif\n", target.wave);
        let mut prelude = [b"#pragma clang system_header\n", wave.as_bytes()].concat();
        if let Some(root) = self.folder_with(HIP_RUNTIME).as_deref().and_then(Path::parent) {
            flags.push(format!("--hip-path={}", root.display()));
            prelude.extend(format!("#include <{HIP_RUNTIME}>\n").bytes());
        } else {
            flags.push("-nogpuinc".into());
            flags.extend(self.prelude.into_iter().flat_map(|_| strings(&["-D__HIPCC_RTC__", "-nostdlibinc"])));
            prelude.extend(self.prelude.unwrap_or_default());
        }
        let prelude = stage.folder.join(stage.supply("wavefit/prelude.h", &prelude)?);
        flags.extend(["-include".into(), prelude.display().to_string()]);
        Ok(flags)
    }

    /// Assembles and links the listing, so that what runs is what was shown.
    fn link(&self, output: Output) -> Result<Output, Failure> {
        let processor = format!("-mcpu={}", self.build.target.gpu.name);
        let arguments = strings(&["-target", TRIPLE, &processor, "-x", "assembler", "unit.s", "-o", "unit.co"]);
        match self.tool.run(&arguments, self.build.settings)? {
            linked if linked.succeeded => Ok(Output { code: compiler::read("unit.co")?, ..output }),
            failed => Ok(failed),
        }
    }
}

impl Compiler for Clang<'_> {
    fn version(&self) -> String {
        self.tool.version.clone()
    }

    fn software(&self) -> Vec<PathBuf> {
        self.installations.iter().flat_map(Installation::software).chain(self.tool.software()).collect()
    }

    fn headers(&self) -> Vec<&'static Header> {
        match self.build.language {
            Language::OpenCl => Vec::new(),
            _ if self.prelude.is_some() => vec![&STANDARD, &CUDA_ON_HIP, &TRANSLATOR, &IN_HIPRTC],
            _ => vec![&CUDA_ON_HIP, &TRANSLATOR],
        }
    }

    fn run(&self, stage: &Stage, unit: &str) -> Result<Output, Failure> {
        let (libraries, settings) = (self.device_libraries(), self.build.settings);
        let source = stage.folder.join("unit.source");
        stage::write(&source, unit.as_bytes())?;
        let mut arguments = self.language_flags(stage)?;
        arguments.push(
            libraries.as_ref().map_or("-nogpulib".into(), |at| format!("--rocm-device-lib-path={}", at.display())),
        );
        arguments.extend(common_flags(self.build, stage, &self.software())?);
        arguments.extend(strings(&["-fno-crash-diagnostics", "-S", &source.to_string_lossy(), "-o", "unit.s"]));
        arguments.extend_from_slice(&settings.flags);
        let output = self.tool.run(&arguments, settings)?;
        if !output.succeeded {
            return Ok(output);
        }
        let listing = String::from_utf8_lossy(&compiler::read("unit.s")?).into_owned();
        if let Some(callee) = undefined_callee(&listing) {
            // The figures would be those of a call to anything at all.
            let advice = if libraries.is_some() {
                ""
            } else {
                " ROCm's device libraries were not found: install rocm-device-libs under ROCM_PATH."
            };
            return Err(Failure::unavailable(format!("The code calls {callee}, which nothing defines.{advice}")));
        }
        let output = Output { listing, ..output };
        if self.build.runnable { self.link(output) } else { Ok(output) }
    }
}

/// hiprtc carries its own copy of the device libraries, and leaves it behind when told to keep its
/// temporary files. That lets clang compile OpenCL where no more of ROCm than hiprtc is installed.
fn unpack_device_libraries(build: Build, rocm: &Installation) -> Option<Installation> {
    ffi::keep_comgr_temporaries();
    let rtc = Rtc::open(build.target.gpu.vendor, &rocm.library(HIPRTC)?).ok()?;
    rtc.compile("empty.hip", ";", &[format!("--offload-arch={}", Target::DEFAULT_NAME), "-fsyntax-only".into()])
        .ok()?;
    let kept = installation::entries(&std::env::temp_dir(), "comgr-").into_iter().map(|folder| folder.join("rocm"));
    kept.filter(|root| root.is_dir()).map(|root| Installation { root }).next()
}

/// A symbol whose address the code takes, and that is no function or object of the listing.
fn undefined_callee(listing: &str) -> Option<&str> {
    let taken = listing.lines().filter_map(|line| line.split_once('@').filter(|(_, kind)| kind.contains("rel32@lo")));
    let symbols: std::collections::BTreeSet<&str> = taken.filter_map(|(before, _)| before.rsplit(' ').next()).collect();
    symbols.into_iter().find(|symbol| !listing.contains(&format!(".type\t{symbol},")))
}
