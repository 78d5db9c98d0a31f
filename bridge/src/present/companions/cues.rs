//! Passing a capture's cues on to animators, and starting the effects that they call for.

use throng_presentation::{Placement, writer::SceneWriter};

use super::Companions;
use crate::capture::contents::Contents;
use crate::prefab::effect::TimedNode;
use crate::present::events::{Cued, Events};
use crate::present::prefabs::PrefabRegistry;

impl Companions {
    /// Applies the cues that were sent to entities, and then those that were sent to positions.
    pub fn apply_cues(
        &self,
        writer: &mut SceneWriter<'_>,
        contents: &Contents,
        prefabs: &PrefabRegistry,
        timed_nodes: &mut Vec<TimedNode>,
        events: &mut Events,
    ) {
        let time = writer.effective_time();
        for &(slot, name) in &contents.cues {
            let Some((row, entry)) = self.table.live(slot) else { continue };
            let Some(prefab) = prefabs.compiled(entry.prefab) else { continue };
            if prefab.cue_names().all(|known| known != name) {
                events.warnings.check_spelling("a prefab", "cue", name, prefab.cue_names());
            }
            if let Some((_, cue)) = prefab.animator_cues.iter().find(|(own, _)| *own == name) {
                // The user may have given the node another look, which has nothing for this cue.
                writer.row_mut(row).cue(cue).ok();
            }
            for (_, effect) in prefab.cue_effects.iter().filter(|(own, _)| *own == name) {
                let placement = || Some(self.ground.raise(contents.placement(slot)?));
                effect.start(writer, Some(row), placement, timed_nodes);
            }
            let (id, node) = (Some(entry.id), Some(row.node(writer)));
            events.push_cue(Cued { name, time, id, node, position: None });
        }
        for &(position, name) in &contents.effects {
            let placement = self.ground.raise(Placement::from(position));
            if let Some(effect) = prefabs.effect(name) {
                effect.start(writer, None, || Some(placement), timed_nodes);
            } else {
                events.warnings.check_spelling(
                    "the bridge",
                    "effect",
                    name,
                    prefabs.effect_names(),
                );
            }
            let position = Some(placement.translation);
            events.push_cue(Cued { name, time, id: None, node: None, position });
        }
    }
}
