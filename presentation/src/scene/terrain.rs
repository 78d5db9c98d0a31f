//! Giving a scene a terrain, and nodes their footing on it.

use super::Scene;
use super::graph::NodeId;
use super::node::{Node, NodeMut};
use crate::error::SceneError;
use crate::instances::indices::Row;
use crate::look::registry::LookId;
use crate::placement::Placement;
use crate::terrain::Terrain;
use crate::terrain::footing::{Footing, PackedFooting};

impl Scene {
    /// Shows a terrain in place of any other, and stands companions on it. It returns the node whose
    /// children show its mesh. Hiding or destroying that node leaves the heights in force.
    #[doc(alias("height field", "heightmap"))]
    pub fn set_terrain(&mut self, terrain: Terrain) -> Result<NodeId, SceneError> {
        let tiles = terrain.tiles()?;
        let root = self.spawn(Placement::IDENTITY);
        let spawned = tiles.into_iter().try_for_each(|(look, placement)| {
            let tile = self.spawn_look(look, placement)?;
            self.set_parent(tile, Some(root))
        });
        if let Err(error) = spawned {
            self.destroy(root);
            return Err(error);
        }
        self.node_mut(root).ok_or(SceneError::Gone)?.set_name(terrain.name());
        self.replace_terrain(Some(terrain), Some(root));
        Ok(root)
    }

    /// Takes the terrain away with its mesh, and returns it.
    pub fn remove_terrain(&mut self) -> Option<Terrain> {
        self.replace_terrain(None, None)
    }

    /// Returns the terrain, if the scene has one.
    #[inline]
    pub fn terrain(&self) -> Option<&Terrain> {
        self.instances.terrain.as_ref()
    }

    fn replace_terrain(&mut self, new: Option<Terrain>, node: Option<NodeId>) -> Option<Terrain> {
        if let Some(old) = std::mem::replace(&mut self.terrain_node, node) {
            self.destroy(old);
        }
        let old = std::mem::replace(&mut self.instances.terrain, new);
        self.propagate_all();
        old
    }
}

impl Node<'_> {
    /// Returns how it meets the terrain.
    pub fn footing(&self) -> Footing {
        self.scene.instances.style(self.row).footing.kind()
    }
}

impl NodeMut<'_> {
    /// Changes how it meets the terrain, as when a bird takes off.
    pub fn set_footing(&mut self, footing: Footing) {
        self.scene.instances.change_footing(self.row, |old| old.with_kind(footing));
        self.scene.propagate_from(self.row);
    }
}

/// Says what meets the terrain, for [`on_terrain`].
#[derive(Clone, Copy, Debug)]
pub enum Stander {
    /// It is the node in this row, as if it had no parent.
    Row(Row),
    /// It is a new companion with this look, and with this footing in place of the look's.
    New(Option<LookId>, Option<Footing>),
}

/// Returns where something that is put at `placement` is drawn, and the footing that decides that.
pub fn on_terrain(scene: &Scene, stander: Stander, placement: Placement) -> (Placement, Footing) {
    let footing = match stander {
        Stander::Row(row) => scene.instances.style(row.0).footing.with_carried(false),
        Stander::New(look, footing) => {
            let look = look.and_then(|look| scene.looks.get(look));
            let kind = footing.or(look.and_then(|look| look.footing)).unwrap_or(Footing::Stand);
            look.map_or(PackedFooting::FREE, |look| look.footprint).with_kind(kind)
        }
    };
    (scene.terrain().map_or(placement, |it| it.support(placement, footing)), footing.kind())
}

/// Returns a value that differs for each terrain that a scene has had.
pub fn terrain_id(scene: &Scene) -> Option<NodeId> {
    scene.terrain_node
}
