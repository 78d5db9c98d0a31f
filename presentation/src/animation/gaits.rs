//! Gives the stops of a blend of gaits their values, from the ground speeds of their clips.

use super::animator::{Animator, Source};
use crate::error::SceneError;
use crate::model::Model;

impl Animator {
    /// Returns this animator with its gaits measured on `model`, which is shown at `scale`.
    pub(crate) fn with_gaits_measured(
        mut self,
        model: &Model,
        scale: f32,
    ) -> Result<Self, SceneError> {
        let motions = self.base.motions.iter_mut().chain(&mut self.layer.motions).flatten();
        for motion in motions.filter(|motion| motion.needs_measuring) {
            let Source::Blend { stops, .. } = &mut motion.source else { continue };
            for (speed, name) in stops.iter_mut() {
                let clip = model.clip_index(name)?;
                let root_motion = model.root_motion(clip);
                if root_motion.travels() && !model.is_held_in_place(clip) {
                    return Err(SceneError::Invalid(format!(
                        "{}: the gait {name:?} travels, so a figure would run ahead of its node; \
                         call Model::with_clips_in_place first",
                        model.name()
                    )));
                }
                *speed = scale * root_motion.ground_speed();
            }
            let mut standing = stops.iter().filter(|stop| stop.0 == 0.0).map(|stop| &stop.1);
            if let (Some(first), Some(second)) = (standing.next(), standing.next()) {
                return Err(SceneError::Invalid(format!(
                    "{}: the feet stand still in both {first:?} and {second:?}; give the speeds \
                     yourself with Motion::blend",
                    model.name()
                )));
            }
        }
        Ok(self)
    }
}
