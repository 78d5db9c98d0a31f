//! One step of the scene's clock, and the animation events that it raises.

use std::sync::Arc;

use super::Scene;
use super::graph::NodeId;
use crate::instances::layout::Style;

/// A playing clip passed one of its animator's markers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "AnimationEvent", alias = "AnimNotify")]
pub struct MarkerEvent {
    /// This is the figure whose clip passed the marker.
    pub node: NodeId,
    /// The id of the entity that the figure shows, if it is a companion.
    pub owner: Option<u64>,
    /// When it passed, on the presentation clock.
    pub time: f64,
    name: Arc<str>,
}

impl MarkerEvent {
    /// Returns the name that the animator gave the marker.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A one-shot, or a held clip that plays once, has ended. Each that starts ends exactly once, unless
/// its figure is destroyed or changes its look first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("AnimationFinished", "on_complete"))]
pub struct ClipEnd {
    /// This is the figure that played the clip.
    pub node: NodeId,
    /// The id of the entity that the figure shows, if it is a companion.
    pub owner: Option<u64>,
    /// When it ended, on the presentation clock.
    pub time: f64,
    /// Whether it was a one-shot, and not a held clip.
    pub is_one_shot: bool,
    /// Whether another clip took its place before it had finished.
    pub is_interrupted: bool,
    clip: Arc<str>,
}

impl ClipEnd {
    /// Returns the clip's name.
    pub fn clip(&self) -> &str {
        &self.clip
    }
}

/// What the last step raised.
#[derive(Default)]
pub(super) struct AnimationEvents {
    markers: Vec<MarkerEvent>,
    ends: Vec<ClipEnd>,
}

impl AnimationEvents {
    pub fn shrink(&mut self) {
        self.markers.shrink_to_fit();
        self.ends.shrink_to_fit();
    }
}

impl Scene {
    /// Sets the clock: poses figures, destroys what was marked for that, places children and ages
    /// effects. A bridge calls it for you. A time that is not finite is ignored.
    pub fn advance_to(&mut self, seconds: f64) {
        self.advance_with(seconds, |_| {});
    }

    /// Sets the clock, and calls `place` as soon as figures have their poses.
    pub(super) fn advance_with(&mut self, seconds: f64, place: impl FnOnce(&mut Self)) {
        let seconds = if seconds.is_finite() { seconds } else { self.time };
        self.time = seconds;
        self.animations.advance(seconds);
        self.collect_animation_events();
        place(self);
        self.destroy_pending();
        self.propagate_all();
        self.flashes.fade(&mut self.instances, seconds);
        self.advance_particles();
        self.advance_voices();
        // A bridge holds its companions' rows, and so chooses when they move. So does a destroy hook's caller.
        if !self.graph.has_owners() && !self.destroy_queue.is_draining {
            self.compact_rows(|_, _| {});
        }
    }

    /// The markers passed in the last step, in order of time. They are raised whether a figure is seen or not.
    pub fn marker_events(&self) -> &[MarkerEvent] {
        &self.animation_events.markers
    }

    /// The clips that ended in the last step, in order of time, whether their figures are seen or not.
    pub fn clip_ends(&self) -> &[ClipEnd] {
        &self.animation_events.ends
    }

    fn collect_animation_events(&mut self) {
        let Self { animations, graph, instances, animation_events, .. } = self;
        let AnimationEvents { markers, ends } = animation_events;
        let owner = |row| graph.owner(row).filter(|_| instances.has_flag(row, Style::COMPANION));
        markers.clear();
        animations.drain_markers(|row, time, name| {
            markers.push(MarkerEvent { node: graph.id(row), owner: owner(row), time, name });
        });
        markers.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.node.cmp(&b.node)));
        ends.clear();
        animations.drain_ends(|row, ended, clip| {
            ends.push(ClipEnd {
                node: graph.id(row),
                owner: owner(row),
                time: ended.time,
                is_one_shot: ended.is_one_shot,
                is_interrupted: ended.is_interrupted,
                clip: clip.clone(),
            });
        });
        ends.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.node.cmp(&b.node)));
    }
}
