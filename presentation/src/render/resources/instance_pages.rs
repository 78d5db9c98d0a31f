//! Keeps the GPU's copy of the scene's instance table and animation state, in pages that grow one
//! by one. Only what has changed is uploaded, and between ticks that is each page's header.

use std::ops::Range;

use bytemuck::Zeroable;

use super::block_summary::BlockSummary;
use super::column_upload::{PageUpload, Patch};
use super::instance_columns::{Playheads, Styles, TransformHalf};
use super::mix_steps::MixSteps;
use crate::animation::encode::{GpuMixStep, GpuPlayhead};
use crate::instances::blocks::CHUNK;
use crate::instances::layout::{Style, Track};
use crate::instances::packed_transform::PackedTransform;
use crate::render::device::binding;
use crate::render::device::binding::STORAGE_USAGE;
use crate::render::device::staging::Upload;
use crate::render::layout;
use crate::render::layout::PAGE_ROWS;
use crate::scene::Scene;

/// A page's epoch moves on after this many seconds, which keeps an `f32` clock within 10 µs.
const EPOCH_SECONDS: f64 = 16.0;
/// The GPU's clock runs ahead by as much as its rounding could set it back, so that a clip which is
/// put exactly on a key never shows the key before.
const CLOCK_BIAS: f64 = 1.0 + 4e-7;

/// The threads that each step of the update pass needs for one page in this frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct UpdateWork {
    pub patches: u32,
    pub clips: u32,
    pub mix_steps: u32,
}

pub(crate) struct InstancePage {
    pub header: wgpu::Buffer,
    pub transforms: wgpu::Buffer,
    pub styles: wgpu::Buffer,
    pub playheads: wgpu::Buffer,
    pub mix_steps: wgpu::Buffer,
    pub patches: wgpu::Buffer,
    /// The update pass writes the poses and the tracks.
    pub poses: wgpu::Buffer,
    pub tracks: wgpu::Buffer,
    /// The cull pass keeps each row's LODs and pose here between its dispatches.
    pub cull_results: wgpu::Buffer,
    pub work: UpdateWork,
    capacity: usize,
    /// This is the header as it was last uploaded. Rows past its count are out of date.
    uploaded: layout::Page,
    /// The uploaded playheads are relative to this scene time.
    epoch: f64,
    /// None of them moves after this many seconds from the epoch.
    moves_until: f32,
}

impl InstancePage {
    fn new(device: &wgpu::Device, rows: usize) -> Self {
        let capacity = rows.next_multiple_of(CHUNK).min(PAGE_ROWS);
        let column = |label, each: usize| {
            binding::buffer(device, label, (each * capacity) as u64, STORAGE_USAGE)
        };
        let list = |label| binding::buffer(device, label, 512, STORAGE_USAGE);
        let uniform = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            header: binding::buffer(device, "page", size_of::<layout::Page>() as u64, uniform),
            transforms: column("transforms", 2 * size_of::<PackedTransform>()),
            styles: column("styles", size_of::<Style>()),
            playheads: column("playheads", size_of::<GpuPlayhead>()),
            mix_steps: list("mix steps"),
            patches: list("patches"),
            poses: column("poses", size_of::<[u32; 2]>()),
            tracks: list("tracks"),
            cull_results: column("cull results", size_of::<layout::CullResult>()),
            work: UpdateWork::default(),
            capacity,
            uploaded: layout::Page::zeroed(),
            epoch: f64::NAN,
            moves_until: f32::NEG_INFINITY,
        }
    }

    pub fn rows(&self) -> u32 {
        self.uploaded.rows
    }

    /// Uploads the mix steps. It returns whether any changed, and whether a buffer was replaced.
    fn upload_mixes(&mut self, upload: &mut Upload<'_>, mixes: &mut MixSteps) -> (bool, bool) {
        let resize = |buffer, label, each: usize| {
            binding::resize_to_fit(upload.gpu.device(), buffer, label, each * mixes.len())
        };
        let is_new = resize(&mut self.mix_steps, "mix steps", size_of::<GpuMixStep>());
        let replaced = is_new | resize(&mut self.tracks, "tracks", 2 * size_of::<Track>());
        let is_new = is_new || self.uploaded.rows == 0;
        (mixes.upload(upload, &self.mix_steps, is_new) || replaced, replaced)
    }

    /// Uploads the header, and notes whether the animation must be advanced.
    fn upload_header(
        &mut self,
        upload: &mut Upload<'_>,
        scene: &Scene,
        rows: Range<usize>,
        mix_steps: u32,
        has_new_animation: bool,
    ) {
        let (between, old) = (scene.instances.transforms.between(), self.uploaded);
        let is_moving = mix_steps > 0 || old.seconds < self.moves_until;
        let seconds = ((scene.time() - self.epoch) * CLOCK_BIAS) as f32;
        let plays = has_new_animation || is_moving && seconds != old.seconds;
        self.uploaded = layout::Page {
            first_row: rows.start as u32,
            rows: rows.len() as u32,
            second_half: self.capacity as u32,
            from_half: (between.from * self.capacity) as u32,
            to_half: (between.to * self.capacity) as u32,
            fraction: between.fraction,
            seconds: if plays { seconds } else { old.seconds },
            mix_steps,
        };
        (self.work.clips, self.work.mix_steps) =
            if plays { (rows.len() as u32, mix_steps) } else { (0, 0) };
        if self.uploaded != old {
            upload.write(&self.header, 0, &[self.uploaded]);
        }
    }
}

/// How far a reader has followed a scene.
#[derive(Clone, Copy, Default)]
struct Seen {
    serial: u64,
    instances: u64,
    animations: u64,
}

#[derive(Default)]
pub(crate) struct InstancePages {
    pub pages: Vec<InstancePage>,
    pub summary: BlockSummary,
    /// Whether any figure may play an additive clip.
    pub has_additive_clips: bool,
    /// Each page has its mix steps, and the epoch that they are relative to.
    mixes: Vec<(MixSteps, f64)>,
    patches: Vec<Patch>,
    encoded: Seen,
    uploaded: Seen,
}

/// Lists the rows of each page of a table of `extent` rows.
fn page_rows(extent: usize) -> impl Iterator<Item = Range<usize>> {
    (0..extent).step_by(PAGE_ROWS).map(move |first| first..extent.min(first + PAGE_ROWS))
}

/// Gives a page's epoch. It depends on the time alone, so a picture does not depend on the frames
/// before it. Pages take turns to move theirs, since that uploads all their animation again.
fn epoch_of(page: usize, time: f64) -> f64 {
    ((time + page as f64) / EPOCH_SECONDS).floor() * EPOCH_SECONDS - page as f64
}

impl InstancePages {
    /// Encodes the mixed figures that have changed, and returns the bytes of steps in the fullest page.
    pub fn encode_mixes(&mut self, scene: &Scene, extent: usize) -> usize {
        let (serial, animations) = (scene.instances.serial, scene.animations.end_revision());
        let old = std::mem::replace(&mut self.encoded, Seen { serial, instances: 0, animations });
        self.has_additive_clips = scene.animations.may_have_additive_clips();
        self.mixes.resize_with(extent.div_ceil(PAGE_ROWS), Default::default);
        for (index, ((mixes, epoch), rows)) in
            self.mixes.iter_mut().zip(page_rows(extent)).enumerate()
        {
            let old_epoch = std::mem::replace(epoch, epoch_of(index, scene.time()));
            let seen = (old.serial == serial && old_epoch == *epoch).then_some(old.animations);
            mixes.encode(&scene.animations, rows, *epoch, seen);
        }
        size_of::<GpuMixStep>() * self.mixes.iter().map(|(mixes, _)| mixes.len()).max().unwrap_or(0)
    }

    /// Brings the first `extent` rows up to date, and returns whether a buffer was replaced. The
    /// mixes must have been encoded.
    pub fn update(&mut self, upload: &mut Upload<'_>, scene: &Scene, extent: usize) -> bool {
        let now = Seen { instances: scene.instances.end_revision(), ..self.encoded };
        let seen = std::mem::replace(&mut self.uploaded, now);
        let mut replaced = self.pages.len() != self.mixes.len();
        self.pages.truncate(self.mixes.len());
        self.summary.begin_update(extent, scene.instances.transforms.between());
        let mut has_new_page = false;
        for (index, rows) in page_rows(extent).enumerate() {
            let fits =
                |page: &InstancePage| (rows.len()..8 * rows.len() + CHUNK).contains(&page.capacity);
            if !self.pages.get(index).is_some_and(fits) {
                // A crowd that has changed its size once will again, so it gets room to spare.
                let spare = if index < self.pages.len() { rows.len() / 4 } else { 0 };
                self.pages.truncate(index);
                // Several new pages at once would need staging memory as large as themselves.
                if std::mem::replace(&mut has_new_page, true) {
                    upload.flush();
                }
                self.pages.push(InstancePage::new(upload.gpu.device(), rows.len() + spare));
                (self.patches, replaced) = (Vec::new(), true);
            }
            replaced |= self.update_page(upload, scene, index, rows, seen);
        }
        replaced
    }

    fn update_page(
        &mut self,
        upload: &mut Upload<'_>,
        scene: &Scene,
        index: usize,
        rows: Range<usize>,
        seen: Seen,
    ) -> bool {
        let Self { pages, summary, mixes, patches, .. } = self;
        let (page, (mixes, epoch)) = (&mut pages[index], &mut mixes[index]);
        let is_same_scene = seen.serial == scene.instances.serial;
        let first_new = rows.start + if is_same_scene { page.uploaded.rows as usize } else { 0 };
        let mut columns = PageUpload { upload, patches, rows: rows.clone() };
        for half in 0..2 {
            let transforms = &scene.instances.transforms;
            let source = &mut TransformHalf { transforms, half, seen: seen.instances, summary };
            columns.column(source, first_new, &page.transforms, half * page.capacity);
        }
        let styles = &mut Styles { styles: &scene.instances.styles, seen: seen.instances, summary };
        columns.column(styles, first_new, &page.styles, 0);

        let is_rebased = std::mem::replace(&mut page.epoch, *epoch) != *epoch || !is_same_scene;
        if is_rebased {
            page.moves_until = f32::NEG_INFINITY;
        }
        let (animations, moves_until) = (&scene.animations, &mut page.moves_until);
        let playheads =
            &mut Playheads { animations, epoch: *epoch, seen: seen.animations, moves_until };
        let first_new = if is_rebased { rows.start } else { first_new };
        let has_new_clips = columns.column(playheads, first_new, &page.playheads, 0);
        let (patch_count, has_new_patch_buffer) = columns.finish(&mut page.patches);
        page.work.patches = patch_count;

        let (has_new_mixes, has_new_mix_buffer) = page.upload_mixes(upload, mixes);
        page.upload_header(upload, scene, rows, mixes.len() as u32, has_new_clips || has_new_mixes);
        has_new_patch_buffer || has_new_mix_buffer
    }
}
