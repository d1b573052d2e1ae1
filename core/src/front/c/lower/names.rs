//! What each scope itself declares.
//!
//! Nearly every name is declared in one scope only, so the table goes by name, and most lookups hash nothing.

use cranelift_entity::SecondaryMap;

use super::*;

#[derive(Default)]
pub struct Names<'a> {
    /// For each name, its meaning in the youngest scope that has it.
    youngest: SecondaryMap<Symbol, Option<Declaration<'a>>>,
    older: FxHashMap<(Scope, Symbol), &'a Entity<'a>>,
}

#[derive(Clone, Copy)]
struct Declaration<'a> {
    scope: Scope,
    entity: &'a Entity<'a>,
    /// Any other scope that has the name has a lower number than this.
    others_below: u32,
}

impl<'a> Names<'a> {
    #[inline]
    pub fn get(&self, scope: Scope, name: Symbol) -> Option<Entity<'a>> {
        match self.youngest[name]? {
            youngest if youngest.scope == scope => Some(*youngest.entity),
            youngest if scope.as_u32() < youngest.others_below => self.get_older(scope, name).copied(),
            _ => None,
        }
    }

    #[inline(never)]
    fn get_older(&self, scope: Scope, name: Symbol) -> Option<&'a Entity<'a>> {
        self.older.get(&(scope, name)).copied()
    }

    pub fn insert(&mut self, scope: Scope, name: Symbol, entity: &'a Entity<'a>) {
        let mut other = Declaration { scope, entity, others_below: 0 };
        let youngest = self.youngest[name].get_or_insert(other);
        if youngest.scope == scope {
            return youngest.entity = entity;
        }
        if youngest.scope.as_u32() < scope.as_u32() {
            std::mem::swap(youngest, &mut other);
        }
        youngest.others_below = youngest.others_below.max(other.scope.as_u32() + 1);
        self.older.insert((other.scope, name), other.entity);
    }
}
