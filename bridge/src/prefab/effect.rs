//! Things that happen only in the scene, when a cue or a death starts them.

use std::time::Duration;

use glam::Vec3;
use throng_presentation::{
    Color, Emitter, LookId, NodeId, Placement, Scene, SceneError, Sound,
    writer::{Row, SceneWriter},
};

use super::child::{Child, ReadyChild};

/// Particles, sounds and passing nodes that start together. Each ends in its own time, whatever becomes of the companion.
#[derive(Clone, Default)]
#[must_use]
pub struct Effect {
    offset: Vec3,
    bursts: Vec<Emitter>,
    sounds: Vec<Sound>,
    flash: Option<(Color, Duration)>,
    nodes: Vec<(Child, Duration)>,
}

impl Effect {
    /// An effect that does nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Throws out an emitter's particles once.
    pub fn burst(mut self, emitter: Emitter) -> Self {
        self.bursts.push(emitter);
        self
    }

    /// Plays a sound.
    pub fn sound(mut self, sound: Sound) -> Self {
        self.sounds.push(sound);
        self
    }

    /// Flashes the companion, as [`NodeMut::flash`](crate::NodeMut::flash) does. A cue at a position has none to flash.
    pub fn flash(self, color: Color, duration: Duration) -> Self {
        Self { flash: Some((color, duration)), ..self }
    }

    /// Shows a node, such as a light or a scorch mark, and destroys it after `duration`.
    pub fn show(mut self, node: Child, duration: Duration) -> Self {
        self.nodes.push((node, duration));
        self
    }

    /// Moves where it starts, on the companion's axes.
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    pub(crate) fn register(
        &self,
        scene: &mut Scene,
        looks: &mut Vec<LookId>,
    ) -> Result<ReadyEffect, SceneError> {
        let nodes = self.nodes.iter().map(|(node, duration)| {
            Ok((node.register(scene, None, looks)?, duration.as_secs_f64()))
        });
        Ok(ReadyEffect { nodes: nodes.collect::<Result<_, SceneError>>()?, effect: self.clone() })
    }
}

impl std::fmt::Debug for Effect {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Effect").finish_non_exhaustive()
    }
}

/// An effect whose names have been checked.
pub(crate) struct ReadyEffect {
    effect: Effect,
    nodes: Vec<(ReadyChild, f64)>,
}

impl ReadyEffect {
    /// `row` is the companion's. Nodes are added to `passing` with the times at which they end.
    pub fn start(
        &self,
        scene: &mut Scene,
        row: Option<u32>,
        place: impl FnOnce() -> Option<Placement>,
        time: f64,
        passing: &mut Vec<(NodeId, f64)>,
    ) {
        let Effect { offset, bursts, sounds, flash, .. } = &self.effect;
        if let (Some(row), Some((color, duration))) = (row, flash) {
            SceneWriter::new(scene, time).into_row_mut(Row::new(row)).flash(*color, *duration);
        }
        let placed = !(bursts.is_empty() && sounds.is_empty() && self.nodes.is_empty());
        let Some(place) = placed.then(place).flatten() else { return };
        let place =
            Placement { translation: place.transform_point(*offset), scale: Vec3::ONE, ..place };
        bursts.iter().for_each(|emitter| scene.burst(emitter, place, time));
        sounds.iter().for_each(|sound| scene.play_sound(sound, place.translation, time));
        passing.extend(
            self.nodes
                .iter()
                .map(|(node, seconds)| (node.spawn_at(scene, &place, time), time + seconds)),
        );
    }
}
