//! The GPU's copy of the wardrobe: every outfit's meshes, and the tables that index them.

use bytemuck::Zeroable;
use glam::Vec3;
use wgpu::BufferUsages;

use super::keyframes::{Keys, ModelKeys};
use super::meshes::{Meshes, Workshop};
use crate::lod::traversal::Step;
use crate::look::outfit::Outfit;
use crate::model::Model;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::error::RenderError;
use crate::render::layout;
use crate::render::layout::VIEWS;
use crate::render::variant::Variant;
use crate::scene::Scene;

pub(crate) struct Entry {
    pub meshes: Meshes,
    /// Its first batch's place in each lane of the draws.
    pub first_draw: usize,
    pub wearers: u32,
    index: usize,
    serial: u64,
}

/// The most that the figures could ask of the pool of poses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    pub poses: usize,
    pub joints: usize,
}

pub(crate) struct Catalogue {
    pub workshop: Workshop,
    /// In the order of drawing.
    pub entries: Vec<Entry>,
    pub outfits: wgpu::Buffer,
    pub steps: wgpu::Buffer,
    pub keys: wgpu::Buffer,
    pub draws: wgpu::Buffer,
    /// The draws in one lane.
    pub lane: usize,
    /// For each index of the wardrobe, how far the outfit reaches from its node.
    pub reaches: Vec<f32>,
    /// For each index of the wardrobe, its place in `entries`.
    places: Vec<usize>,
    models: Vec<(Model, ModelKeys)>,
    /// The scene's serial and the wardrobe's revision.
    seen: (u64, u64),
}

impl Catalogue {
    pub fn new(gpu: &Gpu) -> Self {
        let empty = || binding::filled::<u32>(gpu, "empty", &[], BufferUsages::STORAGE);
        Self {
            workshop: Workshop::new(gpu),
            entries: Vec::new(),
            outfits: empty(),
            steps: empty(),
            keys: empty(),
            draws: empty(),
            lane: 0,
            reaches: Vec::new(),
            places: Vec::new(),
            models: Vec::new(),
            seen: (0, 0),
        }
    }

    /// Says whether the tables were made anew.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene) -> Result<bool, RenderError> {
        let now = (scene.instances.serial, scene.looks.outfits.revision());
        let is_stale = self.seen != now;
        if is_stale {
            if self.seen.0 != now.0 {
                self.entries.clear();
            }
            // If this fails, the next frame starts over.
            self.seen = (now.0, u64::MAX);
            self.stock(gpu, scene)?;
            self.pack_keys(gpu)?;
            self.index(gpu)?;
            self.seen = now;
        }
        for (index, _, _, wearers) in scene.looks.outfits.iter() {
            self.entries[self.places[index as usize]].wearers = wearers;
        }
        Ok(is_stale)
    }

    pub fn demand(&self) -> Demand {
        self.entries.iter().fold(Demand::default(), |sum, entry| {
            let record = &entry.meshes.record;
            let is_still = record.clips == 0 && record.morphs == 0;
            let poses =
                entry.wearers.min(if is_still { record.level_count } else { u32::MAX }) as usize;
            let each = (record.levels[0].joints + record.morphs) as usize;
            Demand { poses: sum.poses + poses, joints: sum.joints + poses * each }
        })
    }

    /// Whether a figure may have a blended material.
    pub fn any_sheer(&self) -> bool {
        let worn = self.entries.iter().filter(|entry| entry.wearers > 0);
        worn.flat_map(|entry| &entry.meshes.batches).any(|batch| batch.variant.has(Variant::SHEER))
    }

    fn stock(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), RenderError> {
        let serials: Vec<u64> = scene.looks.outfits.iter().map(|(_, serial, ..)| serial).collect();
        self.entries.retain(|entry| serials.contains(&entry.serial));
        for (index, serial, outfit, wearers) in scene.looks.outfits.iter() {
            if self.entries.iter().all(|entry| entry.serial != serial) {
                let (meshes, index) = (self.workshop.make(gpu, outfit)?, index as usize);
                self.entries.push(Entry { meshes, first_draw: 0, wearers, index, serial });
            }
        }
        // Ground and scenery go last, where the crowd already hides much of them.
        self.entries.sort_by_key(|entry| (entry.meshes.record.clips == 0, entry.index));
        let outfits = || self.entries.iter().map(|entry| &entry.meshes.outfit);
        self.workshop.sources.retain(|model| outfits().any(|outfit| shows(outfit, model)));
        self.workshop.materials.free_unused();
        Ok(())
    }

    /// Packs the clips again only when the set of models has changed.
    fn pack_keys(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        let mut wanted: Vec<&Model> = Vec::new();
        for model in self.entries.iter().map(|entry| &entry.meshes.outfit.model) {
            if !(wanted.contains(&model) || model.0.clips.is_empty() && model.0.morphs.is_empty()) {
                wanted.push(model);
            }
        }
        let is_packed = |model: &&Model| self.models.iter().any(|(known, _)| known == *model);
        if wanted.len() == self.models.len() && wanted.iter().all(is_packed) {
            return Ok(());
        }
        let most = gpu.device().limits().max_storage_buffer_binding_size;
        let (mut keys, mut models) = (Keys::new(), Vec::new());
        for model in wanted {
            let fit =
                |bytes| RenderError::fit(model.name(), "clips and the other models'", bytes, most);
            fit(Keys::table_bytes(&model.0))?;
            models.push((model.clone(), keys.add(&model.0)));
            fit(size_of_val(&keys.0[..]))?;
        }
        (self.keys, self.models) =
            (binding::filled(gpu, "keys", &keys.0, BufferUsages::STORAGE), models);
        Ok(())
    }

    fn index(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        let count = self.entries.iter().map(|entry| entry.index + 1).max().unwrap_or(1);
        let mut outfits = vec![layout::Outfit::zeroed(); count];
        let (mut steps, mut lane) = (Vec::<Step>::new(), Vec::new());
        (self.reaches, self.places) = (vec![0.0; count], vec![0; count]);
        for (place, entry) in self.entries.iter_mut().enumerate() {
            let mut record = entry.meshes.record;
            let model = &entry.meshes.outfit.model;
            if let Some((_, keys)) = self.models.iter().find(|(known, _)| known == model) {
                (record.channels, record.rest_weights) = (keys.channels, keys.rest_weights);
            }
            for level in &mut record.levels {
                level.first_draw += lane.len() as u32;
                level.first_step += steps.len() as u32;
            }
            (outfits[entry.index], self.places[entry.index]) = (record, place);
            self.reaches[entry.index] = Vec3::from(record.centre).length() + record.reach;
            entry.first_draw = lane.len();
            steps.extend(&entry.meshes.steps);
            lane.extend(entry.meshes.batches.iter().map(|batch| layout::Draw {
                index_count: batch.indices.len() as u32,
                first_index: batch.indices.start,
                pieces: batch.pieces,
                ..Zeroable::zeroed()
            }));
        }
        let lanes = (0..2 * VIEWS as u32).flat_map(|index| {
            lane.iter().map(move |draw| layout::Draw { view: index / 2, ..*draw })
        });
        let draws: Vec<layout::Draw> = lanes.collect();

        let most = gpu.device().limits().max_storage_buffer_binding_size;
        RenderError::fit("the scene", "skeletons", size_of_val(&steps[..]), most)?;
        RenderError::fit("the scene", "kinds of figure", size_of_val(&draws[..]), most / 2)?;
        let indirect = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::VERTEX;
        self.outfits = binding::filled(gpu, "outfits", &outfits, BufferUsages::STORAGE);
        self.steps = binding::filled(gpu, "steps", &steps, BufferUsages::STORAGE);
        self.draws = binding::filled(gpu, "draws", &draws, indirect);
        self.lane = lane.len();
        Ok(())
    }
}

fn shows(outfit: &Outfit, model: &Model) -> bool {
    outfit.model == *model
        || outfit.attachments.iter().any(|carried| carried.model == *model)
        || outfit.custom_lods.iter().any(|level| level.model == *model)
}
