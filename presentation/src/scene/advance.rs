//! One step of the scene's clock, and the marker events that it raises.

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

impl Scene {
    /// Sets the clock: poses figures, destroys what was marked for that, places children and ages
    /// effects. A bridge calls it for you. A time that is not finite is ignored.
    pub fn advance_to(&mut self, seconds: f64) {
        let seconds = if seconds.is_finite() { seconds } else { self.time };
        self.time = seconds;
        self.animations.advance(seconds);
        self.collect_marker_events();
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
        &self.marker_events
    }

    fn collect_marker_events(&mut self) {
        let Self { animations, graph, instances, marker_events: events, .. } = self;
        events.clear();
        animations.drain_markers(|row, time, name| {
            let owner = graph.owner(row).filter(|_| instances.has_flag(row, Style::COMPANION));
            events.push(MarkerEvent { node: graph.id(row), owner, time, name });
        });
        events.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.node.cmp(&b.node)));
    }
}
