//! Lays a ring on the terrain, as one quad for each cell of the height field that it touches.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::shapes::RingQuad;
use crate::scene::Scene;
use crate::terrain::Terrain;
use crate::terrain::footing::Footing;

/// A ring is at most this many quads across. Past that, each quad spans several cells.
const MAX_QUADS_ACROSS: f32 = 96.0;
/// A node counts as on the ground up to this many metres from it.
const MAX_GAP: f32 = 0.5;

/// Returns the point of the terrain that a row's ring lies around, if it lies on the terrain. That
/// of a node which stands well above the ground, as on a wall, does not.
pub(super) fn centre_on_terrain(scene: &Scene, row: u32, position: Vec3) -> Option<Vec3> {
    let ground = scene.terrain()?.height(position.x, position.z);
    let footing = scene.instances.style(row).footing;
    let is_aloft = footing.kind() == Footing::Fly || footing.kind() != footing.in_effect();
    (is_aloft || (position.y - ground).abs() <= MAX_GAP).then(|| position.with_y(ground))
}

/// Adds the quads of `ring`, whose centre is at the point `centre` of the terrain. Its edge is
/// drawn up to `margin` metres outside its radius.
pub(super) fn drape(
    terrain: &Terrain,
    centre: Vec3,
    ring: RingQuad,
    margin: f32,
    quads: &mut Vec<RingQuad>,
) {
    let field = &terrain.field;
    let reach = ring.radius + margin;
    let side = field.spacing * (2.0 * reach * field.density / MAX_QUADS_ACROSS).ceil().max(1.0);
    // These are relative to the ring's centre.
    let first = -reach - (centre.xz() - reach - field.corner).rem_euclid(Vec2::splat(side));
    let counts =
        ((reach - first) / side).ceil().min(Vec2::splat(MAX_QUADS_ACROSS + 2.0)).as_uvec2();
    let hole = if ring.inside[3] == 0 { ring.radius - ring.width - margin } else { 0.0 };
    for (column, row) in (0..counts.y).flat_map(|row| (0..counts.x).map(move |it| (it, row))) {
        let [cell, next] =
            [0, 1].map(|step| first + side * glam::uvec2(column + step, row + step).as_vec2());
        let (mut from, mut to) = (cell.max(Vec2::splat(-reach)), next.min(Vec2::splat(reach)));
        if Vec2::ZERO.max(from).min(to).length() > reach || from.abs().max(to.abs()).length() < hole
        {
            continue;
        }
        // A quad that the cell's diagonal crosses becomes a square on it, to fold along the same line.
        let (least, most) = (from - cell, to - cell);
        if least.x < most.y && least.y < most.x {
            (from, to) = (cell + least.min_element(), cell + most.max_element());
        }
        // The shader cuts a quad between its second and third corners.
        let corners = [to.with_y(from.y), from, to, from.with_y(to.y)];
        let rises = corners.map(|corner| field.height(centre.xz() + corner) - centre.y);
        quads.push(RingQuad { area: [corners[0], corners[3]], rises, ..ring });
    }
}
