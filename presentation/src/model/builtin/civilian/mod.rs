//! Generates the built-in civilians.
//!
//! [`variants`] describes each one. [`trunk`], [`limbs`], [`head`] and [`hair`] make its mesh, and
//! [`gait`] makes its clips. All of them work at one standard height, and the result is scaled.

mod gait;
mod hair;
mod head;
mod limbs;
pub(super) mod pose;
mod profile;
pub(super) mod skeleton;
mod trunk;
pub(super) mod variants;

use std::sync::OnceLock;

use super::loft::LoftBuilder;
use super::palette::MaterialKind;
use crate::animation::animator::Animator;
use crate::color::Color;
use crate::look::Look;
use crate::model::Model;
use crate::model::build::ModelBuilder;
use gait::GAITS;
use skeleton::Skeleton;
use variants::{CLOTHED, MANNEQUIN, Variant};

/// Edges sharper than this many degrees, such as hems, are not shaded smooth.
pub(super) const CREASE: f32 = 62.0;

/// A built-in person in everyday clothes, or a plain mannequin. It needs no file.
///
/// Its [`look`](Self::look) stands, shuffles, walks, jogs and runs as the parameter
/// [`SPEED`](Self::SPEED) rises, and its feet keep their place on the ground.
///
/// ```
/// use throng_presentation::glam::Vec3;
/// use throng_presentation::{Civilian, Scene};
///
/// let mut scene = Scene::new();
/// let person = scene.spawn_look(Civilian::variant(3).look(), Vec3::ZERO)?;
/// scene.node_mut(person).unwrap().set_parameter(Civilian::SPEED, 1.3)?;
/// # Ok::<(), throng_presentation::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias("pedestrian", "person", "human"))]
pub struct Civilian(usize);

impl Civilian {
    /// How many clothed variants there are.
    pub const VARIANTS: usize = CLOTHED.len();
    /// The animator's parameter: the speed over the ground, in metres a second. For a figure that
    /// you have scaled, divide the speed by the scale.
    pub const SPEED: &'static str = "speed";

    /// One of the clothed variants, whose top garment takes the tint. The index wraps round, so an
    /// agent's id will do.
    pub const fn variant(index: usize) -> Self {
        Self(index % Self::VARIANTS)
    }

    /// A plain figure that takes the tint all over, so that its colour reads from above.
    pub const fn mannequin() -> Self {
        Self(Self::VARIANTS)
    }

    /// The model, which is made on first use and shared from then on. The part `cloth` is white,
    /// ready to be tinted.
    pub fn model(self) -> Model {
        static MODELS: [OnceLock<Model>; Civilian::VARIANTS + 1] = [const { OnceLock::new() }; _];
        MODELS[self.0].get_or_init(|| self.build()).clone()
    }

    /// The model with its [`animator`](Self::animator), and with its `cloth` tinted in its own
    /// [`color`](Self::color). Another tint replaces that colour.
    pub fn look(self) -> Look {
        Look::new(self.model())
            .animator(self.animator())
            .tint_parts([MaterialKind::Cloth.part()])
            .tint(self.color())
    }

    /// A blend of all its clips along [`SPEED`](Self::SPEED), to which you can add cues and layers.
    pub fn animator(self) -> Animator {
        let scale = self.description().scale();
        let gaits = GAITS.iter().map(|gait| (gait.speed * scale, gait.name));
        Animator::blend(Self::SPEED, [(0.0, gait::IDLE)].into_iter().chain(gaits)).match_speed()
    }

    /// The tint that its look starts with.
    pub fn color(self) -> Color {
        Color::hex(self.description().color)
    }

    /// The height of the model in metres, from its soles to the top of its hair.
    pub fn height(self) -> f32 {
        self.model().bounds().1.y
    }

    fn description(self) -> &'static Variant {
        CLOTHED.get(self.0).unwrap_or(&MANNEQUIN)
    }

    fn build(self) -> Model {
        let variant = self.description();
        let (skeleton, scale) = (Skeleton::of(variant), variant.scale());
        let name =
            if variant.is_mannequin() { "mannequin" } else { &format!("civilian {}", self.0) };
        let mut builder = ModelBuilder::new(name);
        skeleton.add_bones(&mut builder, scale);
        let mut loft = LoftBuilder::default();
        add_geometry(&mut loft, variant, &skeleton);
        loft.warp(|position| position * scale);
        loft.add_smooth_parts(&mut builder, CREASE);
        builder.clip(gait::idle(&skeleton, scale));
        for gait in &GAITS {
            builder.clip(gait.clip(&skeleton, scale));
        }
        builder.build().expect("the built-in civilians are valid")
    }
}

/// Adds a whole person at the standard height, in the rest pose.
pub(super) fn add_geometry(loft: &mut LoftBuilder, variant: &Variant, skeleton: &Skeleton) {
    trunk::add_geometry(loft, variant);
    limbs::add_geometry(loft, variant, skeleton);
    head::add_geometry(loft, variant);
    hair::add_geometry(loft, variant);
}
