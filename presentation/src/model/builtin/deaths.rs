//! Defines the soldier's two death clips. Both end with whatever he holds lying flat.

use super::actions::reeling;
use super::ik::{GUARD_POSE, LEFT, RIGHT};
use super::keyframes::keyframed_clip;
use crate::model::build::clip::ClipBuilder;

pub(super) fn backwards() -> ClipBuilder {
    let toppling = reeling()
        .hips([0.0, 0.7, -0.32], [-28.0, 0.0, 0.0])
        .trunk([-6.0, 6.0, 0.0], [-4.0, 8.0, 0.0])
        .hand(LEFT, [0.52, 1.28, 0.3], [-5.0, 35.0, -10.0])
        .hand(RIGHT, [-0.55, 1.38, 0.28], [-5.0, -45.0, 0.0])
        .foot(LEFT, [0.17, 0.17, 0.12], [-25.0, 10.0, 0.0])
        .knees([0.25, 0.5, 1.0]);
    let seated = toppling
        .hips([0.0, 0.19, -0.56], [-62.0, 0.0, 0.0])
        .trunk([12.0, 0.0, 0.0], [24.0, 0.0, 0.0])
        .hand(LEFT, [0.58, 1.25, 0.3], [0.0, 25.0, -15.0])
        .hand(RIGHT, [-0.62, 1.42, 0.3], [0.0, -60.0, 0.0])
        .foot(LEFT, [0.19, 0.3, 0.12], [-55.0, 10.0, 0.0])
        .foot(RIGHT, [-0.19, 0.15, -0.02], [-30.0, -20.0, 0.0])
        .knees([0.3, 1.0, 0.3]);
    let flat = seated
        .hips([0.0, 0.15, -0.62], [-90.0, 0.0, 0.0])
        .trunk([0.0; 3], [4.0, 38.0, 0.0])
        .hand(LEFT, [0.68, 1.12, -0.06], [0.0, 14.0, -25.0])
        .elbow(LEFT, [0.5, -1.0, 0.0])
        .hand(RIGHT, [-0.72, 1.52, -0.09], [12.0, -90.0, 0.0])
        .elbow(RIGHT, [-0.4, -1.0, 0.0])
        .foot(LEFT, [0.24, 0.1, 0.18], [-66.0, 30.0, -10.0])
        .foot(RIGHT, [-0.22, 0.1, 0.16], [-58.0, -40.0, 10.0])
        .knees([0.6, 1.0, 0.0]);
    let slammed = flat
        .trunk([0.0; 3], [8.0, 5.0, 0.0])
        .hand(LEFT, [0.66, 1.16, 0.12], [0.0, 18.0, -22.0])
        .hand(RIGHT, [-0.7, 1.5, 0.1], [8.0, -78.0, 0.0])
        .foot(LEFT, [0.22, 0.42, 0.08], [-85.0, 15.0, 0.0])
        .foot(RIGHT, [-0.2, 0.3, 0.06], [-70.0, -25.0, 0.0]);
    let bounced =
        flat.hips([0.0, 0.17, -0.62], [-87.0, 0.0, 0.0]).trunk([4.0, 0.0, 0.0], [14.0, 15.0, 0.0]);
    let keys = [
        (0.0, GUARD_POSE),
        (0.1, reeling()),
        (0.36, toppling),
        (0.58, seated),
        (0.7, slammed),
        (0.86, bounced),
        (1.0, flat.trunk([0.0; 3], [4.0, 28.0, 0.0])),
        (1.2, flat),
    ];
    keyframed_clip("Death", &keys)
}

pub(super) fn forwards() -> ClipBuilder {
    let doubled = GUARD_POSE
        .hips([0.0, 0.83, -0.05], [8.0, 0.0, 0.0])
        .trunk([22.0, 6.0, 0.0], [26.0, 0.0, 0.0])
        .hand(LEFT, [0.38, 1.05, 0.32], [0.0, 35.0, 0.0])
        .hand(RIGHT, [-0.36, 0.98, 0.3], [35.0, -20.0, 0.0]);
    let kneeling = doubled
        .hips([0.0, 0.51, 0.17], [4.0, 0.0, 3.0])
        .trunk([4.0, 0.0, 3.0], [-14.0, 0.0, 8.0])
        .hand(LEFT, [0.46, 0.95, 0.14], [18.0, 55.0, 0.0])
        .hand(RIGHT, [-0.44, 0.88, 0.1], [70.0, -30.0, 0.0])
        .foot(LEFT, [0.15, 0.19, -0.13], [68.0, 5.0, 0.0])
        .foot(RIGHT, [-0.16, 0.19, -0.15], [68.0, -8.0, 0.0])
        .knees([0.15, -0.5, 1.0]);
    let swaying = kneeling
        .hips([0.0, 0.495, 0.26], [16.0, 0.0, 2.0])
        .trunk([12.0, 0.0, 0.0], [24.0, 0.0, 4.0]);
    let toppling = swaying
        .hips([0.0, 0.38, 0.5], [55.0, 0.0, 0.0])
        .trunk([2.0, 0.0, 0.0], [-8.0, -20.0, 0.0])
        .hand(LEFT, [0.6, 1.15, 0.04], [0.0, 25.0, -12.0])
        .hand(RIGHT, [-0.62, 1.2, 0.08], [25.0, -75.0, 0.0])
        .knees([0.15, -1.0, 0.4]);
    let flat = toppling
        .hips([0.0, 0.16, 0.62], [90.0, 0.0, 0.0])
        .trunk([0.0; 3], [0.0, -68.0, 0.0])
        .hand(LEFT, [0.66, 1.3, 0.03], [0.0, 0.0, -25.0])
        .elbow(LEFT, [0.4, -1.0, -0.2])
        .hand(RIGHT, [-0.64, 1.56, 0.1], [-14.0, -90.0, 0.0])
        .elbow(RIGHT, [-0.6, -1.0, 0.0])
        .foot(LEFT, [0.2, 0.13, -0.17], [155.0, -12.0, 0.0])
        .foot(RIGHT, [-0.2, 0.13, -0.14], [155.0, 20.0, 0.0])
        .knees([1.0, -0.5, 0.0]);
    let bounced = flat
        .hips([0.0, 0.17, 0.62], [87.0, 0.0, 0.0])
        .trunk([-4.0, 0.0, 0.0], [-10.0, -60.0, 0.0])
        .foot(LEFT, [0.18, 0.33, -0.14], [175.0, -8.0, 0.0])
        .foot(RIGHT, [-0.18, 0.26, -0.165], [165.0, 12.0, 0.0])
        .knees([0.7, -1.0, 0.0]);
    let keys = [
        (0.0, GUARD_POSE),
        (0.14, doubled),
        (0.44, kneeling),
        (0.66, swaying),
        (0.88, toppling),
        (1.02, flat),
        (1.15, bounced),
        (1.4, flat),
    ];
    keyframed_clip("Death2", &keys)
}
