//! Capturing the entities that have no parent, which are most of a crowd.
//!
//! Those that are linked already and have an ordinary transform are packed on several threads. The
//! others are then visited in the query's order, so a capture does not depend on the threads.

use std::sync::atomic::{AtomicU64, Ordering};

use throng_presentation::writer::{BLOCK, CHUNK, PackedTransform, bits, for_each_capture_chunk};
use throng_sim::{Cleanups, Entity, Parent, Transform, Visual, Without, World};
use zerocopy::FromBytes;

use super::pass::{CapturePass, Link};
use crate::recycle::trim;

/// This many tables share one parallel step.
const TABLES_PER_STEP: usize = 16;

/// A packed transform that any thread may store. Relaxed stores cost what plain ones do.
type SharedTransform = [AtomicU64; size_of::<PackedTransform>() / 8];

/// Some consecutive rows of one table.
#[derive(Clone, Copy, Default)]
struct Rows<'w> {
    entities: &'w [Entity],
    transforms: &'w [Transform],
    visuals: &'w [Visual],
}

impl<'w> Rows<'w> {
    #[inline]
    fn chunks(self, size: usize) -> impl Iterator<Item = Rows<'w>> + Send {
        let columns = self.entities.chunks(size).zip(self.transforms.chunks(size));
        columns.zip(self.visuals.chunks(size)).map(|((entities, transforms), visuals)| Rows {
            entities,
            transforms,
            visuals,
        })
    }
}

#[derive(Default)]
pub(super) struct RootCapture {
    /// For each chunk of a step, this scratch list has a bit for each row that is left to visit.
    left: Vec<[u64; CHUNK / BLOCK]>,
}

impl RootCapture {
    /// Visits every entity that has a visual and a transform, and no parent.
    pub fn place(&mut self, world: &World, pass: &mut CapturePass<'_>) {
        let mut tables = world
            .query::<(Entity, &Transform, &Visual, Without<Parent>)>()
            .into_slices()
            .map(|(entities, transforms, visuals, ())| Rows { entities, transforms, visuals })
            .peekable();
        while tables.peek().is_some() {
            self.place_tables(std::array::from_fn(|_| tables.next().unwrap_or_default()), pass);
        }
        trim(&mut self.left, pass.seen / CHUNK);
    }

    fn place_tables(&mut self, tables: [Rows<'_>; TABLES_PER_STEP], pass: &mut CapturePass<'_>) {
        let chunks = || tables.iter().flat_map(|table| table.chunks(CHUNK));
        let count = tables.iter().map(|table| table.entities.len()).sum();
        self.left.clear();
        self.left.resize(chunks().count(), [0; CHUNK / BLOCK]);

        let bytes = bytemuck::cast_slice_mut(&mut pass.contents.transforms[..]);
        let stored = <[SharedTransform]>::mut_from_bytes(bytes)
            .expect("a packed transform is a whole number of aligned words");
        let (links, stored, serials) = (&*pass.links, &*stored, [pass.previous, pass.current]);
        for_each_capture_chunk(count, chunks().zip(&mut self.left), |(chunk, left)| {
            for (block, left) in chunk.chunks(BLOCK).zip(left) {
                *left = pack_linked(block, links, stored, serials);
            }
        });

        for (chunk, left) in chunks().zip(&self.left) {
            pass.seen += chunk.entities.len();
            for (first, &left) in (0..).step_by(BLOCK).zip(left) {
                for row in bits(left).map(|bit| first + bit) {
                    pass.seen -= 1;
                    pass.visit(
                        chunk.entities[row],
                        chunk.visuals[row].name(),
                        &chunk.transforms[row],
                    );
                }
            }
        }
    }
}

/// Marks and packs the usual rows of a block, and returns a bit for each of the others.
#[inline(never)]
fn pack_linked(
    block: Rows<'_>,
    links: &Cleanups<Link>,
    stored: &[SharedTransform],
    [previous, current]: [u32; 2],
) -> u64 {
    let rows = block.entities.iter().zip(block.transforms).zip(block.visuals);
    let mut left = 0;
    for (bit, ((&entity, transform), visual)) in rows.enumerate() {
        let &Transform { translation, rotation, scale, .. } = transform;
        if let Some(link) = links.get(entity)
            && link.seen() == previous
            && link.visual == visual.name()
            && let Some(stored) = stored.get(link.slot().index())
            && PackedTransform::is_ordinary(translation, rotation, scale)
        {
            link.mark(current);
            let packed = PackedTransform::pack_ordinary(translation, rotation, scale.x);
            for (stored, word) in stored.iter().zip(packed.to_words()) {
                stored.store(word, Ordering::Relaxed);
            }
        } else {
            left |= 1 << bit;
        }
    }
    left
}
