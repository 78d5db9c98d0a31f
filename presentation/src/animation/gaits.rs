//! Gives the stops of a blend of gaits their values, from the ground speeds of their clips.

use glam::{Affine3A, Vec2, Vec3, vec2};

use super::animator::Animator;
use super::motion::Source;
use crate::error::SceneError;
use crate::model::Model;
use crate::model::root_motion::path::RootMotion;

impl Animator {
    /// Returns this animator with its gaits measured on `model`, which `base` places in its node.
    pub(crate) fn with_gaits_measured(
        mut self,
        model: &Model,
        base: &Affine3A,
    ) -> Result<Self, SceneError> {
        let motions = self.base.motions.iter_mut().chain(&mut self.layer.motions).flatten();
        for motion in motions.filter(|motion| motion.needs_measuring) {
            match &mut motion.source {
                Source::Clip { .. } => {}
                Source::Blend { stops, .. } => {
                    let scale = base.transform_vector3(Vec3::Z).length();
                    measure(model, stops, 0.0, "blend", |motion| scale * motion.ground_speed())?;
                }
                Source::Blend2d { points, .. } => {
                    measure(model, points, Vec2::ZERO, "directional", |motion| {
                        let velocity = base.transform_vector3(motion.ground_velocity());
                        vec2(-velocity.x, velocity.z)
                    })?;
                }
            }
        }
        Ok(self)
    }
}

/// Gives each stop its value. `by_hand` names the constructor that takes such values.
fn measure<T: PartialEq>(
    model: &Model,
    stops: &mut [(T, String)],
    still: T,
    by_hand: &str,
    value_of: impl Fn(&RootMotion) -> T,
) -> Result<(), SceneError> {
    for (value, name) in stops.iter_mut() {
        let clip = model.clip_index(name)?;
        let root_motion = model.root_motion(clip);
        if root_motion.travels() && !model.is_held_in_place(clip) {
            return Err(SceneError::Invalid(format!(
                "{}: the gait {name:?} travels, so a figure would run ahead of its node; \
                 call Model::with_clips_in_place first",
                model.name()
            )));
        }
        *value = value_of(&root_motion);
    }
    let mut standing = stops.iter().filter(|stop| stop.0 == still).map(|stop| &stop.1);
    if let (Some(first), Some(second)) = (standing.next(), standing.next()) {
        return Err(SceneError::Invalid(format!(
            "{}: the feet stand still in both {first:?} and {second:?}; give the speeds \
             yourself with Motion::{by_hand}",
            model.name()
        )));
    }
    Ok(())
}
