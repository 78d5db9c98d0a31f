//! The scene graph. Each file adds one group of methods to [`Scene`] or to its node handles.

mod advance;
mod components;
mod destroy;
pub mod driver;
pub(crate) mod effects;
mod family;
mod figure;
mod flash;
mod looks;
mod node;
mod pick;
mod sparse;

use std::sync::Arc;

use slotmap::SlotMap;

use crate::animation::program::Program;
use crate::animation::troupe::Troupe;
use crate::look::wardrobe::Wardrobe;
use crate::rows::{Rows, Style};
use crate::shelf::Shelf;
use crate::{Camera, Environment, Placement};
pub use advance::MarkerEvent;
use effects::particles::Particles;
use effects::voices::Voices;
pub use looks::LookId;
pub use node::{Node, NodeMut};
use sparse::Sparse;

slotmap::new_key_type! {
    /// A weak handle to a node. Once the node is destroyed it resolves to nothing, for good.
    pub struct NodeId;
}

/// Everything that is shown: nodes, the camera, the light, and one clock. It needs no GPU.
pub struct Scene {
    /// Each node's row.
    nodes: SlotMap<NodeId, u32>,
    /// Each row's node.
    ids: Vec<NodeId>,
    /// For each row that is a companion, its entity's id.
    owners: Vec<u64>,
    pub(crate) rows: Rows,
    names: Sparse<Arc<str>>,
    family: family::Family,
    components: components::Components,
    flashes: Sparse<flash::Flash>,
    doomed: destroy::Doomed,
    looks: SlotMap<LookId, looks::Registered>,
    pub(crate) wardrobe: Wardrobe,
    programs: Shelf<Program>,
    /// One for each chunk of rows.
    troupes: Vec<Troupe>,
    events: Vec<MarkerEvent>,
    /// Scratch for [`driver::set_parameter`].
    parameter_of_program: Vec<usize>,
    pub(crate) particles: Particles,
    pub(crate) voices: Voices,
    camera: Camera,
    environment: Environment,
    time: f64,
}

/// How much a scene holds. When everything has been destroyed and has ended, it is back at its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Nodes of every kind.
    pub nodes: usize,
    /// Nodes that show a model. Each takes one GPU slot.
    pub figures: usize,
    /// Components on nodes, built-in kinds included.
    pub components: usize,
    /// Particles. Each counts until the longest life of its kind has passed.
    pub particles: usize,
    /// Sounds that are heard, loops included.
    pub voices: usize,
}

impl Scene {
    /// An empty scene in daylight, at time 0.
    pub fn new() -> Self {
        Self {
            nodes: SlotMap::with_key(),
            ids: Vec::new(),
            owners: Vec::new(),
            rows: Rows::new(),
            names: Sparse::default(),
            family: family::Family::default(),
            components: components::Components::default(),
            flashes: Sparse::default(),
            doomed: destroy::Doomed::default(),
            looks: SlotMap::with_key(),
            wardrobe: Wardrobe::default(),
            programs: Shelf::default(),
            troupes: Vec::new(),
            events: Vec::new(),
            parameter_of_program: Vec::new(),
            particles: Particles::default(),
            voices: Voices::default(),
            camera: Camera::default(),
            environment: Environment::default(),
            time: 0.0,
        }
    }

    /// Adds a node that shows nothing, to carry components or children.
    pub fn spawn(&mut self, placement: impl Into<Placement>) -> NodeId {
        let row = self.rows.take(placement.into());
        let node = self.nodes.insert(row);
        if self.ids.len() <= row as usize {
            self.ids.resize(row as usize + 1, NodeId::default());
        }
        self.ids[row as usize] = node;
        node
    }

    /// Whether the handle still resolves.
    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.contains_key(node)
    }

    /// Reads a node.
    pub fn node(&self, node: NodeId) -> Option<Node<'_>> {
        Some(Node::new(self, self.row(node)?))
    }

    /// Changes a node.
    pub fn node_mut(&mut self, node: NodeId) -> Option<NodeMut<'_>> {
        let (row, time) = (self.row(node)?, self.time);
        Some(NodeMut::new(self, row, time))
    }

    /// Every node but the companions and their descendants, which a crowd would swamp a listing with.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.all_nodes().filter(|node| {
            !self.lineage(node.row).any(|row| self.rows.has_flag(row, Style::COMPANION))
        })
    }

    /// Every node, companions included.
    pub fn all_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes.values().map(|&row| Node::new(self, row))
    }

    /// A node with this name. It takes time in proportion to the number of named nodes.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let place = self.names.values.iter().position(|known| **known == *name)?;
        Some(self.id(self.names.rows[place]))
    }

    /// Seconds on the presentation clock.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Where the scene is seen and heard from.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Moves the camera.
    pub fn camera_mut(&mut self) -> &mut Camera {
        &mut self.camera
    }

    /// The sun, the sky and the fog.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Changes the sun, the sky or the fog.
    pub fn environment_mut(&mut self) -> &mut Environment {
        &mut self.environment
    }

    /// How much the scene holds.
    pub fn counts(&self) -> Counts {
        Counts {
            nodes: self.nodes.len(),
            figures: self.wardrobe.iter().map(|(.., wearers)| wearers as usize).sum(),
            components: self.components.len(),
            particles: self.particles.count(),
            voices: self.voices.count(),
        }
    }

    /// Ends every particle and sound at once.
    pub fn clear_effects(&mut self) {
        self.particles.clear();
        self.voices.clear();
    }

    #[inline]
    pub(crate) fn row(&self, node: NodeId) -> Option<u32> {
        self.nodes.get(node).copied()
    }

    #[inline]
    pub(crate) fn id(&self, row: u32) -> NodeId {
        self.ids[row as usize]
    }

    /// How a message refers to a node.
    fn describe(&self, row: u32) -> String {
        self.names
            .get(row)
            .map_or_else(|| format!("{:?}", self.id(row)), |name| format!("the node {name:?}"))
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Scene")
            .field("time", &self.time)
            .field("counts", &self.counts())
            .finish_non_exhaustive()
    }
}
