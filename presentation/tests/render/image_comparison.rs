//! This module decides whether a drawn picture matches a golden image, and tests that decision.
//!
//! Rasterisers disagree about single pixels at edges, but agree closely on averages. So the
//! comparison allows a few outlying pixels, and is strict about the mean colour of the whole picture
//! and of every small window in it. Differences are measured in 8-bit steps of one channel.

use std::ops::Range;

use image::RgbaImage;

use crate::harness::max_channel_difference;

/// The mean of a channel over the whole picture may shift by this much.
const MAX_MEAN_SHIFT: f32 = 1.0;
/// A pixel is an outlier if one of its channels differs by more than this.
const OUTLIER_DIFFERENCE: u8 = 24;
/// At most this fraction of the pixels may be outliers.
const MAX_OUTLIER_FRACTION: f32 = 0.01;
/// Square windows with these sides, in pixels, are compared all over the picture. Small windows find
/// small faults, and large ones find fainter faults among many edges.
const WINDOW_SIDES: [u32; 3] = [4, 8, 16];
/// The mean of a channel in a window of one flat colour may shift by this much.
const MAX_FLAT_WINDOW_SHIFT: f32 = 3.0;

/// This says how a picture differs from its golden image.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Mismatch {
    #[error("the size is {drawn:?}, not {golden:?}")]
    Size { drawn: (u32, u32), golden: (u32, u32) },
    #[error("the mean of a channel has shifted by {shift:.1} steps")]
    MeanShift { shift: f32 },
    #[error("{count} pixels differ by more than {OUTLIER_DIFFERENCE} steps")]
    Outliers { count: usize },
    #[error("the {side} by {side} pixels at ({x}, {y}) have shifted by {shift:.1} steps")]
    Window { x: u32, y: u32, side: u32, shift: f32 },
}

/// Returns the first way in which `drawn` fails to match `golden`.
pub fn compare(golden: &RgbaImage, drawn: &RgbaImage) -> Result<(), Mismatch> {
    let (width, height) = golden.dimensions();
    if drawn.dimensions() != (width, height) {
        return Err(Mismatch::Size { drawn: drawn.dimensions(), golden: (width, height) });
    }
    let shift = mean_shift(golden, drawn, 0..width, 0..height);
    if shift > MAX_MEAN_SHIFT {
        return Err(Mismatch::MeanShift { shift });
    }
    let count = outlier_count(golden, drawn);
    if count as f32 > MAX_OUTLIER_FRACTION * (width * height) as f32 {
        return Err(Mismatch::Outliers { count });
    }
    WINDOW_SIDES.into_iter().try_for_each(|side| compare_windows(golden, drawn, side))
}

fn outlier_count(golden: &RgbaImage, drawn: &RgbaImage) -> usize {
    let pairs = golden.pixels().zip(drawn.pixels());
    pairs.filter(|(a, b)| max_channel_difference(a.0, b.0) > OUTLIER_DIFFERENCE).count()
}

/// Compares overlapping windows of one size. An edge that moves by one pixel shifts a window's mean
/// by the edge's contrast divided by the window's side, so a window is allowed that much more.
fn compare_windows(golden: &RgbaImage, drawn: &RgbaImage, side: u32) -> Result<(), Mismatch> {
    let starts = |length: u32| (0..(length + 1).saturating_sub(side)).step_by(side as usize / 4);
    // An edge just outside a window may move into it, so contrast is measured one pixel further out.
    let widened = |start: u32, length: u32| start.saturating_sub(1)..length.min(start + side + 1);
    for y in starts(golden.height()) {
        for x in starts(golden.width()) {
            let shift = mean_shift(golden, drawn, x..x + side, y..y + side);
            if shift <= MAX_FLAT_WINDOW_SHIFT {
                continue;
            }
            let contrast =
                contrast(golden, widened(x, golden.width()), widened(y, golden.height()));
            if shift > MAX_FLAT_WINDOW_SHIFT + f32::from(contrast) / side as f32 {
                return Err(Mismatch::Window { x, y, side, shift });
            }
        }
    }
    Ok(())
}

/// Returns the largest difference between the two pictures' means of a channel in a rectangle.
fn mean_shift(golden: &RgbaImage, drawn: &RgbaImage, xs: Range<u32>, ys: Range<u32>) -> f32 {
    let (area, mut sums) = (xs.len() * ys.len(), [0_i64; 4]);
    for at in coordinates(xs, ys) {
        let (expected, found) = (golden[at], drawn[at]);
        for (channel, sum) in sums.iter_mut().enumerate() {
            *sum += i64::from(found[channel]) - i64::from(expected[channel]);
        }
    }
    sums.into_iter().map(i64::abs).fold(0, i64::max) as f32 / area as f32
}

/// Returns the widest range that any channel spans in a rectangle.
fn contrast(image: &RgbaImage, xs: Range<u32>, ys: Range<u32>) -> u8 {
    let (mut least, mut most) = ([u8::MAX; 4], [0; 4]);
    for at in coordinates(xs, ys) {
        least = std::array::from_fn(|channel| least[channel].min(image[at][channel]));
        most = std::array::from_fn(|channel| most[channel].max(image[at][channel]));
    }
    max_channel_difference(least, most)
}

fn coordinates(xs: Range<u32>, ys: Range<u32>) -> impl Iterator<Item = (u32, u32)> {
    ys.flat_map(move |y| xs.clone().map(move |x| (x, y)))
}

mod tests {
    use std::ops::Range;

    use image::{Rgba, RgbaImage};

    use super::{Mismatch, compare, coordinates, outlier_count};

    /// Returns the golden image of the crowd, which has flat sky and ground, and many edges between.
    fn crowd() -> RgbaImage {
        image::load_from_memory(include_bytes!("golden/crowd.png")).unwrap().into_rgba8()
    }

    /// Returns the crowd with `steps` added to each pixel in a rectangle.
    fn shifted_crowd(xs: Range<u32>, ys: Range<u32>, steps: [i8; 4]) -> RgbaImage {
        let mut image = crowd();
        for at in coordinates(xs, ys) {
            image[at].0 = std::array::from_fn(|i| image[at][i].saturating_add_signed(steps[i]));
        }
        image
    }

    #[track_caller]
    fn assert_fails_near(damaged: &RgbaImage, (left, top): (u32, u32)) {
        let result = compare(&crowd(), damaged);
        let Err(Mismatch::Window { x, y, side, .. }) = result else { panic!("{result:?}") };
        assert!(x.abs_diff(left) <= side && y.abs_diff(top) <= side, "{result:?}");
    }

    #[test]
    fn the_same_picture_matches_and_one_of_another_size_does_not() {
        assert_eq!(compare(&crowd(), &crowd()), Ok(()));
        let mismatch = Mismatch::Size { drawn: (270, 480), golden: (480, 270) };
        assert_eq!(compare(&crowd(), &RgbaImage::new(270, 480)), Err(mismatch));
    }

    #[test]
    fn a_uniform_shift_of_one_step_matches_and_of_two_steps_in_any_channel_does_not() {
        assert_eq!(compare(&crowd(), &shifted_crowd(0..480, 0..270, [1, -1, 1, 0])), Ok(()));
        for steps in [[2, 2, 2, 0], [-2, 0, 0, 0], [0, 2, 0, 0], [0, 0, -2, 0], [0, 0, 0, -2]] {
            let result = compare(&crowd(), &shifted_crowd(0..480, 0..270, steps));
            assert!(matches!(result, Err(Mismatch::MeanShift { .. })), "{steps:?}: {result:?}");
        }
    }

    #[test]
    fn a_faint_patch_of_four_by_four_pixels_on_flat_colour_does_not_match() {
        for (x, y) in [(0, 0), (201, 13), (476, 266)] {
            assert_fails_near(&shifted_crowd(x..x + 4, y..y + 4, [0, 6, 0, 0]), (x, y));
        }
    }

    #[test]
    fn a_patch_among_the_many_edges_of_the_far_crowd_does_not_match() {
        assert_fails_near(&shifted_crowd(120..136, 80..96, [0, 20, 0, 0]), (120, 80));
    }

    #[test]
    fn one_missing_head_does_not_match() {
        let mut image = crowd();
        let ground = image[(240, 250)];
        coordinates(277..291, 152..166).for_each(|at| image[at] = ground);
        assert_fails_near(&image, (277, 152));
    }

    #[test]
    fn noise_that_keeps_every_mean_does_not_match() {
        let grey = |level: u8| Rgba([level, level, level, 255]);
        let noisy = RgbaImage::from_fn(32, 32, |x, y| grey([100, 160][(x + y) as usize % 2]));
        let result = compare(&RgbaImage::from_pixel(32, 32, grey(130)), &noisy);
        assert_eq!(result, Err(Mismatch::Outliers { count: 32 * 32 }));
    }

    /// With four samples to a pixel, a rasteriser that moves an edge past two samples gives the
    /// pixel half of its neighbour's colour.
    #[test]
    fn edge_pixels_that_another_rasteriser_covers_differently_match() {
        let (golden, mut drawn) = (crowd(), crowd());
        for (x, y) in coordinates(1..480, 0..270).filter(|(x, y)| (x + 2 * y) % 9 == 0) {
            let (own, neighbour) = (golden[(x, y)], golden[(x - 1, y)]);
            drawn[(x, y)].0 = std::array::from_fn(|i| own[i].midpoint(neighbour[i]));
        }
        let outliers = outlier_count(&golden, &drawn);
        assert!(outliers > 480 * 270 * 6 / 1000, "only {outliers} pixels are outliers");
        assert_eq!(compare(&golden, &drawn), Ok(()));
    }
}
