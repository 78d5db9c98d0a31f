//! Copies an entity whose component types are known only at run time.

use std::any::TypeId;

use crate::component::Component;
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::import_export::ErasedVec;
use crate::raw::store::Store;
use crate::type_map::TypeMap;
use crate::unwind::DeferredPanic;

struct Cloner {
    clone: fn(&mut ErasedVec, &Store, Entity),
    discard: fn(&mut ErasedVec, &mut DeferredPanic),
}

/// Lists the cloneable types. Each has room for one value, so that a copy is whole before it is
/// spawned.
#[derive(Default)]
pub(crate) struct Cloners {
    ids: TypeMap,
    cloners: Vec<Cloner>,
    staged: Vec<ErasedVec>,
}

impl Cloners {
    pub(crate) fn add<T: Component + Clone>(&mut self) {
        if self.ids.get(TypeId::of::<T>()).is_none() {
            self.ids.insert(TypeId::of::<T>(), self.cloners.len() as u32);
            self.cloners.push(Cloner {
                clone: ErasedVec::clone_from::<T>,
                discard: ErasedVec::discard::<T>,
            });
            self.staged.push(ErasedVec::new::<T>(Vec::new()));
        }
    }

    pub(crate) fn clone_entity(
        &mut self,
        store: &mut Store,
        from: Entity,
    ) -> Result<Entity, Error> {
        if !store.contains(from) {
            return Err(Error::Dead(from));
        }
        if let Some((_, name)) = store.types_of(from).find(|&(id, _)| self.ids.get(id).is_none()) {
            return Err(Error::NotCloneable(name));
        }
        let mut deferred = DeferredPanic::default();
        let staged = deferred.catch(|| {
            for id in store.types_of(from).filter_map(|(type_id, _)| self.ids.get(type_id)) {
                (self.cloners[id as usize].clone)(&mut self.staged[id as usize], store, from);
            }
        });
        if staged.is_none() {
            for (cloner, values) in self.cloners.iter().zip(&mut self.staged) {
                (cloner.discard)(values, &mut deferred);
            }
        }
        deferred.resume();
        Ok(store.spawn_in_table_of(from, &mut self.staged))
    }
}
