//! The public description of foot planting: which legs adapt to the terrain.

/// The legs whose feet follow the scene's terrain, by two-bone inverse kinematics (IK).
///
/// Each foot keeps the height above the ground that its clip gives it above a level floor, and
/// tilts with the slope. The body sinks as far as the lowest foot needs. A figure that leaves the
/// ground plays its clips as they are, and so does any figure in a scene with no terrain.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("FootIk", "foot_placement", "Grounder"))]
pub struct Feet {
    /// With `None`, the legs are those of the model's humanoid bone map.
    pub(super) legs: Option<Vec<[String; 3]>>,
    pub(super) weight: Option<String>,
}

impl Feet {
    /// The two legs that [`Model::humanoid`](crate::Model::humanoid) finds.
    pub fn humanoid() -> Self {
        Self { legs: None, weight: None }
    }

    /// Up to four legs, each given as the names of its thigh, its shin and its foot.
    pub fn legs(legs: impl IntoIterator<Item = [impl Into<String>; 3]>) -> Self {
        let legs = legs.into_iter().map(|bones| bones.map(Into::into)).collect();
        Self { legs: Some(legs), weight: None }
    }

    /// Scales the effect by a parameter from 0 to 1, to turn it off while a figure sits or swims.
    pub fn weight(self, parameter: impl Into<String>) -> Self {
        Self { weight: Some(parameter.into()), ..self }
    }
}
