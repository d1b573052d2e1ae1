//! The bytes that a buffer or an image starts with.

use wavefit_core::ir::eval;
use wavefit_core::remote::{Fill, Number};

/// Equal seeds give equal bytes.
pub fn bytes(number: Number, count: u64, fill: &Fill, seed: u64) -> Result<Vec<u8>, String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let float = |value| eval::from_f64(number.ty(), value);
    Ok(match fill {
        Fill::Constant(value) => number.bits(value)?.to_le_bytes()[..number.bytes() as usize].repeat(count as usize),
        Fill::Ramp if number.is_float() => pack(number, count, |index| float(index as f64)),
        Fill::Ramp => pack(number, count, |index| index),
        Fill::Random { low, high } if number.is_float() => {
            let (low, high) = (Number::float(low)?, Number::float(high)?);
            pack(number, count, |_| float(low + (high - low) * random.f64()))
        }
        Fill::Random { low, high } => {
            let (low, high) = (number.integer(low)?, number.integer(high)?);
            let span = u64::try_from(high - low).unwrap_or(u64::MAX);
            pack(number, count, |_| (low as u64).wrapping_add(random.u64(..=span)))
        }
    })
}

fn pack(number: Number, count: u64, mut bits_at: impl FnMut(u64) -> u64) -> Vec<u8> {
    let width = number.bytes() as usize;
    let mut bytes = Vec::with_capacity(count as usize * width);
    for index in 0..count {
        bytes.extend_from_slice(&bits_at(index).to_le_bytes()[..width]);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fill_gives_its_elements() {
        assert_eq!(bytes(Number::I16, 2, &Fill::Constant("-2".into()), 0).unwrap(), [0xFE, 0xFF, 0xFE, 0xFF]);
        assert_eq!(bytes(Number::F16, 3, &Fill::Ramp, 0).unwrap(), [0, 0, 0, 0x3C, 0, 0x40]);
        let random = |seed| bytes(Number::I8, 200, &Fill::Random { low: "-1".into(), high: "1".into() }, seed).unwrap();
        let values: std::collections::BTreeSet<i8> = random(1).into_iter().map(|byte| byte as i8).collect();
        assert_eq!(Vec::from_iter(values), [-1, 0, 1]);
        assert!(random(1) == random(1) && random(1) != random(2));
    }
}
