//! Makes the pieces that batches show, now or on other threads, and keeps each one for all the
//! batches that need it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use rayon::prelude::*;

use crate::lod::chain::BatchPieces;
use crate::lod::mesh::Shading;
use crate::lod::piece::{LazyModel, Piece, PieceKey};
use crate::look::batch::{Batch, Presence};
use crate::model::Model;
use crate::model::data::ModelData;
use crate::model::material::Material;
use crate::workers;

/// This many pieces that no batch shows are kept, each for as long as the program holds its model.
/// So a weapon that is put away and taken up again is not prepared a second time.
const MAX_UNUSED: usize = 32;

/// A piece that is made once, by the first thread that gets to it.
struct Slot {
    key: PieceKey,
    /// This is taken by that thread, so that a finished piece does not keep its model loaded.
    source: Mutex<Option<Arc<LazyModel>>>,
    /// It holds `None` if the piece has too many joints.
    piece: OnceLock<Option<Piece>>,
}

impl Slot {
    fn make(&self) {
        let source = self.source.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(source) = source {
            _ = self.piece.set(Piece::new(&source, &self.key));
        }
    }

    fn is_made(&self) -> bool {
        self.piece.get().is_some()
    }
}

/// The pieces of one batch, which need not be made yet.
pub(crate) struct PieceSet {
    model: Arc<LazyModel>,
    /// Each piece of the batch's own model comes with whether some figure shows it.
    parts: Vec<(Arc<Slot>, bool)>,
    attachments: Vec<Arc<Slot>>,
}

impl PieceSet {
    fn slots(&self) -> impl Iterator<Item = &Arc<Slot>> {
        self.parts.iter().map(|(slot, _)| slot).chain(&self.attachments)
    }

    /// Makes every piece of these sets, and waits for those that other threads have begun.
    pub fn finish<'a>(sets: impl Iterator<Item = &'a Self>) {
        let missing: Vec<_> = sets.flat_map(Self::slots).filter(|slot| !slot.is_made()).collect();
        if !missing.is_empty() {
            workers::LOADING.run(|| missing.par_iter().for_each(|slot| slot.make()));
            missing.iter().for_each(|slot| _ = slot.piece.wait());
        }
    }

    /// Returns whether all the parts of the model that some figure shows are ready.
    pub fn can_be_drawn(&self) -> bool {
        self.parts.iter().all(|(slot, is_shown)| !is_shown || slot.is_made())
    }

    /// Returns whether the attachments are ready as well.
    pub fn is_complete(&self) -> bool {
        self.can_be_drawn() && self.attachments.iter().all(|slot| slot.is_made())
    }

    /// Returns the pieces that are ready, or `None` if one has too many joints.
    pub fn ready(&self) -> Option<BatchPieces<'_>> {
        let parts = self.parts.iter().filter_map(|(slot, _)| slot.piece.get());
        let attachments = self.attachments.iter().map(|slot| slot.piece.get()?.as_ref());
        Some(BatchPieces {
            model: &self.model,
            parts: parts.map(Option::as_ref).collect::<Option<_>>()?,
            attachments: attachments.collect(),
        })
    }
}

struct CachedPiece {
    slot: Arc<Slot>,
    /// This is the number of the last sweep that found it in use.
    last_used: u64,
}

impl CachedPiece {
    fn is_used(&self) -> bool {
        Arc::strong_count(&self.slot) > 1
    }
}

struct CachedModel {
    /// This keeps the model's address from being given to another.
    data: Weak<ModelData>,
    lazy: Weak<LazyModel>,
    pieces: Vec<CachedPiece>,
}

#[derive(Default)]
pub(crate) struct PieceCache {
    /// The key is a model's address.
    models: HashMap<usize, CachedModel>,
    /// These are the models of the pieces that are kept unused.
    unused: Vec<Weak<ModelData>>,
    sweeps: u64,
}

impl PieceCache {
    /// Returns the pieces of a batch. With `in_background`, other threads start on the new ones.
    pub fn request(&mut self, batch: &Batch, in_background: bool) -> PieceSet {
        let (own, model) = (&batch.common.model, self.lazy(&batch.common.model));
        let mut keys: Vec<(PieceKey, bool)> = PieceKey::of_parts(batch)
            .map(|key| {
                let is_shown = |&part: &u32| batch.parts[part as usize] != Presence::Never;
                let is_needed = key.parts.iter().any(is_shown) || !key.custom_lods.is_empty();
                (key, is_needed)
            })
            .collect();
        // Other threads take the pieces in this order, so the spare parts come last.
        keys.sort_by_key(|&(_, is_needed)| !is_needed);
        let parts = keys
            .into_iter()
            .map(|(key, is_needed)| (self.slot(own, key, in_background), is_needed));
        let parts = parts.collect();
        let attachments = batch.attachments.iter().map(|(attachment, _)| {
            self.slot(&attachment.model, PieceKey::of_attachment(attachment), in_background)
        });
        PieceSet { attachments: attachments.collect(), model, parts }
    }

    /// Returns whether the program has let go of the model of a piece that is kept unused.
    pub fn has_orphans(&self) -> bool {
        self.unused.iter().any(|model| model.strong_count() == 0)
    }

    /// Frees the pieces that no batch holds, but for the latest few.
    pub fn free_unused(&mut self) {
        self.sweeps += 1;
        // A piece that was never made holds its model, and is worth nothing.
        let is_worth_keeping = |piece: &CachedPiece| piece.is_used() || piece.slot.is_made();
        let mut ages = Vec::new();
        for (&address, model) in &mut self.models {
            model.pieces.retain(|piece| model.data.strong_count() > 0 && is_worth_keeping(piece));
            for (index, piece) in model.pieces.iter_mut().enumerate() {
                if piece.is_used() {
                    piece.last_used = self.sweeps;
                } else {
                    ages.push((piece.last_used, address, index));
                }
            }
        }
        ages.sort_unstable();
        let oldest_kept = ages.len().checked_sub(MAX_UNUSED).map(|at| ages[at]);
        self.unused.clear();
        self.models.retain(|&address, model| {
            let mut indices = 0..;
            model.pieces.retain(|piece| {
                let age = indices.next().map(|index| (piece.last_used, address, index));
                piece.last_used == self.sweeps || age >= oldest_kept
            });
            if model.pieces.iter().any(|piece| piece.last_used != self.sweeps) {
                self.unused.push(Weak::clone(&model.data));
            }
            !model.pieces.is_empty()
        });
    }

    /// Lists the materials of the pieces that are kept unused.
    pub fn unused_materials(&self) -> impl Iterator<Item = &Material> {
        let models = self.unused.iter().filter_map(|model| self.models.get(&model.as_ptr().addr()));
        let pieces = models.flat_map(|model| &model.pieces);
        let made = pieces.filter_map(|cached| cached.slot.piece.get()?.as_ref());
        made.flat_map(|piece| &piece.lods[0].submeshes).filter_map(|it| match &it.shading {
            Shading::Material { material, .. } => Some(&**material),
            Shading::Baked { .. } => None,
        })
    }

    fn entry(&mut self, model: &Model) -> &mut CachedModel {
        self.models.entry(model.address()).or_insert_with(|| CachedModel {
            data: Arc::downgrade(&model.0),
            lazy: Weak::new(),
            pieces: Vec::new(),
        })
    }

    fn lazy(&mut self, model: &Model) -> Arc<LazyModel> {
        let known = &mut self.entry(model).lazy;
        let lazy = known.upgrade().unwrap_or_else(|| Arc::new(LazyModel::new(model.clone())));
        *known = Arc::downgrade(&lazy);
        lazy
    }

    fn slot(&mut self, model: &Model, key: PieceKey, in_background: bool) -> Arc<Slot> {
        if let Some(known) = self.entry(model).pieces.iter().find(|known| known.slot.key == key) {
            return Arc::clone(&known.slot);
        }
        let source = Mutex::new(Some(self.lazy(model)));
        let slot = Arc::new(Slot { key, source, piece: OnceLock::new() });
        let cached = CachedPiece { slot: Arc::clone(&slot), last_used: self.sweeps };
        self.entry(model).pieces.push(cached);
        if in_background && slot.key.is_trivial(model) {
            slot.make();
        } else if in_background {
            let wanted = Arc::downgrade(&slot);
            workers::LOADING.spawn(move || _ = wanted.upgrade().inspect(|slot| slot.make()));
        }
        slot
    }
}
