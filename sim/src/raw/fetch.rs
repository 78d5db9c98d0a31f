//! Implements the terms that queries are made of, such as `&T`, `Option<Q>` and `Without<T>`.

use std::marker::PhantomData;

use super::access::{Access, Borrow};
use super::bundle::for_each_tuple;
use super::component_pool::PoolPointers;
use super::entity_allocator::Location;
use super::pool_set::PoolSet;
use super::table::Signature;
use crate::component::{Component, Storage, assert_writable};
use crate::entity::Entity;

/// A query says what to take from each matching entity. This trait is sealed.
///
/// | Term | Matches entities that | Gives |
/// |---|---|---|
/// | `&T`, `&mut T` | hold a `T` | the reference |
/// | [`Entity`] | exist | the id |
/// | `Option<Q>` | exist | `Some` if `Q` matches |
/// | [`With<T>`], [`Without<T>`] | hold, or lack, a `T` | `()` |
/// | a tuple of up to 16 | match every term | a tuple |
pub trait Query: Fetch {
    /// This is what the query gives for one entity.
    type Item<'w>;

    /// # Safety
    /// What `raw` points to may be borrowed as the query says for all of `'w`.
    #[doc(hidden)]
    unsafe fn item<'w>(raw: Self::Raw) -> Self::Item<'w>;
}

/// A read-only query is a [`Query`] with no `&mut` term, so it runs on a shared world. This trait
/// is sealed.
pub trait ReadOnlyQuery: Query + ReadOnlyFetch {}

impl<Q: Query + ReadOnlyFetch> ReadOnlyQuery for Q {}

/// Matches entities that hold a `T`, without borrowing it.
pub struct With<T>(PhantomData<fn() -> T>);

/// Matches entities that hold no `T`.
pub struct Without<T>(PhantomData<fn() -> T>);

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only query",
    note = "a query with a `&mut` term needs `World::query_mut`"
)]
pub trait ReadOnlyFetch {}

/// Finds a query's values as raw pointers, so that no reference is made to an entity that a later
/// term rejects.
pub trait Fetch {
    /// This says whether a look-up needs the entity's location.
    const USES_TABLES: bool;
    /// This says whether every match is in some sparse set, which then leads the iteration.
    const NEEDS_SPARSE: bool;
    /// This says whether a match proves that the entity is alive, with no help from the allocator.
    const IMPLIES_ALIVE: bool;
    /// This says whether every row of a matching table matches.
    const WHOLE_TABLES: bool;

    type State: Copy;
    type Cursor: Copy;
    type Raw;

    fn state(pools: &PoolSet) -> Self::State;

    fn accesses(visit: &mut impl FnMut(Access));

    /// Panics if two of the query's own terms conflict.
    #[inline(always)]
    fn assert_no_conflicts() {}

    /// Visits the storage and id of each type that a match must hold.
    #[inline(always)]
    fn required(_state: &Self::State, _visit: &mut impl FnMut(Storage, u32)) {}

    /// Returns the query's columns in a table, or `None` if no row of it can match.
    ///
    /// # Safety
    /// The state is current, and the signature is the table's.
    unsafe fn cursor(
        state: &Self::State,
        table: u32,
        signature: &Signature,
    ) -> Option<Self::Cursor>;

    /// # Safety
    /// The state and the cursor are current, and the entity is at this row of the cursor's table.
    unsafe fn at_row(
        state: &Self::State,
        cursor: Self::Cursor,
        row: usize,
        entity: Entity,
    ) -> Option<Self::Raw>;

    /// # Safety
    /// The state is current. If `USES_TABLES`, the location is the entity's. If `packed` is given,
    /// it is the entity's position in every sparse set that the query requires.
    unsafe fn find(
        state: &Self::State,
        entity: Entity,
        location: Location,
        packed: Option<usize>,
    ) -> Option<Self::Raw>;
}

macro_rules! component_term {
    ($term:ty, $borrow:ident, $item:ty, |$raw:ident| $make:expr) => {
        impl<T: Component> Fetch for $term {
            const USES_TABLES: bool = matches!(T::STORAGE, Storage::Table);
            const NEEDS_SPARSE: bool = matches!(T::STORAGE, Storage::Sparse);
            const IMPLIES_ALIVE: bool = matches!(T::STORAGE, Storage::Slots);
            const WHOLE_TABLES: bool = Self::USES_TABLES;
            type State = PoolPointers;
            type Cursor = *mut T;
            type Raw = *mut T;

            #[inline(always)]
            fn state(pools: &PoolSet) -> PoolPointers {
                const { assert_writable(T::MANAGED && matches!(Borrow::$borrow, Borrow::Unique)) };
                pools.pointers::<T>()
            }

            #[inline(always)]
            fn accesses(visit: &mut impl FnMut(Access)) {
                visit(Access::of::<T>(Borrow::$borrow, true));
            }

            #[inline(always)]
            fn required(state: &PoolPointers, visit: &mut impl FnMut(Storage, u32)) {
                visit(T::STORAGE, state.id);
            }

            #[inline(always)]
            unsafe fn cursor(
                state: &PoolPointers,
                table: u32,
                signature: &Signature,
            ) -> Option<*mut T> {
                match T::STORAGE {
                    // SAFETY: the state is current.
                    Storage::Table if signature.contains(state.id) => unsafe {
                        state.column(table)
                    },
                    Storage::Table => None,
                    _ => Some(std::ptr::null_mut()),
                }
            }

            #[inline(always)]
            unsafe fn at_row(
                state: &PoolPointers,
                column: *mut T,
                row: usize,
                entity: Entity,
            ) -> Option<*mut T> {
                // SAFETY: the row is in the column; other storages do not read the location.
                unsafe {
                    match T::STORAGE {
                        Storage::Table => Some(column.add(row)),
                        _ => state.find(entity, Location::NONE),
                    }
                }
            }

            #[inline(always)]
            unsafe fn find(
                state: &PoolPointers,
                entity: Entity,
                location: Location,
                packed: Option<usize>,
            ) -> Option<*mut T> {
                // SAFETY: the caller meets this function's requirements.
                unsafe {
                    match (T::STORAGE, packed) {
                        (Storage::Sparse, Some(at)) => Some(state.data.cast::<T>().add(at)),
                        _ => state.find(entity, location),
                    }
                }
            }
        }

        impl<T: Component> Query for $term {
            type Item<'w> = $item;

            #[inline(always)]
            #[allow(unused_unsafe, reason = "a filter makes no reference")]
            unsafe fn item<'w>($raw: *mut T) -> Self::Item<'w> {
                // SAFETY: the caller meets this function's requirements.
                unsafe { $make }
            }
        }
    };
}

component_term!(&T, Shared, &'w T, |raw| &*raw);
component_term!(&mut T, Unique, &'w mut T, |raw| &mut *raw);
component_term!(With<T>, Nothing, (), |_raw| {});

impl<T: Component> ReadOnlyFetch for &T {}
impl<T: Component> ReadOnlyFetch for With<T> {}
impl<T: Component> ReadOnlyFetch for Without<T> {}
impl<Q: ReadOnlyFetch> ReadOnlyFetch for Option<Q> {}
impl ReadOnlyFetch for Entity {}

impl<T: Component> Fetch for Without<T> {
    const USES_TABLES: bool = matches!(T::STORAGE, Storage::Table);
    const NEEDS_SPARSE: bool = false;
    const IMPLIES_ALIVE: bool = false;
    const WHOLE_TABLES: bool = Self::USES_TABLES;
    type State = PoolPointers;
    type Cursor = ();
    type Raw = ();

    #[inline(always)]
    fn state(pools: &PoolSet) -> PoolPointers {
        pools.pointers::<T>()
    }

    #[inline(always)]
    fn accesses(visit: &mut impl FnMut(Access)) {
        visit(Access::of::<T>(Borrow::Nothing, false));
    }

    #[inline(always)]
    unsafe fn cursor(state: &PoolPointers, _: u32, signature: &Signature) -> Option<()> {
        (!signature.contains(state.id)).then_some(())
    }

    #[inline(always)]
    unsafe fn at_row(state: &PoolPointers, (): (), _: usize, entity: Entity) -> Option<()> {
        // SAFETY: the state is current, and only tables read the location.
        (Self::USES_TABLES || unsafe { state.find::<T>(entity, Location::NONE) }.is_none())
            .then_some(())
    }

    #[inline(always)]
    unsafe fn find(
        state: &PoolPointers,
        entity: Entity,
        at: Location,
        _: Option<usize>,
    ) -> Option<()> {
        // SAFETY: the caller meets this function's requirements.
        unsafe { state.find::<T>(entity, at) }.is_none().then_some(())
    }
}

impl<T: Component> Query for Without<T> {
    type Item<'w> = ();

    #[inline(always)]
    unsafe fn item<'w>((): ()) -> Self::Item<'w> {}
}

impl Fetch for Entity {
    const USES_TABLES: bool = false;
    const NEEDS_SPARSE: bool = false;
    const IMPLIES_ALIVE: bool = false;
    const WHOLE_TABLES: bool = true;
    type State = ();
    type Cursor = ();
    type Raw = Entity;

    #[inline(always)]
    fn state(_: &PoolSet) {}

    #[inline(always)]
    fn accesses(_: &mut impl FnMut(Access)) {}

    #[inline(always)]
    unsafe fn cursor((): &(), _: u32, _: &Signature) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    unsafe fn at_row((): &(), (): (), _: usize, entity: Entity) -> Option<Entity> {
        Some(entity)
    }

    #[inline(always)]
    unsafe fn find((): &(), entity: Entity, _: Location, _: Option<usize>) -> Option<Entity> {
        Some(entity)
    }
}

impl Query for Entity {
    type Item<'w> = Entity;

    #[inline(always)]
    unsafe fn item<'w>(entity: Entity) -> Self::Item<'w> {
        entity
    }
}

impl<Q: Fetch> Fetch for Option<Q> {
    const USES_TABLES: bool = Q::USES_TABLES;
    const NEEDS_SPARSE: bool = false;
    const IMPLIES_ALIVE: bool = false;
    const WHOLE_TABLES: bool = true;
    type State = Q::State;
    type Cursor = Option<Q::Cursor>;
    type Raw = Option<Q::Raw>;

    #[inline(always)]
    fn state(pools: &PoolSet) -> Q::State {
        Q::state(pools)
    }

    #[inline(always)]
    fn accesses(visit: &mut impl FnMut(Access)) {
        Q::accesses(&mut |mut access| {
            access.held = None;
            visit(access);
        });
    }

    #[inline(always)]
    fn assert_no_conflicts() {
        Q::assert_no_conflicts();
    }

    #[inline(always)]
    unsafe fn cursor(state: &Q::State, table: u32, signature: &Signature) -> Option<Self::Cursor> {
        // SAFETY: the caller meets this function's requirements.
        Some(unsafe { Q::cursor(state, table, signature) })
    }

    #[inline(always)]
    unsafe fn at_row(
        state: &Q::State,
        cursor: Self::Cursor,
        row: usize,
        entity: Entity,
    ) -> Option<Self::Raw> {
        // SAFETY: the caller meets this function's requirements.
        Some(cursor.and_then(|cursor| unsafe { Q::at_row(state, cursor, row, entity) }))
    }

    #[inline(always)]
    unsafe fn find(
        state: &Q::State,
        entity: Entity,
        location: Location,
        _: Option<usize>,
    ) -> Option<Self::Raw> {
        // SAFETY: the caller meets this function's requirements. An optional set is not packed, so
        // it gets no position.
        Some(unsafe { Q::find(state, entity, location, None) })
    }
}

impl<Q: Query> Query for Option<Q> {
    type Item<'w> = Option<Q::Item<'w>>;

    #[inline(always)]
    unsafe fn item<'w>(raw: Self::Raw) -> Self::Item<'w> {
        // SAFETY: the caller meets this function's requirements.
        raw.map(|raw| unsafe { Q::item(raw) })
    }
}

macro_rules! tuple {
    ($($term:ident $at:tt)*) => {
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple uses no argument")]
        impl<$($term: Fetch),*> Fetch for ($($term,)*) {
            const USES_TABLES: bool = false $(|| $term::USES_TABLES)*;
            const NEEDS_SPARSE: bool = false $(|| $term::NEEDS_SPARSE)*;
            const IMPLIES_ALIVE: bool = false $(|| $term::IMPLIES_ALIVE)*;
            const WHOLE_TABLES: bool = true $(&& $term::WHOLE_TABLES)*;
            type State = ($($term::State,)*);
            type Cursor = ($($term::Cursor,)*);
            type Raw = ($($term::Raw,)*);

            #[inline(always)]
            fn state(pools: &PoolSet) -> Self::State {
                ($($term::state(pools),)*)
            }

            #[inline(always)]
            fn accesses(visit: &mut impl FnMut(Access)) {
                $($term::accesses(visit);)*
            }

            #[inline(always)]
            fn assert_no_conflicts() {
                let mut first = 0;
                Self::accesses(&mut |a| {
                    let mut second = 0;
                    Self::accesses(&mut |b| {
                        if second < first {
                            a.assert_compatible(b);
                        }
                        second += 1;
                    });
                    first += 1;
                });
            }

            #[inline(always)]
            fn required(state: &Self::State, visit: &mut impl FnMut(Storage, u32)) {
                $($term::required(&state.$at, visit);)*
            }

            #[inline(always)]
            unsafe fn cursor(state: &Self::State, table: u32, signature: &Signature) -> Option<Self::Cursor> {
                // SAFETY: the caller's guarantee covers each term.
                unsafe { Some(($($term::cursor(&state.$at, table, signature)?,)*)) }
            }

            #[inline(always)]
            unsafe fn at_row(
                state: &Self::State,
                cursor: Self::Cursor,
                row: usize,
                entity: Entity,
            ) -> Option<Self::Raw> {
                // SAFETY: the caller's guarantee covers each term.
                unsafe { Some(($($term::at_row(&state.$at, cursor.$at, row, entity)?,)*)) }
            }

            #[inline(always)]
            unsafe fn find(
                state: &Self::State,
                entity: Entity,
                location: Location,
                packed: Option<usize>,
            ) -> Option<Self::Raw> {
                // SAFETY: the caller's guarantee covers each term.
                unsafe { Some(($($term::find(&state.$at, entity, location, packed)?,)*)) }
            }
        }

        #[allow(unused, clippy::unused_unit, reason = "the empty tuple uses no argument")]
        impl<$($term: Query),*> Query for ($($term,)*) {
            type Item<'w> = ($($term::Item<'w>,)*);

            #[inline(always)]
            unsafe fn item<'w>(raw: Self::Raw) -> Self::Item<'w> {
                // SAFETY: the caller's guarantee covers each term.
                unsafe { ($($term::item(raw.$at),)*) }
            }
        }

        impl<$($term: ReadOnlyFetch),*> ReadOnlyFetch for ($($term,)*) {}
    };
}

for_each_tuple!(tuple);
