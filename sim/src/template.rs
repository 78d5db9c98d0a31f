//! Describes a kind of entity once, so that it can be spawned many times. This is the prototype
//! pattern.

use std::sync::Arc;

use crate::entity::Entity;
use crate::raw::bundle::Bundle;
use crate::world::World;

type Addition = Arc<dyn Fn(&mut World, Entity) + Send + Sync>;

/// A `Template` holds components to spawn clones of, as a value whose type does not tell which they
/// are.
///
/// ```
/// use throng_sim::{Template, Transform, Visual, World};
///
/// let orc = Template::new((Transform::IDENTITY, Visual::new("orc")));
/// let chief = orc.clone().with(Transform::IDENTITY.with_scale(1.5));
///
/// let mut world = World::new();
/// let boss = world.instantiate(&chief);
/// assert_eq!(world.get::<Transform>(boss).unwrap().scale.x, 1.5);
/// ```
#[derive(Clone)]
#[doc(alias = "prototype", alias = "blueprint")]
pub struct Template {
    spawn: Arc<dyn Fn(&mut World) -> Entity + Send + Sync>,
    additions: Arc<[Addition]>,
}

impl Template {
    /// Returns a template of these components.
    pub fn new(bundle: impl Bundle + Clone) -> Self {
        Self { spawn: Arc::new(move |world| world.spawn(bundle.clone())), additions: Arc::new([]) }
    }

    /// Adds more components, in place of any of the same types. Each call adds an insert to the
    /// cost of an instance.
    #[must_use]
    pub fn with(self, bundle: impl Bundle + Clone) -> Self {
        let addition: Addition =
            Arc::new(move |world, entity| _ = world.insert(entity, bundle.clone()));
        Self { additions: self.additions.iter().cloned().chain([addition]).collect(), ..self }
    }
}

impl World {
    /// Makes an entity with clones of a template's components.
    pub fn instantiate(&mut self, template: &Template) -> Entity {
        let entity = (template.spawn)(self);
        template.additions.iter().for_each(|add| add(self, entity));
        entity
    }
}

impl std::fmt::Debug for Template {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Template").finish_non_exhaustive()
    }
}
