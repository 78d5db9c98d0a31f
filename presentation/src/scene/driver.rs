//! The bridge's way in: bulk writes by row, and changes dated from a tick.
//!
//! This is not part of the public API. It serves the `throng` crate of the same version alone.

use std::sync::Arc;

use super::looks::seat_of;
use super::{LookId, NodeId, NodeMut, Scene};
use crate::Placement;
use crate::color::unit_byte;
use crate::rows::{BLOCK, CHUNK, Style, bits, for_each_chunk, mask_of};

/// Differs between any two scenes of a process.
pub fn serial(scene: &Scene) -> u64 {
    scene.rows.serial
}

fn has_look(scene: &Scene, look: LookId) -> bool {
    scene.looks.contains_key(look)
}

/// The parameters of a look's animator, then its cues.
pub fn animator_names(scene: &Scene, look: LookId) -> (Vec<String>, Vec<String>) {
    let program = scene
        .looks
        .get(look)
        .and_then(|look| look.program)
        .map(|program| scene.programs.get(program));
    let names = program.map(|program| {
        (program.parameters.clone(), program.cues.iter().map(|(cue, _)| cue.clone()).collect())
    });
    names.unwrap_or_default()
}

/// Says which time the next `advance_to` will set.
pub fn expect_step(scene: &mut Scene, time: f64) {
    scene.voices.expect_step(time);
}

/// Makes room for this many nodes in all. Growing step by step would leave the smaller arrays behind as holes in the heap.
pub fn reserve(scene: &mut Scene, nodes: usize) {
    scene.nodes.reserve(nodes.saturating_sub(scene.nodes.len()));
    scene.ids.reserve(nodes.saturating_sub(scene.ids.len()));
    scene.owners.reserve(nodes.saturating_sub(scene.owners.len()));
    scene.rows.reserve(nodes);
}

/// Adds the companion of `owner`, born at `time`, and returns its row.
pub fn spawn_companion(
    scene: &mut Scene,
    look: Option<LookId>,
    placement: Placement,
    owner: u64,
    time: f64,
) -> u32 {
    let node = scene.spawn(placement);
    let row = scene.nodes[node];
    scene.rows.set_flag(row, Style::COMPANION, true);
    if scene.owners.len() <= row as usize {
        scene.owners.resize(row as usize + 1, 0);
    }
    scene.owners[row as usize] = owner;
    if let Some(look) = look.filter(|&look| has_look(scene, look)) {
        scene.dress(row, look, owner, time);
    }
    row
}

/// Adds a node that is born at `time`, under a parent's row and perhaps on one of its bones.
pub fn spawn_dated(
    scene: &mut Scene,
    look: Option<LookId>,
    placement: Placement,
    parent: Option<(u32, Option<u32>)>,
    time: f64,
) -> NodeId {
    let node = scene.spawn(placement);
    let row = scene.nodes[node];
    let mut seed = time.to_bits();
    if let Some((parent, bone)) = parent {
        scene.family.adopt(parent, row, bone, placement);
        seed = scene.owners.get(parent as usize).copied().unwrap_or(seed);
    }
    if let Some(look) = look.filter(|&look| has_look(scene, look)) {
        scene.dress(row, look, seed, time);
    }
    node
}

/// Names a node with no allocation.
pub fn share_name(scene: &mut Scene, node: NodeId, name: &Arc<str>) {
    if let Some(row) = scene.row(node) {
        scene.names.insert(row, name.clone());
    }
}

/// Marks a row for destruction as of `time`, after which it raises no markers.
pub fn destroy_at(scene: &mut Scene, row: u32, time: f64) {
    let (chunk, seat) = seat_of(row);
    if let Some(troupe) = scene.troupes.get_mut(chunk)
        && let Some(program) = troupe.program(seat)
    {
        troupe.set_speed(seat, scene.programs.get(program), 0.0, time);
    }
    scene.destroy(scene.id(row));
}

/// Whether a row holds the companion of `owner`, with neither of them gone.
#[inline]
pub fn is_live_companion(scene: &Scene, row: u32, owner: u64) -> bool {
    scene.owners.get(row as usize) == Some(&owner) && scene.rows.style(row).is_live_companion()
}

/// Takes a component off a node and runs its destroy hook.
pub fn destroy_component<T: Send + Sync + 'static>(scene: &mut Scene, node: NodeId) {
    if let Some(row) = scene.row(node) {
        scene.destroy_component::<T>(row);
    }
}

/// Marks for destruction each child of a row that has a `T`.
pub fn destroy_children_with<T: 'static>(scene: &mut Scene, row: u32) {
    let mut next = scene.family.first_child(row);
    while let Some(child) = next {
        next = scene.family.next_sibling(child);
        if scene.components.get::<T>(child).is_some() {
            scene.destroy(scene.id(child));
        }
    }
}

/// The node in a row that is in use.
#[inline]
pub fn node_id(scene: &Scene, row: u32) -> NodeId {
    scene.id(row)
}

/// A node's row.
#[inline]
pub fn row(scene: &Scene, node: NodeId) -> Option<u32> {
    scene.row(node)
}

/// The node in a row that is in use, with its changes dated from `time`.
#[inline]
pub fn node_at(scene: &mut Scene, row: u32, time: f64) -> NodeMut<'_> {
    NodeMut::new(scene, row, time)
}

/// The key of a row that the bridge does not drive.
pub const NO_KEY: u32 = u32::MAX;

/// Places every row that has a key where `placement` says for that key, which must be finite.
/// Those that stay put are not marked as changed.
pub fn place_all(
    scene: &mut Scene,
    keys: &[u32],
    placement: impl Fn(u32) -> Option<Placement> + Sync + Send,
) {
    let (revision, span) = (scene.rows.revision(), scene.rows.span());
    let column = &mut scene.rows.spots;
    let chunks =
        column.values[..span].chunks_mut(CHUNK).zip(column.changes.chunks_mut(CHUNK / BLOCK));
    for_each_chunk(span, chunks.zip(keys.chunks(CHUNK)), |((spots, changes), keys)| {
        for ((spots, changes), keys) in
            spots.chunks_exact_mut(BLOCK).zip(changes).zip(keys.chunks(BLOCK))
        {
            let mut changed = 0;
            for bit in bits(mask_of(keys.iter().map(|&key| key != NO_KEY))) {
                if let Some(new) = placement(keys[bit]) {
                    changed |= u64::from(spots[bit].replace(&new)) << bit;
                }
            }
            changes.mark(changed, revision);
        }
    });
}

/// Places one row that has no parent. A placement that is not finite hides it.
#[inline]
pub fn place(scene: &mut Scene, row: u32, placement: Placement) {
    scene.rows.place(row, placement);
}

/// Sets the parameter `name` at `time` on every figure that has it, to the value at its row's key. NaN changes nothing.
pub fn set_parameter(scene: &mut Scene, name: &str, time: f64, keys: &[u32], values: &[f32]) {
    let (programs, parameters) = (&scene.programs, &mut scene.parameter_of_program);
    parameters.clear();
    parameters.resize(programs.span(), usize::MAX);
    for (index, program, _) in programs.iter() {
        parameters[index as usize] =
            program.parameters.iter().position(|known| known == name).unwrap_or(usize::MAX);
    }
    // The name may be at a different position in each program, but there are few positions.
    for (first, &parameter) in parameters.iter().enumerate() {
        if parameter == usize::MAX || parameters[..first].contains(&parameter) {
            continue;
        }
        let has_it = |program: u32| parameters.get(program as usize) == Some(&parameter);
        for_each_chunk(
            keys.len(),
            scene.troupes.iter_mut().zip(keys.chunks(CHUNK)),
            |(troupe, keys)| {
                troupe.set_parameters(programs, parameter, has_it, keys, values, time);
            },
        );
    }
}

/// Marks a companion as having no entity any more.
pub fn set_leaving(scene: &mut Scene, row: u32) {
    scene.rows.set_flag(row, Style::LEAVING, true);
}

/// Sets the opacity that exits own.
#[inline]
pub fn set_fade(scene: &mut Scene, row: u32, opacity: f32) {
    if scene.rows.style(row).fade != unit_byte(opacity) {
        scene.rows.style_mut(row).fade = unit_byte(opacity);
    }
}

/// Destroys what is marked, and reports the row of each companion that has gone since the last call, and whether it was leaving.
pub fn take_lost(scene: &mut Scene, mut lost: impl FnMut(u32, bool)) {
    scene.destroy_doomed();
    scene.doomed.lost.drain(..).for_each(|(row, leaving)| lost(row, leaving));
}
