//! How an exit moves its body, and what it makes the body drop.

use std::sync::OnceLock;

use glam::Vec3;
use throng_presentation::writer::{ClipTime, Drops, posed_bounds};
use throng_presentation::{LookId, Model, Scene, SceneError};

use super::exit::Exit;

/// A body lets go of its things after this share of its clip, within these limits in seconds. The
/// crossfade is over by then, so the pose is the clip's alone, whatever the figure did before.
const RELEASE_SHARE: f32 = 0.2;
const RELEASE_LIMITS: [f32; 2] = [0.15, 0.4];

/// When a body falls to the ground and lies along its slope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Falling {
    /// It does so on a terrain, and if it flew, rode or is thrown.
    #[default]
    WhenNeeded,
    Always,
    Never,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ExitFall {
    pub falling: Falling,
    bones: Vec<String>,
    parts: Vec<String>,
}

impl Exit {
    /// Keeps the body where its entity died, even if that is in the air or it is thrown. Use it
    /// for ghosts, for missiles, and for the dead on a wall.
    pub fn stay(mut self) -> Self {
        self.fall.falling = Falling::Never;
        self
    }

    /// Makes the body fall and settle as it would on a [`Terrain`](crate::Terrain), where the scene
    /// has none: onto the ground of [`Bridge::set_ground`](crate::Bridge::set_ground), or else to a height of 0.
    #[doc(alias = "settle")]
    pub fn fall(mut self) -> Self {
        self.fall.falling = Falling::Always;
        self
    }

    /// Makes the body let go of any attachments on these bones, early in the clip. They fall to the
    /// ground beside it, and fade, sink and end with it. A wrong bone is an error at registration.
    ///
    /// ```
    /// use throng::{Attachment, Exit, Model, Prefab, secs};
    ///
    /// let soldier = Prefab::new(Model::soldier())
    ///     .attach(Attachment::new(Model::sword(), "hand.r"))
    ///     .exit(Exit::play("Death").drop_attachments(["hand.r"]).hold(secs(10)).fade(secs(1)));
    /// throng::Bridge::new().prefab("soldier", soldier)?;
    /// # Ok::<(), throng::SceneError>(())
    /// ```
    #[doc(alias("drop weapon", "disarm"))]
    pub fn drop_attachments(mut self, bones: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.fall.bones.extend(bones.into_iter().map(Into::into));
        self
    }

    /// Does the same for those of these parts that the body shows, such as a weapon or a helmet that
    /// is built into its model. A skinned part falls in the shape that it has at rest.
    pub fn drop_parts(mut self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.fall.parts.extend(parts.into_iter().map(Into::into));
        self
    }
}

/// The checked form of [`ExitFall`].
pub(crate) struct CompiledFall {
    pub falling: Falling,
    pub drops: Option<Drops>,
    /// The things are dropped this many seconds after the death.
    pub release: f32,
    final_pose: ClipTime,
    /// This takes skinning the model, which is put off until a body falls.
    final_bounds: OnceLock<[Vec3; 2]>,
}

impl ExitFall {
    /// `clip` has the index of the exit's clip, its speed, and the seconds that it plays for.
    pub fn compile(
        &self,
        model: Option<&Model>,
        clip: Option<(usize, f32, f32)>,
    ) -> Result<CompiledFall, SceneError> {
        let pose_at = |seconds: f32| clip.map(|(clip, speed, _)| (clip, speed * seconds));
        let [least, most] = RELEASE_LIMITS;
        let release = clip.map_or(0.0, |(.., length)| (RELEASE_SHARE * length).clamp(least, most));
        let drops = match model {
            _ if self.bones.is_empty() && self.parts.is_empty() => None,
            Some(model) => Some(Drops::new(model, &self.bones, &self.parts, pose_at(release))?),
            None => {
                let problem = "an exit drops attachments or parts, but its prefab has no model";
                return Err(SceneError::Invalid(problem.to_owned()));
            }
        };
        let final_pose = clip.and_then(|(.., length)| pose_at(length));
        Ok(CompiledFall {
            falling: self.falling,
            drops,
            release,
            final_pose,
            final_bounds: OnceLock::new(),
        })
    }
}

impl CompiledFall {
    /// Gives the corners of the box around a body at the end of the clip. `look` must be the same
    /// in every call, and stands for all of the prefab's.
    pub fn final_bounds(&self, scene: &Scene, look: Option<LookId>) -> [Vec3; 2] {
        let bounds = || look.and_then(|look| posed_bounds(scene, look, self.final_pose));
        *self.final_bounds.get_or_init(|| bounds().unwrap_or_default())
    }
}
