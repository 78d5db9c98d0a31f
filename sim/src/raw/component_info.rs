//! Describes a component type at run time, so that its values can be stored with their type erased.

use std::{
    alloc::Layout,
    any::{TypeId, type_name},
    mem::needs_drop,
};

use crate::component::{Component, Storage};
use crate::unwind::DeferredPanic;

/// Pairs a type's id with its Rust name, which errors show.
pub(crate) type NamedType = (TypeId, &'static str);

/// Describes a component type at run time.
#[derive(Clone, Copy)]
pub struct ComponentInfo {
    pub(super) type_id: TypeId,
    pub(super) name: &'static str,
    pub(super) storage: Storage,
    pub(super) layout: Layout,
    pub(super) drop: DropFn,
}

impl ComponentInfo {
    pub(super) fn of<T: Component>() -> Self {
        unsafe fn drop_one<T>(value: *mut u8) {
            // SAFETY: the caller of `DropFn::run` guarantees that the value is a `T` that is not
            // used again.
            unsafe { value.cast::<T>().drop_in_place() }
        }
        Self {
            type_id: TypeId::of::<T>(),
            name: type_name::<T>(),
            storage: T::STORAGE,
            layout: Layout::new::<T>(),
            drop: DropFn(needs_drop::<T>().then_some(drop_one::<T>)),
        }
    }
}

/// Holds a type's destructor, if it has one.
#[derive(Clone, Copy)]
pub(super) struct DropFn(Option<unsafe fn(*mut u8)>);

impl DropFn {
    pub(super) fn is_needed(self) -> bool {
        self.0.is_some()
    }

    /// # Safety
    /// `value` points to a value of the type, which is not used again.
    #[inline]
    pub(super) unsafe fn run(self, value: *mut u8, deferred: &mut DeferredPanic) {
        if let Some(drop) = self.0 {
            // SAFETY: the caller meets this function's requirements.
            deferred.catch(|| unsafe { drop(value) });
        }
    }
}
