//! One step of the scene's clock.

use std::sync::Arc;

use super::{Node, NodeId, Scene};
use crate::animation::tracks::Poses;
use crate::animation::troupe::Troupe;
use crate::rows::{BLOCK, CHUNK, for_each_chunk};

/// A playing clip passed one of its animator's markers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkerEvent {
    /// The figure.
    pub node: NodeId,
    /// The id of the entity that the figure shows, if it is a companion.
    pub owner: Option<u64>,
    /// When it passed, on the presentation clock.
    pub time: f64,
    name: Arc<str>,
}

impl MarkerEvent {
    /// The marker's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Scene {
    /// Sets the clock: poses figures, destroys what was marked for that, places children and ages
    /// effects. A bridge calls it for you. A time that is not finite is ignored.
    pub fn advance_to(&mut self, seconds: f64) {
        let seconds = if seconds.is_finite() { seconds } else { self.time };
        if seconds < self.time {
            self.troupes.iter_mut().for_each(Troupe::wake_all);
        }
        self.time = seconds;
        self.animate();
        self.gather_events();
        self.destroy_doomed();
        self.place_children();
        self.fade_flashes();
        self.advance_particles();
        self.advance_voices();
    }

    /// The markers passed in the last step, in order of time. They are raised whether a figure is seen or not.
    pub fn marker_events(&self) -> &[MarkerEvent] {
        &self.events
    }

    fn animate(&mut self) {
        let (revision, span, time) = (self.rows.revision(), self.rows.span(), self.time);
        let (programs, rows) = (&self.programs, &mut self.rows);
        let poses =
            rows.poses.values.chunks_mut(CHUNK).zip(rows.poses.changes.chunks_mut(CHUNK / BLOCK));
        let chunks = self.troupes.iter_mut().zip(&mut rows.tracks).zip(poses);
        for_each_chunk(span, chunks, |((troupe, tracks), (values, changes))| {
            troupe.animate(programs, time, Poses { values, changes, tracks, revision });
        });
    }

    fn gather_events(&mut self) {
        self.events.clear();
        for chunk in 0..self.troupes.len() {
            let mut raised = std::mem::take(&mut self.troupes[chunk].raised);
            for marker in raised.drain(..) {
                let node = Node::new(self, (chunk * CHUNK) as u32 + marker.seat);
                let event = MarkerEvent {
                    node: node.id(),
                    owner: node.owner(),
                    time: marker.time,
                    name: marker.name,
                };
                self.events.push(event);
            }
            self.troupes[chunk].raised = raised;
        }
        self.events.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.node.cmp(&b.node)));
    }
}
