//! Passing a capture's cues on to animators, and starting the effects that they call for.

use throng_presentation::writer::{SceneWriter, Slot, Stander, on_terrain};
use throng_presentation::{Placement, Scene};
use throng_sim::Name;

use super::Companions;
use super::table::Stage;
use crate::capture::contents::Contents;
use crate::prefab::effect::TimedNode;
use crate::present::events::{Cued, Events};
use crate::present::prefabs::PrefabRegistry;

/// At most this many cues wait for one pending companion. Past that, the oldest is dropped.
const MAX_WAITING_CUES: usize = 64;

impl Companions {
    /// Applies the cues that were sent to entities, and then those that were sent to positions.
    pub fn apply_cues(
        &mut self,
        writer: &mut SceneWriter<'_>,
        contents: &Contents,
        prefabs: &PrefabRegistry,
        timed_nodes: &mut Vec<TimedNode>,
        events: &mut Events,
    ) {
        let time = writer.effective_time();
        for &(slot, name) in &contents.cues {
            if self.table.get(slot).is_some_and(|entry| entry.stage() == Stage::Pending) {
                let waiting = self.waiting_cues.entry(slot).or_default();
                if waiting.len() == MAX_WAITING_CUES {
                    waiting.pop_front();
                }
                waiting.push_back((name, time));
            } else {
                self.apply_cue(writer, (slot, name), contents, prefabs, timed_nodes, events);
            }
        }
        for &(position, name) in &contents.effects {
            let placement = self.ground.raise(Placement::from(position));
            let (placement, _) = on_terrain(writer, Stander::New(None, None), placement);
            if let Some(effect) = prefabs.effect(name) {
                effect.start(writer, None, |_| Some(placement), timed_nodes);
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

    /// Applies one cue to a slot's companion, if that is live. Effects start where `contents` has it.
    pub(super) fn apply_cue(
        &self,
        writer: &mut SceneWriter<'_>,
        (slot, name): (Slot, Name),
        contents: &Contents,
        prefabs: &PrefabRegistry,
        timed_nodes: &mut Vec<TimedNode>,
        events: &mut Events,
    ) {
        let Some((row, entry)) = self.table.live(slot) else { return };
        let Some(prefab) = prefabs.compiled(entry.prefab) else { return };
        if prefab.cue_names().all(|known| known != name) {
            events.warnings.check_spelling("a prefab", "cue", name, prefab.cue_names());
        }
        // The user may have given the node another look, whose cues are not the prefab's.
        let known = prefab.animator_cues.iter().find(|(own, _)| *own == name);
        if let Some(cue) = known.map(|(_, text)| text.as_str()).or_else(|| name.text()) {
            writer.cue(row, cue);
        }
        for (_, effect) in prefab.cue_effects.iter().filter(|(own, _)| *own == name) {
            let placement = |scene: &Scene| {
                self.stance(scene, slot, contents, None, None, prefabs).map(|it| it.placement)
            };
            effect.start(writer, Some(row), placement, timed_nodes);
        }
        let (id, node) = (Some(entry.id), Some(row.node(writer)));
        events.push_cue(Cued { name, time: writer.effective_time(), id, node, position: None });
    }
}
