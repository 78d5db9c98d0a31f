//! Finds the rotation in a matrix by polar decomposition, with Higham's scaled Newton iteration.

use glam::{Mat3, Quat};

const MAX_ITERATIONS: usize = 16;
/// The iteration converges quadratically, so after a step this small the error is below an `f32`'s.
const LAST_STEP: f64 = 1e-4;
/// Axes of unit length that span less volume than this are taken to lie in a plane.
const MIN_VOLUME: f64 = 1e-6;

/// Returns the rotation that is nearest to a matrix. One that mirrors or is singular has none.
pub fn nearest_rotation(matrix: Mat3) -> Option<Quat> {
    let mut axes = matrix.as_dmat3();
    let lengths = axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length();
    if !axes.is_finite() || axes.determinant() <= MIN_VOLUME * lengths {
        return None;
    }
    for _ in 0..MAX_ITERATIONS {
        let scaled = axes * axes.determinant().cbrt().recip();
        axes = (scaled + scaled.inverse().transpose()) * 0.5;
        if axes.abs_diff_eq(scaled, LAST_STEP) {
            break;
        }
    }
    Some(Quat::from_mat3(&axes.as_mat3()).normalize())
}
