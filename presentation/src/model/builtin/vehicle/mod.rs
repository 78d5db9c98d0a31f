//! Generates the built-in vehicles.

use glam::{Vec3, vec3};

use crate::animation::animator::Animator;
use crate::color::Color;
use crate::look::Look;
use crate::model::Model;
use crate::model::build::ModelBuilder;
use crate::model::build::clip::ClipBuilder;
use crate::model::build::mesh::Mesh;

/// A built-in vehicle. It faces +Z, with its origin on the ground under its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Vehicle {
    /// A hatchback.
    Car,
    /// A city bus.
    Bus,
    /// A bicycle with its rider.
    Bicycle,
    /// A box lorry.
    Lorry,
}

impl Vehicle {
    /// The animator's parameter: the speed over the ground, in metres a second.
    pub const SPEED: &'static str = "speed";

    /// The model.
    pub fn model(self) -> Model {
        let mut builder = ModelBuilder::new("vehicle");
        let (root, size) = (builder.bone("body", None, Vec3::ZERO), self.size());
        builder.part(
            "paint",
            root,
            Mesh::cuboid(size).placed(0.5 * size.y * Vec3::Y),
            Color::WHITE,
        );
        builder.clip(ClipBuilder::new("Drive"));
        builder.build().expect("the built-in vehicles are valid")
    }

    /// The model with its animator and its tinted parts.
    pub fn look(self) -> Look {
        let animator = Animator::blend(Self::SPEED, [(1.0, "Drive")]).match_speed();
        Look::new(self.model()).animator(animator).tint_parts(["paint"])
    }

    /// The length in metres.
    pub fn length(self) -> f32 {
        self.size().z
    }

    fn size(self) -> Vec3 {
        match self {
            Self::Car => vec3(1.8, 1.45, 4.3),
            Self::Bus => vec3(2.5, 3.1, 12.0),
            Self::Bicycle => vec3(0.6, 1.7, 1.75),
            Self::Lorry => vec3(2.4, 3.3, 7.1),
        }
    }
}
