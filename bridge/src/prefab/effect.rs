//! Things that happen only in the scene, when a cue or a death starts them.

use std::time::Duration;

use glam::Vec3;
use throng_presentation::{
    Color, Emitter, LookId, NodeId, Placement, Scene, SceneError, Sound,
    writer::{Row, SceneWriter},
};

use super::child::{Child, CompiledChild};

/// Particles, sounds and short-lived nodes that start together. Each ends in its own time, whatever becomes of the companion.
#[derive(Clone, Default)]
#[must_use]
#[doc(alias = "vfx", alias = "sfx")]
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

    pub(crate) fn compile(
        &self,
        scene: &mut Scene,
        looks: &mut Vec<LookId>,
    ) -> Result<CompiledEffect, SceneError> {
        let nodes = self.nodes.iter().map(|(node, duration)| {
            Ok((node.compile(scene, None, looks)?, duration.as_secs_f64()))
        });
        Ok(CompiledEffect {
            nodes: nodes.collect::<Result<_, SceneError>>()?,
            effect: self.clone(),
        })
    }
}

impl std::fmt::Debug for Effect {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Effect").finish_non_exhaustive()
    }
}

/// An effect whose names have been checked.
pub(crate) struct CompiledEffect {
    effect: Effect,
    nodes: Vec<(CompiledChild, f64)>,
}

/// A node that an effect shows for a while.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimedNode {
    pub node: NodeId,
    /// The time on the presentation clock at which it is destroyed.
    pub end: f64,
}

impl CompiledEffect {
    /// Starts the effect, on a companion if there is one. `origin` is called only if some part needs
    /// a place. The nodes that it shows are added to `timed_nodes`, and the caller must end them.
    pub fn start(
        &self,
        writer: &mut SceneWriter<'_>,
        companion: Option<Row>,
        origin: impl FnOnce(&Scene) -> Option<Placement>,
        timed_nodes: &mut Vec<TimedNode>,
    ) {
        let Effect { offset, bursts, sounds, flash, .. } = &self.effect;
        if let (Some(row), Some((color, duration))) = (companion, flash) {
            writer.row_mut(row).flash(*color, *duration);
        }
        let needs_origin = !(bursts.is_empty() && sounds.is_empty() && self.nodes.is_empty());
        let Some(origin) = needs_origin.then(|| origin(writer)).flatten() else { return };
        let origin =
            Placement { translation: origin.transform_point(*offset), scale: Vec3::ONE, ..origin };
        let time = writer.effective_time();
        bursts.iter().for_each(|emitter| writer.burst(emitter, origin, time));
        sounds.iter().for_each(|sound| writer.play_sound(sound, origin.translation, time));
        for (child, seconds) in &self.nodes {
            timed_nodes
                .push(TimedNode { node: child.spawn_at(writer, &origin), end: time + seconds });
        }
    }
}
