//! Checks at run time that no two borrows of a component conflict.

use std::any::{TypeId, type_name};

/// Describes how one term of a query touches a component type.
#[derive(Clone, Copy)]
pub struct Access {
    type_id: TypeId,
    name: fn() -> &'static str,
    borrow: Borrow,
    /// This says whether matching entities all hold the type (`true`) or all lack it (`false`).
    pub(super) held: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Borrow {
    Nothing,
    Shared,
    Unique,
}

impl Access {
    #[inline(always)]
    pub(super) fn of<T: 'static>(borrow: Borrow, held: bool) -> Self {
        Self { type_id: TypeId::of::<T>(), name: type_name::<T>, borrow, held: Some(held) }
    }

    /// Returns whether no entity can satisfy both terms.
    #[inline(always)]
    pub(super) fn excludes(self, other: Self) -> bool {
        self.type_id == other.type_id && self.held.zip(other.held).is_some_and(|(a, b)| a != b)
    }

    #[inline(always)]
    pub(super) fn assert_compatible(self, other: Self) {
        let borrows = [self.borrow, other.borrow];
        if self.type_id == other.type_id
            && borrows.contains(&Borrow::Unique)
            && !borrows.contains(&Borrow::Nothing)
        {
            conflict((self.name)());
        }
    }
}

#[cold]
fn conflict(name: &str) -> ! {
    panic!("`{name}` is borrowed mutably and borrowed again at the same time")
}
