//! Teaches the built-in soldier to sit on a horse, by lending him a clip that is made in code.

use std::f32::consts::TAU;

use throng::glam::Quat;
use throng::{
    Animator, Attachment, ClipBuilder, Color, Exit, Keys, Model, ModelBuilder, ModelError, OneShot,
    Prefab, secs,
};

/// He sits this many metres above his origin. The clip leaves his hips at their standing height, so
/// that his death starts from where he is.
pub const SEAT_HEIGHT: f32 = 0.8;

pub fn prefab() -> Result<Prefab, ModelError> {
    let swing = OneShot::new("Attack").layered();
    let death =
        |clip| Exit::play(clip).drop_attachments(["hand.r", "hand.l"]).hold(secs(20)).fade(secs(2));
    Ok(Prefab::new(Model::soldier().with_clips_from(&riding()?)?)
        .animator(Animator::clip("Ride").layer("spine").on_cue("swing", swing))
        .attach(Attachment::new(Model::sword(), "hand.r"))
        .attach(Attachment::new(Model::shield(), "hand.l").tint_parts(["cloth"]))
        .tint_parts(["cloth"])
        .pick_tint([0xc9302c, 0x2f62d0, 0xf2b92c].map(Color::hex))
        .exit(death("Death"))
        .exit(death("Death2")))
}

/// Returns the soldier's skeleton with the clip "Ride".
fn riding() -> Result<Model, ModelError> {
    let (mut skeleton, mut ride) = (ModelBuilder::new("riding"), ClipBuilder::new("Ride"));
    for bone in Model::soldier().bones() {
        let index = skeleton.bone(bone.name(), bone.parent(), bone.rest());
        let (limb, side) = bone.name().split_once('.').unwrap_or((bone.name(), "l"));
        // These are the radians that a bone turns outwards and backwards, and that it sways.
        let (out, back, sway) = match limb {
            "spine" => (0.0, 0.14, 0.04),
            "head" => (0.0, -0.12, -0.04),
            "thigh" => (0.75, -0.8, 0.0),
            "shin" => (-0.4, 1.1, 0.04),
            "foot" => (0.0, -0.35, 0.0),
            "upperarm" => (0.3, -0.35, 0.06),
            "forearm" => (-0.1, -1.1, 0.06),
            _ => continue,
        };
        let out = Quat::from_rotation_z(if side == "l" { out } else { -out });
        let key = |phase: f32| {
            (1.2 * phase, out * Quat::from_rotation_x(back + sway * (TAU * phase).sin()))
        };
        ride = ride.rotation(index, Keys::linear((0..=8).map(|step| key(step as f32 / 8.0))));
    }
    skeleton.clip(ride);
    skeleton.build()
}
