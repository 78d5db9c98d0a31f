//! The GPU's copy of the scene's rows, in pages that grow one by one. Only what changed is sent.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::block_summary::Survey;
use crate::instances::blocks::{BLOCK, CHUNK};
use crate::instances::changes::Column;
use crate::instances::layout::{GpuTransform, Pose, Style, Track};
use crate::instances::table::InstanceTable;
use crate::render::device::binding;
use crate::render::device::binding::UPLOADED;
use crate::render::device::staging::Upload;
use crate::render::layout;
use crate::render::layout::PAGE_ROWS;

/// Copying this many unchanged bytes costs less than recording another copy.
const BRIDGED_BYTES: usize = 4096;
/// A run this long is still in the cache when it is surveyed.
const LONGEST_RUN: usize = 4 * CHUNK;

pub(crate) struct Page {
    pub head: wgpu::Buffer,
    pub spots: wgpu::Buffer,
    pub styles: wgpu::Buffer,
    pub poses: wgpu::Buffer,
    pub tracks: wgpu::Buffer,
    /// Scratch for culling.
    pub marks: wgpu::Buffer,
    capacity: usize,
    /// As last sent. Rows past its count are out of date.
    sent: layout::Page,
}

impl Page {
    fn new(device: &wgpu::Device, rows: usize) -> Self {
        let capacity = rows.next_multiple_of(CHUNK).min(PAGE_ROWS);
        let column =
            |label, each: usize| binding::buffer(device, label, (each * capacity) as u64, UPLOADED);
        let uniform = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            head: binding::buffer(device, "page", size_of::<layout::Page>() as u64, uniform),
            spots: column("spots", size_of::<GpuTransform>()),
            styles: column("styles", size_of::<Style>()),
            poses: column("poses", size_of::<Pose>()),
            marks: column("marks", 8),
            tracks: binding::buffer(device, "tracks", 512, UPLOADED),
            capacity,
            sent: layout::Page::zeroed(),
        }
    }

    pub fn rows(&self) -> u32 {
        self.sent.rows
    }

    /// Sends the tracks and the head, and says whether a buffer was replaced.
    fn send_tracks(
        &mut self,
        upload: &mut Upload<'_>,
        rows: &InstanceTable,
        range: Range<usize>,
    ) -> bool {
        let lists = &rows.tracks[range.start / CHUNK..range.end.div_ceil(CHUNK)];
        let bytes = size_of::<Track>() * lists.iter().map(Vec::len).sum::<usize>();
        let replaced = binding::refit(upload.gpu.device(), &mut self.tracks, "tracks", bytes);
        let (first_row, rows) = (range.start as u32, range.len() as u32);
        let mut head = layout::Page { first_row, rows, ..Zeroable::zeroed() };
        let mut first = 0;
        for (list, start) in lists.iter().zip(&mut head.chunks) {
            upload.write(&self.tracks, first, list);
            (*start, first) = (first as u32, first + list.len());
        }
        if head != self.sent {
            upload.write(&self.head, 0, &[head]);
            self.sent = head;
        }
        replaced
    }
}

#[derive(Default)]
pub(crate) struct Pages {
    pub pages: Vec<Page>,
    pub survey: Survey,
    /// The serial of the rows that were last sent, and their revision.
    seen: (u64, u64),
}

impl Pages {
    /// The bytes of tracks in the fullest page.
    pub fn most_track_bytes(rows: &InstanceTable) -> usize {
        let pages = rows.tracks.chunks(PAGE_ROWS / CHUNK);
        size_of::<Track>() * pages.map(|lists| lists.iter().map(Vec::len).sum()).max().unwrap_or(0)
    }

    /// Brings the first `span` rows up to date, and says whether a buffer was replaced.
    pub fn update(&mut self, upload: &mut Upload<'_>, rows: &InstanceTable, span: usize) -> bool {
        let (serial, seen) = std::mem::replace(&mut self.seen, (rows.serial, rows.end_revision()));
        let count = span.div_ceil(PAGE_ROWS);
        let mut replaced = self.pages.len() != count;
        self.pages.truncate(count);
        self.survey.resize(span);
        for index in 0..count {
            let range = index * PAGE_ROWS..span.min((index + 1) * PAGE_ROWS);
            let fits =
                |page: &Page| (range.len()..8 * range.len() + CHUNK).contains(&page.capacity);
            if !self.pages.get(index).is_some_and(fits) {
                // A crowd that has changed its size once will again, so it gets room to spare.
                let spare = if index < self.pages.len() { range.len() / 4 } else { 0 };
                self.pages.truncate(index);
                self.pages.push(Page::new(upload.gpu.device(), range.len() + spare));
                replaced = true;
            }
            let page = &mut self.pages[index];
            let known = if serial == rows.serial { page.sent.rows as usize } else { 0 };
            let changes = Changes { range: range.clone(), known: range.start + known, seen };
            changes.send(upload, &page.spots, &rows.transforms, |run| {
                self.survey.note_spots(rows, run)
            });
            changes
                .send(upload, &page.styles, &rows.styles, |run| self.survey.note_styles(rows, run));
            changes.send(upload, &page.poses, &rows.poses, |_| ());
            replaced |= page.send_tracks(upload, rows, range);
        }
        replaced
    }
}

/// Which of a page's rows the GPU lacks.
struct Changes {
    range: Range<usize>,
    /// It has never had the rows from this one on.
    known: usize,
    seen: u64,
}

impl Changes {
    fn send<T: Pod>(
        &self,
        upload: &mut Upload<'_>,
        target: &wgpu::Buffer,
        column: &Column<T>,
        mut sent: impl FnMut(Range<usize>),
    ) {
        let mut flush = |run: Range<usize>| {
            if !run.is_empty() {
                upload.write(target, run.start - self.range.start, &column.values[run.clone()]);
                sent(run);
            }
        };
        let mut run = 0..0;
        for first in self.range.clone().step_by(BLOCK) {
            let changed = if first < self.known {
                column.changes[first / BLOCK].since(self.seen)
            } else {
                u64::MAX
            };
            if changed == 0 {
                continue;
            }
            let start = first + changed.trailing_zeros() as usize;
            let is_near = (start - run.end) * size_of::<T>() <= BRIDGED_BYTES;
            if run.is_empty() || !is_near || run.len() >= LONGEST_RUN {
                flush(std::mem::replace(&mut run, start..start));
            }
            run.end = first + BLOCK - changed.leading_zeros() as usize;
        }
        flush(run);
    }
}
