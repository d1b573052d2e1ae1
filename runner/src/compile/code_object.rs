//! An AMD code object: an ELF file with a MessagePack note that describes its kernels.

use object::read::elf::{ElfFile64, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};
use serde::Deserialize;

const NOTE_OWNER: &[u8] = b"AMDGPU";

pub struct CodeObject<'a> {
    /// In order of address.
    pub functions: Vec<Function<'a>>,
    pub kernels: Vec<KernelNote>,
}

pub struct Function<'a> {
    pub symbol: &'a str,
    pub address: u64,
    pub code: &'a [u8],
}

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelNote>,
}

#[derive(Deserialize)]
pub struct KernelNote {
    #[serde(rename = ".name")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<ArgumentNote>,
    /// With the AGPRs, where they share a file.
    #[serde(rename = ".vgpr_count")]
    pub vgprs: u32,
    #[serde(rename = ".agpr_count", default)]
    pub agprs: u32,
    #[serde(rename = ".sgpr_count")]
    pub sgprs: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    pub vgpr_spills: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_bytes: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    pub scratch_bytes: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_threads: u32,
    #[serde(rename = ".wavefront_size")]
    pub wave: u32,
}

#[derive(Deserialize)]
pub struct ArgumentNote {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub bytes: u32,
    /// `by_value`, `global_buffer`, or one of the `hidden_` kinds that the runtime fills in.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

impl<'a> CodeObject<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<CodeObject<'a>, String> {
        let unreadable = |error: &dyn std::error::Error| format!("The code object cannot be read: {error}.");
        let file = ElfFile64::<Endianness>::parse(bytes).map_err(|error| unreadable(&error))?;
        let function = |symbol: object::read::elf::ElfSymbol64<'a, '_>| {
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            let code = section.data_range(symbol.address(), symbol.size()).ok()??;
            Some(Function { symbol: symbol.name().ok()?, address: symbol.address(), code })
        };
        let mut functions: Vec<Function> =
            file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text).filter_map(function).collect();
        functions.sort_by_key(|function| function.address);

        let mut kernels = Vec::new();
        let sections = file.elf_section_table().iter();
        let notes = sections.filter_map(|section| section.notes(file.endian(), bytes).ok()?).flatten().flatten();
        for note in notes.filter(|note| note.name() == NOTE_OWNER) {
            kernels.extend(rmp_serde::from_slice::<Note>(note.desc()).map_err(|error| unreadable(&error))?.kernels);
        }
        Ok(CodeObject { functions, kernels })
    }
}
