//! NVIDIA's compilers: NVRTC or nvcc for source, and ptxas for PTX. The listing is the PTX.

use std::path::{Path, PathBuf};

use wavefit_core::options::Language;
use wavefit_core::remote::Failure;

use super::compiler::{self, Build, Compiler, Output, Tool, flags_if, strings};
use super::stage::{self, Stage};
use super::supplied::{HALF_ON_CUDA, HIP_ON_CUDA, Header, IN_NVRTC, STANDARD};
use crate::ffi::{Library, Rtc};
use crate::installation::{self, CUDA_ADVICE, Installation, NVRTC};

const NO_CACHE: &str = "--no-cache";

pub fn choose<'a>(build: Build<'a>, nvcc: Option<&Path>) -> Result<Box<dyn Compiler + 'a>, Failure> {
    let lacks = |what: &str| Failure::unavailable(format!("{what} was not found: {CUDA_ADVICE}."));
    let cuda = nvcc.map_or_else(Installation::cuda, Installation::of_program);
    Ok(match (build.language, nvcc) {
        (Language::OpenCl, _) => return Err(Failure::invalid("OpenCL is compiled for AMD's targets only.")),
        (Language::Ptx, _) => {
            let ptxas = cuda.and_then(|cuda| cuda.program("bin/ptxas")).or_else(|| installation::on_path("ptxas"));
            Box::new(Ptxas { build, tool: Tool::new(&ptxas.ok_or_else(|| lacks("ptxas"))?)? })
        }
        (_, Some(path)) => Box::new(Nvcc { build, tool: Tool::new(path)? }),
        (_, None) => Box::new(Nvrtc::open(build, cuda.ok_or_else(|| lacks("NVRTC"))?).map_err(Failure::unavailable)?),
    })
}

fn architecture(build: Build) -> String {
    format!("-arch={}", build.target.gpu.name)
}

fn source_flags(build: Build, stage: &Stage) -> Vec<String> {
    let options = build.options;
    let mut flags = strings(&[&architecture(build), "--std=c++17", "--generate-line-info", "--ptxas-options=-v"]);
    flags.extend(flags_if(&[
        (options.fast_math, "--use_fast_math"),
        (options.no_contraction, "--fmad=false"),
        (options.flush_denormals, "--ftz=true"),
    ]));
    flags.extend(stage.include_flags(&build.settings.include_dirs));
    flags.extend_from_slice(&build.settings.flags);
    flags
}

struct Nvrtc<'a> {
    build: Build<'a>,
    cuda: Installation,
    rtc: Rtc,
    version: String,
}

impl<'a> Nvrtc<'a> {
    fn open(build: Build<'a>, cuda: Installation) -> Result<Nvrtc<'a>, String> {
        // NVRTC would look for this later, and only on the loader's path.
        cuda.library("libnvrtc-builtins").map(|builtins| Library::open(&builtins)).transpose()?;
        let library = cuda.library(NVRTC).ok_or("NVRTC is gone")?;
        let version = format!("NVRTC {}", installation::library_version(&library));
        Ok(Nvrtc { build, cuda, rtc: Rtc::open(build.target.gpu.vendor, &library)?, version })
    }
}

impl Compiler for Nvrtc<'_> {
    fn version(&self) -> String {
        self.version.clone()
    }

    fn software(&self) -> Vec<PathBuf> {
        self.cuda.software()
    }

    fn headers(&self) -> Vec<&'static Header> {
        vec![&STANDARD, &HIP_ON_CUDA, &HALF_ON_CUDA, &IN_NVRTC]
    }

    fn run(&self, stage: &Stage, unit: &str) -> Result<Output, Failure> {
        let mut flags = source_flags(self.build, stage);
        flags.push("--device-as-default-execution-space".into());
        flags.extend(self.cuda.folder_with("cuda_fp16.h").map(|folder| format!("-I{}", folder.display())));
        // Recent versions keep a cache, for which they start the GPU's driver. Older ones lack the flag.
        let compile = |flags: &[String]| self.rtc.compile("unit.cu", unit, flags).map_err(Failure::invalid);
        let mut products = compile(&[&flags[..], &[NO_CACHE.into()]].concat())?;
        if products.code.is_none() && products.log.contains(NO_CACHE) {
            products = compile(&flags)?;
        }
        let succeeded = products.code.is_some();
        Ok(Output { succeeded, log: products.log, listing: products.ptx, code: products.code.unwrap_or_default() })
    }
}

struct Nvcc<'a> {
    build: Build<'a>,
    tool: Tool,
}

impl Compiler for Nvcc<'_> {
    fn version(&self) -> String {
        self.tool.version.clone()
    }

    fn software(&self) -> Vec<PathBuf> {
        self.tool.software()
    }

    fn headers(&self) -> Vec<&'static Header> {
        vec![&HIP_ON_CUDA, &HALF_ON_CUDA]
    }

    fn run(&self, stage: &Stage, unit: &str) -> Result<Output, Failure> {
        stage::write(Path::new("unit.cu"), unit.as_bytes())?;
        let arguments = [
            source_flags(self.build, stage),
            strings(&["--expt-relaxed-constexpr", "--cubin", "--keep", "unit.cu", "-o", "unit.cubin"]),
        ];
        with_products(self.tool.run(&arguments.concat(), self.build.settings)?)
    }
}

struct Ptxas<'a> {
    build: Build<'a>,
    tool: Tool,
}

impl Compiler for Ptxas<'_> {
    fn version(&self) -> String {
        self.tool.version.clone()
    }

    fn software(&self) -> Vec<PathBuf> {
        self.tool.software()
    }

    fn headers(&self) -> Vec<&'static Header> {
        Vec::new()
    }

    /// PTX has no preprocessor, so the main file is all there is.
    fn run(&self, stage: &Stage, _unit: &str) -> Result<Output, Failure> {
        stage::write(Path::new("unit.ptx"), stage.program.files[0].text.as_bytes())?;
        let arguments =
            strings(&[&architecture(self.build), "-v", &stage.main().to_string_lossy(), "-o", "unit.cubin"]);
        with_products(self.tool.run(&[arguments, self.build.settings.flags.clone()].concat(), self.build.settings)?)
    }
}

fn with_products(output: Output) -> Result<Output, Failure> {
    if !output.succeeded {
        return Ok(output);
    }
    let listing = String::from_utf8_lossy(&compiler::read("unit.ptx")?).into_owned();
    Ok(Output { listing, code: compiler::read("unit.cubin")?, ..output })
}
