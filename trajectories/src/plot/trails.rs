//! Draws trails as straight lines on a pool of nodes. Every frame lays all of them anew, so a seek
//! leaves nothing behind.

use throng::glam::Vec3;
use throng::{Color, Line, NodeId, Scene};

/// All trails together have at most about this many segments.
const SEGMENT_BUDGET: usize = 200_000;
/// A segment covers at least this many seconds.
const SHORTEST_STEP: f64 = 0.08;
/// A trail lies this many metres above the floor.
const LIFT: f32 = 0.02;

/// Where an agent was at one moment of its trail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrailPoint {
    pub position: Vec3,
    /// This counts the agent's teleports so far. No line joins points that differ in it.
    pub leg: usize,
    pub value: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub ends: [Vec3; 2],
    pub value: f64,
    /// This runs from 0 at the agent to 1 at the trail's end.
    pub age: f32,
}

/// The moments at which trails have their corners. They are fixed on the run's clock, so that a
/// trail holds still as it grows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrailTimes {
    pub seconds: f64,
    step: f64,
}

impl TrailTimes {
    /// Spreads the budget of segments over `trails` trails that each last `seconds`.
    pub fn new(seconds: f64, trails: usize) -> Self {
        let segments = (SEGMENT_BUDGET / trails.max(1).next_power_of_two()).clamp(1, 1024);
        Self { seconds, step: (seconds / segments as f64).max(SHORTEST_STEP) }
    }

    /// Adds the trail, as of `now`, of an agent that is there from `first` to `last`. It has a gap where
    /// `point_at` gives nothing.
    pub fn trace(
        self,
        now: f64,
        [first, last]: [f64; 2],
        point_at: impl Fn(f64) -> Option<TrailPoint>,
        segments: &mut Vec<Segment>,
    ) {
        let (oldest, newest) = (first.max(now - self.seconds), last.min(now));
        if oldest >= newest {
            return;
        }
        let corners = (oldest / self.step).floor() as i64 + 1..(newest / self.step).ceil() as i64;
        let mut from = point_at(oldest);
        for time in corners.map(|corner| corner as f64 * self.step).chain([newest]) {
            let to = point_at(time);
            if let (Some(from), Some(to)) = (from, to)
                && from.leg == to.leg
                && from.position != to.position
            {
                let age = ((now - time) / self.seconds) as f32;
                segments.push(Segment { ends: [from.position, to.position], value: to.value, age });
            }
            from = to;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct TrailLines {
    nodes: Vec<NodeId>,
    /// The nodes past this many are hidden.
    shown: usize,
}

impl TrailLines {
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        segments: &[Segment],
        width: f32,
        color_of: impl Fn(f64) -> Color,
    ) {
        while self.nodes.len() < segments.len() {
            let node = scene.spawn(Vec3::ZERO);
            scene.add(node, Line::to(Vec3::ZERO, Color::CLEAR));
            self.nodes.push(node);
        }
        for (index, &node) in self.nodes[..self.shown.max(segments.len())].iter().enumerate() {
            let Some(mut node) = scene.node_mut(node) else { continue };
            let segment = segments.get(index);
            node.set_visible(segment.is_some());
            if let (Some(segment), Some(line)) = (segment, node.get_mut::<Line>()) {
                let [start, end] = segment.ends.map(|end| end + LIFT * Vec3::Y);
                let opacity = 0.9 - 0.75 * segment.age * segment.age;
                let color = color_of(segment.value).with_alpha(opacity);
                *line = Line::to(end, color).offset(start).width(width);
            }
        }
        self.shown = segments.len();
    }
}
