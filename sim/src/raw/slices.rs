//! Hands out whole columns as slices, for queries that stay within tables.

use std::slice;

use super::bundle::for_each_tuple;
use super::fetch::{Query, With, Without};
use crate::component::{Component, Storage};
use crate::entity::Entity;

/// A table query is a [`Query`] that [`View::into_slices`](crate::View::into_slices) can give a
/// table at a time. This trait is sealed.
pub trait TableQuery: Query {
    /// This holds one table's items: a slice for each reference, and for [`Entity`].
    type Slices<'w>;

    /// # Safety
    /// The cursor is of the table with these entities, all of whose items may be borrowed for `'w`.
    #[doc(hidden)]
    unsafe fn slices(cursor: Self::Cursor, entities: &[Entity]) -> Self::Slices<'_>;
}

macro_rules! term {
    ($term:ty, $slices:ty, |$column:pat, $len:pat_param| $make:expr) => {
        impl<T: Component> TableQuery for $term {
            type Slices<'w> = $slices;

            #[inline(always)]
            #[allow(unused_unsafe, reason = "a filter makes no slice")]
            unsafe fn slices($column: Self::Cursor, entities: &[Entity]) -> Self::Slices<'_> {
                const {
                    let in_tables = matches!(T::STORAGE, Storage::Table);
                    assert!(in_tables, "only components in `Storage::Table` come as slices");
                }
                let $len = entities.len();
                // SAFETY: the column holds a value for each entity, and the caller may borrow them.
                unsafe { $make }
            }
        }
    };
}

term!(&T, &'w [T], |column, len| slice::from_raw_parts(column, len));
term!(&mut T, &'w mut [T], |column, len| slice::from_raw_parts_mut(column, len));
term!(With<T>, (), |_, _| {});
term!(Without<T>, (), |_, _| {});

impl TableQuery for Entity {
    type Slices<'w> = &'w [Entity];

    #[inline(always)]
    unsafe fn slices((): (), entities: &[Entity]) -> &[Entity] {
        entities
    }
}

impl<Q: TableQuery> TableQuery for Option<Q> {
    type Slices<'w> = Option<Q::Slices<'w>>;

    #[inline(always)]
    unsafe fn slices(cursor: Self::Cursor, entities: &[Entity]) -> Self::Slices<'_> {
        // SAFETY: the caller meets this function's requirements.
        cursor.map(|cursor| unsafe { Q::slices(cursor, entities) })
    }
}

macro_rules! tuple {
    ($($term:ident $at:tt)*) => {
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple uses no argument")]
        impl<$($term: TableQuery),*> TableQuery for ($($term,)*) {
            type Slices<'w> = ($($term::Slices<'w>,)*);

            #[inline(always)]
            unsafe fn slices(cursor: Self::Cursor, entities: &[Entity]) -> Self::Slices<'_> {
                // SAFETY: the caller's guarantee covers each term.
                unsafe { ($($term::slices(cursor.$at, entities),)*) }
            }
        }
    };
}

for_each_tuple!(tuple);
