//! Defines the components by which a watcher chooses an entity's prefab and its exit.

use serde::{Deserialize, Serialize};

use crate::component::Component;
use crate::name::Name;

/// A `Visual` names the prefab that a watcher shows its entity with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "prefab", alias = "appearance")]
pub struct Visual(Name);

impl Component for Visual {}

impl Visual {
    /// Returns the visual of this name.
    #[inline]
    pub fn new(name: impl Into<Name>) -> Self {
        Self(name.into())
    }

    /// Returns the prefab's name.
    #[inline]
    pub const fn name(&self) -> Name {
        self.0
    }
}

/// A `Cause` says why an entity died.
/// [`World::despawn_with_cause`](crate::World::despawn_with_cause) is the cheap way to give one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "death_reason")]
pub struct Cause(Name);

impl Component for Cause {}

impl Cause {
    /// Returns the cause of this name.
    #[inline]
    pub fn new(name: impl Into<Name>) -> Self {
        Self(name.into())
    }

    /// Returns the cause's name.
    #[inline]
    pub const fn name(&self) -> Name {
        self.0
    }
}
