//! What a job's process may do: how much memory it takes, and which files it opens.
//!
//! A program can name a file in more ways than an inspection of its text could follow: by macros,
//! `#embed`, `#line`, pragmas, or `.incbin` in asm that is assembled from pieces. So nothing inspects
//! it. The kernel's Landlock refuses every open outside a list, to this thread and to all that it
//! starts. Where there is no Landlock, there is no job.

use std::path::PathBuf;

use wavefit_core::remote::Failure;

pub use platform::{kill_group, limit_resources, own_group};

/// Each path stands for all that lies under it.
#[derive(Default)]
pub struct Access {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl Access {
    /// Denies everything else, for good.
    pub fn enforce(mut self) -> Result<(), Failure> {
        self.readable.push("/dev/urandom".into());
        self.writable.push("/dev/null".into());
        platform::restrict(&self).map_err(|why| {
            Failure::unavailable(format!(
                "The runner cannot confine this job, so it will not run it: {why}. `wavefit compile` and `wavefit \
                 time` still work on your own files."
            ))
        })
    }
}

#[cfg(target_os = "linux")]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use landlock::{
        ABI, Access as _, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus,
        Scope, path_beneath_rules,
    };
    use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process_group, setrlimit};
    use wavefit_core::limits;

    /// Older kernels enforce the part of it that they know. Opening files is in every version.
    const NEWEST: ABI = ABI::V6;

    pub(super) fn restrict(access: &super::Access) -> Result<(), String> {
        let restrict = || -> Result<RulesetStatus, RulesetError> {
            let status = Ruleset::default()
                .handle_access(AccessFs::from_all(NEWEST))?
                .handle_access(AccessNet::from_all(NEWEST))?
                .scope(Scope::Signal)?
                .create()?
                .add_rules(path_beneath_rules(&access.readable, AccessFs::from_read(NEWEST)))?
                .add_rules(path_beneath_rules(&access.writable, AccessFs::from_all(NEWEST)))?
                .restrict_self()?;
            Ok(status.ruleset)
        };
        match restrict().map_err(|error| error.to_string())? {
            RulesetStatus::FullyEnforced | RulesetStatus::PartiallyEnforced => Ok(()),
            RulesetStatus::NotEnforced => Err("Landlock, which came with Linux 5.13, is not enabled here".into()),
        }
    }

    /// Bounds the memory that is written to, not the address space: GPU runtimes reserve terabytes.
    pub fn limit_resources(mebibytes: u64) -> std::io::Result<()> {
        let memory = mebibytes.saturating_mul(1 << 20);
        for (resource, most) in
            [(Resource::Data, memory), (Resource::Fsize, limits::JOB_FILE_BYTES), (Resource::Core, 0)]
        {
            let most = Some(most.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
            setrlimit(resource, Rlimit { current: most, maximum: most })?;
        }
        Ok(())
    }

    /// Makes the process the leader of a group, which whatever it starts will join.
    pub fn own_group(command: &mut Command) {
        command.process_group(0);
    }

    pub fn kill_group(leader: u32) {
        if let Some(leader) = Pid::from_raw(leader as i32) {
            // It fails only where the group is gone already.
            _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// Elsewhere a job has a time limit and no more, so only the user's own files are compiled.
#[cfg(not(target_os = "linux"))]
mod platform {
    pub(super) fn restrict(_: &super::Access) -> Result<(), String> {
        Err("that takes Linux".into())
    }

    pub fn limit_resources(_: u64) -> std::io::Result<()> {
        Ok(())
    }

    pub fn own_group(_: &mut std::process::Command) {}

    pub fn kill_group(_: u32) {}
}
