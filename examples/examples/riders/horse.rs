//! Makes a horse of simple shapes, with the clips "Gallop" and "Death".

use std::f32::consts::{FRAC_PI_2, TAU};

use throng::glam::{Quat, Vec3, vec3};
use throng::{ClipBuilder, Color, Keys, Mesh, Model, ModelBuilder, ModelError, Placement};

/// The top of the saddle is this many metres above the bone "back".
pub const SADDLE_HEIGHT: f32 = 0.35;
const BACK: Vec3 = vec3(0.0, 1.17, 0.0);
const STRIDE_SECONDS: f32 = 0.55;

pub fn coats() -> [Color; 5] {
    [0x8a5230, 0x6b3d22, 0x3a2c26, 0xd9d2c4, 0xb98a52].map(Color::hex)
}

/// Returns a capsule between two points, narrowed from side to side.
fn limb(from: Vec3, to: Vec3, radius: f32) -> Mesh {
    let along = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
    let placement = Placement::from(from.midpoint(to)).with_rotation(along);
    let capsule = Mesh::capsule(radius, from.distance(to) + 2.0 * radius);
    capsule.placed(Placement { scale: vec3(0.82, 1.0, 1.0), ..placement })
}

/// Samples one stride. `value` is given the angle of its phase.
fn stride<T>(value: impl Fn(f32) -> T) -> Keys<T> {
    let phases = (0..=16).map(|step| step as f32 / 16.0);
    Keys::linear(phases.map(|phase| (STRIDE_SECONDS * phase, value(TAU * phase))))
}

pub fn model() -> Result<Model, ModelError> {
    let (coat, dark, leather) = (Color::WHITE, Color::hex(0x241c18), Color::hex(0x5a3820));
    let (at, pitch) = (|y, z| vec3(0.0, y, z), Quat::from_rotation_x);
    let mut horse = ModelBuilder::new("horse");
    let back = horse.bone("back", None, BACK);
    let neck = horse.bone("neck", Some(back), at(0.1, 0.55));
    let tail = horse.bone("tail", Some(back), at(0.22, -0.8));
    horse
        .part("coat", back, limb(at(0.0, -0.35), at(-0.01, 0.4), 0.31), coat)
        .part("coat", back, limb(at(0.04, -0.55), at(0.03, -0.45), 0.31), coat)
        .part("blanket", back, limb(at(0.04, -0.06), at(0.04, 0.06), 0.305), Color::hex(0x7a1f24))
        .part("saddle", back, limb(at(0.27, -0.16), at(0.27, 0.16), 0.11), leather)
        .part("coat", neck, limb(at(0.0, 0.0), at(0.25, 0.22), 0.22), coat)
        .part("coat", neck, limb(at(0.2, 0.2), at(0.55, 0.43), 0.145), coat)
        .part("coat", neck, limb(at(0.57, 0.5), at(0.48, 0.62), 0.13), coat)
        .part("coat", neck, limb(at(0.48, 0.64), at(0.33, 0.84), 0.088), coat)
        .part("mane", neck, limb(at(0.2, -0.06), at(0.68, 0.37), 0.065), dark)
        .part("mane", tail, limb(at(0.0, 0.0), at(-0.2, -0.5), 0.065), dark);
    for side in [-1.0, 1.0] {
        horse.part(
            "coat",
            neck,
            Mesh::cone(0.04, 0.15).placed(vec3(0.06 * side, 0.74, 0.47)),
            coat,
        );
        horse.part("eye", neck, Mesh::cube(0.035).placed(vec3(0.095 * side, 0.56, 0.61)), dark);
    }

    let mut gallop = ClipBuilder::new("Gallop")
        .translation(back, stride(|turn| BACK + Vec3::Y * (0.06 * (turn - 0.6).cos() - 0.04)))
        .rotation(back, stride(|turn| pitch(-0.07 * turn.sin())))
        .rotation(neck, stride(|turn| pitch(0.2 - 0.14 * turn.sin())))
        .rotation(tail, stride(|turn| pitch(0.1 + 0.2 * turn.cos())));
    let fall = |x, y| vec3(x, y, 0.0);
    let mut death = ClipBuilder::new("Death")
        .translation(
            back,
            Keys::linear([(0.0, BACK), (0.35, fall(0.0, 0.75)), (0.8, fall(-0.15, 0.26))]),
        )
        .rotation(
            back,
            Keys::linear([
                (0.0, Quat::IDENTITY),
                (0.35, pitch(0.3)),
                (0.8, Quat::from_rotation_z(FRAC_PI_2)),
            ]),
        )
        .rotation(
            neck,
            Keys::linear([(0.0, pitch(-0.2)), (1.0, pitch(0.6) * Quat::from_rotation_z(0.2))]),
        );
    // The hooves land one after another, the hind ones first.
    for (x, z, delay) in
        [(0.15, -0.55, 0.1), (-0.15, -0.55, 0.22), (0.15, 0.48, 0.48), (-0.15, 0.48, 0.6)]
    {
        let upper = horse.bone(&format!("leg {x} {z}"), Some(back), vec3(x, -0.1, z));
        let lower = horse.bone(&format!("cannon {x} {z}"), Some(upper), at(-0.55, 0.0));
        horse
            .part("coat", upper, limb(at(0.02, 0.0), at(-0.2, 0.0), 0.135), coat)
            .part("coat", upper, limb(at(-0.2, 0.0), at(-0.52, 0.0), 0.078), coat)
            .part("coat", lower, limb(at(0.0, 0.0), at(-0.42, 0.0), 0.054), coat)
            .part("hoof", lower, Mesh::cylinder(0.062, 0.08).placed(at(-0.48, 0.01)), dark);
        // A leg is straight while it sweeps back over the ground, and folds as it comes forward.
        let phase = move |turn: f32| turn - TAU * delay;
        let fold = move |turn: f32| (-phase(turn).cos()).max(0.0);
        gallop = gallop
            .rotation(upper, stride(|turn| pitch(0.62 * phase(turn).sin() - 0.45 * fold(turn))))
            .rotation(lower, stride(|turn| pitch(1.5 * fold(turn))));
        let limp = Quat::from_rotation_z(-0.1 - x) * pitch(-0.4 - 2.0 * x);
        death = death
            .rotation(
                upper,
                Keys::linear([(0.0, Quat::IDENTITY), (0.35, pitch(-0.9)), (1.0, limp)]),
            )
            .rotation(
                lower,
                Keys::linear([(0.0, Quat::IDENTITY), (0.35, pitch(1.8)), (1.0, pitch(0.7))]),
            );
    }
    horse.clip(gallop).clip(death);
    horse.build()
}
