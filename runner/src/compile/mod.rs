//! One compile, in a job's own process: choose a compiler, confine it, run it, and read what it made.

mod amd;
mod compiler;
mod nvidia;
mod own;
mod runnable;
mod signature;

use std::path::Path;
use std::time::Instant;

use serde::Serialize;
use wavefit_core::options::{Language, Options};
use wavefit_core::remote::staging::{Compiler, Stage, instances, mend};
use wavefit_core::remote::{Compiled, Failure, Program};
use wavefit_core::target::{GPUS, Target};

use self::compiler::Build;
use self::own::Own;
pub use self::own::{Disk, OwnBuild};
pub use self::runnable::{Runnable, ToRun};
use crate::confine::Access;
use crate::settings::Settings;

/// It is read as whichever of the two was asked for.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Built {
    Figures(Compiled),
    Code(Runnable),
}

/// Gives the figures, or the code of a kernel that is `to_run`.
pub fn build(settings: &Settings, folder: &Path, program: &Program, to_run: Option<&ToRun>) -> Result<Built, Failure> {
    let target = Target::from_options(&program.options).map_err(Failure::invalid)?;
    let language = program.options.language.unwrap_or(Language::Hip);
    let mut stage = Stage::new(program, folder, &compiler::write, settings.confined)?;
    let processor = &to_run.map_or_else(|| target.processor(&program.options), |it| it.processor.clone());
    let build = Build { settings, options: &program.options, target, processor, language, runnable: to_run.is_some() };
    let own = Own::find(build, &stage, &instances::ending(&stage))?;
    if let Some(origin) = own.as_ref().map(|own| own.origin.clone()) {
        stage.origin = Some(Box::new(move |path| origin.file_at(path)));
    }
    let is_wanted = own.as_ref().map(|own| own.filter(program));
    let compiler = own.map_or_else(|| choose(build), |own| Ok(Box::new(own)))?;
    if settings.confined {
        let readable = [compiler.software(), settings.include_dirs.clone()].concat();
        Access { readable, writable: vec![folder.to_owned()] }.enforce()?;
    }

    let start = Instant::now();
    let mended = mend::compile(&*compiler, &stage, target)?;
    let (compiler, milliseconds) = (describe(&*compiler, settings), start.elapsed().as_millis() as u32);
    if let Some(to_run) = to_run {
        return Runnable::new(&to_run.kernel, mended, compiler, target).map(Built::Code);
    }
    let compiled =
        mended.figures(&stage, target, compiler, &|kernel| is_wanted.as_ref().is_none_or(|it| it(kernel)))?;
    Ok(Built::Figures(Compiled { milliseconds, ..compiled }))
}

/// The compilers that programs would get, for any vendor and language.
pub fn compilers(settings: &Settings) -> Vec<String> {
    let options = Options::default();
    let amd = Target::from_options(&options).ok();
    let nvidia = GPUS.iter().find(|gpu| gpu.is_nvidia()).map(Target::new);
    let cases = [(amd, Language::Hip), (amd, Language::OpenCl), (nvidia, Language::Cuda), (nvidia, Language::Ptx)];
    let version = |(target, language): (Option<Target>, Language)| {
        let (target, processor) = (target?, target?.gpu.name);
        let compiler =
            choose(Build { settings, options: &options, target, processor, language, runnable: false }).ok()?;
        Some(describe(&*compiler, settings))
    };
    let mut versions: Vec<String> = cases.into_iter().filter_map(version).collect();
    versions.dedup();
    versions
}

fn describe(compiler: &dyn Compiler, settings: &Settings) -> String {
    match &settings.flags[..] {
        [] => compiler.version(),
        flags => format!("{} with {}", compiler.version(), flags.join(" ")),
    }
}

fn choose<'a>(build: Build<'a>) -> Result<Box<dyn Compiler + 'a>, Failure> {
    let amd = build.target.gpu.is_amd();
    let is_nvcc = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().contains("nvcc"));
    let given = build.settings.compiler.as_deref().filter(|path| is_nvcc(path) != amd);
    match build.language {
        Language::Amdgcn => {
            Err(Failure::invalid("This is assembly: it is compiled already, and its figures are exact."))
        }
        Language::Llvm => Err(Failure::invalid(
            "This is LLVM IR, which wavefit only analyses. Give its source, or the listing from `llc -O3 kernel.ll`.",
        )),
        Language::Glsl | Language::Hlsl => Err(Failure::invalid(
            "This is a shader, which wavefit only analyses. For its real figures, give the driver's listing.",
        )),
        _ if build.target.gpu.is_intel() => {
            Err(Failure::invalid("The runner compiles for AMD and NVIDIA only. For Intel there is the prediction."))
        }
        Language::Ptx if amd => Err(Failure::invalid("PTX is compiled for NVIDIA's targets only, such as sm_90.")),
        _ if amd => amd::choose(build, given),
        _ => nvidia::choose(build, given),
    }
}
