//! Models a bicycle, and seats a civilian on it whose hands and feet are placed by inverse
//! kinematics. Sizes are in metres.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::time::Duration;

use glam::{Affine3A, Quat, Vec3, vec3};

use super::bodywork::{PAINT, PLASTIC};
use super::wheel::{ALLOY, TYRE};
use crate::animation::animator::Animator;
use crate::animation::motion::Motion;
use crate::model::Model;
use crate::model::build::ModelBuilder;
use crate::model::builtin::civilian;
use crate::model::builtin::civilian::pose::{Arm, BodyPose, Foot};
use crate::model::builtin::civilian::skeleton::{
    BALL, BONE_COUNT, HIPS, SIDES, Skeleton, rotating_bones,
};
use crate::model::builtin::civilian::variants::CYCLIST;
use crate::model::builtin::ik::{IkTarget, euler_rotation};
use crate::model::builtin::keyframes::baked_clip;
use crate::model::builtin::loft::{LoftBuilder, ring, round_section};
use crate::placement::Placement;

pub(super) const LENGTH: f32 = 1.76;
const WHEEL_RADIUS: f32 = 0.34;
const FRONT_HUB: Vec3 = vec3(0.0, WHEEL_RADIUS, LENGTH / 2.0 - WHEEL_RADIUS);
const REAR_HUB: Vec3 = vec3(0.0, WHEEL_RADIUS, -FRONT_HUB.z);
const BOTTOM_BRACKET: Vec3 = vec3(0.0, 0.28, -0.1);
const CRANK_LENGTH: f32 = 0.165;
/// The left grip of the handlebar.
const GRIP: Vec3 = vec3(0.23, 1.04, 0.26);
/// The wheels turn this many times for each turn of the cranks.
const GEAR_RATIO: f32 = 2.0;
/// The clip `Ride` is made for this many metres a second.
const RIDING_SPEED: f32 = 4.5;

/// The bicycle's bones come after the rider's.
const FRAME: usize = BONE_COUNT;
const WHEELS: [usize; 2] = [FRAME + 1, FRAME + 2];
const CRANKS: usize = FRAME + 3;
const PEDALS: [usize; 2] = [FRAME + 4, FRAME + 5];
const BONE_NAMES: [&str; 6] =
    ["frame", "wheel.front", "wheel.rear", "cranks", "pedal.l", "pedal.r"];

pub(super) fn animator(speed: &str) -> Animator {
    // The state is the speed rounded, so the rider stands below 0.5 m/s.
    let riding = Motion::blend(speed, [(RIDING_SPEED, "Ride")]).match_speed();
    Animator::states(speed, [Motion::clip("Stand"), riding]).fade(Duration::from_millis(450))
}

pub(super) fn model() -> Model {
    let (mut builder, mut loft) = (ModelBuilder::new("bicycle"), LoftBuilder::default());
    let skeleton = Skeleton::of(&CYCLIST);
    skeleton.add_bones(&mut builder, 1.0);
    for (name, rest) in BONE_NAMES.into_iter().zip(machine_bones(0.0)) {
        builder.bone(name, None, rest);
    }
    civilian::add_geometry(&mut loft, &CYCLIST, &skeleton);
    frame(&mut loft);
    for (hub, bone) in [FRONT_HUB, REAR_HUB].into_iter().zip(WHEELS) {
        wheel(&mut loft, hub, bone);
    }
    drivetrain(&mut loft);
    loft.add_smooth_parts(&mut builder, civilian::CREASE);

    let clip = |name, seconds, frames, pose: fn(f32) -> BodyPose, turns: f32| {
        let rotating = rotating_bones().chain(WHEELS).chain([CRANKS]);
        baked_clip(name, seconds, frames, (&[HIPS, PEDALS[0], PEDALS[1]], rotating), |share| {
            let angle = TAU * turns * share;
            [&pose(angle).solve(&skeleton)[..], &machine_bones(angle)].concat()
        })
    };
    let seconds = GEAR_RATIO * TAU * WHEEL_RADIUS / RIDING_SPEED;
    builder.clip(clip("Stand", 1.0, 1, standing, 0.0)).clip(clip("Ride", seconds, 36, riding, 1.0));
    builder.build().expect("the built-in bicycle is valid")
}

/// Returns where a pedal is when the cranks have turned by `angle` from the right one being ahead.
fn pedal(sign: f32, angle: f32) -> Vec3 {
    BOTTOM_BRACKET + Quat::from_rotation_x(angle) * vec3(0.125, 0.0, -CRANK_LENGTH) * sign
}

/// Returns the bicycle's own bones, in the order of [`BONE_NAMES`].
fn machine_bones(angle: f32) -> [Placement; 6] {
    let turned = |at: Vec3, angle| Placement::from(at).with_rotation(Quat::from_rotation_x(angle));
    [
        Placement::IDENTITY,
        turned(FRONT_HUB, GEAR_RATIO * angle),
        turned(REAR_HUB, GEAR_RATIO * angle),
        turned(BOTTOM_BRACKET, angle),
        pedal(1.0, angle).into(),
        pedal(-1.0, angle).into(),
    ]
}

fn riding(angle: f32) -> BodyPose {
    let foot = |sign: f32| {
        let angles = (12.0 + 10.0 * sign * angle.cos()) * Vec3::X;
        let position = pedal(sign, angle) + 0.012 * Vec3::Y - euler_rotation(angles) * BALL;
        Foot { ankle: IkTarget { position, angles, pole: vec3(0.0, 0.3, 1.0) }, toes: 0.0 }
    };
    // Each hand lies over its grip with the palm down.
    let arm = |sign: f32| {
        Arm::Holding(IkTarget {
            position: (GRIP + vec3(-0.01, 0.045, -0.085)) * vec3(sign, 1.0, 1.0),
            angles: sign * vec3(0.0, -84.0, 76.0),
            pole: vec3(0.6 * sign, -0.5, -1.0),
        })
    };
    BodyPose {
        hips: vec3(0.0, 1.0, -0.3),
        hips_angles: vec3(12.0, 0.0, -1.5 * angle.sin()),
        chest_angles: vec3(27.0, 1.5 * angle.cos(), 0.0),
        head_angles: 4.0 * Vec3::X,
        arms: SIDES.map(|side| arm(side.sign)),
        feet: SIDES.map(|side| foot(side.sign)),
    }
}

/// The rider waits astride the frame, with the left foot on the ground.
fn standing(angle: f32) -> BodyPose {
    let mut pose = riding(angle);
    pose.hips = vec3(0.03, 0.908, -0.11);
    (pose.hips_angles, pose.chest_angles) = (2.0 * Vec3::X, 5.0 * Vec3::X);
    pose.feet[0].ankle =
        IkTarget { position: vec3(0.22, -BALL.y, -0.1), angles: 10.0 * Vec3::Y, pole: Vec3::Z };
    pose
}

fn frame(loft: &mut LoftBuilder) {
    let seat_tube =
        |height: f32| BOTTOM_BRACKET + (height - BOTTOM_BRACKET.y) * vec3(0.0, 1.0, -0.31);
    let steerer = |height: f32| FRONT_HUB + (height - FRONT_HUB.y) * vec3(0.0, 1.0, -0.36);
    loft.set_space(Affine3A::IDENTITY, FRAME)
        .rod(BOTTOM_BRACKET, seat_tube(0.76), 0.019, PAINT)
        .rod(seat_tube(0.7), steerer(0.86), 0.019, PAINT)
        .rod(BOTTOM_BRACKET, steerer(0.78), 0.023, PAINT)
        .rod(steerer(0.71), steerer(0.9), 0.024, PAINT)
        .rod(seat_tube(0.76), seat_tube(0.89), 0.013, ALLOY)
        .rod(steerer(0.9), steerer(GRIP.y), 0.014, ALLOY)
        .ellipsoid(vec3(0.0, 0.9, -0.335), vec3(0.085, 0.028, 0.085), 8, PLASTIC)
        .ellipsoid(vec3(0.0, 0.9, -0.26), vec3(0.034, 0.022, 0.11), 8, PLASTIC);
    for side in SIDES {
        let [rear, front] = [REAR_HUB, FRONT_HUB].map(|hub| hub.with_x(0.055));
        loft.set_space(side.mirror(), FRAME)
            .rod(BOTTOM_BRACKET.with_x(0.025), rear, 0.011, PAINT)
            .rod(rear, seat_tube(0.7).with_x(0.015), 0.01, PAINT)
            .rod(front, steerer(0.73).with_x(0.03), 0.014, PAINT)
            .rod(steerer(GRIP.y), GRIP.with_x(0.17), 0.012, ALLOY)
            .rod(GRIP.with_x(0.17), GRIP.with_x(0.29), 0.017, PLASTIC);
    }
}

/// Returns a space at `centre` whose Y lies along the axles.
fn across(centre: Vec3) -> Affine3A {
    Affine3A::from_translation(centre) * Affine3A::from_rotation_z(-FRAC_PI_2)
}

fn wheel(loft: &mut LoftBuilder, hub: Vec3, bone: usize) {
    // The rings go once round the cross-section of the tyre and its rim.
    let rings = [
        (0.0, 0.058, ALLOY),
        (-0.016, 0.038, TYRE),
        (-0.017, 0.012, TYRE),
        (0.0, 0.0, TYRE),
        (0.017, 0.012, TYRE),
        (0.016, 0.038, ALLOY),
        (0.0, 0.058, ALLOY),
    ];
    let rings = rings
        .map(|(y, inset, surface)| ring(y, WHEEL_RADIUS - inset, WHEEL_RADIUS - inset, surface));
    loft.set_space(across(hub), bone).tube(&round_section(24), &rings).rod(
        -0.055 * Vec3::Y,
        0.055 * Vec3::Y,
        0.022,
        ALLOY,
    );
    for spoke in round_section(12) {
        let spoke_rings = [0.0, WHEEL_RADIUS - 0.05].map(|y| ring(y, 0.004, 0.004, ALLOY));
        let turn = Affine3A::from_rotation_x(spoke.to_angle());
        loft.set_space(Affine3A::from_translation(hub) * turn, bone)
            .tube(&round_section(3), &spoke_rings);
    }
}

fn drivetrain(loft: &mut LoftBuilder) {
    const CHAIN_X: f32 = -0.045;
    let chainring = [CHAIN_X - 0.003, CHAIN_X + 0.003].map(|y| ring(y, 0.085, 0.085, PLASTIC));
    loft.set_space(across(BOTTOM_BRACKET), CRANKS).capped_tube(&round_section(12), &chainring);
    for (side, bone) in SIDES.into_iter().zip(PEDALS) {
        let (centre, outwards) = (pedal(side.sign, 0.0), side.sign * Vec3::X);
        let run = |centre: Vec3, radius: f32| centre + vec3(CHAIN_X, side.sign * radius, 0.0);
        loft.set_space(Affine3A::IDENTITY, FRAME)
            .rod(run(BOTTOM_BRACKET, 0.082), run(REAR_HUB, 0.035), 0.005, PLASTIC)
            .set_space(Affine3A::IDENTITY, CRANKS)
            .rod(BOTTOM_BRACKET + 0.05 * outwards, centre - 0.055 * outwards, 0.012, ALLOY)
            .set_space(Affine3A::IDENTITY, bone)
            .rod(centre - 0.06 * outwards, centre + 0.05 * outwards, 0.014, PLASTIC);
    }
}
