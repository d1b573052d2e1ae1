//! A launch's buffers and images on the device, and the argument bytes that point to them.

use wavefit_core::remote::{Argument, Content, Launch};

use super::fill;
use crate::ffi::{Array, Gpu, Memory, Owned};

pub struct Inputs<'a> {
    gpu: &'a Gpu,
    resources: Vec<(&'a Argument, Resource)>,
    pub arguments: Vec<u8>,
}

/// Fields drop in order, so a handle goes before its array.
enum Resource {
    /// A second copy on the device restores the first quickly, and keeps the GPU's clocks up.
    Buffer {
        memory: Memory,
        pristine: Memory,
    },
    Texture {
        handle: Owned,
        _array: Array,
    },
    Surface {
        handle: Owned,
        array: Array,
        pristine: Vec<u8>,
    },
}

/// What each buffer and surface holds.
pub type Snapshot<'a> = Vec<(&'a Argument, Vec<u8>)>;

impl<'a> Inputs<'a> {
    /// Every argument of `launch` lies within `bytes`.
    pub fn new(gpu: &'a Gpu, launch: &'a Launch, bytes: u32) -> Result<Inputs<'a>, String> {
        let mut inputs = Inputs { gpu, resources: Vec::new(), arguments: vec![0; bytes as usize] };
        for argument in &launch.arguments {
            // Each argument has a stream of its own, so editing one leaves the others as they were.
            let seed = u64::from(launch.seed) << u32::BITS | u64::from(argument.offset);
            let resource =
                Resource::new(gpu, &argument.content, seed).map_err(|why| format!("`{}`: {why}", argument.name))?;
            let bits = match (&argument.content, &resource) {
                (Content::Scalar { number, value }, _) => number.bits(value)?,
                (_, Some(Resource::Buffer { memory, .. })) => memory.address.bits(),
                (_, Some(Resource::Texture { handle, .. } | Resource::Surface { handle, .. })) => handle.bits(),
                (_, None) => 0,
            };
            let place = &mut inputs.arguments[argument.offset as usize..argument.end() as usize];
            place.copy_from_slice(&bits.to_le_bytes()[..place.len()]);
            inputs.resources.extend(resource.map(|resource| (argument, resource)));
        }
        Ok(inputs)
    }

    /// Undoes whatever a kernel has written.
    pub fn restore(&self) -> Result<(), String> {
        self.resources.iter().try_for_each(|(_, resource)| match resource {
            Resource::Buffer { memory, pristine } => self.gpu.copy(memory, pristine),
            Resource::Surface { array, pristine, .. } => self.gpu.write_array(array, pristine),
            Resource::Texture { .. } => Ok(()),
        })
    }

    pub fn snapshot(&self) -> Result<Snapshot<'a>, String> {
        let mut snapshot = Vec::new();
        for &(argument, ref resource) in &self.resources {
            match resource {
                Resource::Buffer { memory, .. } => snapshot.push((argument, self.gpu.read(memory)?)),
                Resource::Surface { array, .. } => snapshot.push((argument, self.gpu.read_array(array)?)),
                Resource::Texture { .. } => {}
            }
        }
        Ok(snapshot)
    }
}

impl Resource {
    fn new(gpu: &Gpu, content: &Content, seed: u64) -> Result<Option<Resource>, String> {
        let Some((number, count, fill)) = content.elements() else { return Ok(None) };
        let contents = fill::bytes(number, count, fill, seed)?;
        let filled = |image, for_surface| {
            gpu.array(image, for_surface).and_then(|array| gpu.write_array(&array, &contents).map(|()| array))
        };
        Ok(Some(match *content {
            Content::Texture { ref image, linear, normalized } => {
                let array = filled(image, false)?;
                Resource::Texture { handle: gpu.texture(&array, number, linear, normalized)?, _array: array }
            }
            Content::Surface(ref image) => {
                let array = filled(image, true)?;
                Resource::Surface { handle: gpu.surface(&array)?, array, pristine: contents }
            }
            _ => Resource::Buffer { memory: gpu.memory(&contents)?, pristine: gpu.memory(&contents)? },
        }))
    }
}
