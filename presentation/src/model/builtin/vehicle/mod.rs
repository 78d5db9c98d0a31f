//! Generates the built-in vehicles.
//!
//! [`car`] and [`heavy`] model motor vehicles from the pieces in [`bodywork`] and [`wheel`], and
//! [`bicycle`] seats a civilian on a bicycle.

mod bicycle;
mod bodywork;
mod car;
mod heavy;
mod wheel;

use std::sync::OnceLock;

use glam::Vec3;

use super::civilian::Civilian;
use super::loft::LoftBuilder;
use super::palette::MaterialKind;
use crate::animation::animator::Animator;
use crate::color::Color;
use crate::look::Look;
use crate::model::Model;
use crate::model::build::ModelBuilder;
use wheel::Axles;

/// Edges of bodywork that are sharper than this many degrees are not shaded smooth.
const CREASE: f32 = 40.0;

/// A built-in vehicle of real size. It faces +Z, with its origin on the ground under its centre.
///
/// Its [`look`](Self::look) takes the tint on the part `paint`, and rolls its wheels at the
/// parameter [`SPEED`](Self::SPEED).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Vehicle {
    /// A hatchback, 4.3 m long.
    Car,
    /// A city bus, 12 m long.
    Bus,
    /// A bicycle, 1.76 m long. Its rider pedals, and puts a foot down below 0.5 m/s. The tint also
    /// colours the rider's top and helmet.
    #[doc(alias = "cyclist")]
    Bicycle,
    /// A box lorry, 7.1 m long.
    #[doc(alias = "truck")]
    Lorry,
}

impl Vehicle {
    /// The animator's parameter: the speed over the ground, in metres a second.
    pub const SPEED: &'static str = Civilian::SPEED;

    /// The model, which is made on first use and shared from then on. Its paint is white, ready to
    /// be tinted.
    pub fn model(self) -> Model {
        static MODELS: [OnceLock<Model>; 4] = [const { OnceLock::new() }; _];
        let build = || match self {
            Self::Car => motor_vehicle("car", &car::AXLES, car::add_geometry),
            Self::Bus => motor_vehicle("bus", &heavy::BUS_AXLES, heavy::add_bus),
            Self::Bicycle => bicycle::model(),
            Self::Lorry => motor_vehicle("lorry", &heavy::LORRY_AXLES, heavy::add_lorry),
        };
        MODELS[self as usize].get_or_init(build).clone()
    }

    /// The model with its animator, and with its paint tinted in its own [`color`](Self::color).
    /// Another tint replaces that colour.
    pub fn look(self) -> Look {
        let [paint, cloth] = [MaterialKind::Paint, MaterialKind::Cloth].map(MaterialKind::part);
        let look = Look::new(self.model()).tint(self.color());
        if self == Self::Bicycle {
            return look.animator(bicycle::animator(Self::SPEED)).tint_parts([paint, cloth]);
        }
        let rolling = Animator::blend(Self::SPEED, [(wheel::CLIP_SPEED, wheel::CLIP)]);
        look.animator(rolling.match_speed()).tint_parts([paint])
    }

    /// The tint that its look starts with.
    pub fn color(self) -> Color {
        Color::hex(match self {
            Self::Car => 0x5583b5,
            Self::Bus => 0xcf4f43,
            Self::Bicycle => 0x3f9a8c,
            Self::Lorry => 0xe0b04a,
        })
    }

    /// The length in metres.
    pub fn length(self) -> f32 {
        match self {
            Self::Car => car::LENGTH,
            Self::Bus => heavy::BUS_LENGTH,
            Self::Bicycle => bicycle::LENGTH,
            Self::Lorry => heavy::LORRY_LENGTH,
        }
    }
}

fn motor_vehicle(name: &str, axles: &Axles, add_body: fn(&mut LoftBuilder)) -> Model {
    let (mut builder, mut loft) = (ModelBuilder::new(name), LoftBuilder::default());
    let body = builder.bone("body", None, Vec3::ZERO);
    add_body(&mut loft);
    axles.add_wheels(&mut builder, &mut loft, body);
    loft.add_smooth_parts(&mut builder, CREASE);
    builder.build().expect("the built-in vehicles are valid")
}
