//! Components to clone onto nodes, whatever their types.

use std::sync::Arc;

use throng_presentation::{NodeId, Scene, writer::SceneWriter};

type Give = Arc<dyn Fn(&mut Scene, NodeId) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Kit {
    gives: Vec<Give>,
    at_death: Vec<fn(&mut Scene, NodeId)>,
}

impl Kit {
    pub fn add<T: Clone + Send + Sync + 'static>(&mut self, component: T, ends_at_death: bool) {
        self.gives.push(Arc::new(move |scene, node| _ = scene.add(node, component.clone())));
        if ends_at_death {
            self.at_death
                .push(|scene, node| SceneWriter::new(scene, 0.0).destroy_component::<T>(node));
        }
    }

    #[inline]
    pub fn give(&self, scene: &mut Scene, node: NodeId) {
        self.gives.iter().for_each(|give| give(scene, node));
    }

    /// Destroys the components that last only while the entity lives.
    pub fn take_back(&self, scene: &mut Scene, node: NodeId) {
        self.at_death.iter().for_each(|destroy| destroy(scene, node));
    }
}
