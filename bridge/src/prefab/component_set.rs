//! A type-erased set of components to clone onto nodes.

use std::sync::Arc;

use throng_presentation::{NodeId, Scene, writer::SceneWriter};

type AddComponent = Arc<dyn Fn(&mut Scene, NodeId) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct ComponentSet {
    adders: Vec<AddComponent>,
    /// There is one of these for each component that lasts only while the entity lives.
    destroyers: Vec<fn(&mut SceneWriter<'_>, NodeId)>,
}

impl ComponentSet {
    pub fn push<T: Clone + Send + Sync + 'static>(&mut self, component: T, ends_at_death: bool) {
        self.adders.push(Arc::new(move |scene, node| _ = scene.add(node, component.clone())));
        if ends_at_death {
            self.destroyers.push(|writer, node| writer.destroy_component::<T>(node));
        }
    }

    /// Gives a node a clone of each component.
    #[inline]
    pub fn add_to(&self, scene: &mut Scene, node: NodeId) {
        self.adders.iter().for_each(|add| add(scene, node));
    }

    /// Destroys the components that last only while the entity lives.
    pub fn destroy_at_death(&self, writer: &mut SceneWriter<'_>, node: NodeId) {
        self.destroyers.iter().for_each(|destroy| destroy(writer, node));
    }
}
