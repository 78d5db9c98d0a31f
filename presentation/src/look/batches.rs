//! Decides which batch each outfit of a scene is drawn in.
//!
//! A figure's hidden vertices still pass through the vertex shader. So a model's first few mixes of
//! gear each have a batch that wastes nothing. More are merged, into batches that waste little. Gear
//! that a figure takes up in play is kept out of the batch of the crowd that it came from.

use std::collections::HashMap;
use std::sync::Arc;

use super::batch::{Batch, MAX_OPTIONAL, Presence};
use super::outfit::Outfit;
use crate::slab::RefCountedSlab;

/// The looks of one model may have this many mixes of gear before their batches are merged.
const MAX_SEPARATE_MIXES: usize = 4;
/// A batch may have this many times the triangles of its barest outfit.
const MAX_TRIANGLE_RATIO: f32 = 1.75;
/// Once outfits that draw alike have this many batches, a new one joins the batch that fits best.
const MAX_SIMILAR_BATCHES: usize = 8;

#[derive(Debug)]
struct Entry {
    /// No other batch of this scene has had this number.
    serial: u64,
    /// This is replaced, never changed, so a renderer can tell by its address whether it is new.
    batch: Arc<Batch>,
    /// This counts, for each attachment of the batch, how often its outfits carry it.
    carriers: Vec<u32>,
    fewest_triangles: usize,
    is_of_looks: bool,
    /// Whether looks with different gear may join it.
    is_merged: bool,
}

/// The batches of a scene. The slab counts the outfits of each.
#[derive(Debug, Default)]
pub(crate) struct Batches {
    entries: RefCountedSlab<Entry>,
    /// The key is a model's address.
    of_model: HashMap<usize, Vec<u32>>,
    last_serial: u64,
}

impl Batches {
    /// Puts an outfit in a batch, and returns the batch's index. `origin` is `None` for a look's
    /// outfit, and otherwise the batch of the figure that has changed into this one. With `merges`,
    /// a look's outfit joins other mixes however few they are.
    pub fn add(&mut self, outfit: &Outfit, origin: Option<u32>, merges: bool) -> u32 {
        let triangles = outfit.triangle_count();
        let merges = merges || self.similar(outfit).any(|(_, entry)| entry.is_merged);
        let index = match self.best_fit(outfit, triangles, origin.is_none(), merges) {
            Some((index, batch)) => {
                let entry = self.entries.get_mut(index);
                if *entry.batch != batch {
                    entry.batch = Arc::new(batch);
                }
                index
            }
            None => self.insert(outfit, origin, merges),
        };
        self.entries.acquire(index);
        let Entry { batch, carriers, fewest_triangles, .. } = self.entries.get_mut(index);
        *fewest_triangles = triangles.min(*fewest_triangles);
        carriers.resize(batch.attachments.len(), 0);
        let carried = outfit.attachments.iter().filter_map(|item| batch.attachment_index(item));
        carried.for_each(|at| carriers[at] += 1);
        index
    }

    /// Takes an outfit out of its batch, with the attachments that no other outfit there carries.
    pub fn remove(&mut self, index: u32, outfit: &Outfit) {
        if self.entries.release(index) {
            self.entries.remove(index);
            let key = outfit.model.address();
            let others = self.of_model.entry(key).or_default();
            others.retain(|&other| other != index);
            if others.is_empty() {
                self.of_model.remove(&key);
            }
            return;
        }
        let Entry { batch, carriers, .. } = self.entries.get_mut(index);
        for attachment in &outfit.attachments {
            let Some(at) = batch.attachment_index(attachment) else { continue };
            carriers[at] -= 1;
            if carriers[at] == 0 {
                carriers.remove(at);
                Arc::make_mut(batch).attachments.remove(at);
            }
        }
    }

    /// Lists the batches that must be merged because a new look has one mix of gear too many.
    pub fn to_merge_for(&self, look: &Outfit) -> Vec<u32> {
        let of_looks = self.similar(look).filter(|(_, entry)| entry.is_of_looks);
        let is_too_many = of_looks.clone().count() >= MAX_SEPARATE_MIXES
            && of_looks.clone().all(|(_, entry)| !entry.is_merged)
            && self.best_fit(look, look.triangle_count(), true, false).is_none();
        of_looks.filter(|_| is_too_many).map(|(index, _)| index).collect()
    }

    /// Lists each batch's index, a serial that no other batch of this scene has had, and the batch.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u64, &Arc<Batch>)> {
        self.entries.iter().map(|(index, entry, _)| (index, entry.serial, &entry.batch))
    }

    /// Lists the batches whose outfits draw like this one.
    fn similar(&self, outfit: &Outfit) -> impl Iterator<Item = (u32, &Entry)> + Clone {
        let of_model = self.of_model.get(&outfit.model.address()).into_iter().flatten();
        let entries = of_model.map(|&index| (index, self.entries.get(index)));
        entries.filter(|(_, entry)| entry.batch.common.draws_like(outfit))
    }

    /// Returns the batch that wastes least with the outfit in it, and what that batch would become.
    fn best_fit(
        &self,
        outfit: &Outfit,
        triangles: usize,
        is_look: bool,
        merges: bool,
    ) -> Option<(u32, Batch)> {
        let similar = self.similar(outfit);
        let is_crowded = similar.clone().count() >= MAX_SIMILAR_BATCHES;
        let fits = similar.filter_map(|(index, entry)| {
            let joined = entry.batch.with(outfit, is_look);
            let total = joined.triangle_count();
            let ratio = total as f32 / triangles.min(entry.fewest_triangles).max(1) as f32;
            let grows = total > entry.batch.triangle_count();
            let is_allowed = match (is_look, entry.is_of_looks) {
                (true, true) => merges || joined.presences().eq(entry.batch.presences()),
                (true, false) => false,
                (false, of_looks) => !(of_looks && grows),
            };
            let optional = joined.presences().filter(|&it| it == Presence::Sometimes).count();
            (is_allowed && optional <= MAX_OPTIONAL && (is_crowded || ratio <= MAX_TRIANGLE_RATIO))
                .then_some((ratio, index, joined))
        });
        fits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index, joined)| (index, joined))
    }

    fn insert(&mut self, outfit: &Outfit, origin: Option<u32>, is_merged: bool) -> u32 {
        let batch = Batch::new(outfit, origin.map(|origin| &*self.entries.get(origin).batch));
        self.last_serial += 1;
        let index = self.entries.insert(Entry {
            serial: self.last_serial,
            batch: Arc::new(batch),
            carriers: Vec::new(),
            fewest_triangles: usize::MAX,
            is_of_looks: origin.is_none(),
            is_merged,
        });
        self.of_model.entry(outfit.model.address()).or_default().push(index);
        index
    }
}
