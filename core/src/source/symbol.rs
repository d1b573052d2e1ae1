//! Interned spellings, so that a name compares and hashes as an integer.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

impl Symbol {
    /// The symbol of the `index`th spelling that a table interns: for keywords, which go in first.
    pub const fn predefined(index: u32) -> Symbol {
        Symbol(index)
    }
}

#[derive(Clone, Default)]
pub struct Symbols {
    spellings: PrimaryMap<Symbol, Rc<str>>,
    /// Most spellings fit in a number, and are then found without following a pointer.
    short: FxHashMap<u64, Symbol>,
    long: FxHashMap<Rc<[u8]>, Symbol>,
}

/// The bytes of a short spelling, behind a one that marks their start.
#[inline]
fn packed(spelling: &[u8]) -> Option<u64> {
    (spelling.len() < size_of::<u64>()).then(|| spelling.iter().fold(1, |key, &byte| key << u8::BITS | u64::from(byte)))
}

impl Symbols {
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        self.find(spelling).unwrap_or_else(|| self.add(spelling))
    }

    /// Decodes only a spelling that is new.
    #[inline]
    pub fn intern_bytes(&mut self, spelling: &[u8]) -> Symbol {
        self.find_bytes(spelling).unwrap_or_else(|| self.add_bytes(spelling))
    }

    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        self.find_bytes(spelling.as_bytes())
    }

    #[inline]
    fn find_bytes(&self, spelling: &[u8]) -> Option<Symbol> {
        packed(spelling).map_or_else(|| self.long.get(spelling), |key| self.short.get(&key)).copied()
    }

    #[inline(never)]
    fn add_bytes(&mut self, spelling: &[u8]) -> Symbol {
        match str::from_utf8(spelling) {
            Ok(spelling) => self.add(spelling),
            Err(_) => self.intern(&String::from_utf8_lossy(spelling)),
        }
    }

    fn add(&mut self, spelling: &str) -> Symbol {
        let symbol = self.spellings.push(spelling.into());
        match packed(spelling.as_bytes()) {
            Some(key) => self.short.insert(key, symbol),
            None => self.long.insert(self.share(symbol).into(), symbol),
        };
        symbol
    }

    /// Makes room for so many more spellings, most of them short.
    pub fn reserve(&mut self, more: usize) {
        self.spellings.reserve(more);
        self.short.reserve(more);
        self.long.reserve(more / 4);
    }

    /// The spelling, for keeping beyond the table's borrow.
    pub fn share(&self, symbol: Symbol) -> Rc<str> {
        self.spellings[symbol].clone()
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol]
    }
}
