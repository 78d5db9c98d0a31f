//! What can go wrong in an operation on entities.

use crate::entity::Entity;

/// Why an operation on entities was refused. The world is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The entity was despawned, or never belonged to this world.
    #[error("entity {0} is not alive")]
    Dead(Entity),
    /// The new parent is the child itself or one of its descendants.
    #[error("making {parent} the parent of {child} would form a cycle; detach {parent} first")]
    Cycle {
        /// The entity that was to get a parent.
        child: Entity,
        /// The parent it was to get.
        parent: Entity,
    },
    /// The entity holds a component of the named type, which the world cannot clone.
    #[error("`{0}` cannot be cloned; call `World::register` or `World::register_clone` for it")]
    NotCloneable(&'static str),
}
