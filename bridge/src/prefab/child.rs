//! A node that comes with a companion or an effect.

use std::sync::Arc;

use throng_presentation::{
    Look, LookId, Model, NodeId, Placement, Scene, SceneError,
    writer::{Row, SceneWriter, Socket},
};

use super::component_set::ComponentSet;

/// A node under a companion, such as a torch's light in a hand, or one that an [`Effect`](crate::Effect) shows for a while.
#[derive(Clone, Default)]
#[must_use]
#[doc(alias = "socket")]
pub struct Child {
    name: Option<Arc<str>>,
    placement: Placement,
    bone: Option<String>,
    look: Option<Look>,
    components: ComponentSet,
    while_alive: bool,
}

/// Marks a child that goes when its companion's entity dies.
pub(crate) struct DestroyAtDeath;

impl Child {
    /// A node placed relative to its parent.
    pub fn at(placement: impl Into<Placement>) -> Self {
        Self { placement: placement.into(), ..Self::default() }
    }

    /// A node that rides on a bone of the companion, placed in metres on the bone's axes.
    pub fn on_bone(bone: impl Into<String>, placement: impl Into<Placement>) -> Self {
        Self { bone: Some(bone.into()), ..Self::at(placement) }
    }

    /// Names it, so that it can be told from the companion's other children.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into().into()), ..self }
    }

    /// Shows a model or a look, which may have an animator of its own.
    pub fn look(self, look: impl Into<Look>) -> Self {
        Self { look: Some(look.into()), ..self }
    }

    /// Gives it a clone of a component.
    pub fn with(mut self, component: impl Clone + Send + Sync + 'static) -> Self {
        self.components.push(component, false);
        self
    }

    /// Makes it go when the entity dies, rather than with the body.
    pub fn while_alive(self) -> Self {
        Self { while_alive: true, ..self }
    }

    /// Checks the child against its parent's model. Each look that it registers is added to `looks`.
    pub(crate) fn compile(
        &self,
        scene: &mut Scene,
        parent_model: Option<&Model>,
        looks: &mut Vec<LookId>,
    ) -> Result<CompiledChild, SceneError> {
        let bone = match (&self.bone, parent_model) {
            (None, _) => None,
            (Some(bone), Some(model)) => Some(model.bone_index(bone)? as u32),
            (Some(bone), None) => {
                return Err(SceneError::Invalid(format!(
                    "a child rides on the bone {bone:?}, but there is no model"
                )));
            }
        };
        let look = self.look.clone().map(|look| scene.register(look)).transpose()?;
        looks.extend(look);
        Ok(CompiledChild { child: self.clone(), bone, look })
    }
}

impl std::fmt::Debug for Child {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Child")
            .field("name", &self.name)
            .field("bone", &self.bone)
            .finish_non_exhaustive()
    }
}

/// A child whose names have been checked.
pub(crate) struct CompiledChild {
    child: Child,
    bone: Option<u32>,
    look: Option<LookId>,
}

impl CompiledChild {
    /// Makes the node as a child of a companion.
    pub fn spawn_under(&self, writer: &mut SceneWriter<'_>, parent: Row) {
        let socket = Socket { parent, bone: self.bone };
        let node = writer.spawn_node(self.look, self.child.placement, Some(socket));
        if self.child.while_alive {
            writer.add(node, DestroyAtDeath);
        }
        self.add_name_and_components(writer, node);
    }

    /// Makes the node with no parent, placed relative to `origin`.
    pub fn spawn_at(&self, writer: &mut SceneWriter<'_>, origin: &Placement) -> NodeId {
        let node = writer.spawn_node(self.look, origin.then(&self.child.placement), None);
        self.add_name_and_components(writer, node);
        node
    }

    fn add_name_and_components(&self, writer: &mut SceneWriter<'_>, node: NodeId) {
        if let Some(name) = &self.child.name {
            writer.set_shared_name(node, name);
        }
        self.child.components.add_to(writer, node);
    }
}
