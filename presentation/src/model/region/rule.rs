//! The expression that defines a region, and its evaluation at a point of a surface.

use glam::Vec2;

use super::color_key::ColorKey;
use crate::error::SceneError;
use crate::model::Model;
use crate::model::material::Texture;
use crate::names::UnknownName;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rule {
    Always(bool),
    Part(String),
    Material(String),
    /// This holds a colour and a tolerance.
    Color(ColorKey, f32),
    Mask(Texture),
    Not(Box<Rule>),
    /// These lists are flat, so a long chain of `and` or of `or` makes no deep tree.
    All(Vec<Rule>),
    Any(Vec<Rule>),
}

/// What a rule can ask about one point.
#[derive(Clone, Copy)]
pub(crate) struct Paint {
    pub color: ColorKey,
    /// This is the colour of the light that the point gives off, if it gives any.
    pub glow: Option<ColorKey>,
    /// Masks are read here, with no further transform.
    pub uv: Vec2,
}

impl Rule {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Always(false), _) | (_, Self::Always(false)) => Self::Always(false),
            (Self::Always(true), rule) | (rule, Self::Always(true)) => rule,
            (Self::All(mut rules), rule) | (rule, Self::All(mut rules)) => {
                rules.push(rule);
                Self::All(rules)
            }
            (one, other) => Self::All(vec![one, other]),
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Always(true), _) | (_, Self::Always(true)) => Self::Always(true),
            (Self::Always(false), rule) | (rule, Self::Always(false)) => rule,
            (Self::Any(mut rules), rule) | (rule, Self::Any(mut rules)) => {
                rules.push(rule);
                Self::Any(rules)
            }
            (one, other) => Self::Any(vec![one, other]),
        }
    }

    pub fn inverse(self) -> Self {
        match self {
            Self::Always(holds) => Self::Always(!holds),
            Self::Not(rule) => *rule,
            rule => Self::Not(Box::new(rule)),
        }
    }

    /// Refuses names that the model lacks, and numbers that are out of range.
    pub fn check(&self, model: &Model) -> Result<(), SceneError> {
        let materials = || model.materials().map(|material| material.name());
        match self {
            Self::Part(name) if !model.parts().any(|part| part == name) => {
                Err(UnknownName::new(model.name(), "part", name, model.parts()).into())
            }
            Self::Material(name) if !materials().any(|material| material == name) => {
                Err(UnknownName::new(model.name(), "material", name, materials()).into())
            }
            Self::Color(key, tolerance)
                if !(key.is_finite() && tolerance.is_finite() && *tolerance > 0.0) =>
            {
                Err(SceneError::Invalid(format!(
                    "a region of {} needs a finite colour, and a tolerance above 0",
                    model.name()
                )))
            }
            Self::Mask(mask) if !mask.transform.is_finite() => Err(SceneError::Invalid(format!(
                "the transform of a mask of {} holds NaN or infinity",
                model.name()
            ))),
            _ => self.operands().iter().try_for_each(|rule| rule.check(model)),
        }
    }

    /// Returns what is left of the rule on one part and material. It names neither any more.
    pub fn on_primitive(&self, part: &str, material: &str) -> Self {
        let operands = self.operands().iter().map(|rule| rule.on_primitive(part, material));
        match self {
            Self::Part(name) => Self::Always(name == part),
            Self::Material(name) => Self::Always(name == material),
            Self::Not(rule) => rule.on_primitive(part, material).inverse(),
            Self::All(_) => operands.fold(Self::Always(true), Self::and),
            Self::Any(_) => operands.fold(Self::Always(false), Self::or),
            Self::Always(_) | Self::Color(..) | Self::Mask(_) => self.clone(),
        }
    }

    /// Returns the mask with the most pixels, if the rule reads any.
    pub fn largest_mask(&self) -> Option<&Texture> {
        match self {
            Self::Mask(mask) => Some(mask),
            _ => self
                .operands()
                .iter()
                .filter_map(Self::largest_mask)
                .max_by_key(|it| it.image.len()),
        }
    }

    /// Returns how far a point is in the region, from 0 to 1. The rule must come from
    /// [`on_primitive`](Self::on_primitive).
    pub fn weight(&self, paint: &Paint) -> f32 {
        let operands = self.operands().iter().map(|rule| rule.weight(paint));
        match self {
            Self::Always(holds) => f32::from(u8::from(*holds)),
            Self::Part(_) | Self::Material(_) => 0.0,
            Self::Color(key, tolerance) => {
                let colors = [paint.color].into_iter().chain(paint.glow);
                colors.map(|color| key.matches(color, *tolerance)).fold(0.0, f32::max)
            }
            Self::Mask(mask) => {
                let [red, _, _, alpha] = mask.texel(paint.uv).map(f32::from);
                red * alpha / (255.0 * 255.0)
            }
            Self::Not(rule) => 1.0 - rule.weight(paint),
            Self::All(_) => operands.fold(1.0, f32::min),
            Self::Any(_) => operands.fold(0.0, f32::max),
        }
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Not(rule) => std::slice::from_ref(rule),
            Self::All(rules) | Self::Any(rules) => rules,
            _ => &[],
        }
    }
}
