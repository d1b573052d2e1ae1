//! The GPU and the wave size that a shader's figures are for.

use super::Analysis;
use super::source::pick_kernels;
use crate::front;
use crate::ir::{Bounds, Kernel, Module};
use crate::options::{Language, Options};
use crate::report::{Missing, Part};
use crate::source::Sources;
use crate::target::Target;

const NARROW: u32 = 32;
const WIDE: u32 = 64;

/// Only AMD's GPUs have a model, so another vendor's gives way to the default. Where the options leave the wave size
/// open, it is RADV's choice for the first entry point that they pick.
pub(super) fn read(
    sources: &mut Sources,
    options: &Options,
    language: Language,
    asked: Target,
) -> Result<(Module, Target), String> {
    let is_open = options.wave.is_none() || !asked.gpu.is_amd();
    let mut target = if asked.gpu.is_amd() { asked } else { Target::named(Target::DEFAULT_NAME)? };
    if !is_open || !target.gpu.has_modes {
        return Ok((front::read(sources, options, language, target), target));
    }
    target.wave = WIDE;
    let module = front::read(sources, options, language, target);
    let first = pick_kernels(&module, options.kernel.as_deref()).0.first().map(|it| module.kernels[it.index].bounds);
    if first.is_none_or(|bounds| wave_size(bounds) == WIDE) {
        return Ok((module, target));
    }
    target.wave = NARROW;
    Ok((front::read(sources, options, language, target), target))
}

/// Waves are wide, unless the shader asks otherwise or its whole workgroup fits a narrow one.
fn wave_size(bounds: Bounds) -> u32 {
    let is_small = bounds.required_size.is_some() && bounds.max_threads <= Some(NARROW);
    if bounds.wave.map_or(is_small, |lanes| lanes == NARROW) { NARROW } else { WIDE }
}

impl Analysis {
    /// What is not known of a shader on the GPU that was asked for.
    pub(crate) fn unpredicted(&self) -> Vec<Missing> {
        let asked = Target::from_options(&self.options).ok().map(|target| target.gpu);
        let Some(asked) = asked.filter(|&gpu| self.module.language.is_shader() && gpu != self.target.gpu) else {
            return Vec::new();
        };
        let message = format!(
            "there is no prediction for a shader on {}; what is live holds there too, and the other figures are for {}",
            asked.name, self.target.gpu.name
        );
        [Part::Registers, Part::Spills, Part::Scratch].map(|part| Missing::new(part, &message)).into()
    }

    /// What a shader's figures take for granted.
    pub(crate) fn shader_defaults(&self, kernel: &Kernel) -> Vec<String> {
        let Some(stage) = kernel.stage else { return Vec::new() };
        let read = format!("read as a {} shader; AMD's Windows driver differs from RADV", stage.word());
        let greedy = "ACO takes more VGPRs than it needs where that costs no wave, so few are left to spare".to_owned();
        let own = wave_size(kernel.bounds);
        let is_overruled = self.options.wave.is_none() && self.target.gpu.has_modes && own != self.target.wave;
        let wave =
            is_overruled.then(|| format!("RADV would run this entry point in waves of {own}; --kernel picks it alone"));
        [read, greedy].into_iter().chain(wave).collect()
    }
}
