//! Spawns entities, singly and in batches.

use super::bundle::{Bundle, Destination};
use super::entity_allocator::{Location, NONE};
use super::store::Store;
use crate::entity::Entity;
use crate::unwind::finally;

impl Store {
    /// Returns the table that `B` spawns into, and the ids of its types.
    #[inline(always)]
    fn spawn_plan<B: Bundle>(&mut self) -> (u32, *const u32) {
        let bundle_id = self.bundle_id::<B>();
        let table = match self.bundle_infos[bundle_id as usize].table {
            NONE => self.cache_insert_edge(bundle_id, None),
            table => table,
        };
        (table, self.bundle_infos[bundle_id as usize].ids.as_ptr())
    }

    #[inline]
    pub(crate) fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let (id, mut ids) = self.spawn_plan::<B>();
        let table = &mut self.tables.list[id as usize];
        table.reserve(1, &mut self.pools);
        let row = table.entities.len();
        let entity = self.allocator.allocate(Location { table: id, row: row as u32 });
        // SAFETY: the table has the bundle's columns and room for the row, which is filled at once.
        unsafe {
            table.push(entity);
            let targets = B::targets(&self.pools, &mut ids, id);
            bundle.write(
                targets,
                &mut Destination { pools: &mut self.pools, entity, row, old: None },
            );
        }
        entity
    }

    #[inline]
    pub(crate) fn spawn_batch<B: Bundle>(
        &mut self,
        mut bundles: impl Iterator<Item = B>,
    ) -> &[Entity] {
        let (id, ids) = self.spawn_plan::<B>();
        let first = self.tables.list[id as usize].entities.len();
        // Each round fills the room that the size hint promises, and one more bundle shows whether
        // the hint was too low.
        loop {
            let (promised, table) = (bundles.size_hint().0, &mut self.tables.list[id as usize]);
            table.reserve(promised, &mut self.pools);
            self.allocator.reserve(promised);
            if B::ALL_IN_TABLES {
                // SAFETY: the plan is `B`'s, and the room was just reserved.
                unsafe { self.fill_rows(id, ids, bundles.by_ref().take(promised)) }
            } else {
                bundles.by_ref().take(promised).for_each(|bundle| _ = self.spawn(bundle));
            }
            let Some(bundle) = bundles.next() else { break };
            self.spawn(bundle);
        }
        &self.tables.list[id as usize].entities[first..]
    }

    /// Writes all components first and hands out the ids afterwards, since each of the two loops
    /// then keeps its state in registers.
    ///
    /// # Safety
    /// The table and ids are `B`'s plan, all of `B` is kept in tables, and the table has room.
    #[inline(always)]
    unsafe fn fill_rows<B: Bundle>(
        &mut self,
        id: u32,
        mut ids: *const u32,
        bundles: impl Iterator<Item = B>,
    ) {
        let Self { tables, pools, allocator, .. } = self;
        let entities = &mut tables.list[id as usize].entities;
        // SAFETY: the caller meets this function's requirements. A row joins the table only once it
        // is whole.
        unsafe {
            let targets = B::targets(pools, &mut ids, id);
            let write = |end: &mut usize| {
                for bundle in bundles {
                    let entity = Entity::UNUSED;
                    bundle.write(targets, &mut Destination { pools, entity, row: *end, old: None });
                    *end += 1;
                }
            };
            finally(entities.len(), write, |&mut end| allocator.allocate_rows(id, entities, end));
        }
    }
}
