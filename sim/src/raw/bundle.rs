//! Writes bundles, the sets of components that are added to an entity together.

use super::component_info::ComponentInfo;
use super::pool_set::PoolSet;
use super::table::Signature;
use crate::component::{Component, Storage};
use crate::entity::Entity;
use crate::unwind::DeferredPanic;

/// A bundle is a component, or a tuple of up to 16 bundles. No type may occur twice. This trait is
/// sealed.
pub trait Bundle: BundleComponents + Send + Sync + 'static {}

impl<B: BundleComponents + Send + Sync + 'static> Bundle for B {}

/// Says where one component of a bundle goes.
#[derive(Clone, Copy)]
pub struct Target {
    id: u32,
    column: *mut u8,
}

/// Identifies the entity that a bundle is written to.
pub struct Destination<'a> {
    pub(super) pools: &'a mut PoolSet,
    pub(super) entity: Entity,
    pub(super) row: usize,
    /// On an insert, this gives the columns of the row that hold a value already, and defers any
    /// panic from dropping those values.
    pub(super) old: Option<(&'a Signature, &'a mut DeferredPanic)>,
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a tuple of components",
    note = "make a type a component with `impl Component for MyType {{}}`"
)]
/// Does the work of [`Bundle`], and seals it because it cannot be named outside the crate.
pub trait BundleComponents: Sized {
    const COUNT: usize;
    const ALL_IN_TABLES: bool;
    const ANY_IN_TABLES: bool;
    const ANY_MANAGED: bool;
    type Targets: Copy;

    fn infos(list: &mut Vec<ComponentInfo>);

    /// Reads the ids of the bundle's types from `ids`, and steps past them.
    ///
    /// # Safety
    /// `ids` points to the ids of `infos`, and the table has each column of the bundle.
    unsafe fn targets(pools: &PoolSet, ids: &mut *const u32, table: u32) -> Self::Targets;

    /// # Safety
    /// The targets are current, and the row is the living entity's in their table.
    unsafe fn write(self, targets: Self::Targets, to: &mut Destination<'_>);

    /// Adds a bundle of which no part is kept in tables, with no need for its cached ids.
    ///
    /// # Safety
    /// No component of the bundle is kept in tables, and the entity is alive.
    unsafe fn write_non_table(
        self,
        pools: &mut PoolSet,
        entity: Entity,
        deferred: &mut DeferredPanic,
    );
}

#[diagnostic::do_not_recommend]
impl<T: Component> BundleComponents for T {
    const ANY_IN_TABLES: bool = matches!(T::STORAGE, Storage::Table);
    const ALL_IN_TABLES: bool = Self::ANY_IN_TABLES;
    const ANY_MANAGED: bool = T::MANAGED;
    const COUNT: usize = 1;
    type Targets = Target;

    fn infos(list: &mut Vec<ComponentInfo>) {
        list.push(ComponentInfo::of::<T>());
    }

    #[inline(always)]
    unsafe fn targets(pools: &PoolSet, ids: &mut *const u32, table: u32) -> Target {
        // SAFETY: the caller meets this function's requirements.
        unsafe {
            let id = **ids;
            *ids = ids.add(1);
            let column = match T::STORAGE {
                Storage::Table => {
                    *pools.list.get_unchecked(id as usize).columns.get_unchecked(table as usize)
                }
                _ => std::ptr::null_mut(),
            };
            Target { id, column }
        }
    }

    #[inline(always)]
    unsafe fn write(self, target: Target, to: &mut Destination<'_>) {
        // SAFETY: the caller meets this function's requirements, and `old` tells which cells are
        // initialised.
        let replaced = unsafe {
            if Self::ANY_IN_TABLES {
                let cell = target.column.cast::<T>().add(to.row);
                let full = std::mem::needs_drop::<T>()
                    && to.old.as_ref().is_some_and(|(old, _)| old.contains(target.id));
                let replaced = full.then(|| cell.read());
                cell.write(self);
                replaced
            } else {
                to.pools.put(target.id, to.entity, self)
            }
        };
        if let (Some(replaced), Some((_, deferred))) = (replaced, &mut to.old) {
            deferred.catch(|| drop(replaced));
        }
    }

    #[inline(always)]
    unsafe fn write_non_table(
        self,
        pools: &mut PoolSet,
        entity: Entity,
        deferred: &mut DeferredPanic,
    ) {
        let id = pools.id_or_add::<T>();
        // SAFETY: the caller meets this function's requirements.
        if let Some(replaced) = unsafe { pools.put(id, entity, self) } {
            deferred.catch(|| drop(replaced));
        }
    }
}

macro_rules! tuple {
    ($($part:ident $at:tt)*) => {
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple uses no argument")]
        impl<$($part: BundleComponents),*> BundleComponents for ($($part,)*) {
            const COUNT: usize = 0 $(+ $part::COUNT)*;
            const ALL_IN_TABLES: bool = true $(&& $part::ALL_IN_TABLES)*;
            const ANY_IN_TABLES: bool = false $(|| $part::ANY_IN_TABLES)*;
            const ANY_MANAGED: bool = false $(|| $part::ANY_MANAGED)*;
            type Targets = ($($part::Targets,)*);

            fn infos(list: &mut Vec<ComponentInfo>) {
                $($part::infos(list);)*
            }

            #[inline(always)]
            unsafe fn targets(pools: &PoolSet, ids: &mut *const u32, table: u32) -> Self::Targets {
                // SAFETY: the parts read their ids in the order of `infos`.
                unsafe { ($($part::targets(pools, ids, table),)*) }
            }

            #[inline(always)]
            unsafe fn write(self, targets: Self::Targets, to: &mut Destination<'_>) {
                // SAFETY: the caller's guarantee covers each part.
                unsafe { $(self.$at.write(targets.$at, to);)* }
            }

            #[inline(always)]
            unsafe fn write_non_table(self, pools: &mut PoolSet, entity: Entity, deferred: &mut DeferredPanic) {
                // SAFETY: the caller's guarantee covers each part.
                unsafe { $(self.$at.write_non_table(pools, entity, deferred);)* }
            }
        }
    };
}

/// Calls a macro for each length of tuple up to 16.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $part:ident $at:tt $($rest:tt)*) => {
        $each!($($done)*);
        for_each_tuple!($each [$($done)* $part $at] $($rest)*);
    };
}
pub(super) use for_each_tuple;

for_each_tuple!(tuple);
