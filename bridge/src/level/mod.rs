//! Levels: a glTF scene as scenery for the scene and entities for the world.

pub(crate) mod error;
pub(crate) mod spawn_point;

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use glam::Vec3;
use throng_geometry::Chain;
use throng_presentation::level_file::{LevelFile, LevelLight, LevelLightKind, LevelNode};
use throng_presentation::writer::ModelId;
use throng_presentation::{Color, Footing, Light, LookId, ModelLoader, NodeId, Placement};
use throng_sim::{Entity, Name, Template, Visual, World};

use crate::conversion::ToTransform;
use crate::prefab::Prefab;
use crate::prefab::compiled::register_atomically;
use crate::present::Bridge;
use error::LevelError;
use spawn_point::{PREFAB, SpawnPoint};

/// A glTF scene, authored in an editor such as Blender.
///
/// A node with a custom property `prefab` becomes an entity with that visual; meshes on and under
/// it only stand in for it. A point or spot light becomes an entity with a light for a companion.
/// Every other mesh is scenery, and a directional light is the sun.
///
/// The two sides load apart: [`bake`](Self::bake) needs no scene, so a server can do it or restore
/// a snapshot of its result, and [`show`](Self::show) needs no world.
#[derive(Clone, Debug)]
#[doc(alias = "map", alias = "scene file")]
pub struct Level {
    file: LevelFile,
    /// This holds, for each node, the nearest spawn point at or above it.
    owners: Vec<Option<usize>>,
}

impl Level {
    /// Reads a `.glb` or `.gltf` file under the rules of [`Model::load`](crate::Model::load).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LevelError> {
        Self::load_with(&ModelLoader::new(), path)
    }

    /// Reads a file under a loader's rules.
    pub fn load_with(loader: &ModelLoader, path: impl AsRef<Path>) -> Result<Self, LevelError> {
        Self::check(LevelFile::load_with(loader, path)?)
    }

    /// Reads a file that is in memory. `name` stands for it in errors and in its lights' visuals.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, LevelError> {
        Self::check(LevelFile::from_bytes(&ModelLoader::new(), name, bytes)?)
    }

    fn check(file: LevelFile) -> Result<Self, LevelError> {
        let mut owners: Vec<Option<usize>> = Vec::with_capacity(file.nodes.len());
        for (index, node) in file.nodes.iter().enumerate() {
            let point = SpawnPoint { level: &file.name, node };
            let prefab = point.get::<String>(PREFAB)?;
            if prefab
                .as_ref()
                .is_some_and(|prefab| prefab.is_empty() || prefab.contains(char::is_control))
            {
                return Err(point.error("the property \"prefab\" must be a name in plain text"));
            }
            owners.push(prefab.map(|_| index).or_else(|| owners[node.parent?]));
        }
        Ok(Self { file, owners })
    }

    /// What was skipped or replaced while reading.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.file.warnings.iter().map(String::as_str)
    }

    /// Spawns the level's entities. `baker` gets each spawn point and a template with its
    /// transform and visual, and adds what its properties call for. An entity under another becomes its child.
    ///
    /// The world is touched only once the baker has accepted every node.
    pub fn bake(
        &self,
        world: &mut World,
        mut baker: impl FnMut(&SpawnPoint<'_>, Template) -> Result<Template, LevelError>,
    ) -> Result<Vec<Entity>, LevelError> {
        let nodes = &self.file.nodes;
        let mut templates: Vec<(Option<usize>, Option<usize>, Template)> = Vec::new();
        // Each spawn point has the space that the world will compose for its entity's children.
        let mut spaces: Vec<Option<Chain>> = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let world = node.world.to_trs();
            let template = |visual: Name, local| {
                Template::new((Placement::from_trs(local).to_transform(), Visual::new(visual)))
            };
            if self.owners[index] == Some(index) {
                let point = SpawnPoint { level: &self.file.name, node };
                let parent = node.parent.and_then(|parent| self.owners[parent]);
                let above = parent.and_then(|parent| spaces[parent]);
                let local = above.map_or(world, |above| above.locate(&world));
                spaces[index] = Some(above.map_or(local.into(), |above| above.then(&local.into())));
                let baked = baker(&point, template(Name::new(point.prefab()), local))?;
                templates.push((Some(index), parent, baked));
            }
            if node.light.and_then(light_component).is_some() {
                let owner = self.owners[index];
                let above = owner.and_then(|owner| spaces[owner]);
                let local = above.map_or(world, |above| above.locate(&world));
                templates.push((None, owner, template(self.light_name(node), local)));
            }
        }
        let mut of_node: Vec<Option<Entity>> = vec![None; nodes.len()];
        let spawn = |(node, parent, template): (Option<usize>, Option<usize>, Template)| {
            let entity = world.instantiate(&template);
            node.inspect(|&node| of_node[node] = Some(entity));
            world
                .set_parent(entity, parent.and_then(|parent| of_node[parent]))
                .expect("both live, and the child is new");
            entity
        };
        Ok(templates.into_iter().map(spawn).collect())
    }

    /// Adds the scenery to the scene, registers a prefab for each light, and sets the sun if the
    /// level has one. Scenery nodes keep their names and have no parents, so they cost nothing in a frame.
    pub fn show(&self, bridge: &mut Bridge) -> Result<Vec<NodeId>, LevelError> {
        let scenery = self.file.nodes.iter().zip(&self.owners).filter(|(_, owner)| owner.is_none());
        let scenery = scenery.filter_map(|(node, _)| Some((node, node.model.as_ref()?)));
        let (figures, looks) = register_atomically(bridge.scene_mut(), |scene, looks| {
            let mut known: HashMap<ModelId, LookId> = HashMap::new();
            let mut figures: Vec<(&LevelNode, LookId)> = Vec::new();
            for (node, model) in scenery {
                let look = match known.entry(ModelId::of(model)) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => {
                        let look = scene.register(model.clone())?;
                        looks.push(look);
                        *entry.insert(look)
                    }
                };
                figures.push((node, look));
            }
            Ok(figures)
        })?;
        let scene = bridge.scene_mut();
        let spawn = |(node, look): (&LevelNode, LookId)| {
            let id = scene.spawn_figure(look, node.world);
            if let Some(mut figure) = scene.node_mut(id).filter(|_| !node.name.is_empty()) {
                figure.set_name(&node.name);
            }
            id
        };
        let nodes = figures.into_iter().map(spawn).collect();
        looks.into_iter().for_each(|look| scene.unregister(look));

        for (node, light) in self.file.nodes.iter().filter_map(|node| Some((node, node.light?))) {
            if let Some(component) = light_component(light) {
                bridge.prefab(
                    self.light_name(node),
                    Prefab::empty().with(component).footing(Footing::Free),
                )?;
            } else {
                let sun = light.color.to_linear() * Light::intensity_from_candela(light.intensity);
                let environment = bridge.scene_mut().environment_mut();
                (environment.sun_direction, environment.sun) = (
                    node.world.transform_direction(Vec3::NEG_Z),
                    Color::linear(sun.x, sun.y, sun.z),
                );
            }
        }
        Ok(nodes)
    }

    /// Undoes [`show`](Self::show): destroys the `scenery` that it returned, and removes the prefabs
    /// of the level's lights. The sun stays as it is.
    ///
    /// The entities that [`bake`](Self::bake) returned are the world's; despawn them there.
    #[doc(alias = "unload", alias = "hide")]
    pub fn remove(&self, bridge: &mut Bridge, scenery: &[NodeId]) {
        scenery.iter().for_each(|&node| _ = bridge.scene_mut().destroy(node));
        let is_lamp = |node: &&LevelNode| node.light.and_then(light_component).is_some();
        let lamps = self.file.nodes.iter().filter(is_lamp);
        bridge.remove_prefabs(lamps.map(|node| self.light_name(node)));
    }

    /// The visual of a light's entity. It leaves out the folder, which differs between a server and its viewers.
    fn light_name(&self, node: &LevelNode) -> Name {
        let file = self.file.name.rsplit(['/', '\\']).next().unwrap_or_default();
        Name::new(&format!("{file} light {}", node.gltf_node))
    }
}

/// Converts a point or spot light to a component. A directional light has none.
fn light_component(light: LevelLight) -> Option<Light> {
    let intensity = Light::intensity_from_candela(light.intensity);
    let range = light.range.unwrap_or_else(|| Light::natural_range(intensity));
    match light.kind {
        LevelLightKind::Directional => None,
        LevelLightKind::Point => Some(Light::point(light.color, intensity, range)),
        LevelLightKind::Spot { inner, outer } => {
            Some(Light::spot(light.color, intensity, range, inner, outer))
        }
    }
}
