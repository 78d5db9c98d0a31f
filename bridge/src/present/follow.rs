//! A camera that follows a companion.

use glam::{Quat, Vec3};
use throng_presentation::{NodeId, Scene};

use super::companions::table::CompanionTable;

/// Keeps the camera at a fixed offset from a companion, and then from its body. Both are placed
/// at the same instant, so it never jitters. It stays above the scene's terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias = "chase camera", alias = "third person")]
pub struct Follow {
    id: u64,
    offset: Vec3,
    aim: Vec3,
    turning: bool,
}

impl Follow {
    /// Puts the eye at `offset` from an entity's or a feed id's companion, looking at a point a metre above its origin.
    pub fn new(id: impl Into<u64>, offset: Vec3) -> Self {
        Self { id: id.into(), offset, aim: Vec3::Y, turning: false }
    }

    /// Looks at this offset from the companion instead.
    pub fn aim(self, aim: Vec3) -> Self {
        Self { aim, ..self }
    }

    /// Takes both offsets on the companion's own axes, so that the camera turns with it.
    pub fn turning(self) -> Self {
        Self { turning: true, ..self }
    }
}

/// Moves the scene's camera as a [`Follow`] says, if one is set.
#[derive(Debug, Default)]
pub(super) struct FollowCamera {
    follow: Option<Follow>,
    /// The last companion that the followed id had, which may be a body by now.
    node: Option<NodeId>,
}

impl FollowCamera {
    pub fn new(follow: Option<Follow>) -> Self {
        Self { follow, node: None }
    }

    /// Forgets the followed node, which went with a scene that was replaced.
    pub fn forget_scene(&mut self) {
        self.node = None;
    }

    /// Aims the camera. Companions and bodies must already be placed for this frame.
    pub fn update(&mut self, scene: &mut Scene, table: &CompanionTable) {
        let Some(Follow { id, offset, aim, turning }) = self.follow else { return };
        self.node = table.row_of(id, scene).map(|row| row.node(scene)).or(self.node);
        let Some(node) = self.node.and_then(|node| scene.node(node)) else { return };
        let target = node.world_placement();
        let rotation = if turning { target.rotation } else { Quat::IDENTITY };
        let mut camera = *scene.camera();
        camera.eye = target.translation + rotation * offset;
        scene.terrain().inspect(|terrain| _ = terrain.keep_above(&mut camera));
        camera.look_at(target.translation + rotation * aim);
        *scene.camera_mut() = camera;
    }
}
