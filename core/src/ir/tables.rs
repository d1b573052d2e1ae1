//! The tables in which passes keep what they find. Each is made at its full size, in one allocation or two.

use cranelift_entity::{EntityRef, SecondaryMap};

/// A table with a place for each of `count` entities. One that starts empty grows an entry at a time.
pub fn side_table<K: EntityRef, V: Clone + Default>(count: usize) -> SecondaryMap<K, V> {
    vec![V::default(); count].into()
}

/// Items sorted into numbered lists.
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Each list keeps the order of `items`.
    pub fn new(lists: usize, items: &[T], list_of: impl Fn(&T) -> u32) -> Lists<T> {
        // Each start stands one place late until its list is filled.
        let mut starts = vec![0; lists + 2];
        items.iter().for_each(|item| starts[list_of(item) as usize + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut sorted = items.to_vec();
        for item in items {
            let next = &mut starts[list_of(item) as usize + 1];
            sorted[*next as usize] = *item;
            *next += 1;
        }
        Lists { starts, items: sorted }
    }

    pub fn of(&self, list: u32) -> &[T] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

impl<T> Default for Lists<T> {
    fn default() -> Lists<T> {
        Lists { starts: Vec::new(), items: Vec::new() }
    }
}
