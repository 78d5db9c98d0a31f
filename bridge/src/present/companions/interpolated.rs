//! Showing chosen bound values between two ticks, in every frame.

use throng_presentation::writer::{SceneWriter, Slot};
use throng_sim::Name;

use super::Companions;
use crate::capture::vectors::{VectorColumns, component_names};
use crate::present::Bridge;
use crate::present::prefabs::PrefabRegistry;
use crate::present::timeline::interpolation::Interval;

/// A bound value or vector that is interpolated.
pub(super) struct Interpolated {
    text: String,
    name: Name,
    components: [Name; 3],
}

impl Bridge {
    /// Interpolates a bound value or vector between ticks, as transforms are. Blends, morphs and aims
    /// then follow it exactly, in place of their smoothing, and a prefab's callbacks for it run in
    /// every frame in which it changes. States and a blend's pace still change at ticks.
    ///
    /// It costs the CPU a visit to each companion in every frame.
    #[doc(alias = "lerp")]
    pub fn interpolate_value(&mut self, name: &str) {
        let (text, components) = (name.to_owned(), component_names(name));
        self.companions.interpolated.retain(|known| known.text != name);
        self.companions.interpolated.push(Interpolated { text, name: Name::new(name), components });
    }
}

impl Companions {
    pub fn interpolate_values(
        &self,
        writer: &mut SceneWriter<'_>,
        interval: Interval<'_>,
        prefabs: &PrefabRegistry,
    ) {
        for Interpolated { text, name, components } in &self.interpolated {
            for &name in components.iter().chain([name]) {
                self.interpolate_column(writer, interval, name, prefabs);
            }
            let columns = |contents| VectorColumns::find(contents, *components);
            let Some(from) = columns(interval.from) else { continue };
            let to = columns(interval.to).unwrap_or(from);
            let ends = |slot| from.get(slot).map(|from| [from, to.get(slot).unwrap_or(from)]);
            let node = |slot| interval.placement(slot).unwrap_or_default();
            let slots = self.table.slot_of_row();
            writer.show_vector_of_all(text, slots, ends, interval.fraction, node);
        }
    }

    fn interpolate_column(
        &self,
        writer: &mut SceneWriter<'_>,
        interval: Interval<'_>,
        name: Name,
        prefabs: &PrefabRegistry,
    ) {
        let Some(from) = interval.from.column(name) else { return };
        let to = interval.to.column(name).unwrap_or_default();
        let step = |index: usize| {
            to.get(index).map(|to| to - from[index]).filter(|step| step.is_finite()).unwrap_or(0.0)
        };
        let value = |index: usize| Some(from.get(index)? + step(index) * interval.fraction);
        if let Some(text) = name.text() {
            writer
                .show_parameter_of_all(text, self.table.slot_of_row(), |slot| value(slot.index()));
        }
        if !prefabs.has_value_callback(name) {
            return;
        }
        for index in (0..from.len()).filter(|&index| step(index) != 0.0) {
            let Some((row, entry)) = self.table.live(Slot::new(index as u32)) else { continue };
            let Some(prefab) = prefabs.compiled(entry.prefab) else { continue };
            for callback in prefab.callbacks_of(name) {
                callback(
                    &mut writer.bound_row_mut(row),
                    from[index] + step(index) * interval.fraction,
                );
            }
        }
    }
}
