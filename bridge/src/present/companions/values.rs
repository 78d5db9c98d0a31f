//! Passing a capture's bound values on to animator parameters and to prefabs' callbacks, and its
//! scales on to strides.

use throng_presentation::writer::{BLOCK, SceneWriter, Slot, bits, mask_of};
use throng_sim::Name;

use super::Companions;
use crate::capture::contents::Contents;
use crate::capture::vectors::{VectorColumns, component_names, vector_of_first};
use crate::present::prefabs::PrefabRegistry;

impl Companions {
    /// Sets every parameter, and runs the callbacks of the values that differ from `previous`.
    pub fn apply_values(
        &self,
        writer: &mut SceneWriter<'_>,
        contents: &Contents,
        previous: Option<&Contents>,
        prefabs: &PrefabRegistry,
    ) {
        writer.set_scale_of_all(
            self.table.slot_of_row(),
            || {
                contents
                    .transforms
                    .iter()
                    .any(|packed| packed.scale != 1.0 && !packed.scale.is_nan())
            },
            |slot| Some(contents.placement(slot)?.scale),
        );
        for &(name, ref values) in &contents.values {
            // A look that the user has given to a companion may have parameters that no prefab has.
            if let Some(parameter) = name.text() {
                writer.set_parameter_of_all(parameter, self.table.slot_of_row(), values);
                if let Some(vector) = vector_of_first(parameter) {
                    self.apply_vector(writer, contents, vector);
                }
            }
            if !prefabs.has_value_callback(name) {
                continue;
            }
            let before = previous.and_then(|previous| previous.column(name)).unwrap_or_default();
            for (index, value) in changed_values(values, before) {
                let Some((row, entry)) = self.table.live(Slot::new(index as u32)) else { continue };
                let Some(prefab) = prefabs.compiled(entry.prefab) else { continue };
                for callback in prefab.callbacks_of(name) {
                    callback(&mut writer.bound_row_mut(row), value);
                }
            }
        }
        self.apply_values_to_new_looks(writer, contents);
    }

    fn apply_vector(&self, writer: &mut SceneWriter<'_>, contents: &Contents, name: &str) {
        if let Some(columns) = VectorColumns::find(contents, component_names(name)) {
            let node = |slot| contents.placement(slot).unwrap_or_default();
            writer.set_vector_of_all(
                name,
                self.table.slot_of_row(),
                |slot| columns.get(slot),
                node,
            );
        }
    }

    /// Gives their parameters to the companions whose looks have just been changed.
    pub(super) fn apply_values_to_new_looks(
        &self,
        writer: &mut SceneWriter<'_>,
        contents: &Contents,
    ) {
        writer.set_parameters_of_new_looks(
            |row, parameter| {
                let slot = self.table.slot_of_row().get(row.index())?;
                contents.column(Name::new(parameter))?.get(slot.index()).copied()
            },
            |row, vector| {
                let slot = self.table.slot_of_row().get(row.index())?;
                VectorColumns::find(contents, component_names(vector))?.get(*slot)
            },
        );
    }
}

/// Lists the positions and values that are numbers and differ from those before. Which do
/// cannot be predicted, so each block is first reduced to a mask.
fn changed_values(values: &[f32], before: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    (0..).step_by(BLOCK).zip(values.chunks(BLOCK)).flat_map(move |(first, block)| {
        let old = before.get(first..).unwrap_or_default();
        let same = mask_of(block.iter().zip(old).map(|(new, old)| (new == old) | new.is_nan()));
        let changed = bits(!same).take_while(|&bit| bit < block.len());
        changed.map(move |bit| (first + bit, block[bit])).filter(|(_, value)| !value.is_nan())
    })
}
