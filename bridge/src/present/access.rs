//! Finding an entity's companion, and finding the entity that a node or a pixel shows.

use glam::Vec2;
use throng_presentation::writer::{Row, SceneWriter};
use throng_presentation::{NodeId, NodeMut};
use throng_sim::{Entity, ReadOnlyQuery, World};

use super::Bridge;

impl Bridge {
    /// The live companion of an entity, or of a feed's id.
    #[inline]
    pub fn companion(&self, id: impl Into<u64>) -> Option<NodeId> {
        Some(self.companions.table().row_of(id.into(), &self.scene)?.node(&self.scene))
    }

    /// Gives the live companion of an entity, or of a feed's id, for changing.
    #[inline]
    pub fn companion_mut(&mut self, id: impl Into<u64>) -> Option<NodeMut<'_>> {
        let row = self.companions.table().row_of(id.into(), &self.scene)?;
        Some(SceneWriter::now(&mut self.scene).into_row_mut(row))
    }

    /// The id whose live companion this node is, or is part of.
    pub fn id(&self, node: NodeId) -> Option<u64> {
        let companion = Row::of(&self.scene, node)?.companion(&self.scene)?.node(&self.scene);
        self.scene.node(companion).filter(|node| !node.is_leaving())?.owner()
    }

    /// [`id`](Self::id) as a world's entity. The picture runs behind the world, so it may have just died.
    pub fn entity(&self, node: NodeId) -> Option<Entity> {
        Entity::from_bits(self.id(node)?)
    }

    /// Walks a query together with each entity's live companion. The world is up to the delay
    /// ahead of the picture; [`bind`](Self::bind) has no such lead, and is faster.
    ///
    /// ```
    /// # use throng::{Bridge, Component, World};
    /// # struct Health(f32);
    /// # impl Component for Health {}
    /// # let (mut bridge, world) = (Bridge::new(), World::new());
    /// bridge.for_each::<&Health>(&world, |health, mut companion| companion.set_opacity(health.0));
    /// ```
    pub fn for_each<'w, Q: ReadOnlyQuery>(
        &mut self,
        world: &'w World,
        mut visit: impl FnMut(Q::Item<'w>, NodeMut<'_>),
    ) {
        world.query::<(Entity, Q)>().for_each(|(entity, item)| {
            if let Some(companion) = self.companion_mut(entity) {
                visit(item, companion);
            }
        });
    }

    /// The id of the nearest live companion at a pixel of a picture of `size`. It skips bodies and scenery.
    #[doc(alias = "raycast", alias = "select")]
    pub fn pick(&self, pixel: Vec2, size: [u32; 2]) -> Option<u64> {
        self.id(self.scene.pick_where(pixel, size, |node| self.id(node.id()).is_some())?)
    }

    /// Does what [`pick`](Self::pick) does, but gives nothing where the terrain or scenery hides the companion.
    #[doc(alias = "occlusion")]
    pub fn pick_visible(&self, pixel: Vec2, size: [u32; 2]) -> Option<u64> {
        self.id(self.scene.pick_visible(pixel, size, |node| self.id(node.id()).is_some())?)
    }

    /// The ids of the live companions within the rectangle between two pixels, in rising order.
    #[doc(alias = "box select", alias = "marquee")]
    pub fn pick_rectangle(&self, corner: Vec2, opposite: Vec2, size: [u32; 2]) -> Vec<u64> {
        let mut ids: Vec<u64> = self
            .scene
            .pick_rectangle(corner, opposite, size)
            .into_iter()
            .filter_map(|node| self.id(node))
            .collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
