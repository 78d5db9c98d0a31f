//! The names by which a watcher chooses how an entity looks and how it goes.

use serde::{Deserialize, Serialize};

use crate::{component::Component, name::Name};

/// What an entity looks like: the name of the prefab that a watcher shows it with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Visual(Name);

impl Component for Visual {}

impl Visual {
    /// The visual of this name.
    #[inline]
    pub fn new(name: impl Into<Name>) -> Self {
        Self(name.into())
    }

    /// The prefab's name.
    #[inline]
    pub const fn name(&self) -> Name {
        self.0
    }
}

/// Why an entity died. [`World::despawn_with_cause`](crate::World::despawn_with_cause) is the
/// cheap way to give one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cause(Name);

impl Component for Cause {}

impl Cause {
    /// The cause of this name.
    #[inline]
    pub fn new(name: impl Into<Name>) -> Self {
        Self(name.into())
    }

    /// The cause's name.
    #[inline]
    pub const fn name(&self) -> Name {
        self.0
    }
}
