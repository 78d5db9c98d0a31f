//! Where a dead entity's node goes away. A body that is falling or held costs nothing in a frame.

use std::collections::VecDeque;

use throng_presentation::{
    NodeId, Scene,
    writer::{Row, SceneWriter},
};

use crate::inbox::backlog::SLACK;
use crate::prefab::compiled::Recipe;

#[derive(Clone, Copy, Debug)]
struct Held {
    node: NodeId,
    died: f64,
    /// Counts the prefab's deaths, which breaks ties the same way in every run.
    turn: u64,
}

#[derive(Clone, Copy, Debug)]
struct Ending {
    node: NodeId,
    exit: usize,
    begins: f64,
    /// Its height when it began to sink.
    top: Option<f32>,
}

/// The bodies of one prefab.
#[derive(Debug, Default)]
pub(super) struct Bodies {
    /// For each exit, its bodies in order of death, which is also the order in which their holds end.
    held: Vec<VecDeque<Held>>,
    /// Those that are fading or sinking, or will as soon as their clips end.
    ending: Vec<Ending>,
    turns: u64,
    overdue: bool,
    warned: bool,
}

impl Bodies {
    pub fn add(&mut self, recipe: &Recipe, exit: usize, node: NodeId, time: f64, scene: &Scene) {
        self.held.resize_with(recipe.exits.len(), VecDeque::new);
        self.end_holds(recipe, time, scene);
        self.turns += 1;
        self.held[exit].push_back(Held { node, died: time, turn: self.turns });
        if self.held.iter().map(VecDeque::len).sum::<usize>() > recipe.body_cap() {
            let oldest = (0..self.held.len())
                .min_by_key(|&exit| self.held[exit].front().map_or(u64::MAX, |body| body.turn));
            if let Some((exit, body)) =
                oldest.and_then(|exit| Some((exit, self.held[exit].pop_front()?)))
            {
                let begins = time.max(body.died + recipe.exits[exit].1.falls);
                self.ending.push(Ending { node: body.node, exit, begins, top: None });
            }
        }
    }

    pub fn advance(&mut self, recipe: &Recipe, time: f64, scene: &mut Scene) {
        self.end_holds(recipe, time, scene);
        self.ending.retain_mut(|body| {
            let (exit, age) = (&recipe.exits[body.exit].1, time - body.begins);
            if age + SLACK < 0.0 {
                return true;
            }
            let Some(row) = Row::of(scene, body.node).map(Row::get) else { return false };
            if age + SLACK >= exit.fades.max(exit.sinks) {
                scene.destroy(body.node);
                return false;
            }
            if exit.fades > 0.0 {
                SceneWriter::new(scene, time)
                    .set_fade(Row::new(row), 1.0 - (age / exit.fades) as f32);
            }
            if exit.sinks > 0.0 {
                let mut node = SceneWriter::new(scene, time).into_row_mut(Row::new(row));
                let mut placement = node.read().placement();
                let top = *body.top.get_or_insert(placement.translation.y);
                placement.translation.y = top - exit.depth * (age / exit.sinks).min(1.0) as f32;
                node.set_placement(placement);
            }
            true
        });
    }

    pub fn destroy_all(&mut self, scene: &mut Scene) {
        let held = self.held.iter_mut().flat_map(|lane| lane.drain(..)).map(|body| body.node);
        for node in held.chain(self.ending.drain(..).map(|body| body.node)) {
            scene.destroy(node);
        }
    }

    /// The nodes left to an exit by hand, with their times of death and their limits, oldest first for each exit.
    pub fn by_hand<'a>(&'a self, recipe: &'a Recipe) -> impl Iterator<Item = (NodeId, f64, f64)> {
        let lanes = self.held.iter().zip(&recipe.exits).filter(|(_, exit)| exit.1.by_hand);
        lanes.flat_map(|(lane, exit)| lane.iter().map(|body| (body.node, body.died, exit.1.lasts)))
    }

    /// True once, after an exit by hand first reaches its limit.
    pub fn take_overdue_warning(&mut self) -> bool {
        self.overdue && !std::mem::replace(&mut self.warned, true)
    }

    fn end_holds(&mut self, recipe: &Recipe, time: f64, scene: &Scene) {
        for (index, (lane, (_, exit))) in self.held.iter_mut().zip(&recipe.exits).enumerate() {
            while let Some(body) = lane.pop_front_if(|body| body.died + exit.lasts <= time + SLACK)
            {
                self.overdue |= exit.by_hand && scene.contains(body.node);
                self.ending.push(Ending {
                    node: body.node,
                    exit: index,
                    begins: body.died + exit.lasts,
                    top: None,
                });
            }
        }
    }
}
