//! A checked grid of heights, and the surface between its points. It must agree with `terrain.wgsl`.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

/// This is WebGPU's default limit on the side of a texture.
const MAX_SIDE: usize = 8192;
const MAX_POINTS: usize = 4097 * 4097;
/// Heights and sizes stay below this many metres, so that their squares are finite.
const MAX_METRES: f32 = 1e9;
const MIN_SPACING: f32 = 1e-6;

/// Each cell is cut in two along the diagonal from its least x and z to its greatest.
#[derive(Clone)]
pub(crate) struct HeightField {
    /// The heights run along x, row after row along z.
    pub heights: Arc<[f32]>,
    /// There are this many points along x and along z, and at least 2.
    pub points: UVec2,
    /// This is the x and z of the first point.
    pub corner: Vec2,
    pub spacing: f32,
    /// This is 1 over the spacing.
    pub density: f32,
    /// These are the least and the greatest height.
    pub range: [f32; 2],
}

impl HeightField {
    /// Checks a grid and centres it. An error continues a sentence whose subject is the terrain.
    pub fn new(
        [columns, rows]: [usize; 2],
        spacing: f32,
        mut heights: impl Iterator<Item = f32>,
    ) -> Result<Self, String> {
        check_spacing(spacing)?;
        let sides = 2..=MAX_SIDE;
        if !(sides.contains(&columns) && sides.contains(&rows)) || columns * rows > MAX_POINTS {
            return Err(format!(
                "has {columns} by {rows} points, but needs 2 to {MAX_SIDE} on each side and at most {MAX_POINTS} in all"
            ));
        }
        let wanted = columns * rows;
        let kept: Arc<[f32]> = heights.by_ref().take(wanted).collect();
        // The count of the surplus is bounded, since an iterator may never end.
        let given = kept.len() + heights.take(MAX_POINTS).count();
        if given != wanted {
            return Err(format!(
                "has {given} heights, but its {columns} by {rows} points need {wanted}"
            ));
        }
        let points = UVec2::new(columns as u32, rows as u32);
        let corner = -0.5 * spacing * (points - 1).as_vec2();
        if let Some(index) = kept.iter().position(|it| it.is_nan() || it.abs() >= MAX_METRES) {
            let (column, row) = (index % columns, index / columns);
            let Vec2 { x, y: z } = corner + spacing * Vec2::new(column as f32, row as f32);
            return Err(format!(
                "has the height {} in column {column} of row {row}, at x = {x} and z = {z}; heights must be within {MAX_METRES:e} m of 0",
                kept[index]
            ));
        }
        let widen = |[least, most]: [f32; 2], &it: &f32| [least.min(it), most.max(it)];
        let range = kept.iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen);
        Ok(Self { heights: kept, points, corner, spacing, density: spacing.recip(), range })
    }

    /// Makes a grid that covers `size` from a function of x and z.
    pub fn sample(
        size: Vec2,
        spacing: f32,
        mut height: impl FnMut(f32, f32) -> f32,
    ) -> Result<Self, String> {
        check_spacing(spacing)?;
        if !(size.is_finite() && size.min_element() > 0.0) {
            return Err(format!("must be above 0 m each way, not {} by {}", size.x, size.y));
        }
        // A size that is a whole number of cells but for rounding gets no further cell.
        let cells = (size / spacing * (1.0 - 1e-6)).ceil().max(Vec2::ONE);
        let [columns, rows] = cells.to_array().map(|cells| (cells as usize).saturating_add(1));
        let corner = -0.5 * spacing * cells;
        let heights = (0..columns.saturating_mul(rows)).map(|index| {
            let at = Vec2::new((index % columns) as f32, (index / columns) as f32);
            let at = corner + spacing * at;
            height(at.x, at.y)
        });
        Self::new([columns, rows], spacing, heights)
    }

    pub fn size(&self) -> Vec2 {
        self.spacing * (self.points - 1).as_vec2()
    }

    pub fn bounds(&self) -> [Vec3; 2] {
        let (near, far) = (self.corner, self.corner + self.size());
        [Vec3::new(near.x, self.range[0], near.y), Vec3::new(far.x, self.range[1], far.y)]
    }

    #[inline]
    pub fn at(&self, point: UVec2) -> f32 {
        self.heights[(point.y * self.points.x + point.x) as usize]
    }

    #[inline]
    pub fn height(&self, position: Vec2) -> f32 {
        self.height_and_slope(position).0
    }

    /// Returns the height at an x and z, and the metres that it rises in a metre along each.
    #[inline]
    pub fn height_and_slope(&self, position: Vec2) -> (f32, Vec2) {
        let unclamped = (position - self.corner) * self.density;
        let last = (self.points - 1).as_vec2();
        // Unlike `clamp`, these turn NaN into 0.
        let grid = Vec2::new(unclamped.x.max(0.0).min(last.x), unclamped.y.max(0.0).min(last.y));
        let cell = grid.as_uvec2().min(self.points - 2);
        let within = grid - cell.as_vec2();
        let is_along_x = within.x >= within.y;
        let first = self.at(cell);
        let middle = self.at(cell + UVec2::new(is_along_x.into(), (!is_along_x).into()));
        let steps = Vec2::new(middle - first, self.at(cell + 1) - middle);
        let rise = if is_along_x { steps } else { Vec2::new(steps.y, steps.x) };
        let slope = Vec2::select(grid.cmpeq(unclamped), rise * self.density, Vec2::ZERO);
        (first + rise.dot(within), slope)
    }
}

fn check_spacing(spacing: f32) -> Result<(), String> {
    let most = MAX_METRES / MAX_SIDE as f32;
    match (MIN_SPACING..=most).contains(&spacing) {
        true => Ok(()),
        false => Err(format!("needs a spacing from {MIN_SPACING:e} to {most:.0} m, not {spacing}")),
    }
}
