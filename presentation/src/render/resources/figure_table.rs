//! Keeps the GPU's copy of the optional columns of the instance table, in the one texture that
//! `figure_table.wgsl` reads. A scene that uses none of them uploads nothing.

use bytemuck::Pod;

use crate::instances::blocks::BLOCK;
use crate::instances::changes::Column;
use crate::instances::surfaces::ROWS_PER_LINE;
use crate::instances::table::InstanceTable;
use crate::render::device::binding;
use crate::render::device::staging::Upload;

const COLUMNS: usize = 3;
/// One copy takes at most this many lines, which fill one staging buffer.
const MAX_LINES_PER_COPY: usize = 128;

pub(crate) struct FigureTable {
    pub texture: wgpu::TextureView,
    /// If the texture holds anything, this has the serial of its scene and how often that had shrunk.
    holds: Option<(u64, u64)>,
    seen: u64,
}

impl FigureTable {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { texture: texture(device, 1), holds: None, seen: 0 }
    }

    /// Uploads the lines that have changed, and returns whether the texture was replaced.
    pub fn update(&mut self, upload: &mut Upload<'_>, instances: &InstanceTable) -> bool {
        let surfaces = &instances.surfaces;
        let (colors, values, marks) = (&surfaces.colors.0, &surfaces.values.0, &surfaces.marks.0);
        let device = upload.gpu.device();
        let most = device.limits().max_texture_dimension_2d as usize;
        let rows = colors.values.len().max(values.values.len()).max(marks.values.len());
        let lines = (rows / ROWS_PER_LINE).min(most);
        let wanted = (lines > 0).then_some((instances.serial, surfaces.shrinks));
        let held = std::mem::replace(&mut self.holds, wanted);
        // A new texture holds zeroes, as the rows past the end of a column do.
        let replaced = held != wanted || lines > self.texture.texture().height() as usize;
        if replaced {
            (self.texture, self.seen) = (texture(device, (lines + lines / 4).clamp(1, most)), 0);
        }
        if lines > 0 {
            self.upload_column(upload, 0, colors);
            self.upload_column(upload, 1, values);
            self.upload_column(upload, 2, marks);
            self.seen = instances.end_revision();
        }
        replaced
    }

    /// Copies each run of changed lines.
    fn upload_column<T: Pod>(&self, upload: &mut Upload<'_>, index: usize, column: &Column<T>) {
        let texture = self.texture.texture();
        let lines = column.changes.chunks(ROWS_PER_LINE / BLOCK).take(texture.height() as usize);
        let changed = lines.map(|line| line.iter().any(|block| block.since(self.seen) != 0));
        let mut first = 0;
        for (line, is_changed) in changed.chain([false]).enumerate() {
            if first < line && (!is_changed || line - first == MAX_LINES_PER_COPY) {
                let values = &column.values[first * ROWS_PER_LINE..line * ROWS_PER_LINE];
                let corner = [index * ROWS_PER_LINE, first].map(|at| at as u32);
                upload.write_texture_area(
                    texture,
                    corner,
                    ROWS_PER_LINE as u32,
                    values,
                    ROWS_PER_LINE,
                );
                first = line;
            }
            first += usize::from(!is_changed);
        }
    }
}

fn texture(device: &wgpu::Device, lines: usize) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let size = [COLUMNS * ROWS_PER_LINE, lines].map(|side| side as u32);
    let format = wgpu::TextureFormat::Rgba32Uint;
    binding::view(device, &binding::describe_texture("figure table", size, format, usage))
}
