//! The trait that makes a type a component, and the choice of where it is kept.

/// Data that an entity can hold, one value of a type.
///
/// ```
/// use throng_sim::{Component, Storage};
///
/// struct Mass(f32);
/// impl Component for Mass {}
///
/// struct Stunned;
/// impl Component for Stunned {
///     const STORAGE: Storage = Storage::Sparse;
/// }
/// ```
pub trait Component: Send + Sync + Sized + 'static {
    /// Where values of this type are kept.
    const STORAGE: Storage = Storage::Table;

    /// Whether only the world may write this component, because it keeps an index of it.
    #[doc(hidden)]
    const MANAGED: bool = false;
}

/// Where a component type is kept. One query can mix all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// A column of the table shared by entities with the same components. The fastest to iterate,
    /// spawn and despawn; adding or removing one moves the entity's whole row.
    Table,
    /// A packed array of its own. The choice for components that come and go, if you iterate
    /// their holders.
    Sparse,
    /// One slot for each entity index. The fastest to read, add and remove by id, at the price of
    /// a slot for entities that do not hold it.
    Slots,
}

/// Stops the build of a call that would write a component that the world manages.
pub(crate) const fn assert_writable(managed: bool) {
    assert!(!managed, "`Parent` is read-only: change it with `World::set_parent`");
}
