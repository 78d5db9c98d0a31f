//! Passing a capture's bound values on to animator parameters and to prefabs' callbacks.

use throng_presentation::writer::{SceneWriter, Slot};

use super::Companions;
use crate::capture::contents::Contents;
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
        for &(name, ref values) in &contents.values {
            if let Some(parameter) = prefabs.parameter(name) {
                writer.set_parameter_of_all(parameter, self.table.slot_of_row(), values);
            }
            if !prefabs.has_value_callback(name) {
                continue;
            }
            let before = previous.and_then(|previous| previous.column(name)).unwrap_or_default();
            for (index, &value) in values.iter().enumerate() {
                if before.get(index) == Some(&value) || value.is_nan() {
                    continue;
                }
                let Some((row, entry)) = self.table.live(Slot::new(index as u32)) else { continue };
                let Some(prefab) = prefabs.compiled(entry.prefab) else { continue };
                for (_, callback) in prefab.value_callbacks().iter().filter(|(own, _)| *own == name)
                {
                    callback(&mut writer.row_mut(row), value);
                }
            }
        }
    }
}
