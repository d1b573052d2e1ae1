//! The files that a variant has changed, and how their lines correspond to another variant's.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use similar::DiffTag;
use similar::algorithms::{Capture, Replace, patience};

use crate::driver::Analysis;
use crate::report::{Excerpt, Location};
use crate::source::{FileId, Severity, Sources};

/// Each file that is not here is as the input has it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Texts(BTreeMap<FileId, Rc<[u8]>>);

impl Texts {
    pub fn with(&self, file: FileId, text: Vec<u8>) -> Texts {
        let mut texts = self.clone();
        texts.0.insert(file, text.into());
        texts
    }

    pub fn changed(&self) -> impl Iterator<Item = (FileId, &[u8])> {
        self.0.iter().map(|(&file, text)| (file, &**text))
    }

    fn text<'a>(&'a self, input: &'a Sources, file: FileId) -> &'a [u8] {
        self.0.get(&file).map_or(&input[file].text, |text| text)
    }

    /// `None` where the changes have brought an error.
    pub fn read(&self, input: &Rc<Analysis>) -> Option<Rc<Analysis>> {
        let change = |sources: Option<Sources>, (file, text): (FileId, &[u8])| {
            Some(sources.as_ref().unwrap_or(&input.sources).with_text(file, text.to_vec()))
        };
        let Some(sources) = self.changed().fold(None, change) else { return Some(input.clone()) };
        let mut analysis = Analysis::new(sources, input.options.clone()).ok()?;
        analysis.retain_kernels(|index| input.picks(index));
        analysis.module.diagnostics.iter().all(|it| it.severity != Severity::Error).then(|| Rc::new(analysis))
    }

    /// The lines that a reviewer of the change has to read.
    pub fn size(&self, input: &Sources) -> u32 {
        let all = self.changed().flat_map(|(file, text)| runs(&input[file].text, text));
        all.filter(|(tag, ..)| *tag != DiffTag::Equal).map(|(_, old, new)| old.len().max(new.len()) as u32).sum()
    }

    /// Each line that is new or changed, at the place in the input where it goes.
    pub fn new_lines(&self, input: &Sources) -> Vec<Excerpt> {
        let mut found = Vec::new();
        for (file, text) in self.changed() {
            let whole = String::from_utf8_lossy(text);
            let lines: Vec<&str> = whole.lines().collect();
            for (_, old, new) in runs(&input[file].text, text).into_iter().filter(|it| it.0 != DiffTag::Equal) {
                found.extend(lines[new].iter().zip(old.start..).map(|(text, index)| Excerpt {
                    at: Location::new(input, file, index.min(old.end) as u32 + 1),
                    text: text.trim().to_owned(),
                }));
            }
        }
        found
    }

    /// Where a line of these texts is in `other`: the same line, the one that stands in its place, or else the only
    /// one that reads the same, since a step may have moved or copied it.
    pub fn carrier<'a>(&'a self, other: &'a Texts, input: &'a Sources, file: FileId) -> impl Fn(u32) -> Option<u32> {
        let [from, to] = [self, other].map(|texts| texts.text(input, file));
        let (runs, lines) =
            (runs(from, to), |text: &'a [u8]| text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii));
        move |line| {
            let index = line.checked_sub(1)? as usize;
            if let Some((_, old, new)) =
                runs.iter().find(|(_, old, new)| old.contains(&index) && old.len() == new.len())
            {
                return Some((new.start + index - old.start) as u32 + 1);
            }
            let wanted = lines(from).nth(index)?;
            let mut same = (1..).zip(lines(to)).filter(|&(_, text)| text == wanted);
            same.next().filter(|_| same.next().is_none()).map(|(line, _)| line)
        }
    }
}

/// The runs of lines that are kept, removed, added or replaced, counted from zero.
fn runs(old: &[u8], new: &[u8]) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut found = Replace::new(Capture::new());
    let Ok(()) = patience::diff(&mut found, &old, 0..old.len(), &new, 0..new.len());
    found.into_inner().into_ops().iter().map(|op| op.as_tag_tuple()).collect()
}
