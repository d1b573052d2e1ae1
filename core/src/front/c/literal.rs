//! The values of number, character and string literals.

use super::scalar::Scalar;

/// A number's type and bits.
pub fn number(spelling: &str) -> Option<(Scalar, u64)> {
    if spelling.bytes().any(|byte| byte == b'\'' || byte.is_ascii_uppercase()) {
        let mut plain = spelling.to_ascii_lowercase();
        plain.retain(|c| c != '\'');
        return number(&plain);
    }
    match spelling.as_bytes() {
        [b'0', b'x', ..] if spelling.contains('p') => float(&spelling[2..], hexadecimal_float),
        [b'0', b'x', ..] => integer(&spelling[2..], 16),
        [b'0', b'b', ..] => integer(&spelling[2..], 2),
        _ if spelling.contains(['.', 'e', 'f']) => float(spelling, decimal_float),
        [b'0', b'0'..=b'9', ..] => integer(spelling, 8),
        _ => integer(spelling, 10),
    }
}

/// The same in a shader, where a plain fraction is a `float`, and GLSL has suffixes of its own.
pub fn shader_number(spelling: &str) -> Option<(Scalar, u64)> {
    let plain = spelling.to_ascii_lowercase();
    if plain.starts_with("0x") {
        return number(&plain);
    }
    let respelled = |from: &str, to: &str| number(&format!("{}{to}", plain.strip_suffix(from)?));
    let short = |suffix: &str, ty: Scalar| Some((ty, respelled(suffix, "")?.1 & ty.ir().mask()));
    (respelled("lf", "l").or_else(|| respelled("hf", "h")))
        .or_else(|| short("us", Scalar::UShort).or_else(|| short("s", Scalar::Short)))
        .or_else(|| match number(&plain)? {
            (Scalar::Double, _) if !plain.ends_with('l') => respelled("", "f"),
            // No literal becomes 64 bits wide by its size alone.
            (Scalar::Long, bits) if !plain.ends_with('l') && bits <= u32::MAX.into() => Some((Scalar::UInt, bits)),
            own => Some(own),
        })
}

fn integer(spelling: &str, radix: u32) -> Option<(Scalar, u64)> {
    use Scalar::{Int, Long, LongLong, UInt, ULong, ULongLong};
    let digits = spelling.trim_end_matches(['u', 'l']);
    let (value, suffix) = (u64::from_str_radix(digits, radix).ok()?, &spelling[digits.len()..]);
    let unsigned = suffix.contains('u');
    let longs = suffix.len() - usize::from(unsigned);
    let fits = |ty: &&Scalar| match ty.is_signed() {
        true => !unsigned && value <= ty.ir().mask() >> 1,
        false => (unsigned || radix != 10) && value <= ty.ir().mask(),
    };
    let candidates = [Int, UInt, Long, ULong, LongLong, ULongLong];
    Some((candidates.get(2 * longs..)?.iter().find(fits).copied().unwrap_or(ULongLong), value))
}

fn float(spelling: &str, parse: fn(&str, Scalar) -> Option<f64>) -> Option<(Scalar, u64)> {
    let suffixes = [("f16", Scalar::Float16), ("h", Scalar::Float16), ("f", Scalar::Float), ("l", Scalar::Double)];
    let suffixed = suffixes.iter().find_map(|&(suffix, ty)| Some((spelling.strip_suffix(suffix)?, ty)));
    let (digits, ty) = suffixed.unwrap_or((spelling, Scalar::Double));
    let value = parse(digits, ty)?;
    let bits = match ty {
        Scalar::Float16 => half::f16::from_f64(value).to_bits().into(),
        Scalar::Float => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    Some((ty, bits))
}

/// A `float` is rounded once, from its digits.
fn decimal_float(digits: &str, ty: Scalar) -> Option<f64> {
    if ty == Scalar::Float { digits.parse::<f32>().ok().map(f64::from) } else { digits.parse().ok() }
}

fn hexadecimal_float(digits: &str, _: Scalar) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32);
    // In two steps, so that neither factor leaves the range of a double.
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

pub fn character(spelling: &str) -> (Scalar, u64) {
    match unquote(spelling)[..] {
        [byte] => (Scalar::Char, byte.into()),
        ref bytes => (Scalar::Int, bytes.iter().fold(0u32, |value, &byte| value << 8 | u32::from(byte)).into()),
    }
}

/// Whether each character of a string has more than a byte.
pub fn is_wide(spelling: &str) -> bool {
    spelling.starts_with(['L', 'u', 'U']) && !spelling.starts_with("u8")
}

/// The bytes between the quotes of a string or character, with its escapes undone.
pub fn unquote(spelling: &str) -> Vec<u8> {
    let open = spelling.find(['"', '\'']).unwrap_or(0);
    let body = spelling.get(open + 1..spelling.len() - 1).unwrap_or("");
    if spelling[..open].ends_with('R') {
        let delimiter = body.find('(').map_or(0, |at| at + 1);
        return body.get(delimiter..body.len() - delimiter).unwrap_or("").into();
    }
    let (mut rest, mut bytes) = (body.as_bytes(), Vec::new());
    while !rest.is_empty() {
        let (byte, length) = match rest {
            [b'\\', b'x', digits @ ..] => escaped_number(digits, 16, 2, 2),
            [b'\\', b'0'..=b'7', ..] => escaped_number(&rest[1..], 8, 3, 1),
            [b'\\', letter, ..] => {
                let control = b"abtnvfr".iter().position(|known| known == letter);
                (control.map_or(*letter, |index| b'\x07' + index as u8), 2)
            }
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

fn escaped_number(text: &[u8], radix: u32, most_digits: usize, prefix: usize) -> (u8, usize) {
    let digits = text.iter().take(most_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, length) = digits.fold((0, prefix), |(value, length), digit| (value * radix + digit, length + 1));
    (value as u8, length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_takes_the_first_type_that_holds_it() {
        assert_eq!(number("2147483648"), Some((Scalar::Long, 1 << 31)));
        assert_eq!(number("0x8000'0000"), Some((Scalar::UInt, 1 << 31)));
        assert_eq!(number("010ULL"), Some((Scalar::ULongLong, 8)));
        assert_eq!(number("12abc"), None);
    }

    #[test]
    fn floats_keep_their_width() {
        assert_eq!(number("0x1.8p1f"), Some((Scalar::Float, 3f32.to_bits().into())));
        assert_eq!(number("1e-3"), Some((Scalar::Double, 1e-3f64.to_bits())));
        assert_eq!(number("1.h"), Some((Scalar::Float16, 0x3C00)));
    }

    #[test]
    fn a_shader_has_floats_unless_it_asks_for_another_width() {
        let types = ["1.", "1e3", "1.5LF", "1.5hf", "1.5h", "3us", "3s", "4294967295", "0xFFu"];
        use Scalar::*;
        assert_eq!(
            types.map(|it| shader_number(it).unwrap().0),
            [Float, Float, Double, Float16, Float16, UShort, Short, UInt, UInt]
        );
    }

    #[test]
    fn escapes_are_undone() {
        assert_eq!(unquote(r#""a\n\t\x41\0\"""#), b"a\n\tA\0\"");
        assert_eq!(unquote(r#"R"x(a\n)x""#), b"a\\n");
    }
}
