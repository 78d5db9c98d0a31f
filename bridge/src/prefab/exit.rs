//! What a companion does after its entity has died.

use std::time::Duration;

use throng_presentation::{LookId, Model, Play, Scene, SceneError};

use super::effect::{CompiledEffect, Effect};
use super::exit_fall::{CompiledFall, ExitFall};
use super::exit_shader::ExitShading;

const CLIP_CROSSFADE: Duration = Duration::from_millis(100);

/// What a companion does after its entity has died: it plays a clip, is held, fades or sinks, and is destroyed.
///
/// Every stage is timed on the presentation clock from the tick of death, whatever the companion
/// really plays, so nothing that is done to the body can keep it from ending.
///
/// The body also falls to the ground and lies along its slope if the scene has a
/// [`Terrain`](crate::Terrain), and if it flew, rode or is [thrown](throng_sim::World::throw).
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "death animation", alias = "corpse", alias = "despawn")]
pub struct Exit {
    clip: Option<String>,
    speed: f32,
    limit: Duration,
    hold: Duration,
    by_hand: bool,
    fade: Duration,
    sink: Option<(f32, Duration)>,
    effect: Option<Effect>,
    pub(super) shading: ExitShading,
    pub(super) fall: ExitFall,
}

impl Exit {
    /// An exit with no clip. The companion goes on with what it was playing through any hold and fade.
    pub fn new() -> Self {
        let (limit, zero) = (Duration::from_secs(30), Duration::ZERO);
        Self {
            clip: None,
            speed: 1.0,
            limit,
            hold: zero,
            by_hand: false,
            fade: zero,
            sink: None,
            effect: None,
            shading: ExitShading::default(),
            fall: ExitFall::default(),
        }
    }

    /// Plays a clip once, and keeps its last pose.
    pub fn play(clip: impl Into<String>) -> Self {
        Self { clip: Some(clip.into()), ..Self::new() }
    }

    /// Leaves the body to you: find it in [`Bridge::deaths`](crate::Bridge::deaths), move and animate
    /// it, and destroy its node. If you have not after `limit`, the bridge does, with a warning.
    pub fn by_hand(limit: Duration) -> Self {
        Self { hold: limit, by_hand: true, ..Self::new() }.stay()
    }

    /// Plays the clip this many times as fast.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The longest that the clip may take: 30 s by default.
    pub fn limit(self, limit: Duration) -> Self {
        Self { limit, ..self }
    }

    /// Keeps the body this long after the clip.
    pub fn hold(self, hold: Duration) -> Self {
        Self { hold, ..self }
    }

    /// Keeps the body until newer ones take its place under [`Prefab::body_cap`](crate::Prefab::body_cap).
    pub fn hold_until_replaced(self) -> Self {
        self.hold(Duration::MAX)
    }

    /// Fades the body out after the clip and the hold.
    pub fn fade(self, fade: Duration) -> Self {
        Self { fade, ..self }
    }

    /// Lowers the body by `metres` after the clip and the hold. It can fade and sink together.
    pub fn sink(self, metres: f32, duration: Duration) -> Self {
        Self { sink: Some((metres, duration)), ..self }
    }

    /// Starts an effect at the moment of death.
    pub fn effect(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }

    pub(crate) fn compile(
        &self,
        scene: &mut Scene,
        model: Option<&Model>,
        capped: bool,
        looks: &mut Vec<LookId>,
    ) -> Result<CompiledExit, SceneError> {
        let invalid = |problem: &str| Err(SceneError::Invalid(problem.to_owned()));
        if self.hold == Duration::MAX && !capped {
            return invalid(
                "an exit holds bodies until they are replaced, so its prefab needs a body_cap",
            );
        }
        if !(self.speed.is_finite() && self.speed >= 0.0)
            || self.sink.is_some_and(|(metres, _)| !metres.is_finite())
        {
            return invalid("an exit's speed must be 0 or more, and its depth finite");
        }
        self.shading.check(model.is_some())?;
        let (play, clip_seconds) = match (&self.clip, model) {
            (None, _) => (None, 0.0),
            (Some(_), None) => return invalid("an exit plays a clip, but its prefab has no model"),
            (Some(name), Some(model)) => {
                let clip = model.clip_index(name)?;
                let seconds = model.clips().nth(clip).map_or(0.0, |clip| clip.seconds());
                (
                    Some(Play::index(clip).once().speed(self.speed).fade(CLIP_CROSSFADE).alone()),
                    f64::from(seconds),
                )
            }
        };
        let clip_end = if clip_seconds > 0.0 {
            (clip_seconds / f64::from(self.speed)).min(self.limit.as_secs_f64())
        } else {
            0.0
        };
        let clip = self.clip.as_ref().zip(model).and_then(|(name, it)| it.clip_index(name).ok());
        let (sink_depth, sink_duration) = self.sink.unwrap_or_default();
        Ok(CompiledExit {
            play,
            clip_end,
            hold_end: clip_end + self.hold.as_secs_f64(),
            fade_duration: self.fade.as_secs_f64(),
            sink_duration: sink_duration.as_secs_f64(),
            sink_depth,
            by_hand: self.by_hand,
            speed: self.speed,
            fall: self.fall.compile(model, clip.map(|clip| (clip, self.speed, clip_end as f32)))?,
            shading: self.shading.clone(),
            effect: self.effect.as_ref().map(|effect| effect.compile(scene, looks)).transpose()?,
        })
    }
}

impl Default for Exit {
    fn default() -> Self {
        Self::new()
    }
}

/// An exit whose names have been checked. Its times are in seconds.
pub(crate) struct CompiledExit {
    pub play: Option<Play<'static>>,
    /// The clip ends this long after the death.
    pub clip_end: f64,
    /// The hold ends this long after the death.
    pub hold_end: f64,
    pub fade_duration: f64,
    pub sink_duration: f64,
    pub sink_depth: f32,
    pub by_hand: bool,
    /// The clip plays this many times as fast.
    pub speed: f32,
    pub fall: CompiledFall,
    pub shading: ExitShading,
    pub effect: Option<CompiledEffect>,
}

impl CompiledExit {
    /// The seconds that it takes after the hold.
    #[inline]
    pub fn last_stage(&self) -> f64 {
        self.fade_duration.max(self.sink_duration).max(self.shading.duration())
    }

    /// Whether it holds its bodies until they are replaced.
    pub fn is_endless(&self) -> bool {
        self.hold_end >= Duration::MAX.as_secs_f64()
    }

    /// The seconds that it takes, apart from a hold that is endless.
    pub fn timed_length(&self) -> f64 {
        self.last_stage() + if self.is_endless() { self.clip_end } else { self.hold_end }
    }
}
