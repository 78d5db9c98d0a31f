//! Following entities to the new slots that a capture gives them after the population has fallen.

use throng_presentation::writer::SceneWriter;

use super::Companions;
use crate::capture::contents::Contents;
use crate::present::events::Events;

impl Companions {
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
            self.unshown_parents = Default::default();
            self.queue.shrink();
        }
    }
}
