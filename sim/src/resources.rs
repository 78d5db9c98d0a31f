//! Stores resources, the singleton values that a world holds by type.

use std::any::{Any, TypeId, type_name};

use crate::type_map::TypeMap;

pub(crate) type BoxedResource = Box<dyn Any + Send + Sync>;

pub(crate) struct Entry {
    pub(crate) type_id: TypeId,
    pub(crate) type_name: &'static str,
    pub(crate) value: Option<BoxedResource>,
    /// This says whether the value is part of the state that snapshots and hashes cover.
    pub(crate) saved: bool,
    /// This says whether `World::with_resource` has the value for the moment.
    pub(crate) lent: bool,
}

#[derive(Default)]
pub(crate) struct Resources {
    ids: TypeMap,
    pub(crate) entries: Vec<Entry>,
}

impl Resources {
    #[inline]
    pub(crate) fn get<R: 'static>(&self) -> Option<&R> {
        self.entries[self.ids.get(TypeId::of::<R>())? as usize].value.as_ref()?.downcast_ref()
    }

    #[inline]
    pub(crate) fn get_mut<R: 'static>(&mut self) -> Option<&mut R> {
        self.entries[self.ids.get(TypeId::of::<R>())? as usize].value.as_mut()?.downcast_mut()
    }

    #[inline]
    pub(crate) fn entry<R: 'static>(&mut self) -> &mut Entry {
        self.entry_of(TypeId::of::<R>(), type_name::<R>())
    }

    pub(crate) fn entry_of(&mut self, type_id: TypeId, type_name: &'static str) -> &mut Entry {
        let id = self.ids.get(type_id).unwrap_or_else(|| {
            self.ids.insert(type_id, self.entries.len() as u32);
            self.entries.push(Entry { type_id, type_name, value: None, saved: true, lent: false });
            self.entries.len() as u32 - 1
        });
        &mut self.entries[id as usize]
    }

    pub(crate) fn insert<R: Send + Sync + 'static>(&mut self, value: R, saved: bool) -> Option<R> {
        let entry = self.entry::<R>();
        entry.saved = saved;
        match entry.value.as_mut().and_then(|old| old.downcast_mut()) {
            Some(old) => Some(std::mem::replace(old, value)),
            None => {
                entry.value = Some(Box::new(value));
                None
            }
        }
    }
}
