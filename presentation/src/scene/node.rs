//! Handles that read and change one node.

use super::Scene;
use super::graph::NodeId;
use crate::color::{Color, unit_byte};
use crate::instances::layout::Style;
use crate::placement::Placement;

/// Reads one node.
#[derive(Clone, Copy)]
#[doc(alias = "GameObject")]
pub struct Node<'a> {
    pub(super) scene: &'a Scene,
    pub(super) row: u32,
}

/// Changes one node. Whatever is written stays, except a live companion's placement, which its entity owns.
pub struct NodeMut<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) row: u32,
    /// This is the time at which changes take effect. A bridge dates them from their tick.
    pub(super) time: f64,
    /// This says whether the changes follow from a bound value.
    pub(super) is_bound: bool,
}

impl<'a> Node<'a> {
    pub(super) fn new(scene: &'a Scene, row: u32) -> Self {
        Self { scene, row }
    }

    /// The handle of this node.
    pub fn id(&self) -> NodeId {
        self.scene.id(self.row)
    }

    /// Its name, if it was given one.
    pub fn name(&self) -> Option<&'a str> {
        self.scene.graph.name(self.row)
    }

    /// For a companion, the id of the entity that it shows or showed.
    pub fn owner(&self) -> Option<u64> {
        let is_companion = self.scene.instances.has_flag(self.row, Style::COMPANION);
        self.scene.graph.owner(self.row).filter(|_| is_companion)
    }

    /// Whether it is a companion whose entity is gone.
    pub fn is_leaving(&self) -> bool {
        self.scene.instances.has_flag(self.row, Style::LEAVING)
    }

    /// The parent of this node, if it has one.
    pub fn parent(&self) -> Option<NodeId> {
        self.scene.graph.hierarchy.parent(self.row).map(|row| self.scene.id(row))
    }

    /// Its children, newest first.
    pub fn children(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let scene = self.scene;
        scene.graph.hierarchy.children_of(self.row).map(|row| scene.id(row))
    }

    /// Where it is relative to its parent.
    pub fn placement(&self) -> Placement {
        self.scene.local_placement(self.row)
    }

    /// Where it is in the world.
    pub fn world_placement(&self) -> Placement {
        self.scene.instances.placement(self.row)
    }

    /// Whether it shows: neither it nor an ancestor is hidden, marked for destruction or placed at NaN.
    pub fn is_visible(&self) -> bool {
        self.style().is_visible()
    }

    /// Its tint. The alpha is its own opacity.
    pub fn tint(&self) -> Color {
        Color::from_bytes(self.style().tint)
    }

    /// How much of it shows, from 0 to 1: its own opacity times its ancestors' and what its
    /// exit has left.
    pub fn opacity(&self) -> f32 {
        f32::from(self.style().tint[3]) * f32::from(self.style().fade) / (255.0 * 255.0)
    }

    /// The colour that it is flashing. The alpha is what is left of the flash.
    pub fn flash(&self) -> Color {
        Color::from_bytes(self.style().flash)
    }

    /// Its component of a type.
    pub fn get<T: 'static>(&self) -> Option<&'a T> {
        self.scene.components.get(self.row)
    }

    fn style(&self) -> &Style {
        self.scene.instances.style(self.row)
    }
}

impl<'a> NodeMut<'a> {
    pub(super) fn new(scene: &'a mut Scene, row: u32, time: f64) -> Self {
        Self { scene, row, time, is_bound: false }
    }

    /// The handle of this node.
    pub fn id(&self) -> NodeId {
        self.scene.id(self.row)
    }

    /// Gives a handle that reads the same node.
    pub fn read(&self) -> Node<'_> {
        Node::new(self.scene, self.row)
    }

    /// Names it, for [`Scene::find`] and for messages.
    pub fn set_name(&mut self, name: &str) {
        self.scene.graph.set_name(self.row, name.into());
    }

    /// Places it relative to its parent. NaN or infinity hides it until it is placed again.
    pub fn set_placement(&mut self, placement: impl Into<Placement>) {
        let placement = placement.into();
        if placement.is_finite() || self.read().owner().is_none() {
            self.scene.set_local_placement(self.row, placement);
        }
    }

    /// Does what [`set_placement`](Self::set_placement) does, but its emitters and those of its
    /// descendants leave no trail on the way.
    pub fn teleport(&mut self, placement: impl Into<Placement>) {
        self.set_placement(placement);
        self.scene.break_trails(self.row);
    }

    /// Shows or hides it with all its descendants. Its clips and timers run either way.
    pub fn set_visible(&mut self, visible: bool) {
        self.scene.instances.set_flag(self.row, Style::HIDDEN, !visible);
        self.scene.propagate_from(self.row);
    }

    /// Multiplies the base colour of its tinted parts. The colour's alpha is ignored.
    pub fn set_tint(&mut self, tint: Color) {
        let tint = &tint.to_bytes()[..3];
        self.scene.instances.set_flag(self.row, Style::BOUND_TINT, self.is_bound);
        if self.scene.instances.style(self.row).tint[..3] != *tint {
            self.scene.instances.style_mut(self.row).tint[..3].copy_from_slice(tint);
        }
    }

    /// Sets its opacity, from 0 to 1. It is drawn by dithering, so it needs no sorting. Its
    /// descendants fade with it, and so do its lights, new particles, bars, labels, rings and lines.
    pub fn set_opacity(&mut self, opacity: f32) {
        self.scene.instances.set_flag(self.row, Style::OWN_OPACITY, true);
        if self.scene.instances.style(self.row).tint[3] != unit_byte(opacity) {
            self.scene.instances.style_mut(self.row).tint[3] = unit_byte(opacity);
            self.scene.propagate_from(self.row);
        }
    }

    /// Puts a component on it, and drops any of the same type that it had.
    pub fn add<T: Send + Sync + 'static>(&mut self, component: T) {
        self.scene.add(self.id(), component);
    }

    /// Its component of a type, to change.
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.scene.components.get_mut(self.row)
    }

    /// Marks it and its descendants for destruction, like [`Scene::destroy`].
    pub fn destroy(&mut self) {
        self.scene.destroy(self.id());
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Node")
            .field("id", &self.id())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

impl std::fmt::Debug for NodeMut<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.read().fmt(out)
    }
}
