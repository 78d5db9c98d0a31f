//! Generates the built-in civilians.

use crate::animation::animator::Animator;
use crate::color::Color;
use crate::look::Look;
use crate::model::Model;

/// A built-in person in everyday clothes, or a plain mannequin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Civilian(usize);

impl Civilian {
    /// How many clothed variants there are.
    pub const VARIANTS: usize = 12;
    /// The animator's parameter: the speed over the ground, in metres a second.
    pub const SPEED: &'static str = "speed";

    /// One of the clothed variants. The index wraps round, so any number will do.
    pub const fn variant(index: usize) -> Self {
        Self(index % Self::VARIANTS)
    }

    /// A plain figure that takes the tint all over.
    pub const fn mannequin() -> Self {
        Self(Self::VARIANTS)
    }

    /// The model, which is made on first use and shared from then on.
    pub fn model(self) -> Model {
        Model::soldier()
    }

    /// The model with its animator, its tinted parts and its own colour as the tint.
    pub fn look(self) -> Look {
        let stops = [(0.0, "Idle"), (1.5, "Walk"), (4.0, "Run")];
        let animator = Animator::blend(Self::SPEED, stops).match_speed();
        Look::new(self.model()).animator(animator).tint_parts(["cloth"]).tint(self.color())
    }

    /// The tint that the look starts with.
    pub fn color(self) -> Color {
        Color::hex(0x4f7cac)
    }

    /// The height in metres.
    pub fn height(self) -> f32 {
        self.model().bounds().1.y
    }
}
