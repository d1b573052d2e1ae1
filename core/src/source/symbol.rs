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
    known: FxHashMap<Rc<[u8]>, Symbol>,
}

impl Symbols {
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        self.intern_bytes(spelling.as_bytes())
    }

    /// Decodes only a spelling that is new.
    pub fn intern_bytes(&mut self, spelling: &[u8]) -> Symbol {
        self.known.get(spelling).copied().unwrap_or_else(|| match std::str::from_utf8(spelling) {
            Ok(spelling) => self.add(spelling.into()),
            Err(_) => self.intern(&String::from_utf8_lossy(spelling)),
        })
    }

    fn add(&mut self, spelling: Rc<str>) -> Symbol {
        let symbol = self.spellings.push(spelling.clone());
        self.known.insert(spelling.into(), symbol);
        symbol
    }

    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        self.known.get(spelling.as_bytes()).copied()
    }

    pub fn reserve(&mut self, more: usize) {
        self.spellings.reserve(more);
        self.known.reserve(more);
    }

    /// How many spellings it has room for.
    pub fn capacity(&self) -> usize {
        self.known.capacity()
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
