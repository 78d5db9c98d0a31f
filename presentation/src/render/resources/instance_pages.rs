//! Keeps the GPU's copy of the scene's instance table, in pages that grow one by one. Only the
//! ranges of rows that changed are uploaded.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::block_summary::BlockSummary;
use crate::instances::blocks::{BLOCK, CHUNK};
use crate::instances::changes::Column;
use crate::instances::layout::{GpuTransform, Pose, Style, Track};
use crate::instances::table::InstanceTable;
use crate::render::device::binding;
use crate::render::device::binding::STORAGE_USAGE;
use crate::render::device::staging::Upload;
use crate::render::layout;
use crate::render::layout::PAGE_ROWS;

/// Copying this many unchanged bytes costs less than recording another copy.
const MAX_GAP_BYTES: usize = 4096;
/// A run of this many rows is still in the CPU's cache when it is summarised.
const MAX_RUN_ROWS: usize = 4 * CHUNK;

pub(crate) struct InstancePage {
    pub header: wgpu::Buffer,
    pub transforms: wgpu::Buffer,
    pub styles: wgpu::Buffer,
    pub poses: wgpu::Buffer,
    pub tracks: wgpu::Buffer,
    /// The cull pass keeps each row's LODs and pose here between its dispatches.
    pub cull_results: wgpu::Buffer,
    capacity: usize,
    /// This is the header as it was last uploaded. Rows past its count are out of date.
    uploaded: layout::Page,
}

impl InstancePage {
    fn new(device: &wgpu::Device, rows: usize) -> Self {
        let capacity = rows.next_multiple_of(CHUNK).min(PAGE_ROWS);
        let column = |label, each: usize| {
            binding::buffer(device, label, (each * capacity) as u64, STORAGE_USAGE)
        };
        let uniform = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            header: binding::buffer(device, "page", size_of::<layout::Page>() as u64, uniform),
            transforms: column("transforms", size_of::<GpuTransform>()),
            styles: column("styles", size_of::<Style>()),
            poses: column("poses", size_of::<Pose>()),
            cull_results: column("cull results", size_of::<layout::CullResult>()),
            tracks: binding::buffer(device, "tracks", 512, STORAGE_USAGE),
            capacity,
            uploaded: layout::Page::zeroed(),
        }
    }

    pub fn rows(&self) -> u32 {
        self.uploaded.rows
    }

    /// Uploads the tracks and the header, and returns whether a buffer was replaced.
    fn upload_tracks(
        &mut self,
        upload: &mut Upload<'_>,
        rows: &InstanceTable,
        range: Range<usize>,
    ) -> bool {
        let lists = &rows.tracks[range.start / CHUNK..range.end.div_ceil(CHUNK)];
        let bytes = size_of::<Track>() * lists.iter().map(Vec::len).sum::<usize>();
        let replaced =
            binding::resize_to_fit(upload.gpu.device(), &mut self.tracks, "tracks", bytes);
        let (first_row, rows) = (range.start as u32, range.len() as u32);
        let mut header = layout::Page { first_row, rows, ..Zeroable::zeroed() };
        let mut first = 0;
        for (list, start) in lists.iter().zip(&mut header.chunks) {
            upload.write(&self.tracks, first, list);
            (*start, first) = (first as u32, first + list.len());
        }
        if header != self.uploaded {
            upload.write(&self.header, 0, &[header]);
            self.uploaded = header;
        }
        replaced
    }
}

#[derive(Default)]
pub(crate) struct InstancePages {
    pub pages: Vec<InstancePage>,
    pub summary: BlockSummary,
    /// This holds the serial and the revision of the table that was last uploaded.
    last_upload: (u64, u64),
}

impl InstancePages {
    /// Returns the bytes of tracks in the fullest page.
    pub fn max_track_bytes(rows: &InstanceTable) -> usize {
        let pages = rows.tracks.chunks(PAGE_ROWS / CHUNK);
        size_of::<Track>() * pages.map(|lists| lists.iter().map(Vec::len).sum()).max().unwrap_or(0)
    }

    /// Brings the first `extent` rows up to date, and returns whether a buffer was replaced.
    pub fn update(&mut self, upload: &mut Upload<'_>, rows: &InstanceTable, extent: usize) -> bool {
        let (serial, revision) =
            std::mem::replace(&mut self.last_upload, (rows.serial, rows.end_revision()));
        let count = extent.div_ceil(PAGE_ROWS);
        let mut replaced = self.pages.len() != count;
        self.pages.truncate(count);
        self.summary.resize(extent);
        for index in 0..count {
            let range = index * PAGE_ROWS..extent.min((index + 1) * PAGE_ROWS);
            let fits = |page: &InstancePage| {
                (range.len()..8 * range.len() + CHUNK).contains(&page.capacity)
            };
            if !self.pages.get(index).is_some_and(fits) {
                // A crowd that has changed its size once will again, so it gets room to spare.
                let spare = if index < self.pages.len() { range.len() / 4 } else { 0 };
                self.pages.truncate(index);
                self.pages.push(InstancePage::new(upload.gpu.device(), range.len() + spare));
                replaced = true;
            }
            let page = &mut self.pages[index];
            let first_new = if serial == rows.serial { page.uploaded.rows as usize } else { 0 };
            let dirty =
                DirtyRows { range: range.clone(), first_new: range.start + first_new, revision };
            dirty.upload(upload, &page.transforms, &rows.transforms, |run| {
                self.summary.update_transforms(rows, run)
            });
            dirty.upload(upload, &page.styles, &rows.styles, |run| {
                self.summary.update_styles(rows, run)
            });
            dirty.upload(upload, &page.poses, &rows.poses, |_| ());
            replaced |= page.upload_tracks(upload, rows, range);
        }
        replaced
    }
}

/// The rows of one page that the GPU lacks.
struct DirtyRows {
    range: Range<usize>,
    /// The GPU has never had the rows from this one on.
    first_new: usize,
    revision: u64,
}

impl DirtyRows {
    fn upload<T: Pod>(
        &self,
        upload: &mut Upload<'_>,
        target: &wgpu::Buffer,
        column: &Column<T>,
        mut uploaded: impl FnMut(Range<usize>),
    ) {
        let mut flush = |run: Range<usize>| {
            if !run.is_empty() {
                upload.write(target, run.start - self.range.start, &column.values[run.clone()]);
                uploaded(run);
            }
        };
        let mut run = 0..0;
        for first in self.range.clone().step_by(BLOCK) {
            let changed = if first < self.first_new {
                column.changes[first / BLOCK].since(self.revision)
            } else {
                u64::MAX
            };
            if changed == 0 {
                continue;
            }
            let start = first + changed.trailing_zeros() as usize;
            let is_near = (start - run.end) * size_of::<T>() <= MAX_GAP_BYTES;
            if run.is_empty() || !is_near || run.len() >= MAX_RUN_ROWS {
                flush(std::mem::replace(&mut run, start..start));
            }
            run.end = first + BLOCK - changed.leading_zeros() as usize;
        }
        flush(run);
    }
}
