//! Hashes and value noise: randomness that depends only on its input, so that effects repeat exactly.

/// Spreads every bit of `value` over the whole result.
#[inline]
pub(crate) fn hash_word(value: u32) -> u32 {
    let wide = (u64::from(value) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((wide ^ (wide >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

/// Hashes a seed to a number from 0 up to but not including 1.
#[inline]
pub(crate) fn hash_to_unit(seed: u32) -> f32 {
    (hash_word(seed) >> 8) as f32 / (1 << 24) as f32
}

/// Moves smoothly between 0 and 1, through a random value at each whole `position`.
#[inline]
pub(crate) fn value_noise(seed: u32, position: f64) -> f32 {
    let position = position + f64::from(hash_to_unit(seed));
    let whole = position as i64;
    let share = (position - whole as f64).abs() as f32;
    let step = hash_word(seed).wrapping_add(whole.unsigned_abs() as u32);
    let (from, to) = (hash_to_unit(step), hash_to_unit(step.wrapping_add(1)));
    from + (to - from) * share * share * (3.0 - 2.0 * share)
}
