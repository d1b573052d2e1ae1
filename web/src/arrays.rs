//! An unrolled array is a value for each element, which would crowd everything else out of a list.
//! Lists and charts show it once, with its registers added up.

use wavefit_core::report::Live;

/// The array that `name` is an element of, or else the name itself.
pub fn whole(name: &str) -> &str {
    let is_element = |(array, rest): &(&str, &str)| {
        let index = rest.split(']').next().unwrap_or_default();
        !array.contains([' ', '(']) && !rest.contains(' ') && index.parse::<u32>().is_ok()
    };
    name.split_once('[').filter(is_element).map_or(name, |(array, _)| array)
}

/// Merges the values that have one class and one name or array. At most `most` are kept; it gives the number left out.
pub fn fold(values: &mut Vec<Live>, most: usize) -> usize {
    let mut left_out = 0;
    for value in std::mem::take(values) {
        let (name, is_full) = (whole(&value.name), values.len() == most);
        match values.iter_mut().find(|it| it.class == value.class && whole(&it.name) == name) {
            Some(known) => (known.name, known.dwords) = (name.to_owned(), known.dwords + value.dwords),
            None if is_full => left_out += 1,
            None => values.push(value),
        }
    }
    left_out
}

/// With commas between them.
pub fn names(values: &[Live]) -> String {
    values.iter().map(|value| &value.name[..]).collect::<Vec<_>>().join(", ")
}
