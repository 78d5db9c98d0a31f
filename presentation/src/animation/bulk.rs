//! Setting a parameter, a vector or the scale of every figure at once, from a capture's columns.

use glam::Vec3;

use super::chunk::{AnimationChunk, inverse_scale_of};
use super::commands::FigureCommands;
use super::compiled::CompiledAnimator;
use super::system::Animations;
use crate::instances::blocks::{BLOCK, CHUNK, bits, for_each_chunk, mask_of};
use crate::instances::indices::Slot;
use crate::placement::Placement;

impl Animations {
    /// Sets the parameter `name` on every figure that has it, to the element of `values` at its slot.
    pub fn set_parameter_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        values: &[f32],
        time: f64,
    ) {
        self.stamp_chunks();
        let Self {
            animators, chunks, parameter_of_animator: positions, distinct_positions, ..
        } = self;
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
        self.stamp_chunks();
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

    /// Sets the vector `name` on every figure that has it, to what `value` gives for its slot.
    pub fn set_vector_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        value: impl Fn(Slot) -> Option<Vec3> + Sync + Send,
        node: impl Fn(Slot) -> Placement + Sync + Send,
        time: f64,
    ) {
        let first =
            |animator: &CompiledAnimator| animator.vectors.iter().position(|it| it.name == name);
        self.for_each_figure(slot_of_row, time, first, value, |figure, first, slot, value| {
            let (vectors, node) = (&figure.animator.vectors, || node(slot));
            figure.set_vector(&vectors[first], value, node);
            for vector in vectors[first + 1..].iter().filter(|it| it.name == name) {
                figure.set_vector(vector, value, node);
            }
        });
    }

    /// Shows the parameter `name` of every figure that has it at what `value` gives for its slot, in
    /// this frame alone.
    pub fn show_parameter_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        value: impl Fn(Slot) -> Option<f32> + Sync + Send,
        time: f64,
    ) {
        let position =
            |animator: &CompiledAnimator| animator.parameter_positions.get(name).copied();
        self.for_each_figure(slot_of_row, time, position, value, |figure, parameter, _, value| {
            figure.show_parameter(parameter, value);
        });
    }

    /// Does the same for a vector, which is `fraction` of the way between the two that `ends` gives.
    pub fn show_vector_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        (ends, fraction): (impl Fn(Slot) -> Option<[Vec3; 2]> + Sync + Send, f32),
        node: impl Fn(Slot) -> Placement + Sync + Send,
        time: f64,
    ) {
        let first =
            |animator: &CompiledAnimator| animator.vectors.iter().position(|it| it.name == name);
        self.for_each_figure(slot_of_row, time, first, ends, |figure, first, slot, ends| {
            for vector in figure.animator.vectors[first..].iter().filter(|it| it.name == name) {
                figure.show_vector(vector, ends, fraction, || node(slot));
            }
        });
    }

    /// Visits each figure whose slot has a `value` and for whose animator `position` gives an index.
    fn for_each_figure<T>(
        &mut self,
        slot_of_row: &[Slot],
        time: f64,
        position: impl Fn(&CompiledAnimator) -> Option<usize>,
        value: impl Fn(Slot) -> Option<T> + Sync + Send,
        visit: impl Fn(&mut FigureCommands<'_>, usize, Slot, T) + Sync + Send,
    ) {
        self.stamp_chunks();
        let Self { animators, chunks, parameter_of_animator: positions, .. } = self;
        positions.clear();
        positions.resize(animators.extent(), None);
        for (index, animator, _) in animators.iter() {
            positions[index as usize] = position(animator);
        }
        if positions.iter().all(Option::is_none) {
            return;
        }
        let work = chunks.iter_mut().zip(slot_of_row.chunks(CHUNK));
        for_each_chunk(slot_of_row.len(), work, |(chunk, slots)| {
            for (index, &slot) in slots.iter().enumerate().take(chunk.records.len()) {
                // A value is much cheaper to read than a record.
                let Some(value) = value(slot) else { continue };
                let animator = chunk.records[index].animator;
                if let Some(&Some(position)) = positions.get(animator as usize) {
                    let animator = animators.get(animator);
                    visit(
                        &mut FigureCommands { chunk, index, animator, time },
                        position,
                        slot,
                        value,
                    );
                }
            }
        });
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
            let value = values[last.min(slot.index())];
            (slot.index() <= last) & (value != current.to) & !value.is_nan()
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
