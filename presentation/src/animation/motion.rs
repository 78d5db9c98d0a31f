//! The public description of what a figure can hold: a clip, or a blend in one or two dimensions.

use glam::Vec2;

/// Something that a figure can keep playing: a clip, or a blend of clips along a parameter.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "AnimationState", alias = "BlendTree")]
pub struct Motion {
    pub(super) source: Source,
    pub(super) speed: f32,
    /// Whether the values of a blend's stops are still to be measured from their clips.
    pub(super) needs_measuring: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Clip { name: String, looping: bool },
    Blend { parameter: String, stops: Vec<(f32, String)>, match_speed: bool },
    Blend2d { input: Input2d, points: Vec<(Vec2, String)>, match_speed: bool },
}

/// What drives a two-dimensional blend.
#[derive(Clone, Debug)]
pub(super) enum Input2d {
    Parameters([String; 2]),
    Velocity(String),
}

impl Motion {
    /// Loops a clip.
    pub fn clip(name: impl Into<String>) -> Self {
        Self::of(Source::Clip { name: name.into(), looping: true })
    }

    /// Plays a clip from its start and holds its last pose.
    pub fn once(name: impl Into<String>) -> Self {
        Self::of(Source::Clip { name: name.into(), looping: false })
    }

    /// Loops the two clips whose values lie on either side of a parameter, mixed and with their phases in step.
    #[doc(alias = "blend_tree", alias = "blend_space")]
    pub fn blend(
        parameter: impl Into<String>,
        stops: impl IntoIterator<Item = (f32, impl Into<String>)>,
    ) -> Self {
        let stops = stops.into_iter().map(|(value, clip)| (value, clip.into())).collect();
        Self::of(Source::Blend { parameter: parameter.into(), stops, match_speed: false })
    }

    /// Blends gaits by ground speed, as [`match_speed`](Self::match_speed) does, with no numbers to
    /// give. Each clip's stop is its [measured speed](crate::Model::root_motion), at the size that
    /// the look shows the model. The clips must play in place.
    #[doc(alias = "locomotion")]
    pub fn gaits(
        parameter: impl Into<String>,
        clips: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let stops = clips.into_iter().map(|clip| (0.0, clip));
        Self { needs_measuring: true, ..Self::blend(parameter, stops).match_speed() }
    }

    /// Loops the clips whose points lie around the values of two parameters, mixed and with their
    /// phases in step. At most three play at once. A value outside the points takes the nearest mix.
    ///
    /// Clips that have markers of one name are shifted so that those fall together, so the clips
    /// need not start on the same foot.
    #[doc(alias("blend_space_2d", "BlendSpace2D", "freeform"))]
    pub fn blend_2d(
        x: impl Into<String>,
        y: impl Into<String>,
        points: impl IntoIterator<Item = (impl Into<Vec2>, impl Into<String>)>,
    ) -> Self {
        Self::of_points(Input2d::Parameters([x.into(), y.into()]), points)
    }

    /// A [`blend_2d`](Self::blend_2d) for strafing and backing, which follows a vector parameter
    /// that holds the figure's velocity in the world. Each point is the speed to the right and the
    /// speed forwards that its clip was made for, and playback [matches](Self::match_speed) the speed.
    ///
    /// The two directions on either side of the velocity are mixed by their angles, and the clips of
    /// each by speed. So a slow clip for backing does not weigh down a fast strafe.
    #[doc(alias = "strafe")]
    pub fn directional(
        velocity: impl Into<String>,
        points: impl IntoIterator<Item = (impl Into<Vec2>, impl Into<String>)>,
    ) -> Self {
        Self::of_points(Input2d::Velocity(velocity.into()), points).match_speed()
    }

    /// A [`directional`](Self::directional) blend with no numbers to give. Each clip's point is its
    /// [measured velocity](crate::RootMotion::ground_velocity). The clips must play in place.
    pub fn directional_gaits(
        velocity: impl Into<String>,
        clips: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let points = clips.into_iter().map(|clip| (Vec2::ZERO, clip));
        Self { needs_measuring: true, ..Self::directional(velocity, points) }
    }

    fn of_points(
        input: Input2d,
        points: impl IntoIterator<Item = (impl Into<Vec2>, impl Into<String>)>,
    ) -> Self {
        let points = points.into_iter().map(|(point, clip)| (point.into(), clip.into())).collect();
        Self::of(Source::Blend2d { input, points, match_speed: false })
    }

    fn of(source: Source) -> Self {
        Self { source, speed: 1.0, needs_measuring: false }
    }

    /// Takes a blend's parameter as ground speed, and each stop's value as the speed that its clip
    /// was made for. Playback then follows the parameter, past the last stop too, so that feet do
    /// not slide. A clip at 0 keeps its own pace. It does nothing to a single clip.
    ///
    /// The stops are for a node of scale 1. One of scale 2 reaches each at twice the speed.
    pub fn match_speed(mut self) -> Self {
        if let Source::Blend { match_speed, .. } | Source::Blend2d { match_speed, .. } =
            &mut self.source
        {
            *match_speed = true;
        }
        self
    }

    /// Plays this many times as fast.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

impl From<&str> for Motion {
    fn from(clip: &str) -> Self {
        Self::clip(clip)
    }
}
