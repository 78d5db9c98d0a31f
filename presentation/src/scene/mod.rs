//! The scene graph. [`Scene`] holds parts that each own one job, and the files here are the
//! operations that span more than one of those parts.

pub(crate) mod advance;
mod bound_values;
mod compaction;
pub(crate) mod components;
mod destroy;
mod drops;
mod figure;
mod flash;
pub(crate) mod graph;
mod hierarchy;
#[cfg(feature = "render")]
pub(crate) mod hud;
pub(crate) mod looks;
pub(crate) mod node;
mod parenting;
mod pick;
mod posing;
mod socket;
mod surface;
mod terrain;
pub mod writer;

use crate::animation::system::Animations;
use crate::camera::Camera;
use crate::environment::Environment;
use crate::environment::map::EnvironmentMap;
use crate::instances::table::InstanceTable;
use crate::look::registry::LookRegistry;
use crate::placement::Placement;
use advance::AnimationEvents;
use components::audio::voices::Voices;
use components::particles::pool::Particles;
use components::store::Components;
use destroy::DestroyQueue;
use flash::Flashes;
use graph::{Graph, NodeId};
use node::{Node, NodeMut};

/// Everything that is shown: nodes, the camera, the light, and one clock. It needs no GPU.
#[doc(alias = "SceneGraph")]
pub struct Scene {
    graph: Graph,
    pub(crate) instances: InstanceTable,
    pub(crate) looks: LookRegistry,
    pub(crate) animations: Animations,
    components: Components,
    flashes: Flashes,
    /// These live companions have had their looks changed, and wait for their bound values.
    changed_looks: Vec<NodeId>,
    destroy_queue: DestroyQueue,
    animation_events: AnimationEvents,
    pub(crate) particles: Particles,
    pub(crate) voices: Voices,
    camera: Camera,
    environment: Environment,
    environment_map: Option<EnvironmentMap>,
    /// This node's children show the terrain, which the instance table holds.
    terrain_node: Option<NodeId>,
    #[cfg(feature = "render")]
    hud: hud::Hud,
    time: f64,
    /// In this many frames in a row, most rows have been vacant.
    sparse_frames: u32,
}

/// How much a scene holds. When everything has been destroyed and has ended, it is back at its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Nodes of every kind.
    pub nodes: usize,
    /// Nodes that show a model. Each is one instance on the GPU.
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
            graph: Graph::default(),
            instances: InstanceTable::new(),
            looks: LookRegistry::default(),
            animations: Animations::default(),
            components: Components::default(),
            flashes: Flashes::default(),
            changed_looks: Vec::new(),
            destroy_queue: DestroyQueue::default(),
            animation_events: AnimationEvents::default(),
            particles: Particles::default(),
            voices: Voices::default(),
            camera: Camera::default(),
            environment: Environment::default(),
            environment_map: None,
            terrain_node: None,
            #[cfg(feature = "render")]
            hud: hud::Hud::default(),
            time: 0.0,
            sparse_frames: 0,
        }
    }

    /// Adds a node that shows nothing, to carry components or children.
    pub fn spawn(&mut self, placement: impl Into<Placement>) -> NodeId {
        let row = self.spawn_row(placement.into());
        self.id(row)
    }

    fn spawn_row(&mut self, placement: Placement) -> u32 {
        let row = self.instances.allocate(placement);
        self.graph.insert(row);
        row
    }

    /// Whether the handle still resolves.
    pub fn contains(&self, node: NodeId) -> bool {
        self.row(node).is_some()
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
        self.all_nodes().filter(|node| self.companion_of(node.row).is_none())
    }

    /// Every node, companions included.
    pub fn all_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.graph.rows().map(|row| Node::new(self, row))
    }

    /// A node with this name. It takes time in proportion to the number of named nodes.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.graph.find(name)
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

    /// Returns the image that lights the scene, if it has one.
    pub fn environment_map(&self) -> Option<&EnvironmentMap> {
        self.environment_map.as_ref()
    }

    /// Lights the scene by an image in place of the environment's sky and ground light, or with
    /// `None` by those again. The sun and the fog stay.
    pub fn set_environment_map(&mut self, map: impl Into<Option<EnvironmentMap>>) {
        self.environment_map = map.into();
    }

    /// Returns the environment with the sky and ground light that its map gives, if it has one.
    pub(crate) fn environment_with_map(&self) -> Environment {
        self.environment_map.as_ref().map_or(self.environment, |map| map.lighting(self.environment))
    }

    /// Returns the text, rectangles and colour bars that are fixed to the screen.
    #[cfg(feature = "render")]
    pub fn hud(&self) -> &hud::Hud {
        &self.hud
    }

    /// Changes what is fixed to the screen.
    #[cfg(feature = "render")]
    pub fn hud_mut(&mut self) -> &mut hud::Hud {
        &mut self.hud
    }

    /// How much the scene holds.
    pub fn counts(&self) -> Counts {
        Counts {
            nodes: self.graph.len(),
            figures: self.looks.outfits.figure_count(),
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
        self.graph.row(node)
    }

    #[inline]
    pub(crate) fn id(&self, row: u32) -> NodeId {
        self.graph.id(row)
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
