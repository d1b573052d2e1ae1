//! How to start a kernel: its grid, and what lies at each offset of its arguments.
//!
//! Links store these types, so a field keeps its name and meaning. Numbers that a user types stay
//! text until they are used: a 64-bit integer would not survive JavaScript's JSON.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Number;
use crate::limits;
use crate::target::Target;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// The kernel that this is for, as the source names it.
    pub kernel: String,
    /// In workgroups.
    pub grid: [u32; 3],
    /// In threads.
    pub block: [u32; 3],
    pub dynamic_lds: u32,
    /// Bytes that no argument covers are zero.
    pub arguments: Vec<Argument>,
    /// Timed runs of each program.
    pub runs: u32,
    /// Equal seeds give equal random fills.
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    /// Its place in the argument segment.
    pub offset: u32,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Content {
    Scalar {
        number: Number,
        value: String,
    },
    Buffer(Buffer),
    Texture {
        #[serde(flatten)]
        image: Image,
        /// Interpolates between texels.
        linear: bool,
        /// Coordinates run from 0 to 1.
        normalized: bool,
    },
    Surface(Image),
    Null,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    pub number: Number,
    pub count: u32,
    pub fill: Fill,
}

/// A two-dimensional image. Reads past its edge are clamped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub number: Number,
    pub channels: u32,
    pub width: u32,
    pub height: u32,
    pub fill: Fill,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    Constant(String),
    /// Element `i` holds `i`.
    Ramp,
    /// Uniform from `low` to `high`, both included.
    Random {
        low: String,
        high: String,
    },
}

impl Fill {
    /// Fractions for floats, and for integers values small enough to index with.
    pub fn random(number: Number) -> Fill {
        Fill::Random { low: "0".into(), high: if number.is_float() { "1" } else { "255" }.into() }
    }

    fn check(&self, number: Number) -> Result<(), String> {
        match self {
            Fill::Constant(value) => number.bits(value).map(drop),
            Fill::Ramp => Ok(()),
            Fill::Random { low, high } => {
                let ordered = if number.is_float() {
                    (0.0..f64::INFINITY).contains(&(Number::float(high)? - Number::float(low)?))
                } else {
                    number.integer(low)? <= number.integer(high)?
                };
                if ordered { Ok(()) } else { Err(format!("there is no range from {low} to {high}")) }
            }
        }
    }
}

impl Content {
    /// Bytes in a pointer, and in the handle of a texture or surface.
    pub const HANDLE_BYTES: u32 = 8;

    /// Its size among the arguments.
    pub fn argument_bytes(&self) -> u32 {
        match self {
            Content::Scalar { number, .. } => number.bytes(),
            _ => Content::HANDLE_BYTES,
        }
    }

    /// The type, number and fill of the elements behind it, unless it is a plain value.
    pub fn elements(&self) -> Option<(Number, u64, &Fill)> {
        match self {
            Content::Buffer(buffer) => Some((buffer.number, buffer.count.into(), &buffer.fill)),
            Content::Texture { image, .. } | Content::Surface(image) => {
                let texels = u64::from(image.width) * u64::from(image.height);
                Some((image.number, texels.saturating_mul(image.channels.into()), &image.fill))
            }
            Content::Scalar { .. } | Content::Null => None,
        }
    }

    pub fn memory_bytes(&self) -> u64 {
        self.elements().map_or(0, |(number, count, _)| count.saturating_mul(number.bytes().into()))
    }

    pub fn check(&self) -> Result<(), String> {
        match self {
            Content::Scalar { number, value } => number.bits(value).map(drop)?,
            Content::Texture { image, linear: true, .. } if !image.number.is_float() => {
                return Err("only a texture of floats can be interpolated".into());
            }
            Content::Texture { image, .. } | Content::Surface(image) => {
                if !Image::CHANNELS.contains(&image.channels) {
                    return Err("an image has 1, 2 or 4 channels".into());
                }
                if !Image::NUMBERS.contains(&image.number) {
                    return Err(format!("an image cannot hold {}", image.number.name()));
                }
            }
            Content::Buffer(_) | Content::Null => {}
        }
        match self.elements() {
            Some((_, 0, _)) => Err("it has no elements".into()),
            Some((number, _, fill)) => fill.check(number),
            None => Ok(()),
        }
    }
}

impl Image {
    pub const CHANNELS: [u32; 3] = [1, 2, 4];
    pub const NUMBERS: [Number; 5] = [Number::I8, Number::I16, Number::I32, Number::F16, Number::F32];
}

impl Launch {
    pub fn threads_in_block(&self) -> u32 {
        self.block.iter().fold(1, |threads, &extent| threads.saturating_mul(extent))
    }

    pub fn memory_bytes(&self) -> u64 {
        self.arguments.iter().fold(0, |bytes, argument| bytes.saturating_add(argument.content.memory_bytes()))
    }

    /// This signature's launch with what was chosen in `saved`, which may be for an earlier signature.
    pub fn with_choices(&self, saved: Launch) -> Launch {
        let chosen = |argument: &Argument| {
            let same = |old: &&Argument| {
                old.name == argument.name && old.content.argument_bytes() == argument.content.argument_bytes()
            };
            Argument { offset: argument.offset, ..saved.arguments.iter().find(same).unwrap_or(argument).clone() }
        };
        Launch { kernel: self.kernel.clone(), arguments: self.arguments.iter().map(chosen).collect(), ..saved }
    }

    /// The first thing that makes this launch impossible on any GPU.
    pub fn check(&self) -> Result<(), String> {
        if self.grid.contains(&0) || self.block.contains(&0) {
            return Err("the grid and the block need at least 1 along each axis".into());
        }
        if self.threads_in_block() > Target::MAX_WORKGROUP {
            return Err(format!("a block has at most {} threads", Target::MAX_WORKGROUP));
        }
        let runs = limits::FEWEST_RUNS..=limits::MOST_RUNS;
        if !runs.contains(&self.runs) {
            return Err(format!("a timing takes from {} to {} runs", runs.start(), runs.end()));
        }
        if self.memory_bytes() > limits::LAUNCH_BYTES {
            return Err(format!("the buffers and images are past the limit of {} GiB", limits::LAUNCH_BYTES >> 30));
        }
        let mut in_order: Vec<&Argument> = self.arguments.iter().collect();
        in_order.sort_by_key(|argument| argument.offset);
        if let Some(pair) = in_order.windows(2).find(|pair| pair[0].end() > pair[1].offset) {
            return Err(format!("`{}` and `{}` overlap", pair[0].name, pair[1].name));
        }
        let check = |argument: &Argument| argument.content.check().map_err(|why| format!("`{}`: {why}", argument.name));
        self.arguments.iter().try_for_each(check)
    }
}

impl Argument {
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.content.argument_bytes())
    }
}

impl fmt::Display for Fill {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fill::Constant(value) => write!(out, "all {value}"),
            Fill::Ramp => write!(out, "counting up"),
            Fill::Random { low, high } => write!(out, "random from {low} to {high}"),
        }
    }
}

impl fmt::Display for Image {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Image { number, channels, width, height, fill } = self;
        write!(out, "{width}x{height} of {channels} {}, {fill}", number.name())
    }
}

impl fmt::Display for Content {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Content::Scalar { number, value } => write!(out, "{value} ({})", number.name()),
            Content::Buffer(Buffer { number, count, fill }) => {
                write!(out, "buffer of {count} {}, {fill}", number.name())
            }
            Content::Texture { image, .. } => write!(out, "texture {image}"),
            Content::Surface(image) => write!(out, "surface {image}"),
            Content::Null => write!(out, "null"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAVED: &str = r#"{"kernel": "k", "grid": [4, 1, 1], "block": [64, 1, 1], "dynamic_lds": 0, "runs": 10, "seed": 1,
        "arguments": [
            {"name": "x", "offset": 0, "kind": "buffer", "number": "f32", "count": 256, "fill": "ramp"},
            {"name": "n", "offset": 8, "kind": "scalar", "number": "i32", "value": "256"},
            {"name": "t", "offset": 16, "kind": "texture", "number": "f16", "channels": 4, "width": 8, "height": 2,
             "fill": {"random": {"low": "0", "high": "1"}}, "linear": true, "normalized": false},
            {"name": "mask", "offset": 24, "kind": "null"}]}"#;

    fn refusal(from: &str, to: &str) -> String {
        serde_json::from_str::<Launch>(&SAVED.replace(from, to)).unwrap().check().unwrap_err()
    }

    #[test]
    fn a_saved_launch_still_reads() {
        let launch: Launch = serde_json::from_str(SAVED).unwrap();
        assert_eq!((launch.check(), launch.memory_bytes()), (Ok(()), 1024 + 128));
    }

    #[test]
    fn choices_follow_their_arguments_to_a_new_signature() {
        let saved: Launch = serde_json::from_str(SAVED).unwrap();
        let int = |name: &str, offset, value: &str| Argument {
            name: name.into(),
            offset,
            content: Content::Scalar { number: Number::I32, value: value.into() },
        };
        let proposed = Launch { arguments: vec![int("n", 0, "1"), int("x", 4, "1")], runs: 30, ..saved.clone() };
        let launch = proposed.with_choices(saved);
        assert_eq!((launch.arguments, launch.runs), (vec![int("n", 0, "256"), int("x", 4, "1")], 10));
    }

    #[test]
    fn an_impossible_launch_says_why() {
        assert_eq!(refusal("[64, 1, 1]", "[65536, 65536, 1]"), "a block has at most 1024 threads");
        assert_eq!(refusal(r#""offset": 8"#, r#""offset": 4"#), "`x` and `n` overlap");
        assert_eq!(refusal(r#""256""#, r#""many""#), "`n`: `many` is not a whole number");
        assert_eq!(refusal(r#""low": "0""#, r#""low": "2""#), "`t`: there is no range from 2 to 1");
        assert_eq!(refusal(r#""count": 256"#, r#""count": 0"#), "`x`: it has no elements");
        assert!(refusal(r#""width": 8"#, r#""width": 4294967295"#).contains("past the limit"));
    }
}
