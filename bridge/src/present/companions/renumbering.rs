//! Following entities to their new slots, and companions to their new rows, after the population has fallen.

use throng_presentation::writer::{SceneWriter, Slot};

use super::Companions;
use crate::capture::contents::Contents;
use crate::present::events::Events;

impl Companions {
    /// Lets the scene move its nodes to lower rows, and follows the live companions.
    pub fn compact_rows(&mut self, writer: &mut SceneWriter<'_>) {
        writer.compact_rows(|from, to| {
            let slot = self.table.slot_of_row().get(from.index());
            if let Some(&slot) = slot.filter(|&&slot| slot != Slot::NONE) {
                self.table.set_live(slot, to);
            }
        });
    }

    /// Applies a capture's moves, which come after all else in it, and forgets the slots that it has dropped.
    pub fn apply_moves(
        &mut self,
        writer: &mut SceneWriter<'_>,
        contents: &Contents,
        events: &mut Events,
    ) {
        for &(from, to) in &contents.moves {
            if from == to || self.table.get(from).is_none() {
                continue;
            }
            // A valid stream has emptied the slot already.
            self.remove_without_exit(writer, to, events);
            self.table.relocate(from, to);
            if let Some((row, _)) = self.table.live(to) {
                writer.set_slot(row, to);
            }
            self.waiting_cues.remove(&to);
            if let Some(cues) = self.waiting_cues.remove(&from) {
                self.waiting_cues.insert(to, cues);
            }
        }
        if !contents.moves.is_empty() {
            self.queue.renumber(&self.table);
        }
        if !contents.is_thinned() && self.table.trim(contents.transforms.len()) {
            self.waiting_cues.retain(|&slot, _| self.table.get(slot).is_some());
            self.children.shrink();
            self.queue.shrink();
        }
    }
}
