//! The first pass over a listing: which lines are instructions, and what the others say.
//!
//! It reads what `clang -S`, Triton, Compiler Explorer, llvm-objdump, RGA and RADV print. A line that
//! is no instruction, label or known directive is passed over, so a whole log can be pasted.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Facts, kernels_in_metadata};
use super::opcode::Family;
use super::operands::{Assignments, Constants, Operands, evaluate, number, split_word};
use crate::limits;
use crate::source::{Diagnostic, FileId, Span};

/// The line of one instruction.
pub struct Line<'a> {
    pub range: Range<usize>,
    pub mnemonic: &'a str,
    pub operands: &'a str,
    pub comment: &'a str,
    /// Where a disassembler says that it lies.
    pub address: Option<u64>,
    pub source: Option<(u32, u32)>,
}

pub struct Label<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
    /// The instruction that follows it.
    pub at: usize,
    /// A disassembler's heading, which stands for a symbol.
    pub is_heading: bool,
}

/// The compiler's `; implicit-def: $vgpr3`: from here on, that register's value is of no account.
pub struct Undefined<'a> {
    pub registers: &'a str,
    /// The instruction that follows it.
    pub at: usize,
    pub starts_block: bool,
}

type Pairs<'a> = Vec<(&'a str, &'a str)>;

#[derive(Default)]
pub struct Lines<'a> {
    pub code: Vec<Line<'a>>,
    pub labels: Vec<Label<'a>>,
    pub undefined: Vec<Undefined<'a>>,
    pub functions: FxHashSet<&'a str>,
    pub assignments: Assignments<'a>,
    pub files: FxHashMap<u32, &'a str>,
    pub processor: Option<&'a str>,
    /// Other processors that the listing has code for.
    pub skipped_processors: Vec<&'a str>,
    /// Says that a limit was passed.
    pub refusal: Option<Diagnostic>,
    /// Keys and values that name no kernel, each with an instruction of the routine that it is about.
    stated: Vec<(usize, &'a str, &'a str)>,
    /// The keys and values of each kernel's descriptor, and of its metadata.
    descriptors: FxHashMap<&'a str, Pairs<'a>>,
    metadata: FxHashMap<&'a str, Pairs<'a>>,
}

/// A `.rept` whose `.endr` is still to come.
struct Repeat {
    /// The offset of its first line.
    start: usize,
    /// The times that it is still to be read after this one.
    left: i64,
}

struct Reader<'a> {
    text: &'a str,
    /// The offset of the next line.
    next: usize,
    repeats: Vec<Repeat>,
    repeated_bytes: usize,
    lines: Lines<'a>,
    source: Option<(u32, u32)>,
    descriptor: Option<&'a str>,
    in_comment: bool,
    block_is_empty: bool,
    /// RADV prints these before each shader's `disasm:`, and some of their lines look like instructions.
    has_intermediate_forms: bool,
    /// Lines are set aside until one that holds this.
    until: Option<&'static str>,
    set_aside: Vec<&'a str>,
    /// The processor to read the code of, where there is a choice.
    wanted: Option<&'a str>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, wanted: Option<&'a str>) -> Lines<'a> {
        let offered = |name: &&str| text.contains(&format!("amdhsa--{name}"));
        let has_intermediate_forms = text.contains("\ndisasm:");
        let mut reader = Reader {
            text,
            next: 0,
            repeats: Vec::new(),
            repeated_bytes: 0,
            lines: Lines::default(),
            source: None,
            descriptor: None,
            in_comment: false,
            block_is_empty: true,
            has_intermediate_forms,
            until: has_intermediate_forms.then_some("disasm:"),
            set_aside: Vec::new(),
            wanted: wanted.filter(offered),
        };
        while let Some(rest) = text.get(reader.next..) {
            let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
            reader.next += length + 1;
            reader.line(&rest[..length]);
        }
        reader.lines.stated.sort_by_key(|&(at, ..)| at);
        reader.lines
    }

    /// What is stated about the routine of this name, whose instructions are `code`.
    pub fn facts(&self, name: &str, code: Range<usize>) -> Facts {
        let descriptor = self.descriptors.get(name);
        let mut facts = Facts { is_compute_kernel: descriptor.is_some(), ..Facts::default() };
        descriptor.into_iter().flatten().for_each(|(key, value)| facts.record(key, value));
        let stated = &self.stated[self.stated.partition_point(|&(at, ..)| at < code.start)..];
        stated.iter().take_while(|&&(at, ..)| at < code.end).for_each(|(_, key, value)| facts.record(key, value));
        self.metadata.get(name).into_iter().for_each(|pairs| facts.record_metadata(pairs));
        facts
    }
}

/// Where `part`, a slice of `text`, lies in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

fn processor_in(text: &str) -> Option<&str> {
    let name = split_word(&text[text.find("gfx")?..]).0;
    (name.len() > "gfx".len()).then_some(name)
}

fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) {
        if let Some(end) = self.until {
            if !line.contains(end) {
                return self.set_aside.push(line);
            }
            self.until = None;
            let named = |pairs: Pairs<'a>| Some((unquote(pairs.iter().find(|(key, _)| *key == ".name")?.1), pairs));
            self.lines
                .metadata
                .extend(kernels_in_metadata(&std::mem::take(&mut self.set_aside)).into_iter().filter_map(named));
        }
        let (code, comment) = self.split_comment(line.trim_start_matches('\u{feff}'));
        let code = without_columns(code.trim());
        if code.is_empty() {
            return self.comment(comment.trim());
        }
        self.code(code, comment);
    }

    fn split_comment(&mut self, mut line: &'a str) -> (&'a str, &'a str) {
        if self.in_comment || line.trim_start().starts_with("/*") {
            let rest = line.split_once("*/");
            self.in_comment = rest.is_none();
            line = rest.map_or(&line[line.len()..], |(_, rest)| rest);
        }
        let bytes = line.as_bytes();
        let opens = |&at: &usize| bytes[at] != b'/' || matches!(bytes.get(at + 1), Some(b'/' | b'*'));
        let Some(at) = memchr::memchr3_iter(b';', b'/', b'#', bytes).find(opens) else { return (line, "") };
        if line.trim_start().starts_with(".file") {
            return (line, "");
        }
        self.in_comment = line[at..].starts_with("/*") && !line[at..].contains("*/");
        (&line[..at], line[at..].trim_start_matches([';', '/', '#', '*']))
    }

    fn comment(&mut self, comment: &'a str) {
        if comment.contains("__CLANG_OFFLOAD_BUNDLE____START__ host") {
            self.until = Some("__CLANG_OFFLOAD_BUNDLE____END__");
        }
        let Some((key, value)) = comment.split_once(':') else { return };
        let at = self.lines.code.len();
        match key {
            "implicit-def" => {
                self.lines.undefined.push(Undefined { registers: value, at, starts_block: self.block_is_empty })
            }
            "target" => self.lines.processor = self.lines.processor.or(processor_in(value)),
            _ if key.starts_with("%bb.") => self.block_is_empty = true,
            _ if key.starts_with(char::is_uppercase) && number(value).is_some() => self.footer(key, value),
            _ => self.source_comment(comment),
        }
    }

    /// `; /src/kernel.hip:12`, from `llvm-objdump -l`.
    fn source_comment(&mut self, comment: &'a str) {
        let Some((path, line)) = comment.rsplit_once(':').filter(|(path, _)| path.contains(['/', '\\'])) else {
            return;
        };
        let Ok(line) = line.parse() else { return };
        let known = self.lines.files.iter().find(|&(_, &known)| known == path).map(|(&file, _)| file);
        let file = known.unwrap_or(self.lines.files.len() as u32);
        self.lines.files.insert(file, path);
        self.source = Some((file, line));
    }

    fn label(&mut self, name: &'a str, is_heading: bool) {
        self.block_is_empty |= !name.starts_with(".Ltmp");
        self.lines.labels.push(Label {
            name: unquote(name),
            range: range_in(self.text, name),
            at: self.lines.code.len(),
            is_heading,
        });
    }

    fn code(&mut self, mut code: &'a str, comment: &'a str) {
        if let Some((address, name)) = code.strip_suffix(">:").and_then(|heading| heading.split_once('<'))
            && (address.is_empty() || address.ends_with(' ') && hexadecimal(address).is_some())
        {
            return self.label(name, !address.is_empty());
        }
        let (mut word, mut rest) = split_word(code);
        while let Some(after) = rest.strip_prefix(':').filter(|after| !after.starts_with(':')) {
            if number(after).is_some() {
                return self.footer(word, after);
            }
            self.label(word, false);
            code = after.trim_start();
            (word, rest) = split_word(code);
        }
        let family = Family::of(word).or_else(|| Family::of(&word.to_ascii_lowercase()));
        match rest.trim_start().as_bytes().first() {
            // A demangled name, as Compiler Explorer shows it.
            _ if code.ends_with(':') && code.contains(['(', '"']) => self.label(&code[..code.len() - 1], false),
            Some(b'=') => self.assign(word, &rest.trim_start()[1..]),
            _ if word.starts_with('.') => self.directive(word, rest.trim(), comment),
            Some(b'(') if !rest.starts_with(' ') => self.header(word, &rest.trim_start()[1..]),
            _ if family.is_some() || code == "<unknown>" || self.names_registers(word, rest) => {
                self.instruction(code, word, rest, comment);
            }
            _ if word == "shader" => self.label(rest.trim(), true),
            _ if code.starts_with("After ") => self.until = self.has_intermediate_forms.then_some("disasm:"),
            _ => code.split_once(':').into_iter().for_each(|(key, value)| self.footer(key, value)),
        }
    }

    /// A word of no known family is taken for an instruction if a register follows it.
    fn names_registers(&self, word: &str, rest: &str) -> bool {
        let plausible = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !rest.contains(['%', '=']);
        let first = rest.split([',', ' ', '\t']).find(|operand| !operand.is_empty());
        plausible && first.is_some_and(|first| Operands::new(first, self.constants()).tuple(0).is_some())
    }

    fn instruction(&mut self, code: &'a str, mnemonic: &'a str, operands: &'a str, comment: &'a str) {
        let address = comment.split_once(':').and_then(|(address, _)| hexadecimal(address));
        self.lines.code.push(Line {
            range: range_in(self.text, code),
            mnemonic,
            operands,
            comment,
            address,
            source: self.source,
        });
        self.block_is_empty = false;
    }

    fn constants(&self) -> Constants<'_> {
        self.lines.assignments.at(self.lines.code.len())
    }

    /// What is repeated a number of times that is not known is read once.
    fn begin_repeat(&mut self, times: Option<i64>) {
        self.repeats.push(Repeat { start: self.next, left: times.map_or(0, |times| times.max(1) - 1) });
        self.until = (times == Some(0)).then_some(".endr");
    }

    fn end_repeat(&mut self, directive: &str) {
        let Some(Repeat { start, left: left @ 1.. }) = self.repeats.pop() else { return };
        self.repeated_bytes = self.repeated_bytes.saturating_add(self.next - start);
        if self.repeated_bytes <= limits::REPEATED_BYTES {
            self.next = start;
            return self.repeats.push(Repeat { start, left: left - 1 });
        }
        let message = format!("`.rept` adds more than the limit of {} MiB of text", limits::REPEATED_BYTES >> 20);
        let span = Span::new(FileId::MAIN, range_in(self.text, directive));
        self.lines.refusal.get_or_insert(Diagnostic::error(span, message));
    }

    fn assign(&mut self, name: &'a str, value: &'a str) {
        if let Some(value) = evaluate(value, self.constants()) {
            self.lines.assignments.add(name, self.lines.code.len(), value);
        }
        if name.starts_with("work") || name.starts_with("wavefront_sgpr") {
            self.header(name, value);
        }
    }

    /// `wave_size(32)`, at the top of RGA's listing.
    fn header(&mut self, key: &'a str, value: &'a str) {
        self.lines.stated.push((self.lines.code.len(), key, value));
    }

    /// `NumVgprs: 12`, which is about the code above it.
    fn footer(&mut self, key: &'a str, value: &'a str) {
        self.lines.stated.push((self.lines.code.len().saturating_sub(1), key, value));
    }

    fn directive(&mut self, name: &'a str, rest: &'a str, comment: &'a str) {
        let mut words = rest.split_whitespace();
        let mut next_number = || words.next().and_then(|word| word.parse::<u32>().ok());
        match name {
            ".loc" => self.source = next_number().zip(next_number()).filter(|&(_, line)| line > 0),
            ".file" => {
                let path = rest.split('"').skip(1).step_by(2).take(2).last();
                self.lines.files.extend(next_number().zip(path));
            }
            ".set" | ".equ" => {
                rest.split_once(',').into_iter().for_each(|(name, value)| self.assign(name.trim(), value))
            }
            ".type" => self
                .lines
                .functions
                .extend(rest.strip_suffix("@function").map(|name| unquote(name.trim_end().trim_end_matches(',')))),
            ".amdgcn_target" | ".amd_amdgpu_isa" => self.target(rest),
            ".amdhsa_kernel" => self.descriptor = Some(unquote(rest)),
            ".amdgpu_metadata" => self.until = Some(".end_amdgpu_metadata"),
            ".amdgpu_pal_metadata" => self.until = Some(".end_amdgpu_pal_metadata"),
            ".rept" => self.begin_repeat(evaluate(rest, self.constants())),
            ".irp" | ".irpc" => self.begin_repeat(None),
            ".endr" => self.end_repeat(name),
            ".macro" => self.until = Some(".endm"),
            // A disassembler prints the words that it cannot decode, with their addresses.
            ".long" if comment.contains(": ") && comment.starts_with(" 0") => self.instruction(name, name, "", comment),
            _ if name.starts_with(".amdhsa_") => {
                self.descriptor
                    .into_iter()
                    .for_each(|kernel| self.lines.descriptors.entry(kernel).or_default().push((name, rest)));
            }
            _ => {}
        }
    }

    /// A bundle holds the same kernels once for each processor, and one set is read.
    fn target(&mut self, triple: &'a str) {
        let Some(processor) = processor_in(triple) else { return };
        if processor == *self.wanted.get_or_insert(processor) {
            self.lines.processor = Some(processor);
        } else {
            self.lines.skipped_processors.push(processor);
            self.until = Some(".amdgcn_target");
        }
    }
}

/// RGA's live-register report puts `12 |  3 | ::v^ |` before each instruction.
pub fn without_columns(code: &str) -> &str {
    let mut columns = code.splitn(4, '|');
    let numbered = code.starts_with(|c: char| c.is_ascii_digit())
        && columns.next().is_some_and(|first| first.trim().parse::<u32>().is_ok());
    if numbered { columns.nth(2).map_or(code, str::trim) } else { code }
}
