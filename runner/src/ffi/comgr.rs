//! AMD's code object manager, which hiprtc is built on: its targets, disassembler and line tables.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;

use super::{Handle, Library, Status, c_string, entry_points};

type Read = unsafe extern "C" fn(u64, *mut c_char, u64, *mut c_void) -> u64;
type Print = unsafe extern "C" fn(*const c_char, *mut c_void);
type Annotate = unsafe extern "C" fn(u64, *mut c_void);

pub(super) const DATA_KIND_EXECUTABLE: c_int = 8;

entry_points!(ComgrCalls {
    isa_metadata: ["amd_comgr_get_isa_metadata"], (*const c_char, *mut Handle) -> Status;
    create_data: ["amd_comgr_create_data"], (c_int, *mut Handle) -> Status;
    set_data: ["amd_comgr_set_data"], (Handle, usize, *const u8) -> Status;
    create_symbolizer: ["amd_comgr_create_symbolizer_info"], (Handle, Print, *mut Handle) -> Status;
    symbolize: ["amd_comgr_symbolize"], (Handle, u64, bool, *mut c_void) -> Status;
    create_disassembler: ["amd_comgr_create_disassembly_info"],
        (*const c_char, Read, Print, Annotate, *mut Handle) -> Status;
    disassemble: ["amd_comgr_disassemble_instruction"], (Handle, u64, *mut c_void, *mut u64) -> Status;
});

pub struct Comgr(ComgrCalls);

/// Reads one code object. A job reads only one, so its handles go with the process.
pub struct Reader<'a> {
    calls: &'a ComgrCalls,
    disassembler: Handle,
    symbolizer: Handle,
}

pub struct Instruction {
    pub text: String,
    pub bytes: u64,
    /// The address that a branch goes to.
    pub target: Option<u64>,
}

/// What the callbacks of one call read and write.
#[derive(Default)]
struct Exchange<'a> {
    /// The code, and the address of its first byte.
    code: &'a [u8],
    start: u64,
    printed: String,
    target: Option<u64>,
}

impl Comgr {
    pub fn open(path: &Path) -> Result<Comgr, String> {
        ComgrCalls::load(&Library::open(path)?, 0).map(Comgr)
    }

    /// hiprtc crashes on a target that it does not know, so this is asked first.
    pub fn knows(&self, isa: &str) -> bool {
        // SAFETY: a C string and a place for one handle.
        c_string(isa).is_ok_and(|isa| unsafe { (self.0.isa_metadata.call)(isa.as_ptr(), &mut 0) } == 0)
    }

    pub fn read(&self, isa: &str, object: &[u8]) -> Result<Reader<'_>, String> {
        let (calls, isa) = (&self.0, c_string(isa)?);
        let (mut data, mut disassembler, mut symbolizer) = (0, 0, 0);
        // SAFETY: each handle is used only once its creation has succeeded, and comgr copies `object`.
        let ready = unsafe {
            (calls.create_data.call)(DATA_KIND_EXECUTABLE, &mut data) == 0
                && (calls.set_data.call)(data, object.len(), object.as_ptr()) == 0
                && (calls.create_symbolizer.call)(data, print, &mut symbolizer) == 0
                && (calls.create_disassembler.call)(isa.as_ptr(), read, print, annotate, &mut disassembler) == 0
        };
        ready.then_some(Reader { calls, disassembler, symbolizer }).ok_or("comgr cannot read the code object".into())
    }
}

/// Holds for the rest of the process.
pub fn keep_comgr_temporaries() {
    // SAFETY: a job's only other thread waits on its input, and reads no variable.
    unsafe { std::env::set_var("AMD_COMGR_SAVE_TEMPS", "1") }
}

impl Reader<'_> {
    /// The instruction at the start of `code`, which lies at `address`.
    pub fn instruction(&self, code: &[u8], address: u64) -> Option<Instruction> {
        let (mut exchange, mut bytes) = (Exchange { code, start: address, ..Exchange::default() }, 0);
        // SAFETY: the callbacks get this `Exchange`, and only during the call.
        let status = unsafe {
            (self.calls.disassemble.call)(self.disassembler, address, (&raw mut exchange).cast(), &mut bytes)
        };
        (status == 0 && bytes > 0).then_some(Instruction { text: exchange.printed, bytes, target: exchange.target })
    }

    /// The source of an address, as `llvm-symbolizer` prints it: the innermost inlined call first.
    pub fn frames(&self, address: u64) -> String {
        let mut exchange = Exchange::default();
        // SAFETY: as in `instruction`.
        unsafe { (self.calls.symbolize.call)(self.symbolizer, address, true, (&raw mut exchange).cast()) };
        exchange.printed
    }
}

unsafe extern "C" fn read(from: u64, to: *mut c_char, room: u64, exchange: *mut c_void) -> u64 {
    // SAFETY: `exchange` is the one passed to the call, and `to` has room for `room` bytes.
    unsafe {
        let exchange = &*exchange.cast::<Exchange>();
        let rest = exchange.code.get(from.wrapping_sub(exchange.start) as usize..).unwrap_or_default();
        let length = rest.len().min(room as usize);
        to.cast::<u8>().copy_from_nonoverlapping(rest.as_ptr(), length);
        length as u64
    }
}

unsafe extern "C" fn print(text: *const c_char, exchange: *mut c_void) {
    // SAFETY: `exchange` is the one passed to the call, and `text` is a C string.
    unsafe { (*exchange.cast::<Exchange>()).printed.push_str(&CStr::from_ptr(text).to_string_lossy()) }
}

unsafe extern "C" fn annotate(address: u64, exchange: *mut c_void) {
    // SAFETY: `exchange` is the one passed to the call.
    unsafe { (*exchange.cast::<Exchange>()).target = Some(address) }
}
