//! The animation of a whole scene: its compiled animators, and the state of every figure by row.

use std::sync::Arc;

use glam::Vec3;

use super::chunk::{AnimationChunk, inverse_scale_of};
use super::commands::FigureCommands;
use super::compiled::CompiledAnimator;
use super::evaluate::PoseChunk;
use crate::instances::blocks::{BLOCK, CHUNK, bits, chunk_and_index, for_each_chunk, mask_of};
use crate::instances::indices::Slot;
use crate::instances::table::InstanceTable;
use crate::slab::RefCountedSlab;

/// A figure's speed, and the names and values of its parameters.
pub(crate) struct Controls {
    pub speed: f32,
    pub parameters: Vec<(String, f32)>,
}

/// Owns every animator and every figure's record. An animator is kept for as long as a registered
/// look or a figure uses it.
#[derive(Default)]
pub(crate) struct Animations {
    animators: RefCountedSlab<CompiledAnimator>,
    /// There is one of these for each chunk of rows, up to the last that has held an animated figure.
    chunks: Vec<AnimationChunk>,
    /// This scratch list holds the position of one parameter in each animator.
    parameter_of_animator: Vec<Option<usize>>,
    /// This scratch list holds each of those positions once.
    distinct_positions: Vec<usize>,
}

impl Animations {
    /// Adds an animator with one user, and returns its index.
    pub fn add_animator(&mut self, animator: CompiledAnimator) -> u32 {
        let index = self.animators.insert(animator);
        self.animators.acquire(index);
        index
    }

    /// Drops one user of an animator, and the animator with its last user.
    pub fn release_animator(&mut self, animator: u32) {
        if self.animators.release(animator) {
            self.animators.remove(animator);
        }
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
        let (chunk, animator) = (&mut self.chunks[chunk], self.animators.get(animator_index));
        chunk.insert(index, animator_index, animator, seed, time);
        chunk.set_scale(index, if animator.matches_speed { scale } else { Vec3::ONE });
        FigureCommands { chunk, index, animator, time }.enter_initial_states();
    }

    /// Stops animating a row, if it is animated.
    pub fn remove(&mut self, row: u32) {
        let (chunk, index) = chunk_and_index(row);
        if let Some(animator) = self.chunks.get_mut(chunk).and_then(|chunk| chunk.remove(index)) {
            self.release_animator(animator);
        }
    }

    /// Gives the commands that change a row's animation as of `time`, if the row is animated.
    pub fn commands(&mut self, row: u32, time: f64) -> Option<FigureCommands<'_>> {
        let (chunk, index) = chunk_and_index(row);
        let chunk = self.chunks.get_mut(chunk)?;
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

    /// Sets the parameter `name` on every figure that has it, to the element of `values` at its slot.
    pub fn set_parameter_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        values: &[f32],
        time: f64,
    ) {
        let Self { animators, chunks, parameter_of_animator: positions, distinct_positions } = self;
        positions.clear();
        positions.resize(animators.extent(), None);
        for (index, animator, _) in animators.iter() {
            positions[index as usize] = animator.parameter_positions.get(name).copied();
        }
        // The name may be at a different position in each animator, but there are few positions.
        distinct_positions.clear();
        distinct_positions.extend(positions.iter().flatten());
        distinct_positions.sort_unstable();
        distinct_positions.dedup();
        for &parameter in distinct_positions.iter() {
            let animator_with_parameter = |animator: u32| {
                (positions.get(animator as usize) == Some(&Some(parameter)))
                    .then(|| animators.get(animator))
            };
            let work = chunks.iter_mut().zip(slot_of_row.chunks(CHUNK));
            for_each_chunk(slot_of_row.len(), work, |(chunk, slots)| {
                set_parameter_in_chunk(
                    chunk,
                    parameter,
                    animator_with_parameter,
                    slots,
                    values,
                    time,
                );
            });
        }
    }

    /// Gives every figure that matches speed the scale of its slot. While no figure has had a scale
    /// and `is_any_scaled` denies that a slot has one, it visits none.
    pub fn set_scale_of_all(
        &mut self,
        slot_of_row: &[Slot],
        is_any_scaled: impl FnOnce() -> bool,
        scale: impl Fn(Slot) -> Option<Vec3> + Sync + Send,
        time: f64,
    ) {
        let Self { animators, chunks, .. } = self;
        if !(animators.iter().any(|(_, animator, _)| animator.matches_speed)
            && (chunks.iter().any(AnimationChunk::has_scales) || is_any_scaled()))
        {
            return;
        }
        let work = chunks.iter_mut().zip(slot_of_row.chunks(CHUNK));
        for_each_chunk(slot_of_row.len(), work, |(chunk, slots)| {
            for (index, &slot) in slots.iter().enumerate() {
                if slot != Slot::NONE
                    && let Some(scale) = scale(slot)
                    && inverse_scale_of(scale) != chunk.inverse_scale(index)
                    && let Some(animator) = chunk.animator(index)
                {
                    let animator = animators.get(animator);
                    FigureCommands { chunk, index, animator, time }.set_scale(scale);
                }
            }
        });
    }

    /// Copies what a row's animation has been told, for another animator to take over.
    pub fn controls(&self, row: u32) -> Option<Controls> {
        let (chunk, index) = chunk_and_index(row);
        let chunk = self.chunks.get(chunk)?;
        let names = self.animators.get(chunk.animator(index)?).parameters.iter().cloned();
        let parameters = names.zip((0..).map(|parameter| chunk.parameter(index, parameter)));
        Some(Controls { speed: chunk.records[index].speed, parameters: parameters.collect() })
    }

    /// Makes every figure be evaluated again, as is needed when the clock goes back.
    pub fn activate_all(&mut self) {
        self.chunks.iter_mut().for_each(AnimationChunk::activate_all);
    }

    /// Does [`AnimationChunk::shift_times`] for every figure.
    pub fn shift_times(&mut self, seconds: f64, shifts_loops: bool) {
        self.chunks.iter_mut().for_each(|chunk| chunk.shift_times(seconds, shifts_loops));
    }

    /// Writes the pose that every active figure has at `time`, and raises the markers passed.
    pub fn evaluate(&mut self, instances: &mut InstanceTable, time: f64) {
        let (revision, extent) = (instances.revision(), instances.extent());
        let column = &mut instances.poses;
        let poses = column.values.chunks_mut(CHUNK).zip(column.changes.chunks_mut(CHUNK / BLOCK));
        let work = self.chunks.iter_mut().zip(&mut instances.tracks).zip(poses);
        for_each_chunk(extent, work, |((chunk, tracks), (values, changes))| {
            chunk.evaluate(&self.animators, time, PoseChunk { values, changes, tracks, revision });
        });
    }

    /// Writes the pose that one row has at `time`, if it is animated.
    pub fn evaluate_row(&mut self, instances: &mut InstanceTable, row: u32, time: f64) {
        if let Some(FigureCommands { chunk, index, animator, .. }) = self.commands(row, time) {
            let tracks = &mut instances.tracks[chunk_and_index(row).0];
            let pose = chunk.pose(index, animator, time, tracks);
            instances.set_pose(row, pose);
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

/// Sets one parameter of each figure whose animator has it. A block is first reduced to a mask of
/// the figures whose value changed, since most do not.
fn set_parameter_in_chunk<'a>(
    chunk: &mut AnimationChunk,
    parameter: usize,
    animator_with_parameter: impl Fn(u32) -> Option<&'a CompiledAnimator>,
    slots: &[Slot],
    values: &[f32],
    time: f64,
) {
    let count = chunk.parameters.get(parameter).map_or(0, Vec::len).min(slots.len());
    let Some(last) = values.len().checked_sub(1) else { return };
    for (first, slots) in (0..).step_by(BLOCK).zip(slots[..count].chunks(BLOCK)) {
        let figures = chunk.parameters[parameter][first..].iter().zip(slots);
        let changed = mask_of(figures.map(|(current, slot)| {
            (slot.index() <= last) & (values[last.min(slot.index())] != current.to)
        }));
        for bit in bits(changed) {
            let index = first + bit;
            if let Some(animator) = animator_with_parameter(chunk.records[index].animator) {
                FigureCommands { chunk, index, animator, time }
                    .set_parameter(parameter, values[slots[bit].index()]);
            }
        }
    }
}
