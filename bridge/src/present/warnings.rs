//! The warnings of a frame. Misspelt names are found by Damerau-Levenshtein distance.

use std::collections::BTreeSet;

use throng_presentation::UnknownName;
use throng_sim::{Entity, Name};

/// At most this many warnings of one frame are logged.
const MAX_LOGGED: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Warnings {
    messages: Vec<String>,
    resynchronisations: u64,
    /// Each name is checked once for each kind of thing that it is used for.
    spellings_checked: BTreeSet<(&'static str, Name)>,
}

impl Warnings {
    pub fn begin_frame(&mut self) {
        self.messages.clear();
    }

    /// The warnings of this frame.
    pub fn messages(&self) -> &[String] {
        &self.messages
    }

    pub fn resynchronisations(&self) -> u64 {
        self.resynchronisations
    }

    /// Adds a warning, and logs it through `tracing`.
    pub fn push(&mut self, warning: String) {
        match self.messages.len() {
            ..MAX_LOGGED => tracing::warn!("{warning}"),
            MAX_LOGGED => tracing::warn!("further warnings of this frame are in Bridge::warnings"),
            _ => {}
        }
        self.messages.push(warning);
    }

    /// Adds warnings that have been logged already.
    pub fn extend_logged(&mut self, warnings: &[String]) {
        self.messages.extend_from_slice(warnings);
    }

    /// Counts and reports that the bridge had to skip some captures.
    pub fn push_resynchronisation(&mut self, why: &str) {
        self.resynchronisations += 1;
        self.push(format!("{why}, so the bridge caught up without their cues and exits"));
    }

    /// Reports that captures keep coming and none of them can be shown.
    pub fn push_stall(&mut self) {
        self.push(
            "the picture stands still, because the captures that come do not follow the last one shown; \
             have their sender send a new full one, from Encoder::full or after request_full"
                .to_owned(),
        );
    }

    /// Warns once if `wanted`, which matches nothing, is nearly one of `known`. A name that is
    /// like none of them may well be meant for the user's own code.
    pub fn check_spelling(
        &mut self,
        owner: &str,
        kind: &'static str,
        wanted: Name,
        known: impl Iterator<Item = Name> + Clone,
    ) {
        if !self.spellings_checked.insert((kind, wanted)) {
            return;
        }
        let Some(text) = wanted.text() else { return };
        let known = known.filter_map(Name::text);
        let distance =
            |known: &str| strsim::damerau_levenshtein(&known.to_lowercase(), &text.to_lowercase());
        if known.clone().any(|known| distance(known) <= 1 + text.len() / 6) {
            self.push(UnknownName::new(owner, kind, text, known).to_string());
        }
    }
}

/// Names an id in a message. An id from a world is also shown as the world prints it.
pub(super) fn describe_id(id: u64) -> String {
    Entity::from_bits(id)
        .map_or_else(|| format!("entity {id}"), |entity| format!("entity {entity} (id {id})"))
}
