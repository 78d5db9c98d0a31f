//! Defines the errors of operations on entities.

use crate::entity::Entity;

/// An `Error` says why an operation on entities was refused. The world is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The entity was despawned, or never belonged to this world.
    #[error("entity {0} is not alive")]
    Dead(Entity),
    /// The new parent is the child itself or one of its descendants.
    #[error("making {parent} the parent of {child} would form a cycle; detach {parent} first")]
    Cycle {
        /// This entity was to get a parent.
        child: Entity,
        /// This entity was to become the parent.
        parent: Entity,
    },
    /// The entity holds a component of the named type, which the world cannot clone.
    #[error("`{0}` cannot be cloned; call `World::register` or `World::register_clone` for it")]
    NotCloneable(&'static str),
}
