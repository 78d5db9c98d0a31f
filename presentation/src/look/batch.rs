//! A batch is a set of outfits that are drawn together. Its meshes hold every part and attachment
//! that any of them shows, and each figure has a mask that says which of those are its own.

use std::collections::HashMap;

use super::outfit::{Outfit, ResolvedAttachment};

/// A figure's mask has this many bits for things that only some figures show.
pub(crate) const MAX_OPTIONAL: usize = 31;

/// Says which outfits of a batch show a part or an attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Never,
    Always,
    Sometimes,
}

impl Presence {
    fn of(is_shown: bool) -> Self {
        if is_shown { Self::Always } else { Self::Never }
    }

    fn and(self, is_shown: bool) -> Self {
        if self == Self::of(is_shown) { self } else { Self::Sometimes }
    }
}

/// Divides a model's parts into the sets that looks show or hide as a whole. The parts of one set
/// are simplified together, which gives far LODs fewer triangles.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PartGroups {
    /// This gives, for each part, the first part of its set.
    first: Vec<u32>,
    /// This says for each part whether some look shows it.
    is_in_a_look: Vec<bool>,
}

impl PartGroups {
    fn of(look: &Outfit) -> Self {
        let count = look.hidden.len();
        let mut groups = Self { first: vec![0; count], is_in_a_look: vec![false; count] };
        groups.add_look(look);
        groups
    }

    fn add_look(&mut self, look: &Outfit) {
        // Nothing is simplified for a look that has the user's own LODs.
        let is_whole = !look.custom_lods.is_empty();
        let mut firsts = HashMap::new();
        for (part, &hidden) in look.hidden.iter().enumerate() {
            let is_shown = is_whole || !hidden;
            self.first[part] = *firsts.entry((self.first[part], is_shown)).or_insert(part as u32);
            self.is_in_a_look[part] |= is_shown;
        }
    }

    /// Returns whether an outfit shows some parts of a set and hides others.
    fn are_split_by(&self, outfit: &Outfit) -> bool {
        let differs = |part: usize| outfit.hidden[part] != outfit.hidden[self.first[part] as usize];
        (0..self.first.len()).any(|part| self.is_in_a_look[part] && differs(part))
    }

    /// Lists the parts of each set. A part that no look shows is a set of its own, so that it can be
    /// shown alone in play.
    pub fn sets(&self) -> Vec<Vec<u32>> {
        let mut sets = vec![Vec::new(); self.first.len()];
        for (part, (&first, &is_in_a_look)) in (0..).zip(self.first.iter().zip(&self.is_in_a_look))
        {
            sets[if is_in_a_look { first } else { part } as usize].push(part);
        }
        sets.retain(|set| !set.is_empty());
        sets
    }
}

/// All that decides the meshes of a batch.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Batch {
    /// This is one of its outfits, without attachments. It stands for what they all agree on.
    pub common: Outfit,
    /// This has an element for each of [`Outfit::shown_parts`].
    pub parts: Vec<Presence>,
    pub attachments: Vec<(ResolvedAttachment, Presence)>,
    pub groups: PartGroups,
    /// Whether a figure has shown only some parts of a set, which uncovers what the others hid.
    pub splits_groups: bool,
}

impl Batch {
    /// Makes a batch of one outfit. `origin` is `None` for a look's outfit. For one that was made in
    /// play, it is the batch that the figure was in, whose LODs are used again.
    pub fn new(outfit: &Outfit, origin: Option<&Self>) -> Self {
        let groups = origin.map_or_else(|| PartGroups::of(outfit), |origin| origin.groups.clone());
        let mut batch = Self {
            common: Outfit { attachments: Vec::new(), ..outfit.clone() },
            parts: outfit.shown_parts().map(Presence::of).collect(),
            attachments: Vec::new(),
            splits_groups: groups.are_split_by(outfit),
            groups,
        };
        batch.add_attachments(outfit, Presence::Always);
        batch
    }

    /// Returns the batch with one more outfit, which must [draw like](Outfit::draws_like) its others.
    pub fn with(&self, outfit: &Outfit, is_look: bool) -> Self {
        let mut batch = self.clone();
        for (presence, is_shown) in batch.parts.iter_mut().zip(outfit.shown_parts()) {
            *presence = presence.and(is_shown);
        }
        for (attachment, presence) in &mut batch.attachments {
            *presence = presence.and(outfit.attachments.contains(attachment));
        }
        batch.add_attachments(outfit, Presence::Sometimes);
        if is_look {
            batch.groups.add_look(outfit);
        }
        batch.splits_groups |= batch.groups.are_split_by(outfit);
        batch
    }

    fn add_attachments(&mut self, outfit: &Outfit, presence: Presence) {
        for attachment in &outfit.attachments {
            if self.attachment_index(attachment).is_none() {
                self.attachments.push((attachment.clone(), presence));
            }
        }
    }

    pub fn attachment_index(&self, attachment: &ResolvedAttachment) -> Option<usize> {
        self.attachments.iter().position(|(known, _)| known == attachment)
    }

    /// Lists the presence of each part, and then that of each attachment.
    pub fn presences(&self) -> impl Iterator<Item = Presence> + '_ {
        self.parts.iter().copied().chain(self.attachments.iter().map(|&(_, presence)| presence))
    }

    /// Counts the triangles that each of its figures sends to the GPU at full detail.
    pub fn triangle_count(&self) -> usize {
        let attached = self.attachments.iter().map(|(attachment, _)| attachment);
        self.common.triangle_count_with(|part| self.parts[part] != Presence::Never, attached)
    }
}
