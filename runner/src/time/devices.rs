//! The GPUs of this machine.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wavefit_core::remote::{Device, Failure};
use wavefit_core::target::{Target, Vendor};

use crate::confine::Access;
use crate::ffi::Gpu;
use crate::installation::{self, Installation, ROCM_ADVICE};

#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    pub device: Device,
    amd: bool,
    /// Its place among its vendor's.
    ordinal: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Devices {
    pub found: Vec<Found>,
    /// For each vendor with none, the reason.
    pub missing: Vec<String>,
}

impl Devices {
    /// In a job's own process: a broken driver can take its caller with it.
    pub fn look() -> Devices {
        let mut devices = Devices::default();
        for amd in [true, false] {
            match runtime(amd).and_then(|gpu| gpu.devices()) {
                Ok(found) if found.is_empty() => {
                    let runtime = if amd { "The HIP runtime" } else { "NVIDIA's driver" };
                    devices.missing.push(format!("{runtime} is installed, and finds no GPU."));
                }
                Ok(found) => devices.found.extend(found.into_iter().enumerate().map(|(ordinal, device)| Found {
                    device,
                    amd,
                    ordinal,
                })),
                Err(why) => devices.missing.push(format!("{}: {why}.", if amd { "AMD" } else { "NVIDIA" })),
            }
        }
        devices
    }

    /// One of `target`'s kind if there is one, else one of its vendor's, else any.
    pub fn closest(&self, target: Target) -> Result<&Found, Failure> {
        let distance = |found: &&Found| (found.device.processor != target.gpu.name, found.amd != target.gpu.is_amd());
        let none = || Failure::unavailable(format!("There is no GPU to time on. {}", self.missing.join(" ")));
        self.found.iter().min_by_key(distance).ok_or_else(none)
    }
}

impl Found {
    pub fn open(&self) -> Result<Gpu, String> {
        let gpu = runtime(self.amd)?;
        if gpu.devices()?.get(self.ordinal) != Some(&self.device) {
            return Err(format!("{} can no longer be found.", self.device.name));
        }
        gpu.select(self.ordinal).map(|()| gpu)
    }
}

fn runtime(amd: bool) -> Result<Gpu, String> {
    if amd {
        let library = Installation::rocm().and_then(|rocm| rocm.library("libamdhip64"));
        Gpu::open(Vendor::Amd, &library.ok_or(format!("the HIP runtime was not found ({ROCM_ADVICE})"))?)
    } else {
        Gpu::open(Vendor::Nvidia, Path::new("libcuda.so.1"))
            .map_err(|why| format!("its driver cannot be loaded ({why})"))
    }
}

/// What a GPU's runtime needs. A kernel can call into the process that runs it, so that is confined too.
pub fn access(folder: &Path) -> Access {
    const DEVICE_FILES: [&str; 4] = ["kfd", "dri", "dxg", "nvidia"];
    let described = ["/sys", "/proc", "/usr/share/libdrm", "/opt/amdgpu"].map(PathBuf::from);
    let rocm = Installation::rocm().into_iter().flat_map(|rocm| rocm.software());
    let devices = DEVICE_FILES.into_iter().flat_map(|name| installation::entries(Path::new("/dev"), name));
    Access {
        readable: rocm.chain(installation::system_software()).chain(described).collect(),
        // CUDA names its threads by writing to /proc/self/task.
        writable: devices.chain([folder.to_owned(), "/proc/self/task".into()]).collect(),
    }
}
