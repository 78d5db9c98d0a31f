//! The presenting half: it applies captures to the scene as the clock reaches them.
//!
//! [`Bridge`] is the public API, and [`frame`] gives the order of a frame. The state is in parts
//! that each have one job:
//!
//! | Part | Job |
//! |---|---|
//! | [`timeline`] | It keeps the clock, and says which captures are due. |
//! | [`companions`] | It makes and moves the nodes of living entities. |
//! | [`prefabs`] | It knows how to make each visual's companion. |
//! | [`exits`] | It runs the exits of dead entities, and frees their nodes. |
//! | [`restore`] | It saves bodies, and puts them back after a load or a seek. |
//! | [`playback`] | It sets the live source aside while a replay is shown. |
//! | [`events`], [`warnings`] | They collect what a frame reports to the user. |

mod access;
pub(crate) mod companions;
pub(crate) mod events;
mod exits;
pub(crate) mod follow;
mod frame;
pub(crate) mod playback;
mod precision;
pub(crate) mod prefabs;
pub(crate) mod report;
mod restore;
mod timeline;
mod warnings;

use std::collections::BTreeSet;
use std::time::Duration;

use throng_presentation::writer::{SceneId, SceneWriter};
use throng_presentation::{Scene, SceneError};
use throng_sim::{Component, Entity, Name, Transform, World};

use crate::capture::Capture;
use crate::capture::world::Capturer;
use crate::inbox::Inbox;
use crate::prefab::Prefab;
use crate::prefab::compiled::CompiledPrefab;
use crate::prefab::effect::Effect;
use companions::Companions;
use companions::ground::Ground;
use events::Events;
use exits::Exits;
use follow::{Follow, FollowCamera};
use playback::{Playback, PlaybackId};
use precision::PrecisionCheck;
use prefabs::PrefabRegistry;
use restore::Returning;
use timeline::Timeline;

/// Gives each entity a companion in a scene, moves it every frame, and lets it die properly.
///
/// Register prefabs, then call [`after_tick`](Self::after_tick) after every tick and
/// [`present`](Self::present) before every picture. For another thread, process or ECS, send
/// captures to its [`inbox`](Self::inbox) instead of calling `after_tick`.
#[doc(alias = "presenter", alias = "view", alias = "hybrid")]
pub struct Bridge {
    scene: Scene,
    /// The scene whose nodes the parts refer to. It differs from `scene` once the user has replaced that.
    scene_id: SceneId,
    capturer: Capturer,
    inbox: Inbox,
    timeline: Timeline,
    /// The replay that is shown in place of the inbox's captures, if any is.
    playback: Option<Playback>,
    /// The run of a replay that the live source took over from, if it did so in the last frame.
    just_displaced: Option<PlaybackId>,
    /// The stream of the [`Simulation`](crate::Simulation) that presented the last frame, if one did.
    pub(crate) last_simulation: Option<u64>,
    precision: PrecisionCheck,
    companions: Companions,
    prefabs: PrefabRegistry,
    exits: Exits,
    returning: Option<Returning>,
    camera: FollowCamera,
    events: Events,
}

impl Bridge {
    /// A bridge with an empty scene and no prefabs.
    pub fn new() -> Self {
        let scene = Scene::new();
        Self {
            scene_id: SceneId::of(&scene),
            scene,
            capturer: Capturer::new(),
            inbox: Inbox::default(),
            timeline: Timeline::default(),
            playback: None,
            just_displaced: None,
            last_simulation: None,
            precision: PrecisionCheck::default(),
            companions: Companions::default(),
            prefabs: PrefabRegistry::default(),
            exits: Exits::default(),
            returning: None,
            camera: FollowCamera::default(),
            events: Events::default(),
        }
    }

    /// The scene, to render or read.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to add scenery, move the camera or change companions.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Says how to show entities whose visual has this name. Those that were waiting for it appear
    /// in the next frame, and those of a prefab that it replaces are made anew.
    ///
    /// A wrong clip, bone or part name is an error that lists the nearest right ones, and changes nothing.
    pub fn prefab(
        &mut self,
        name: impl Into<Name>,
        prefab: impl Into<Prefab>,
    ) -> Result<(), SceneError> {
        self.sync_with_scene();
        let Self { scene, companions, prefabs, exits, events, .. } = self;
        let compiled = CompiledPrefab::new(prefab.into(), scene)?;
        let name = name.into();
        // No entity can have a visual that the registry has never met.
        if let Some(id) = prefabs.find(name) {
            if prefabs.compiled(id).is_some() {
                let writer = &mut SceneWriter::now(scene);
                companions.unmake(writer, |prefab| prefab == id, events);
                exits.free_bodies_of(scene, id);
            }
            companions.queue_entities_of(id);
        }
        let id = prefabs.intern(name, scene.time());
        prefabs.set_prefab(scene, id, compiled);
        Ok(())
    }

    /// Takes away a visual's prefab, with its hold on its models, and returns whether there was one.
    ///
    /// Its companions and bodies go at once, with no exits. Entities that still have the visual wait
    /// for a new prefab. It walks every companion.
    #[doc(alias = "unregister", alias = "unload")]
    pub fn remove_prefab(&mut self, name: impl Into<Name>) -> bool {
        self.remove_prefabs([name.into()]) > 0
    }

    /// Removes these prefabs in one walk of the companions, and counts those that existed.
    pub(crate) fn remove_prefabs(&mut self, names: impl IntoIterator<Item = Name>) -> usize {
        self.sync_with_scene();
        let Self { scene, companions, prefabs, exits, events, .. } = self;
        let known = names.into_iter().filter_map(|name| prefabs.find(name));
        let ids: BTreeSet<_> = known.filter(|&id| prefabs.compiled(id).is_some()).collect();
        if !ids.is_empty() {
            companions.unmake(&mut SceneWriter::now(scene), |id| ids.contains(&id), events);
        }
        for &id in &ids {
            exits.free_bodies_of(scene, id);
            prefabs.remove_prefab(scene, id);
        }
        ids.len()
    }

    /// Takes away a named effect, and returns whether there was one. What it has started runs to its end.
    pub fn remove_effect(&mut self, name: impl Into<Name>) -> bool {
        self.sync_with_scene();
        self.prefabs.remove_effect(&mut self.scene, name.into())
    }

    /// Says what a cue at a position starts.
    pub fn effect(&mut self, name: impl Into<Name>, effect: Effect) -> Result<(), SceneError> {
        self.sync_with_scene();
        self.prefabs.set_effect(&mut self.scene, name.into(), effect)
    }

    /// Copies a number out of each entity's `T` at every tick, as [`Capturer::bind`] does.
    pub fn bind<T: Component>(
        &mut self,
        name: impl Into<Name>,
        value: impl Fn(&T) -> f32 + Send + 'static,
    ) {
        self.capturer.bind(name, value);
    }

    /// Copies a vector out of each entity's `T` at every tick, as [`Capturer::bind_vector`] does.
    pub fn bind_vector<T: Component>(
        &mut self,
        name: &str,
        vector: impl Fn(&T) -> glam::Vec3 + Send + 'static,
    ) {
        self.capturer.bind_vector(name, vector);
    }

    /// Binds a number that is read from anywhere in the world, as [`Capturer::bind_with`] does.
    pub fn bind_with<T: Component>(
        &mut self,
        name: impl Into<Name>,
        value: impl Fn(&World, Entity, &T) -> Option<f32> + Send + 'static,
    ) {
        self.capturer.bind_with(name, value);
    }

    /// Binds a vector that is read from anywhere in the world, as [`Capturer::bind_vector_with`] does.
    pub fn bind_vector_with<T: Component>(
        &mut self,
        name: &str,
        vector: impl Fn(&World, Entity, &T) -> Option<glam::Vec3> + Send + 'static,
    ) {
        self.capturer.bind_vector_with(name, vector);
    }

    /// Places entities by a component of your own, as [`Capturer::bind_transform`] does.
    pub fn bind_transform<T: Component + Clone>(
        &mut self,
        transform: impl Fn(&T) -> Transform + Send + 'static,
    ) {
        self.capturer.bind_transform(transform);
    }

    /// Raises every companion and effect by the terrain's height at its x and z, so that an
    /// entity's own y is its height above the ground. It is called for each one in each frame.
    ///
    /// For a crowd, prefer [`Scene::set_terrain`], which the GPU reads. With both, the heights add up.
    #[doc(alias = "terrain", alias = "heightmap")]
    pub fn set_ground(&mut self, height: impl Fn(f32, f32) -> f32 + Send + Sync + 'static) {
        self.companions.set_ground(Ground::new(height));
    }

    /// How far the picture runs behind the simulation. `None`, the default, is one tick: the least
    /// that allows interpolation. Over a network, add the jitter that you expect.
    #[doc(alias = "interpolation delay", alias = "latency")]
    pub fn set_delay(&mut self, delay: impl Into<Option<Duration>>) {
        self.inbox.backlog().delay = delay.into();
    }

    /// The most companions made in one frame. The rest wait, oldest first. By default there is no limit.
    pub fn set_spawn_budget(&mut self, per_frame: impl Into<Option<usize>>) {
        self.companions.set_spawn_budget(per_frame.into());
    }

    /// Makes the scene's camera follow a companion, or stops that.
    pub fn follow(&mut self, follow: impl Into<Option<Follow>>) {
        self.camera = FollowCamera::new(follow.into());
    }

    /// Captures the world. Call it after every tick. It first despawns what life sync has asked for.
    pub fn after_tick(&mut self, world: &mut World) {
        self.inbox.despawn_requested(&self.capturer, world);
        self.inbox.send(self.capturer.capture(world));
    }

    /// The capturing half, with the bindings made so far. Use it to see captures on their way, or
    /// `std::mem::take` it for another thread.
    pub fn capturer(&mut self) -> &mut Capturer {
        &mut self.capturer
    }

    /// Takes a capture from a [`Feed`](crate::Feed) or a [`Capturer`].
    pub fn receive(&mut self, capture: Capture) {
        self.inbox.send(capture);
    }

    /// Where other threads send captures, or their bytes.
    pub fn inbox(&self) -> Inbox {
        self.inbox.clone()
    }
}

impl Default for Bridge {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Bridge {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Bridge")
            .field("census", &self.census())
            .field("scene", &self.scene)
            .finish_non_exhaustive()
    }
}
