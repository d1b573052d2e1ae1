//! Measured times, and what may be concluded from them.
//!
//! Times are skewed and have outliers, so everything here rests on ranks. Two programs run in
//! pairs; the ratio is the median of the pairs' ratios, which cancels a drifting clock, and its
//! interval is the sign test's, which assumes nothing about their distribution.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Device, Message};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    pub device: Device,
    pub compiler: String,
    /// In the order of the request's programs.
    pub variants: Vec<Variant>,
    /// These two are present where there are two programs. A time of zero leaves no ratio.
    pub ratio: Option<Ratio>,
    pub outputs: Option<Outputs>,
    pub diagnostics: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// One for each run, in order.
    pub microseconds: Vec<f64>,
    pub spread: Spread,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub least: f64,
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub most: f64,
}

/// The first program's time over the second's: above 1, the second is faster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratio {
    pub median: f64,
    /// The ends of its 95% confidence interval.
    pub low: f64,
    pub high: f64,
}

/// How the buffers and surfaces compare after one run of each program on the same inputs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outputs {
    Equal,
    Different {
        argument: String,
        first_element: u64,
        elements: u64,
    },
    /// The first program disagrees with itself, as sums of float atomics do.
    Unrepeatable {
        argument: String,
    },
    /// Neither program changed anything, so nothing was compared.
    Untouched,
}

impl Variant {
    /// `None` where there are no times.
    pub fn new(microseconds: Vec<f64>) -> Option<Variant> {
        let ranked = ranked(microseconds.iter().copied());
        let spread = Spread {
            least: *ranked.first()?,
            lower_quartile: quantile(&ranked, 0.25),
            median: quantile(&ranked, 0.5),
            upper_quartile: quantile(&ranked, 0.75),
            most: *ranked.last()?,
        };
        Some(Variant { microseconds, spread })
    }
}

impl Ratio {
    /// The chance that the true ratio lies beyond one end of the interval.
    const TAIL: f64 = 0.025;

    /// `None` where the pairs are too few for an interval, or a time is zero.
    pub fn of(first: &[f64], second: &[f64]) -> Option<Ratio> {
        if !first.iter().chain(second).all(|&time| time > 0.0) {
            return None;
        }
        let ratios = ranked(first.iter().zip(second).map(|(first, second)| first / second));
        let outside = ranks_outside(ratios.len())?;
        Some(Ratio { median: quantile(&ratios, 0.5), low: ratios[outside], high: ratios[ratios.len() - 1 - outside] })
    }

    pub fn is_measurable(self) -> bool {
        self.low > 1.0 || self.high < 1.0
    }
}

fn ranked(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

fn quantile(ranked: &[f64], fraction: f64) -> f64 {
    let place = fraction * (ranked.len() - 1) as f64;
    let (below, above) = (ranked[place.floor() as usize], ranked[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// The most of `count` samples that can be left out at each end of a median's interval: the
/// largest `k` for which `k` or fewer heads in `count` tosses is no likelier than [`Ratio::TAIL`].
fn ranks_outside(count: usize) -> Option<usize> {
    let mut log_chance = -(count as f64) * std::f64::consts::LN_2;
    let mut tail = 0.0;
    let within_tail = |&heads: &usize| {
        tail += libm::exp(log_chance);
        log_chance += libm::log((count - heads) as f64 / (heads + 1) as f64);
        tail <= Ratio::TAIL
    };
    (0..count).take_while(within_tail).last()
}

/// Speaks of the second program.
impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ratio { median, low, high } = *self;
        let verdict = match self.is_measurable() {
            false => "no measurable difference",
            true if median > 1.0 => "faster",
            true => "slower",
        };
        write!(out, "{verdict}: {median:.3}x the speed (95% interval {low:.3}x to {high:.3}x)")
    }
}

impl fmt::Display for Outputs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Outputs::Equal => write!(out, "The outputs are equal, bit for bit."),
            Outputs::Different { argument, first_element, elements } => {
                write!(
                    out,
                    "The outputs differ in `{argument}`, first at element {first_element} and at {elements} in all."
                )
            }
            Outputs::Unrepeatable { argument } => {
                write!(out, "The outputs cannot be compared: two runs of the original differ in `{argument}`.")
            }
            Outputs::Untouched => write!(out, "Nothing was compared: this launch changes no buffer or surface."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_the_sign_tests() {
        let outside = [0, 5, 6, 10, 30, 100, 10_000].map(ranks_outside);
        assert_eq!(outside, [None, None, Some(0), Some(1), Some(9), Some(39), Some(4901)]);
    }

    #[test]
    fn an_outlier_moves_neither_median_nor_verdict() {
        let first = [20.0, 22.0, 20.0, 21.0, 20.0, 22.0, 20.0, 21.0, 20.0, 20.0];
        let second = [10.0, 11.0, 10.0, 10.5, 900.0, 11.0, 10.0, 10.5, 10.0, 10.0];
        assert_eq!(Variant::new(second.to_vec()).unwrap().spread.median, 10.25);
        let ratio = Ratio::of(&first, &second).unwrap();
        assert_eq!(ratio.to_string(), "faster: 2.000x the speed (95% interval 2.000x to 2.000x)");
        assert_eq!(Ratio::of(&first, &[0.0; 10]), None);
    }

    #[test]
    fn noise_alone_is_seldom_called_a_difference() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut times = || -> Vec<f64> { (0..30).map(|_| 100.0 - random.f64().ln()).collect() };
        let alarms = (0..1000).filter(|_| Ratio::of(&times(), &times()).unwrap().is_measurable()).count();
        assert!((20..=60).contains(&alarms), "{alarms} of 1000");
    }
}
