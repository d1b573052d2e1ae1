//! The vendors' libraries, loaded at run time. All of the runner's unsafe code is in this module.
//!
//! AMD's and NVIDIA's interfaces differ in little but their names, so each entry point is declared
//! once with both. Handles and device addresses are `u64`, which every 64-bit ABI passes as it does
//! a pointer. The `headers` test compares each declaration, layout and constant with the vendors'.
//!
//! Only a job's own process calls any of this, so a library is never unloaded, and a crash in one
//! costs that job alone.
#![allow(unsafe_code, reason = "calls into C libraries")]

mod comgr;
mod gpu;
#[cfg(test)]
mod headers;
mod layout;
mod rtc;

use std::ffi::{CString, c_int};
use std::path::Path;

pub use comgr::{Comgr, Instruction, Reader, keep_comgr_temporaries};
pub use gpu::{Array, Gpu, Kernel, Memory, Owned};
pub use rtc::{Rtc, hiprtc_prelude};

type Handle = u64;
/// Zero is success.
type Status = c_int;

pub struct Library(&'static libloading::Library);

impl Library {
    pub fn open(path: &Path) -> Result<Library, String> {
        // SAFETY: loading runs the library's initialisers. The path comes from the user's own
        // installation, never from a request.
        let opened = unsafe { libloading::Library::new(path) };
        let explain = |error: libloading::Error| match std::error::Error::source(&error) {
            Some(reason) => reason.to_string(),
            None => format!("{}: {error}", path.display()),
        };
        opened.map(|library| Library(Box::leak(Box::new(library)))).map_err(explain)
    }

    /// # Safety
    /// `T` must be the symbol's type: a function pointer, or a pointer to its data.
    unsafe fn symbol<T: Copy>(&self, name: &str) -> Result<T, String> {
        // SAFETY: the caller vouches for the type, and the library stays loaded for good.
        unsafe { self.0.get::<T>(name) }.map(|symbol| *symbol).map_err(|_| format!("the library has no {name}"))
    }
}

#[derive(Clone, Copy)]
struct Entry<F> {
    name: &'static str,
    call: F,
}

/// Declares a table of entry points, each with its name in every library that the table suits.
macro_rules! entry_points {
    ($table:ident { $($field:ident: $names:expr, ($($parameter:ty),*) -> $result:ty;)* }) => {
        pub(super) struct $table {
            $($field: super::Entry<unsafe extern "C" fn($($parameter),*) -> $result>,)*
        }

        impl $table {
            /// Takes the name in `column` of each entry.
            fn load(library: &super::Library, column: usize) -> Result<$table, String> {
                // SAFETY: each type is the one in the vendor's header, as the `headers` test checks.
                Ok($table { $($field: {
                    let name = $names[column];
                    super::Entry { name, call: unsafe { library.symbol(name)? } }
                },)* })
            }

            #[cfg(test)]
            pub(super) fn assertions(column: usize) -> String {
                use super::headers::{CType, signature};
                [$(signature($names[column], &[<$result>::shape(), $(<$parameter>::shape()),*]),)*].concat()
            }
        }
    };
}
use entry_points;

fn c_string(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|_| "the text holds a NUL character".to_owned())
}

/// The column of a table that holds this vendor's names.
fn column(vendor: wavefit_core::target::Vendor) -> usize {
    usize::from(vendor == wavefit_core::target::Vendor::Nvidia)
}
