//! Files that are opened together: which of them to analyse, and whether they belong with those that are open.
//!
//! A folder may hold a thousand, so this goes by their tokens and reads none of them with the front end.

use std::cmp::Reverse;

use super::File;
use crate::front::{Unexpanded, amdgcn, is_source};
use crate::source::by_name;

const HEADERS: [&str; 13] =
    ["hlsli", "glsli", "h", "hh", "hpp", "hxx", "cuh", "clh", "inc", "inl", "def", "tcc", "tpp"];
const DEVICE_SOURCES: [&str; 4] = ["hip", "cu", "cl", "ocl"];
const OTHER_SOURCES: [&str; 14] =
    ["glsl", "hlsl", "comp", "frag", "vert", "c", "cc", "cpp", "cxx", "ll", "ptx", "s", "isa", "amdgcn"];
const KERNEL_WORDS: [&str; 4] = ["__global__", "__kernel", "kernel", "global"];

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, it)| extensions.contains(&&it.to_lowercase()[..]))
}

/// False for the build products and pictures that a folder also holds.
pub fn is_source_name(name: &str) -> bool {
    [&HEADERS[..], &DEVICE_SOURCES, &OTHER_SOURCES].iter().any(|extensions| has_extension(name, extensions))
}

/// Whether a compiler takes such a file as its input, which it does not a header.
pub fn is_unit_name(name: &str) -> bool {
    is_source_name(name) && !has_extension(name, &HEADERS)
}

/// What a file's tokens show.
struct Scanned {
    kernels: usize,
    /// It is a listing, LLVM IR, PTX, or a build's figures.
    is_compiled: bool,
    /// A listing's source counts among these, so the two stay together and the listing is analysed.
    includes: Vec<String>,
}

impl Scanned {
    fn new(text: &str) -> Scanned {
        let bytes = text.as_bytes();
        if !is_source(bytes) {
            return Scanned { kernels: 0, is_compiled: true, includes: amdgcn::named_files(text) };
        }
        let read = Unexpanded::read(bytes);
        let spelled = |range: &std::ops::Range<usize>| text.get(range.clone()).unwrap_or_default();
        let tokens: Vec<&str> = read.code.iter().map(spelled).collect();
        Scanned { kernels: count_kernels(&tokens), is_compiled: false, includes: read.includes(bytes) }
    }
}

/// The functions whose body follows a head that has `void` and a word for a kernel, or is a shader's entry point.
fn count_kernels(tokens: &[&str]) -> usize {
    let starts_kernel = |head: &&[&str]| {
        let is_kernel = |(at, token): (usize, &&str)| KERNEL_WORDS.contains(token) && head.get(at + 1) != Some(&"(");
        let name_end = head.iter().rposition(|&token| token == "(").unwrap_or(0);
        let words = &head[..name_end];
        let is_shader =
            words.ends_with(&["void", "main"]) || head.iter().any(|it| it.starts_with("SV_") || *it == "mainImage");
        let is_marked = words.contains(&"void") && words.iter().enumerate().any(is_kernel);
        head.last() == Some(&"{") && (is_marked || is_shader)
    };
    tokens.split_inclusive(|&token| matches!(token, ";" | "{" | "}")).filter(starts_kernel).count()
}

pub struct Project<'a> {
    files: &'a [File],
    scanned: Vec<Scanned>,
    /// For each file, those that it may mean by its includes.
    included: Vec<Vec<usize>>,
}

impl<'a> Project<'a> {
    pub fn new(files: &'a [File]) -> Project<'a> {
        let (scanned, names): (Vec<_>, _) = (files.iter().map(|file| Scanned::new(&file.text)).collect(), names(files));
        let included = |file: &Scanned| file.includes.iter().flat_map(|path| by_name(path, &names)).collect();
        Project { files, included: scanned.iter().map(included).collect(), scanned }
    }

    /// The file at `index`, then all that it may include, directly or not.
    fn reached(&self, index: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![index], 0);
        let mut is_found = vec![false; self.files.len()];
        is_found[index] = true;
        while let Some(&file) = found.get(next) {
            for &included in &self.included[file] {
                if !std::mem::replace(&mut is_found[included], true) {
                    found.push(included);
                }
            }
            next += 1;
        }
        found
    }

    /// The index of the file to analyse, which reaches the most kernels, and of the one to show: itself, or the first
    /// that it includes which has some. `None` where these are only headers and host code.
    pub fn main(&self) -> Option<[usize; 2]> {
        let rank = |&index: &usize| {
            let (name, own) = (&self.files[index].name, &self.scanned[index]);
            let kernels: usize = self.reached(index).into_iter().map(|it| self.scanned[it].kernels).sum();
            // A header may count on what its includer has defined.
            let is_header = has_extension(name, &HEADERS);
            (Reverse((kernels, own.is_compiled, !is_header, own.kernels, has_extension(name, &DEVICE_SOURCES))), name)
        };
        let main = (0..self.files.len()).min_by_key(rank)?;
        let holder = self.reached(main).into_iter().find(|&it| self.scanned[it].kernels > 0);
        // A macro may stand for the word that makes a kernel.
        let may_hold = self.scanned[main].is_compiled || has_extension(&self.files[main].name, &DEVICE_SOURCES);
        Some([main, holder.or(may_hold.then_some(main))?])
    }

    /// Whether any of them is source with a kernel.
    pub fn has_kernels(&self) -> bool {
        self.scanned.iter().any(|file| file.kernels > 0)
    }

    /// Whether the file at `index` includes the one at `other`, directly or not, or is that one.
    pub fn reaches(&self, index: usize, other: usize) -> bool {
        self.reached(index).contains(&other)
    }

    /// Those of `others` that a listing among these was compiled from, and lacks.
    pub fn sources_among(&self, others: &[File]) -> Vec<File> {
        let (own, known) = (names(self.files), names(others));
        let paths = self.scanned.iter().filter(|file| file.is_compiled).flat_map(|file| &file.includes);
        let lacked = paths.filter(|path| by_name(path, &own).is_empty()).flat_map(|path| by_name(path, &known));
        std::collections::BTreeSet::from_iter(lacked).into_iter().map(|index| others[index].clone()).collect()
    }

    /// Whether one of `others` is a file that these include and lack.
    pub fn is_completed_by(&self, others: &[File]) -> bool {
        let (own, others) = (names(self.files), names(others));
        let mut paths = self.scanned.iter().flat_map(|file| &file.includes);
        paths.any(|path| by_name(path, &own).is_empty() && !by_name(path, &others).is_empty())
    }
}

fn names(files: &[File]) -> Vec<&str> {
    files.iter().map(|file| &file.name[..]).collect()
}
