//! Defines the clips that the soldier plays on the spot: idle, attack, archery, hit and jump.

use std::f32::consts::TAU;

use glam::vec3;

use super::ik::{GUARD_POSE, IkPose, LEFT, RIGHT};
use super::keyframes::{keyframed_clip, sampled_clip};
use crate::model::build::clip::ClipBuilder;

pub(super) fn idle() -> ClipBuilder {
    sampled_clip("Idle", 2.4, 15.0, |phase| {
        let wave = |lag: f32| (TAU * (phase - lag)).sin();
        let mut pose = GUARD_POSE;
        pose.hips += vec3(0.01 * wave(0.25), 0.009 * wave(0.0), 0.0);
        pose.chest_angles += vec3(-2.0 * wave(0.05), 1.5 * wave(0.3), 0.0);
        pose.head_angles += vec3(-1.5 * wave(0.15), 7.0 * wave(0.4), 0.0);
        for hand in &mut pose.hands {
            hand.position.y += 0.012 * wave(0.12);
            hand.angles.x -= 2.5 * wave(0.2);
        }
        pose
    })
}

pub(super) fn attack() -> ClipBuilder {
    let raised = GUARD_POSE
        .hips([-0.02, 0.895, -0.05], [-2.0, -5.0, 0.0])
        .trunk([-9.0, -34.0, -5.0], [2.0, 0.0, 0.0])
        .hand(LEFT, [0.24, 1.2, 0.44], [0.0, 8.0, 0.0])
        .hand(RIGHT, [-0.43, 1.7, -0.16], [-80.0, -15.0, 0.0])
        .elbow(RIGHT, [-1.0, -0.3, 0.3]);
    let falling = raised
        .hips([0.0, 0.88, 0.02], [1.0, 0.0, 0.0])
        .trunk([4.0, -4.0, -3.0], [4.0, 0.0, 0.0])
        .hand(LEFT, [0.37, 1.15, 0.33], [4.0, 35.0, 0.0])
        .hand(RIGHT, [-0.36, 1.7, 0.3], [-20.0, 0.0, 18.0])
        .elbow(RIGHT, [-1.0, -0.7, 0.0]);
    let landed = falling
        .hips([0.02, 0.84, 0.1], [4.0, 5.0, 0.0])
        .trunk([13.0, 26.0, 3.0], [4.0, 0.0, 0.0])
        .hand(LEFT, [0.47, 1.1, 0.12], [8.0, 62.0, 0.0])
        .hand(RIGHT, [-0.14, 1.27, 0.68], [62.0, 12.0, 10.0])
        .elbow(RIGHT, [-0.7, -1.0, -0.3]);
    let through = landed
        .hips([0.03, 0.825, 0.12], [6.0, 7.0, 0.0])
        .trunk([18.0, 36.0, 4.0], [8.0, 4.0, 0.0])
        .hand(LEFT, [0.47, 1.08, 0.02], [10.0, 75.0, 0.0])
        .hand(RIGHT, [-0.02, 0.98, 0.55], [104.0, 28.0, 0.0])
        .elbow(RIGHT, [-1.0, -0.4, -0.4]);
    let keys = [
        (0.0, GUARD_POSE),
        (0.2, raised),
        (0.29, falling),
        (0.35, landed),
        (0.45, through),
        (0.8, GUARD_POSE),
    ];
    keyframed_clip("Attack", &keys)
}

/// Returns the poses with an arrow nocked, with the bow drawn, and with the arrow just loosed.
fn archery_poses() -> [IkPose; 3] {
    let nocked = GUARD_POSE
        .trunk([3.0, -38.0, 0.0], [4.0, -6.0, 0.0])
        .hand(LEFT, [0.04, 1.36, 0.58], [4.0, -6.0, 14.0])
        .elbow(LEFT, [1.0, -0.7, -0.2])
        .hand(RIGHT, [-0.05, 1.36, 0.34], [0.0, 35.0, 0.0])
        .elbow(RIGHT, [-1.0, -0.1, -0.2]);
    let drawn = nocked
        .hips([0.0, 0.88, -0.03], [0.0; 3])
        .trunk([0.0, -68.0, -5.0], [-5.0, -14.0, 4.0])
        .hand(LEFT, [-0.03, 1.52, 0.72], [-8.0, -4.0, 8.0])
        .hand(RIGHT, [-0.2, 1.46, 0.03], [-5.0, 22.0, 0.0])
        .elbow(RIGHT, [-0.7, 0.35, -1.0]);
    let loosed = drawn.hand(LEFT, [-0.01, 1.5, 0.75], [4.0, 0.0, 8.0]).hand(
        RIGHT,
        [-0.3, 1.5, -0.13],
        [-20.0, 5.0, 0.0],
    );
    [nocked, drawn, loosed]
}

pub(super) fn aim() -> ClipBuilder {
    let [_, drawn, _] = archery_poses();
    sampled_clip("Aim", 2.4, 15.0, |phase| {
        let mut pose = drawn;
        pose.hands[RIGHT].position.z += 0.01 * (TAU * phase).sin();
        pose.head_angles.x += (TAU * phase).cos();
        pose
    })
}

pub(super) fn loose() -> ClipBuilder {
    let [nocked, drawn, loosed] = archery_poses();
    let fetching =
        drawn.hand(RIGHT, nocked.hands[RIGHT].position.with_y(1.46).into(), [0.0, 30.0, 0.0]);
    keyframed_clip(
        "Loose",
        &[(0.0, drawn), (0.06, loosed), (0.2, loosed), (0.42, fetching), (0.7, drawn)],
    )
}

pub(super) fn shoot() -> ClipBuilder {
    let [nocked, drawn, loosed] = archery_poses();
    let keys = [
        (0.0, GUARD_POSE),
        (0.22, nocked),
        (0.46, drawn),
        (0.55, drawn),
        (0.61, loosed),
        (0.9, GUARD_POSE),
    ];
    keyframed_clip("Shoot", &keys)
}

/// Returns the pose of a soldier who has just been struck from the front.
pub(super) fn reeling() -> IkPose {
    GUARD_POSE
        .hips([0.0, 0.87, -0.06], [-4.0, 0.0, 0.0])
        .trunk([-16.0, 8.0, 4.0], [-22.0, 12.0, 6.0])
        .hand(LEFT, [0.44, 1.17, 0.18], [-8.0, 42.0, -8.0])
        .hand(RIGHT, [-0.46, 1.1, 0.18], [18.0, -28.0, 10.0])
}

pub(super) fn hit() -> ClipBuilder {
    let hunched =
        GUARD_POSE.hips([0.0, 0.865, -0.03], [0.0; 3]).trunk([6.0, -2.0, 0.0], [9.0, 0.0, 0.0]);
    keyframed_clip(
        "Hit",
        &[(0.0, GUARD_POSE), (0.08, reeling()), (0.25, hunched), (0.4, GUARD_POSE)],
    )
}

pub(super) fn jump() -> ClipBuilder {
    let crouched = GUARD_POSE
        .hips([0.0, 0.7, -0.06], [14.0, 0.0, 0.0])
        .trunk([12.0, 0.0, 0.0], [-10.0, 0.0, 0.0])
        .hand(LEFT, [0.39, 1.08, 0.26], [-4.0, 30.0, 0.0])
        .hand(RIGHT, [-0.42, 0.98, 0.08], [35.0, -15.0, 0.0]);
    let stretched = GUARD_POSE.hips([0.0, 0.9, 0.0], [2.0, 0.0, 0.0]);
    let flying = |hips: f32, feet: f32| {
        let mut pose = GUARD_POSE
            .hips([0.0, hips, 0.0], [0.0; 3])
            .trunk([-5.0, 0.0, 0.0], [-6.0, 0.0, 0.0])
            .hand(LEFT, [0.5, 1.2, 0.24], [-4.0, 42.0, 0.0])
            .hand(RIGHT, [-0.54, 1.28, 0.2], [-5.0, -35.0, 10.0]);
        for foot in &mut pose.feet {
            (foot.position.y, foot.angles.x) = (feet, 32.0);
        }
        pose
    };
    let keys = [
        (0.0, GUARD_POSE),
        (0.14, crouched),
        (0.22, stretched),
        (0.3, flying(1.18, 0.4)),
        (0.43, flying(1.34, 0.78)),
        (0.56, flying(1.17, 0.42)),
        (0.64, stretched),
        (0.72, crouched),
        (0.9, GUARD_POSE),
    ];
    keyframed_clip("Jump", &keys)
}
