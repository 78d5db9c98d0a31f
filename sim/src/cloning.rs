//! Copying an entity whose component types are known only at run time.

use std::any::TypeId;

use crate::{
    component::Component,
    entity::Entity,
    error::Error,
    raw::{Store, Values},
    type_map::TypeMap,
    unwind::Unwind,
};

struct Cloner {
    clone: fn(&mut Values, &Store, Entity),
    discard: fn(&mut Values, &mut Unwind),
}

/// The cloneable types. Each has room for one value, so that a copy is whole before it is spawned.
#[derive(Default)]
pub(crate) struct Cloners {
    ids: TypeMap,
    cloners: Vec<Cloner>,
    staged: Vec<Values>,
}

impl Cloners {
    pub(crate) fn add<T: Component + Clone>(&mut self) {
        if self.ids.get(TypeId::of::<T>()).is_none() {
            self.ids.insert(TypeId::of::<T>(), self.cloners.len() as u32);
            self.cloners
                .push(Cloner { clone: Values::clone_from::<T>, discard: Values::discard::<T> });
            self.staged.push(Values::new::<T>(Vec::new()));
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
        let mut unwind = Unwind::default();
        let staged = unwind.catch(|| {
            for id in store.types_of(from).filter_map(|(type_id, _)| self.ids.get(type_id)) {
                (self.cloners[id as usize].clone)(&mut self.staged[id as usize], store, from);
            }
        });
        if staged.is_none() {
            for (cloner, values) in self.cloners.iter().zip(&mut self.staged) {
                (cloner.discard)(values, &mut unwind);
            }
        }
        unwind.resume();
        Ok(store.spawn_like(from, &mut self.staged))
    }
}
