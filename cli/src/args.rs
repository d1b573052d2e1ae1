//! The flags that several commands share.

use clap::{Arg, Args, ValueEnum};
use wavefit_core::options::{Language, Options, ShaderStage, WhatIf};
use wavefit_core::target::Target;

use crate::failure::{Failure, Outcome};
use crate::input::{BuildArgs, Role};

#[derive(Args, Clone)]
#[command(next_help_heading = "Target")]
pub struct TargetArgs {
    /// A processor or a product: gfx1100, MI300X, "RX 7900 XTX", sm_90, "Arc A770" [default: gfx1100]
    #[arg(long, value_name = "GPU")]
    pub target: Option<String>,
    /// Lanes in a wave, on RDNA; the SIMD width, on Intel
    #[arg(long, value_name = "LANES")]
    pub wave: Option<u32>,
    /// Keep each workgroup on one compute unit, on RDNA
    #[arg(long)]
    pub cu_mode: bool,
    /// Give each thread 256 GRFs, on Intel from Xe-HPG
    #[arg(long)]
    pub large_grf: bool,
}

impl TargetArgs {
    pub fn options(&self) -> Options {
        let TargetArgs { wave, cu_mode, large_grf, .. } = *self;
        Options { target: self.target.clone(), wave, cu_mode, large_grf, ..Options::default() }
    }

    pub fn target(&self) -> Outcome<Target> {
        Target::from_options(&self.options()).map_err(Failure::Usage)
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Source")]
pub struct SourceArgs {
    /// One kernel, by its plain or mangled name, or a template with its arguments: 'gemm<float, 8>'
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// Threads in a workgroup
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Target::MAX_WORKGROUP)))]
    pub workgroup: Option<u32>,
    /// Bytes of LDS that the launch adds
    #[arg(long, value_name = "BYTES")]
    pub dynamic_lds: Option<u32>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Look for headers here too
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<String>,
    /// Read this file first
    #[arg(long = "include", value_name = "FILE")]
    pub includes: Vec<String>,
    #[command(flatten)]
    pub build: BuildArgs,
    /// The language, where the text does not show it
    #[arg(long)]
    pub language: Option<LanguageArg>,
    /// A shader's stage, where the text does not show it
    #[arg(long)]
    pub stage: Option<StageArg>,
    /// As with -ffast-math
    #[arg(long)]
    pub fast_math: bool,
    /// Never fuse a multiply with an add, as with -ffp-contract=off
    #[arg(long)]
    pub no_contraction: bool,
    /// Treat denormal floats as zero
    #[arg(long)]
    pub flush_denormals: bool,
    /// What if the compiler had only this many registers
    #[arg(long, value_name = "N", help_heading = "What if")]
    pub vgpr_budget: Option<u32>,
    /// What if a masked store to private memory could not be a blend
    #[arg(long, help_heading = "What if", hide = true)]
    pub no_blends: bool,
    /// What if the target had no native gather
    #[arg(long, help_heading = "What if", hide = true)]
    pub no_gathers: bool,
    /// What if the target had no native scatter
    #[arg(long, help_heading = "What if", hide = true)]
    pub no_scatters: bool,
    #[command(flatten)]
    pub target: TargetArgs,
}

/// For a command that reports memory accesses, which is all that these switches change.
pub fn with_memory_what_ifs(arg: Arg) -> Arg {
    let is_one = matches!(arg.get_id().as_str(), "no_blends" | "no_gathers" | "no_scatters");
    if is_one { arg.hide(false) } else { arg }
}

/// For a command that runs a real compiler, which these switches do not reach.
pub fn without_model_switches(arg: Arg) -> Arg {
    if matches!(arg.get_id().as_str(), "vgpr_budget" | "large_grf") { arg.hide(true) } else { arg }
}

impl SourceArgs {
    /// The same for a command that reads two versions of one file.
    pub fn for_versions(&self) -> SourceArgs {
        SourceArgs { build: self.build.for_role(Role::Version), ..self.clone() }
    }

    /// Those that the flags give by themselves, before `-p` adds a file's own.
    pub fn options(&self) -> Outcome<Options> {
        self.target.target()?;
        Ok(Options {
            kernel: self.kernel.clone(),
            workgroup: self.workgroup,
            dynamic_lds: self.dynamic_lds,
            language: self.language.map(Language::from),
            stage: self.stage.map(ShaderStage::from),
            defines: self.defines.clone(),
            include_dirs: self.include_dirs.clone(),
            includes: self.includes.clone(),
            fast_math: self.fast_math,
            no_contraction: self.no_contraction,
            flush_denormals: self.flush_denormals,
            vgpr_budget: self.vgpr_budget,
            what_if: WhatIf { no_blends: self.no_blends, no_gathers: self.no_gathers, no_scatters: self.no_scatters },
            ..self.target.options()
        })
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StageArg {
    Compute,
    Fragment,
    Vertex,
}

impl From<StageArg> for ShaderStage {
    fn from(stage: StageArg) -> ShaderStage {
        match stage {
            StageArg::Compute => ShaderStage::Compute,
            StageArg::Fragment => ShaderStage::Fragment,
            StageArg::Vertex => ShaderStage::Vertex,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LanguageArg {
    Hip,
    Cuda,
    Opencl,
    Glsl,
    Hlsl,
    Llvm,
    Ptx,
    Amdgcn,
}

impl From<LanguageArg> for Language {
    fn from(language: LanguageArg) -> Language {
        match language {
            LanguageArg::Hip => Language::Hip,
            LanguageArg::Cuda => Language::Cuda,
            LanguageArg::Opencl => Language::OpenCl,
            LanguageArg::Glsl => Language::Glsl,
            LanguageArg::Hlsl => Language::Hlsl,
            LanguageArg::Llvm => Language::Llvm,
            LanguageArg::Ptx => Language::Ptx,
            LanguageArg::Amdgcn => Language::Amdgcn,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub struct FormatArg {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}
