//! Provides the pieces of a motor vehicle's body: a hull that is lofted from back to front with
//! arches for the wheels, and panes and blocks to put on it. Sizes are in metres.

use std::f32::consts::PI;

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::wheel::Axles;
use crate::model::builtin::loft::{LoftBuilder, bevelled_section, interpolate, ring};
use crate::model::builtin::palette::{MaterialKind, Surface, matt};

pub(super) const PAINT: Surface = Surface(MaterialKind::Paint, 0xffffff);
pub(super) const PAINT_SHADE: Surface = Surface(MaterialKind::Paint, 0xc4c4c4);
pub(super) const GLASS: Surface = Surface(MaterialKind::Glass, 0x415667);
pub(super) const PLASTIC: Surface = matt(0x35373b);
pub(super) const HEADLAMP: Surface = matt(0xfbf6e4);
pub(super) const TAIL_LAMP: Surface = matt(0xb8231f);
pub(super) const NUMBER_PLATE: Surface = matt(0xe8e8e4);

/// The bone that a vehicle's body follows.
pub(super) const BODY: usize = 0;

pub(super) struct Hull<'a> {
    /// Each row has a Z, and the height and the half width there. They run from back to front.
    pub outline: &'a [[f32; 3]],
    /// The height of the lower edge.
    pub sill: f32,
    /// The radius of the edge between a side and the top.
    pub rounding: f32,
    pub axles: &'a Axles,
}

impl Hull<'_> {
    pub fn add_to(&self, loft: &mut LoftBuilder) {
        let stations = self.stations();
        let last = stations.len() - 1;
        // One more section of no width closes each end.
        let section = |row: usize| {
            let (z, bottom) = stations[row.saturating_sub(1).min(last)];
            let [_, top, side] = interpolate(self.outline, z);
            let (edge, width) = (self.rounding, f32::from((1..=last + 1).contains(&row)));
            let waist = (self.sill + 0.12).max(bottom + 0.02);
            let half = [
                vec2(side - 0.02, bottom),
                vec2(side, waist),
                vec2(side, (top - 1.5 * edge).max(waist + 0.01)),
                vec2(side - 0.25 * edge, top - 0.6 * edge),
                vec2(side - edge, top - 0.12 * edge),
                vec2(0.45 * side, top),
            ];
            (z, half.map(|corner| corner * vec2(width, 1.0)))
        };
        let surface = |_, column| if matches!(column, 0 | 10 | 11) { PLASTIC } else { PAINT };
        symmetric_loft(loft, last + 2, section, surface);
        // The chassis stops the eye from passing through the arches.
        let (back, front) = (stations[0].0 + 0.2, stations[last].0 - 0.2);
        let inner_x = self.axles.outer_x - 0.7 * self.axles.radius;
        let top = (2.2 * self.axles.radius).max(self.sill + 0.1);
        block(loft, vec3(-inner_x, self.sill, back), vec3(inner_x, top, front), PLASTIC);
    }

    /// Lists the Z of each cross-section, with the height of the lower edge there.
    fn stations(&self) -> Vec<(f32, f32)> {
        let (radius, arch) = (self.axles.radius, 1.16 * self.axles.radius);
        let clear = |z: &f32| self.axles.z.iter().all(|axle| (z - axle).abs() > arch + 0.02);
        let plain = self.outline.iter().map(|row| row[0]).filter(clear);
        let mut stations: Vec<_> = plain.map(|z| (z, self.sill)).collect();
        let span = self.outline[0][0]..self.outline[self.outline.len() - 1][0];
        for axle in self.axles.z.into_iter().filter(|axle| span.contains(axle)) {
            stations.extend([-1.0, 1.0].map(|sign| (axle + sign * (arch + 0.01), self.sill)));
            let curve = (0..=8_u8).map(|step| arch * Vec2::from_angle(PI * f32::from(step) / 8.0));
            stations.extend(curve.map(|at| (axle + at.x, radius + at.y)));
        }
        stations.sort_by(|a, b| a.0.total_cmp(&b.0));
        stations
    }
}

/// Lofts `bands` bands from back to front. `section` gives a Z and the left half of the outline
/// there, from the bottom up. Columns count up the left side, down the right and across the bottom.
pub(super) fn symmetric_loft<const N: usize>(
    loft: &mut LoftBuilder,
    bands: usize,
    section: impl Fn(usize) -> (f32, [Vec2; N]),
    surface: impl Fn(usize, usize) -> Surface,
) {
    let corner = |row: usize, column: usize| {
        let ((z, half), column) = (section(row), column % (2 * N));
        let at = if column < N { half[column] } else { half[2 * N - 1 - column] * vec2(-1.0, 1.0) };
        (at.extend(z), None)
    };
    loft.set_space(Affine3A::IDENTITY, BODY).patch([bands, 2 * N], corner, surface);
}

/// Adds a box with bevelled upright edges between two opposite corners.
pub(super) fn block(loft: &mut LoftBuilder, from: Vec3, to: Vec3, surface: Surface) {
    let (centre, half) = (from.midpoint(to), (to - from).abs() / 2.0);
    let rings = [-half.y, half.y].map(|y| ring(y, half.x, half.z, surface));
    loft.set_space(Affine3A::from_translation(centre), BODY)
        .capped_tube(&bevelled_section(0.94), &rings);
}

/// A flat, upright face of a vehicle on which panes are laid.
#[derive(Clone, Copy)]
pub(super) enum Face {
    /// The front or the back, at this Z. Distances along it are X.
    End(f32),
    /// The left or the right side, at this X. Distances along it are Z.
    Side(f32),
}

impl Face {
    /// Lays a rectangle with cut corners on the face. A higher `layer` covers a lower one.
    pub fn pane(
        self,
        loft: &mut LoftBuilder,
        along: [f32; 2],
        [low, high]: [f32; 2],
        layer: u8,
        surface: Surface,
    ) {
        let (sideways, outwards, distance) = match self {
            Self::End(z) => (Vec3::X, z.signum() * Vec3::Z, z.abs()),
            Self::Side(x) => (Vec3::Z, x.signum() * Vec3::X, x.abs()),
        };
        let origin = outwards * (distance + 0.004 * f32::from(layer));
        let space =
            Affine3A::from_cols(sideways.into(), Vec3::Y.into(), outwards.into(), origin.into());
        let (left, right) = (along[0].min(along[1]), along[0].max(along[1]));
        let cut = (0.2 * (right - left).min(high - low)).min(0.05);
        let corners = [
            [left + cut, low],
            [right - cut, low],
            [right, low + cut],
            [right, high - cut],
            [right - cut, high],
            [left + cut, high],
            [left, high - cut],
            [left, low + cut],
        ];
        loft.set_space(space, BODY).polygon(&corners.map(|[x, y]| [x, y, 0.0]), surface);
    }

    /// Lays a pair of lamps on an end, one on each side of the middle.
    pub fn lamps(
        self,
        loft: &mut LoftBuilder,
        along: [f32; 2],
        heights: [f32; 2],
        surface: Surface,
    ) {
        for sign in [1.0, -1.0] {
            self.pane(loft, along.map(|x| sign * x), heights, 2, surface);
        }
    }
}
