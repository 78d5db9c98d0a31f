//! The presenting half: it applies captures to the scene as the clock reaches them.

mod access;
mod births;
mod bodies;
mod cast;
pub(crate) mod clock;
mod deaths;
pub(crate) mod events;
pub(crate) mod follow;
mod frame;
mod kinds;
mod motion;
pub(crate) mod report;
mod signals;

use std::collections::VecDeque;
use std::time::Duration;

use throng_presentation::{NodeId, Scene, SceneError, writer::SceneId};
use throng_sim::{Component, Entity, Name, Transform, World};

use crate::capture::world::Capturer;
use crate::capture::{Capture, Stamp};
use crate::inbox::Inbox;
use crate::prefab::Prefab;
use crate::prefab::compiled::{Recipe, all_or_none};
use crate::prefab::effect::Effect;
use follow::Follow;

type Ground = Box<dyn Fn(f32, f32) -> f32 + Send + Sync>;

/// Gives each entity a companion in a scene, moves it every frame, and lets it die properly.
///
/// Register prefabs, then call [`after_tick`](Self::after_tick) after every tick and
/// [`present`](Self::present) before every picture. For another thread, process or ECS, send
/// captures to its [`inbox`](Self::inbox) instead of calling `after_tick`.
pub struct Bridge {
    scene: Scene,
    /// The serial of the scene that the rest describes.
    scene_serial: SceneId,
    capturer: Capturer,
    inbox: Inbox,
    clock: clock::Clock,
    /// The stamp of the newest capture that the clock has reached.
    applied: Stamp,
    /// The newest capture that the clock has reached and that has transforms.
    shown: Option<Capture>,
    /// Between frames, at most the one capture that the clock is heading for.
    ahead: VecDeque<Capture>,
    cast: cast::Cast,
    kinds: kinds::Kinds,
    waiting: births::Waiting,
    misplaced: motion::Misplaced,
    /// Nodes that effects show, and when each ends.
    passing: Vec<(NodeId, f64)>,
    /// Companions whose entities are gone.
    leaving: usize,
    /// Values were skipped, so the next ones must be applied whether or not they seem changed.
    values_stale: bool,
    ground: Option<Ground>,
    follow: follow::Following,
    events: events::Events,
}

impl Bridge {
    /// A bridge with an empty scene and no prefabs.
    pub fn new() -> Self {
        let scene = Scene::new();
        Self {
            scene_serial: SceneId::of(&scene),
            scene,
            capturer: Capturer::new(),
            inbox: Inbox::default(),
            clock: clock::Clock::default(),
            applied: Stamp::default(),
            shown: None,
            ahead: VecDeque::new(),
            cast: cast::Cast::default(),
            kinds: kinds::Kinds::default(),
            waiting: births::Waiting::default(),
            misplaced: motion::Misplaced::default(),
            passing: Vec::new(),
            leaving: 0,
            values_stale: false,
            ground: None,
            follow: follow::Following::default(),
            events: events::Events::default(),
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
        self.notice_scene_changes();
        let recipe = Recipe::new(prefab.into(), &mut self.scene)?;
        let kind = self.kinds.index(name.into(), self.scene.time());
        self.replace_recipe(kind, recipe);
        Ok(())
    }

    /// Says what a cue at a position starts.
    pub fn effect(&mut self, name: impl Into<Name>, effect: Effect) -> Result<(), SceneError> {
        self.notice_scene_changes();
        let (ready, looks) =
            all_or_none(&mut self.scene, |scene, looks| effect.register(scene, looks))?;
        let replaced =
            self.kinds.effects.insert(name.into(), kinds::PlacedEffect { effect, ready, looks });
        replaced.into_iter().flat_map(|old| old.looks).for_each(|look| self.scene.unregister(look));
        Ok(())
    }

    /// See [`Capturer::bind`].
    pub fn bind<T: Component>(
        &mut self,
        name: impl Into<Name>,
        value: impl Fn(&T) -> f32 + Send + 'static,
    ) {
        self.capturer.bind(name, value);
    }

    /// See [`Capturer::bind_transform`].
    pub fn bind_transform<T: Component + Clone>(
        &mut self,
        transform: impl Fn(&T) -> Transform + Send + 'static,
    ) {
        self.capturer.bind_transform(transform);
    }

    /// Raises every companion and effect by the terrain's height at its x and z, so that an
    /// entity's own y is its height above the ground. It is called for each one in each frame.
    pub fn set_ground(&mut self, height: impl Fn(f32, f32) -> f32 + Send + Sync + 'static) {
        self.ground = Some(Box::new(height));
    }

    /// How far the picture runs behind the simulation. `None`, the default, is one tick: the least
    /// that allows interpolation. Over a network, add the jitter that you expect.
    pub fn set_delay(&mut self, delay: impl Into<Option<Duration>>) {
        self.inbox.backlog().delay = delay.into();
    }

    /// The most companions made in one frame. The rest wait, oldest first. By default there is no limit.
    pub fn set_spawn_budget(&mut self, per_frame: impl Into<Option<usize>>) {
        self.waiting.budget = per_frame.into();
    }

    /// Makes the scene's camera follow a companion, or stops that.
    pub fn follow(&mut self, follow: impl Into<Option<Follow>>) {
        self.follow = follow::Following::new(follow.into());
    }

    /// Captures the world. Call it after every tick. It first despawns what life sync has asked for.
    pub fn after_tick(&mut self, world: &mut World) {
        despawn_requested(&self.inbox, &self.capturer, world);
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

/// After a clear or a restore the requests are void, since their ids may be other entities' now.
pub(crate) fn despawn_requested(inbox: &Inbox, capturer: &Capturer, world: &mut World) {
    let requests = inbox.take_despawn_requests();
    if capturer.is_in_epoch_of(world) {
        for entity in requests.into_iter().filter_map(Entity::from_bits) {
            world.despawn(entity);
        }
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
