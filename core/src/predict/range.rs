//! How far the compiler's count may lie from the model's: a window whose high end is 1.6 times its low one.
//!
//! The model misses more of what the compiler holds than it invents, so the window reaches further
//! up than down. docs/accuracy.md says how often it holds.

/// The low end in percent of the model's count, and the high end in percent of the low one.
const LOW_PERCENT: u32 = 84;
const WIDTH_PERCENT: u32 = 160;

/// No count is above `room`, so a window that would pass it is moved down.
pub fn around(vgprs: u32, room: u32) -> [u32; 2] {
    let low = ((vgprs * LOW_PERCENT + 50) / 100).min((100 * room).div_ceil(WIDTH_PERCENT));
    [low, (low * WIDTH_PERCENT / 100).min(room)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_holds_the_count_and_is_never_wide() {
        for room in [16, 64, 128, 192, 256] {
            for vgprs in 0..=room + 100 {
                let [low, high] = around(vgprs, room);
                assert!(
                    (low..=high).contains(&vgprs.min(room)) && high <= room && 5 * high <= 8 * low,
                    "{vgprs}, {room}"
                );
            }
        }
        assert_eq!([around(50, 256), around(120, 128)], [[42, 67], [80, 128]]);
    }
}
