//! This module gives repeatable random numbers from a linear congruential generator.

/// Returns a number below `bound`, from a sequence that `state` seeds.
pub fn random_below(state: &mut u64, bound: usize) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 33) as usize % bound
}
