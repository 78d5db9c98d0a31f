//! A camera that follows a companion.

use glam::Vec3;
use throng_presentation::NodeId;

use super::Bridge;

/// Keeps the camera at a fixed offset from a companion, and then from its body. Both are placed
/// at the same instant, so it never jitters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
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

#[derive(Debug, Default)]
pub(super) struct Following {
    follow: Option<Follow>,
    /// The last companion that the id had.
    node: Option<NodeId>,
}

impl Following {
    pub fn new(follow: Option<Follow>) -> Self {
        Self { follow, node: None }
    }

    pub fn forget_node(&mut self) {
        self.node = None;
    }
}

impl Bridge {
    pub(super) fn aim_camera(&mut self) {
        let Some(Follow { id, offset, aim, turning }) = self.follow.follow else { return };
        self.follow.node = self.companion(id).or(self.follow.node);
        let Some(place) = self
            .follow
            .node
            .and_then(|node| self.scene.node(node))
            .map(|node| node.world_placement())
        else {
            return;
        };
        let turn = if turning { place.rotation } else { glam::Quat::IDENTITY };
        let camera = self.scene.camera_mut();
        camera.eye = place.translation + turn * offset;
        camera.look_at(place.translation + turn * aim);
    }
}
