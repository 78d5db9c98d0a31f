//! Freeing a dead entity's node: at once if it has no exit, or else after its clip, hold and fade.
//!
//! Bodies wait in first-in, first-out queues, so one that is playing its clip or is held costs nothing in a frame.

use std::collections::VecDeque;

use throng_presentation::writer::{Row, SceneWriter};
use throng_presentation::{NodeId, Scene};

use crate::capture::stamp::TIME_TOLERANCE;
use crate::prefab::compiled::CompiledPrefab;
use crate::recycle::{is_oversized, trim};

/// Frees the node of a companion that has no exit to play.
pub(crate) fn free_at_once(writer: &mut SceneWriter<'_>, row: Row) {
    writer.destroy_row(row);
}

/// A body that is playing its clip, or is held after it.
#[derive(Clone, Copy, Debug)]
struct HeldBody {
    node: NodeId,
    death_time: f64,
    /// This counts the prefab's deaths, which breaks ties the same way in every run.
    sequence: u64,
}

/// A body that is fading or sinking, or that will as soon as its clip ends.
#[derive(Clone, Copy, Debug)]
struct FadingBody {
    node: NodeId,
    /// The index of its exit in its prefab.
    exit: usize,
    start_time: f64,
    /// Its height when it began to sink.
    start_height: Option<f32>,
}

impl FadingBody {
    fn new(body: HeldBody, exit: usize, start_time: f64) -> Self {
        Self { node: body.node, exit, start_time, start_height: None }
    }
}

/// The bodies of one prefab.
#[derive(Debug, Default)]
pub(super) struct Bodies {
    /// Each exit has its bodies in order of death, which is also the order in which their holds end.
    held: Vec<VecDeque<HeldBody>>,
    fading: Vec<FadingBody>,
    /// How many bodies have been added.
    added: u64,
    /// Whether an exit that is run by hand has reached its time limit.
    overdue: bool,
    warned: bool,
}

impl Bodies {
    /// Adds a body that died at `time`. Past the prefab's cap, the oldest body's hold ends early.
    pub fn add(
        &mut self,
        scene: &Scene,
        prefab: &CompiledPrefab,
        exit: usize,
        node: NodeId,
        time: f64,
    ) {
        self.held.resize_with(prefab.exits.len(), VecDeque::new);
        self.end_holds(scene, prefab, time);
        self.added += 1;
        self.held[exit].push_back(HeldBody { node, death_time: time, sequence: self.added });
        if self.held.iter().map(VecDeque::len).sum::<usize>() > prefab.body_cap()
            && let Some((exit, body)) = self.pop_oldest()
        {
            let start_time = time.max(body.death_time + prefab.exit(exit).clip_end);
            self.fading.push(FadingBody::new(body, exit, start_time));
        }
    }

    /// Fades and sinks the bodies whose holds have ended, and frees those that have finished.
    pub fn advance(&mut self, writer: &mut SceneWriter<'_>, prefab: &CompiledPrefab) {
        let time = writer.effective_time();
        self.end_holds(writer, prefab, time);
        self.fading.retain_mut(|body| {
            let (exit, age) = (prefab.exit(body.exit), time - body.start_time);
            if age + TIME_TOLERANCE < 0.0 {
                return true;
            }
            let Some(row) = Row::of(writer, body.node) else { return false };
            let duration = exit.fade_duration.max(exit.sink_duration).max(exit.shading.duration());
            if age + TIME_TOLERANCE >= duration {
                writer.destroy(body.node);
                return false;
            }
            exit.shading.apply(writer, row, age);
            if exit.fade_duration > 0.0 {
                writer.set_fade(row, 1.0 - (age / exit.fade_duration) as f32);
            }
            if exit.sink_duration > 0.0 {
                let mut node = writer.row_mut(row);
                let mut placement = node.read().placement();
                let start_height = *body.start_height.get_or_insert(placement.translation.y);
                let progress = (age / exit.sink_duration).min(1.0) as f32;
                placement.translation.y = start_height - exit.sink_depth * progress;
                node.set_placement(placement);
            }
            true
        });
    }

    /// Gives back the memory of a mass death, once the bodies and the `slots` are both far fewer.
    pub fn trim(&mut self, slots: usize) {
        let needed = slots + self.fading.len() + self.held.iter().map(VecDeque::len).sum::<usize>();
        for queue in self.held.iter_mut().filter(|queue| is_oversized(queue.capacity(), needed)) {
            queue.shrink_to(needed);
        }
        trim(&mut self.fading, needed);
    }

    pub fn free_all(&mut self, scene: &mut Scene) {
        let held = self.held.iter_mut().flat_map(|queue| queue.drain(..)).map(|body| body.node);
        for node in held.chain(self.fading.drain(..).map(|body| body.node)) {
            scene.destroy(node);
        }
    }

    /// The bodies whose exits are run by hand and have used over half of their time limit.
    pub fn late_by_hand<'a>(
        &'a self,
        prefab: &'a CompiledPrefab,
        time: f64,
    ) -> impl Iterator<Item = NodeId> {
        let queues = self.held.iter().zip(&prefab.exits).filter(|(_, (_, exit))| exit.by_hand);
        queues.flat_map(move |(queue, (_, exit))| {
            let late =
                queue.iter().filter(move |body| time - body.death_time > 0.5 * exit.hold_end);
            late.map(|body| body.node)
        })
    }

    /// Returns true once, after an exit that is run by hand first reaches its limit.
    pub fn take_overdue_warning(&mut self) -> bool {
        self.overdue && !std::mem::replace(&mut self.warned, true)
    }

    /// Takes the held body that died first, with the index of its exit.
    fn pop_oldest(&mut self) -> Option<(usize, HeldBody)> {
        let exit = (0..self.held.len())
            .min_by_key(|&exit| self.held[exit].front().map_or(u64::MAX, |body| body.sequence))?;
        Some((exit, self.held[exit].pop_front()?))
    }

    fn end_holds(&mut self, scene: &Scene, prefab: &CompiledPrefab, time: f64) {
        for (index, (queue, (_, exit))) in self.held.iter_mut().zip(&prefab.exits).enumerate() {
            while let Some(body) =
                queue.pop_front_if(|body| body.death_time + exit.hold_end <= time + TIME_TOLERANCE)
            {
                self.overdue |= exit.by_hand && scene.contains(body.node);
                self.fading.push(FadingBody::new(body, index, body.death_time + exit.hold_end));
            }
        }
    }
}
