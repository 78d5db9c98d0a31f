//! The animation of a whole scene: its compiled animators, and the state of every figure by row.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;

use super::animators::Animators;
use super::chunk::AnimationChunk;
use super::commands::FigureCommands;
use super::compiled::CompiledAnimator;
use super::constraints::Goals;
use super::ends::EndedClip;
use super::evaluate::{Tracks, rest_tracks};
use crate::instances::blocks::{CHUNK, chunk_and_index, for_each_chunk};
use crate::placement::Placement;

/// A figure's speed, and the names and values of its parameters.
pub(crate) struct Controls {
    pub speed: f32,
    pub parameters: Vec<(String, f32)>,

    pub vectors: Vec<(String, Vec3)>,
}

/// Owns every animator and every figure's record.
#[derive(Default)]
pub(crate) struct Animations {
    pub(super) animators: Animators,
    /// There is one of these for each chunk of rows, up to the last that has held an animated figure.
    pub(super) chunks: Vec<AnimationChunk>,
    /// This counts the revisions that have ended.
    revisions: AtomicU64,
    /// This is the scene time of the last step.
    pub(super) time: f64,
    /// This scratch list holds the position of one parameter in each animator.
    pub(super) parameter_of_animator: Vec<Option<usize>>,
    /// This scratch list holds each of those positions once.
    pub(super) distinct_positions: Vec<usize>,
    /// Whether any animator has had an additive clip for a cue.
    has_additive_cues: bool,
}

impl Animations {
    /// Ends a revision for a reader, as `InstanceTable::end_revision` does.
    pub fn end_revision(&self) -> u64 {
        self.revisions.fetch_add(1, Ordering::Relaxed) + 1
    }

    #[inline]
    fn revision(&mut self) -> u64 {
        *self.revisions.get_mut() + 1
    }

    /// Gives a row's chunk, ready to be changed, and the row's index in it.
    #[inline]
    fn chunk_mut(
        chunks: &mut [AnimationChunk],
        row: u32,
        revision: u64,
    ) -> Option<(&mut AnimationChunk, usize)> {
        let (chunk, index) = chunk_and_index(row);
        let chunk = chunks.get_mut(chunk)?;
        chunk.revision = revision;
        Some((chunk, index))
    }

    /// Makes every chunk ready to be changed.
    pub(super) fn stamp_chunks(&mut self) {
        let revision = self.revision();
        self.chunks.iter_mut().for_each(|chunk| chunk.revision = revision);
    }

    /// Adds an animator with one user, and returns its index.
    pub fn add_animator(&mut self, animator: CompiledAnimator) -> u32 {
        let mut shots = animator.cues.iter().flat_map(|(_, shots)| shots);
        self.has_additive_cues |= shots.any(|shot| shot.priority.is_additive());
        self.animators.intern(animator)
    }

    pub fn may_have_additive_clips(&self) -> bool {
        self.has_additive_cues || self.chunks.iter().any(|chunk| chunk.has_had_additive)
    }

    /// Drops one user of an animator, and the animator with its last user.
    pub fn release_animator(&mut self, animator: u32) {
        self.animators.release(animator);
    }

    pub fn animator(&self, animator: u32) -> &CompiledAnimator {
        self.animators.get(animator)
    }

    /// Starts animating a row at `time`.
    pub fn insert(&mut self, row: u32, animator_index: u32, seed: u64, scale: Vec3, time: f64) {
        let (chunk, index) = chunk_and_index(row);
        if self.chunks.len() <= chunk {
            self.chunks.resize_with(chunk + 1, AnimationChunk::new);
        }
        self.animators.acquire(animator_index);
        self.chunks[chunk].revision = self.revision();
        let (chunk, animator) = (&mut self.chunks[chunk], self.animators.get(animator_index));
        chunk.insert(index, animator_index, animator, seed, time);
        chunk.set_scale(index, if animator.matches_speed { scale } else { Vec3::ONE });
        FigureCommands { chunk, index, animator, time }.enter_initial_states();
    }

    /// Stops animating a row, if it is animated.
    pub fn remove(&mut self, row: u32) {
        let revision = self.revision();
        let found = Self::chunk_mut(&mut self.chunks, row, revision);
        if let Some(animator) = found.and_then(|(chunk, index)| chunk.remove(index)) {
            self.release_animator(animator);
        }
    }

    /// Moves a row's animation, if it has one, to a vacant row below it.
    pub fn relocate(&mut self, from: u32, to: u32) {
        let ((source, from), (target, to)) = (chunk_and_index(from), chunk_and_index(to));
        if self.chunks.get(source).is_none_or(|chunk| chunk.animator(from).is_none()) {
            return;
        }
        // The two rows may be in one chunk, so the figure goes by way of another.
        let (revision, mut carrier) = (self.revision(), AnimationChunk::new());
        (self.chunks[source].revision, self.chunks[target].revision) = (revision, revision);
        carrier.copy_figure(0, &self.chunks[source], from);
        self.chunks[source].remove(from);
        self.chunks[target].copy_figure(to, &carrier, 0);
    }

    /// Gives back the memory of the chunks that hold no figure.
    pub fn shrink(&mut self) {
        self.chunks.iter_mut().for_each(AnimationChunk::shrink);
    }

    /// Gives the commands that change a row's animation as of `time`, if the row is animated.
    pub fn commands(&mut self, row: u32, time: f64) -> Option<FigureCommands<'_>> {
        let revision = self.revision();
        let (chunk, index) = Self::chunk_mut(&mut self.chunks, row, revision)?;
        let animator = self.animators.get(chunk.animator(index)?);
        Some(FigureCommands { chunk, index, animator, time })
    }

    /// Gives the value that a row's parameter was last set to.
    pub fn parameter(&self, row: u32, name: &str) -> Option<f32> {
        let (chunk, index) = chunk_and_index(row);
        let chunk = self.chunks.get(chunk)?;
        let animator = self.animators.get(chunk.animator(index)?);
        Some(chunk.parameter(index, *animator.parameter_positions.get(name)?))
    }

    /// Copies what a row's animation has been told, for another animator to take over.
    pub fn controls(&self, row: u32, node: Placement) -> Option<Controls> {
        let (chunk, index) = chunk_and_index(row);
        let chunk = self.chunks.get(chunk)?;
        let animator = self.animators.get(chunk.animator(index)?);
        let named = animator.named_parameters();
        let parameters =
            named.map(|(at, name)| (name.to_owned(), chunk.parameter(index, at))).collect();
        let vectors = animator.vectors.iter().filter_map(|vector| {
            Some((vector.name.clone(), chunk.last_vector(index, animator, vector, node)?))
        });
        Some(Controls { speed: chunk.records[index].speed, parameters, vectors: vectors.collect() })
    }

    /// Does [`AnimationChunk::shift_times`] for every figure.
    pub fn shift_times(&mut self, seconds: f64, shifts_loops: bool) {
        self.stamp_chunks();
        self.chunks.iter_mut().for_each(|chunk| chunk.shift_times(seconds, shifts_loops));
    }

    /// Sets the clock. Only the figures whose timers expire are visited, to raise the markers that
    /// they have passed and to drop the crossfades that are over.
    pub fn advance(&mut self, time: f64) {
        self.stamp_chunks();
        if time < std::mem::replace(&mut self.time, time) {
            self.chunks.iter_mut().for_each(AnimationChunk::mark_all_changed);
        }
        let due = self.chunks.iter().filter(|chunk| chunk.timers.is_due(time)).count();
        for_each_chunk(due * CHUNK, self.chunks.iter_mut(), |chunk| {
            chunk.expire_timers(&self.animators, time);
        });
    }

    /// Works out the tracks that pose a row at the time of the last step.
    pub fn tracks(&self, row: u32) -> Tracks {
        self.tracks_at(row, self.time)
    }

    /// Does the same for a time from which on the row has not been changed.
    pub fn tracks_at(&self, row: u32, time: f64) -> Tracks {
        let (chunk, index) = chunk_and_index(row);
        let tracks = self.chunks.get(chunk).and_then(|chunk| {
            Some(chunk.tracks(index, self.animators.get(chunk.animator(index)?), time))
        });
        tracks.unwrap_or_else(rest_tracks)
    }

    /// Works out what a row's constraints are to do at the time of the last step.
    pub fn goals(&self, row: u32) -> Goals {
        let (chunk, index) = chunk_and_index(row);
        let goals = self.chunks.get(chunk).and_then(|chunk| {
            Some(chunk.goals(index, self.animators.get(chunk.animator(index)?), self.time))
        });
        goals.unwrap_or_default()
    }

    /// Reports each clip that has ended since the last call, with its row and its name.
    pub fn drain_ends(&mut self, mut report: impl FnMut(u32, EndedClip, &Arc<str>)) {
        for (first_row, chunk) in (0..).step_by(CHUNK).zip(&mut self.chunks) {
            for ended in chunk.ended.drain(..) {
                let animator = self.animators.get(chunk.records[ended.index as usize].animator);
                report(
                    first_row + ended.index,
                    ended,
                    &animator.clip_names[usize::from(ended.clip)],
                );
            }
        }
    }

    /// Reports the row, time and name of each marker that was raised since the last call.
    pub fn drain_markers(&mut self, mut report: impl FnMut(u32, f64, Arc<str>)) {
        for (first_row, chunk) in (0..).step_by(CHUNK).zip(&mut self.chunks) {
            for marker in chunk.raised.drain(..) {
                report(first_row + marker.index, marker.time, marker.name);
            }
        }
    }
}
