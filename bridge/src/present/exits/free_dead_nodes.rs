//! Freeing a dead entity's node: at once if it has no exit, or else after its clip, hold and fade.
//!
//! Bodies wait in first-in, first-out queues, so one that is playing its clip or is held costs nothing in a frame.

use std::collections::VecDeque;

use throng_presentation::writer::{Row, SceneWriter};
use throng_presentation::{NodeId, Scene};

use super::body::Body;
use super::falls::Falls;
use crate::capture::stamp::TIME_TOLERANCE;
use crate::prefab::compiled::CompiledPrefab;
use crate::present::companions::ground::Ground;
use crate::recycle::{is_oversized, trim};

/// Frees the node of a companion that has no exit to play.
pub(crate) fn free_at_once(writer: &mut SceneWriter<'_>, row: Row) {
    writer.destroy_row(row);
}

/// A body that is playing its clip, or is held after it.
#[derive(Debug)]
struct HeldBody {
    /// A body that is being restored has the default id, which resolves to nothing, until it is shown.
    node: NodeId,
    body: Body,
    /// This counts the prefab's deaths, which breaks ties the same way in every run.
    sequence: u64,
}

/// A body that is fading or sinking, or that will as soon as its clip ends.
#[derive(Debug)]
struct FadingBody {
    node: NodeId,
    body: Body,
    start_time: f64,
    /// Its height when it began to sink.
    start_height: Option<f32>,
}

impl FadingBody {
    fn new(HeldBody { node, body, .. }: HeldBody, start_time: f64) -> Self {
        Self { node, body, start_time, start_height: None }
    }

    fn has_ended(&self, prefab: &CompiledPrefab, time: f64) -> bool {
        time - self.start_time + TIME_TOLERANCE >= prefab.exit(self.body.exit).last_stage()
    }
}

/// The bodies of one prefab.
#[derive(Debug, Default)]
pub(super) struct Bodies {
    /// Each exit has its bodies in order of death, which is also the order in which their holds end.
    held: Vec<VecDeque<HeldBody>>,
    fading: Vec<FadingBody>,
    pub falls: Falls,
    /// How many bodies have been added.
    added: u64,
    /// Whether an exit that is run by hand has reached its time limit.
    overdue: bool,
    warned: bool,
}

impl Bodies {
    /// Adds the latest body. Past the prefab's cap, the oldest body's hold ends early.
    pub fn add(&mut self, scene: &Scene, prefab: &CompiledPrefab, node: NodeId, body: Body) {
        let time = body.time;
        self.held.resize_with(prefab.exits.len(), VecDeque::new);
        self.end_holds(scene, prefab, time);
        self.added += 1;
        self.held[body.exit].push_back(HeldBody { node, body, sequence: self.added });
        if self.held.iter().map(VecDeque::len).sum::<usize>() > prefab.body_cap()
            && let Some(oldest) = self.pop_oldest()
        {
            let start_time = time.max(oldest.body.time + prefab.exit(oldest.body.exit).clip_end);
            self.fading.push(FadingBody::new(oldest, start_time));
        }
    }

    /// Adds a body with no node yet. `fades` is when its last stage starts, if its hold has ended.
    pub fn add_unshown(
        &mut self,
        scene: &Scene,
        prefab: &CompiledPrefab,
        body: Body,
        fades: Option<f64>,
    ) {
        let node = NodeId::default();
        match fades {
            Some(start_time) => {
                self.fading.push(FadingBody { node, body, start_time, start_height: None })
            }
            None => self.add(scene, prefab, node, body),
        }
    }

    /// Has `show` make the node of each body that lacks one and has not ended by the writer's time.
    pub fn show_all(
        &mut self,
        writer: &mut SceneWriter<'_>,
        prefab: &CompiledPrefab,
        ground: &Ground,
        mut show: impl FnMut(&mut SceneWriter<'_>, &Body) -> NodeId,
    ) {
        let time = writer.effective_time();
        self.end_holds(writer, prefab, time);
        self.fading.retain(|it| it.node != NodeId::default() || !it.has_ended(prefab, time));
        let held = self.held.iter_mut().flatten().map(|it| (&mut it.node, &it.body));
        let fading = self.fading.iter_mut().map(|it| (&mut it.node, &it.body));
        for (node, body) in fading.chain(held).filter(|(node, _)| **node == NodeId::default()) {
            *node = show(writer, body);
            self.falls.start(writer, *node, body, prefab, ground);
        }
    }

    /// Lists each body with its node, and with the start of its last stage if its hold has ended.
    /// Those that are held come in order of death.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Body, Option<f64>)> {
        let mut held: Vec<_> = self.held.iter().flatten().collect();
        held.sort_unstable_by_key(|it| it.sequence);
        let fading = self.fading.iter().map(|it| (it.node, &it.body, Some(it.start_time)));
        fading.chain(held.into_iter().map(|it| (it.node, &it.body, None)))
    }

    /// Moves the bodies that fall, fades and sinks those whose holds have ended, and frees those
    /// that have finished.
    pub fn advance(
        &mut self,
        writer: &mut SceneWriter<'_>,
        prefab: &CompiledPrefab,
        ground: &Ground,
    ) {
        let time = writer.effective_time();
        self.end_holds(writer, prefab, time);
        self.falls.advance(writer, prefab, ground);
        self.fading.retain_mut(|fading| {
            let (exit, age) = (prefab.exit(fading.body.exit), time - fading.start_time);
            if age + TIME_TOLERANCE < 0.0 {
                return true;
            }
            let row = Row::of(writer, fading.node).filter(|_| !fading.has_ended(prefab, time));
            let Some(row) = row else {
                writer.destroy(fading.node);
                return false;
            };
            let fade = |writer: &mut SceneWriter<'_>, row| {
                exit.shading.apply(writer, row, age);
                if exit.fade_duration > 0.0 {
                    writer.set_fade(row, 1.0 - (age / exit.fade_duration) as f32);
                }
            };
            fade(writer, row);
            for node in self.falls.dropped_by(fading.node) {
                Row::of(writer, node).into_iter().for_each(|row| fade(writer, row));
            }
            if exit.sink_duration > 0.0 {
                let depth = exit.sink_depth * (age / exit.sink_duration).min(1.0) as f32;
                if !self.falls.sink(writer, fading.node, ground, fading.start_time, depth) {
                    let mut node = writer.row_mut(row);
                    let mut placement = node.read().placement();
                    let start_height = *fading.start_height.get_or_insert(placement.translation.y);
                    placement.translation.y = start_height - depth;
                    node.set_placement(placement);
                }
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
        self.falls.trim(needed);
    }

    pub fn free_all(&mut self, scene: &mut Scene) {
        let held = self.held.iter_mut().flat_map(|queue| queue.drain(..)).map(|body| body.node);
        for node in held.chain(self.fading.drain(..).map(|body| body.node)) {
            scene.destroy(node);
            self.falls.remove(scene, node);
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
            let late = queue.iter().filter(move |held| time - held.body.time > 0.5 * exit.hold_end);
            late.map(|held| held.node)
        })
    }

    /// Returns true once, after an exit that is run by hand first reaches its limit.
    pub fn take_overdue_warning(&mut self) -> bool {
        self.overdue && !std::mem::replace(&mut self.warned, true)
    }

    /// Takes the held body that died first.
    fn pop_oldest(&mut self) -> Option<HeldBody> {
        let age =
            |queue: &&mut VecDeque<HeldBody>| queue.front().map_or(u64::MAX, |it| it.sequence);
        self.held.iter_mut().min_by_key(age)?.pop_front()
    }

    fn end_holds(&mut self, scene: &Scene, prefab: &CompiledPrefab, time: f64) {
        for (queue, (_, exit)) in self.held.iter_mut().zip(&prefab.exits) {
            while let Some(held) =
                queue.pop_front_if(|held| held.body.time + exit.hold_end <= time + TIME_TOLERANCE)
            {
                self.overdue |= exit.by_hand && scene.contains(held.node);
                let start_time = held.body.time + exit.hold_end;
                self.fading.push(FadingBody::new(held, start_time));
            }
        }
    }
}
