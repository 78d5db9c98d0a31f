//! Defines the trait that makes a type a component, and the choice of where it is stored.

/// A component is data that an entity can hold. An entity holds at most one value of each type.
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
    /// This chooses where values of this type are kept.
    const STORAGE: Storage = Storage::Table;

    /// This says whether only the world may write this component, because it keeps an index of it.
    #[doc(hidden)]
    const MANAGED: bool = false;
}

/// `Storage` says where a component type is kept. One query can mix all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "StorageType")]
pub enum Storage {
    /// Values are a column of the archetype table that entities with the same components share.
    /// This is the fastest to iterate, spawn and despawn; adding or removing one moves the entity's
    /// whole row.
    #[doc(alias = "archetype")]
    Table,
    /// Values are in a sparse set, a packed array of their own. Choose it for components that come
    /// and go, if you iterate their holders.
    #[doc(alias = "SparseSet")]
    Sparse,
    /// There is one slot for each entity index. This is the fastest to read, add and remove by id,
    /// at the price of a slot for entities that do not hold it.
    Slots,
}

/// Stops the build of a call that would write a component that the world manages.
pub(crate) const fn assert_writable(managed: bool) {
    assert!(!managed, "`Parent` is read-only: change it with `World::set_parent`");
}
