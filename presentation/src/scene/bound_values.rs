//! The bridge's way to set the parameters, vectors and scales of all figures at once.

use glam::Vec3;

use super::writer::{Row, SceneWriter, Slot};
use crate::placement::Placement;

impl SceneWriter<'_> {
    /// Sets the parameter `name` on every figure that has it, to the element of `values` at the
    /// figure's slot. NaN changes nothing.
    pub fn set_parameter_of_all(&mut self, name: &str, slot_of_row: &[Slot], values: &[f32]) {
        self.scene.animations.set_parameter_of_all(name, slot_of_row, values, self.time);
    }

    /// Sets the parameters of each companion whose look has changed since the last call, to what
    /// `value` and `vector` give for its row and their names.
    pub fn set_parameters_of_new_looks(
        &mut self,
        value: impl Fn(Row, &str) -> Option<f32>,
        vector: impl Fn(Row, &str) -> Option<Vec3>,
    ) {
        while let Some(node) = self.scene.changed_looks.pop() {
            if let Some(row) = self.scene.row(node)
                && let Some(mut figure) = self.scene.animations.commands(row, self.time)
            {
                figure.set_parameters(|name| value(Row(row), name));
                figure.set_vectors(
                    |name| vector(Row(row), name),
                    self.scene.instances.placement(row),
                );
            }
        }
    }

    /// Fits each figure's stride to the scale of its slot. `is_any_scaled` says whether any slot
    /// may have a scale other than 1.
    pub fn set_scale_of_all(
        &mut self,
        slot_of_row: &[Slot],
        is_any_scaled: impl FnOnce() -> bool,
        scale: impl Fn(Slot) -> Option<Vec3> + Sync + Send,
    ) {
        self.scene.animations.set_scale_of_all(slot_of_row, is_any_scaled, scale, self.time);
    }

    /// Sets the vector `name` on every figure that has it, from its slot's value and placement.
    pub fn set_vector_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        value: impl Fn(Slot) -> Option<Vec3> + Sync + Send,
        node: impl Fn(Slot) -> Placement + Sync + Send,
    ) {
        self.scene.animations.set_vector_of_all(name, slot_of_row, value, node, self.time);
    }

    /// Shows the parameter `name` of every figure at its slot's value, in this frame alone.
    pub fn show_parameter_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        value: impl Fn(Slot) -> Option<f32> + Sync + Send,
    ) {
        self.scene.animations.show_parameter_of_all(name, slot_of_row, value, self.time);
    }

    /// Shows the vector `name` of every figure `fraction` of the way between its slot's two values,
    /// in this frame alone.
    pub fn show_vector_of_all(
        &mut self,
        name: &str,
        slot_of_row: &[Slot],
        ends: impl Fn(Slot) -> Option<[Vec3; 2]> + Sync + Send,
        fraction: f32,
        node: impl Fn(Slot) -> Placement + Sync + Send,
    ) {
        self.scene.animations.show_vector_of_all(
            name,
            slot_of_row,
            (ends, fraction),
            node,
            self.time,
        );
    }
}
