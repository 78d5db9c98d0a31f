//! Chooses round numbers for legends, grids and scale bars, by Heckbert's "nice numbers".

/// Returns the largest of 1, 2 or 5 times a power of ten that is at most `limit`.
pub(crate) fn round_down(limit: f64) -> f64 {
    let power = 10_f64.powf(limit.log10().floor());
    let digit = [5.0, 2.0].into_iter().find(|digit| digit * power <= limit * (1.0 + 1e-9));
    digit.unwrap_or(1.0) * power
}

/// Widens a range to round ends. A range of one value gets a width.
pub(crate) fn round_range([low, high]: [f64; 2]) -> [f64; 2] {
    // Rounding errors make no range, but a few metres of a map or seconds of a date do.
    if high - low <= (1e-6 * high.abs().max(low.abs())).min(1e-3) {
        return [low.floor(), low.floor() + (0.01 * low.abs()).ceil().max(1.0)];
    }
    let step = round_down((high - low) / 4.0);
    [(low / step + 1e-4).floor() * step, (high / step - 1e-4).ceil() * step]
}

/// Returns from three to eight round values within a range, each with its text.
pub(crate) fn ticks([low, high]: [f64; 2]) -> impl Iterator<Item = (f64, String)> {
    let step = round_down((high - low) / 3.0);
    let [first, last] = [(low / step - 1e-4).ceil(), (high / step + 1e-4).floor()];
    (first as i64..=last as i64).map(move |index| {
        let value = index as f64 * step;
        (value, format_multiple(value, step))
    })
}

/// Writes a multiple of `step` with just the digits that tell it from its neighbours.
pub(crate) fn format_multiple(value: f64, step: f64) -> String {
    let power = (step.log10() + 1e-9).floor();
    let text = if value == 0.0 && !(-4.0..0.0).contains(&power) {
        "0".to_owned()
    } else if (-4.0..6.0).contains(&power) {
        format!("{value:.*}", (-power).max(0.0) as usize)
    } else {
        format!("{value:.*e}", (value.abs().log10().floor() - power).max(0.0) as usize)
    };
    text.strip_prefix('-').map_or_else(|| text.clone(), |digits| format!("\u{2212}{digits}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(range: [f64; 2]) -> Vec<String> {
        ticks(round_range(range)).map(|(_, text)| text).collect()
    }

    #[test]
    fn ticks_are_round_at_every_magnitude() {
        assert_eq!(texts([0.0, 1.53]), ["0.0", "0.5", "1.0", "1.5"]);
        assert_eq!(texts([-19.0, 18.0]), ["\u{2212}20", "\u{2212}10", "0", "10", "20"]);
        assert_eq!(texts([0.0, 2.9e-7]), ["0", "1e-7", "2e-7", "3e-7"]);
        assert_eq!(texts([0.0, 3e9]), ["0", "1e9", "2e9", "3e9"]);
    }

    #[test]
    fn a_range_of_one_value_gets_a_width() {
        assert_eq!(round_range([0.0, 0.0]), [0.0, 1.0]);
        assert_eq!(round_range([1.5, 1.5]), [1.0, 2.0]);
        assert_eq!(round_range([1.2, 1.200_000_1]), [1.0, 2.0]);
    }

    #[test]
    fn a_narrow_range_of_large_numbers_keeps_its_width() {
        assert_eq!(round_range([5_335_000.2, 5_335_004.4]), [5_335_000.0, 5_335_005.0]);
    }
}
