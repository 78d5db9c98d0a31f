//! This module joins a world to a bridge by any of the four routes that a capture can take, and has
//! methods that run and inspect both.

use serde::{Deserialize, Serialize};
use throng::glam::Vec3;
use throng::{
    Animator, Birth, Bridge, Capturer, Census, Component, Counts, Cued, Death, Encoder, Entity,
    Exit, Inbox, Link, MarkerEvent, Node, NodeId, Prefab, Transform, Visual, World,
};

use crate::feed_adapter::{FeedAdapter, SentVisual};
use crate::test_model::test_model;

/// A route is a way for a capture to get from the world to the bridge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// The bridge captures the world itself.
    World,
    /// The world is described to a `Feed`, as another simulation would be.
    Feed,
    /// Another thread captures the world and sends the captures to the inbox.
    Thread,
    /// The captures are encoded and sent to the inbox as bytes.
    Bytes,
}

pub const ROUTES: [Route; 4] = [Route::World, Route::Feed, Route::Thread, Route::Bytes];

/// The harness binds this component to the value "speed".
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Speed(pub f32);
impl Component for Speed {}

/// Runs a test once for each route, at 10 ticks a second.
pub fn each_route(test: impl Fn(&mut Harness)) {
    each_route_at(10, test);
}

pub fn each_route_at(rate: u32, test: impl Fn(&mut Harness)) {
    for route in ROUTES {
        println!("by {route:?}");
        test(&mut Harness::new(route, rate));
    }
}

/// Returns a prefab that plays "Idle" from the start of the clip at birth, and has no exit.
pub fn idle_prefab() -> Prefab {
    Prefab::new(test_model()).animator(Animator::clip("Idle").in_step())
}

/// This holds everything that the frames so far have reported.
#[derive(Default)]
pub struct Log {
    pub births: Vec<Birth>,
    pub deaths: Vec<Death>,
    pub cues: Vec<Cued>,
    pub markers: Vec<MarkerEvent>,
    pub warnings: Vec<String>,
}

/// This is the simulation's end of a route, which captures the world and sends it to the inbox.
struct Sender {
    route: Route,
    capturer: Capturer,
    feed_adapter: FeedAdapter,
    encoder: Encoder,
    inbox: Inbox,
}

impl Sender {
    fn send(&mut self, world: &mut World) {
        for id in self.inbox.take_despawn_requests() {
            world.despawn(Entity::from_bits(id).unwrap());
        }
        let capture = match self.route {
            Route::Feed => self.feed_adapter.capture(world),
            _ => self.capturer.capture(world),
        };
        match self.route {
            Route::Bytes => self.inbox.send_bytes(self.encoder.encode(&capture).unwrap()).unwrap(),
            _ => self.inbox.send(capture),
        }
    }
}

/// This holds a world and the bridge that shows it. The prefab "orc" is registered from the start:
/// it idles while alive, and after death plays "Death" for 1 s and is gone.
pub struct Harness {
    pub route: Route,
    pub world: World,
    pub bridge: Bridge,
    pub log: Log,
    sender: Sender,
}

impl Harness {
    pub fn new(route: Route, rate: u32) -> Self {
        let (mut world, mut bridge) = (World::with_rate(rate), Bridge::new());
        world.register::<Speed>("speed");
        bridge.prefab("orc", idle_prefab().exit(Exit::play("Death"))).unwrap();
        bridge.bind("speed", |speed: &Speed| speed.0);
        let capturer = match route {
            Route::World => Capturer::new(),
            _ => std::mem::take(bridge.capturer()),
        };
        let (feed_adapter, encoder, inbox) =
            (FeedAdapter::new(rate), Encoder::new(), bridge.inbox());
        let sender = Sender { route, capturer, feed_adapter, encoder, inbox };
        Self { route, world, bridge, log: Log::default(), sender }
    }

    pub fn prefab(&mut self, name: &str, prefab: Prefab) {
        self.bridge.prefab(name, prefab).unwrap();
    }

    pub fn spawn(&mut self, visual: &str, x: f32) -> Entity {
        self.world.spawn((Transform::at(x, 0.0, 0.0), Visual::new(visual)))
    }

    pub fn set_x(&mut self, entity: Entity, x: f32) {
        self.world.get_mut::<Transform>(entity).unwrap().translation.x = x;
    }

    pub fn request_full(&mut self) {
        self.bridge.capturer().request_full();
        self.sender.capturer.request_full();
        self.sender.feed_adapter.feed.request_full();
    }

    /// Runs ticks with no frame. `rules` runs on the thread that captures.
    pub fn ticks_with(&mut self, count: u32, mut rules: impl FnMut(&mut World, u32) + Send) {
        let Self { route, world, bridge, sender, .. } = self;
        let mut run = |capture: &mut dyn FnMut(&mut World)| {
            for tick in 0..count {
                rules(world, tick);
                world.advance();
                capture(world);
            }
        };
        match route {
            Route::World => run(&mut |world| bridge.after_tick(world)),
            Route::Feed | Route::Bytes => run(&mut |world| sender.send(world)),
            Route::Thread => std::thread::scope(|scope| {
                scope.spawn(|| run(&mut |world| sender.send(world)));
            }),
        }
    }

    pub fn ticks(&mut self, count: u32) {
        self.ticks_with(count, |_, _| {});
    }

    /// Calls `present` on the bridge, and logs what that frame reports.
    pub fn present(&mut self, present: impl FnOnce(&mut Bridge)) {
        present(&mut self.bridge);
        let Self { bridge, log, .. } = self;
        log.births.extend(bridge.births());
        log.deaths.extend(bridge.deaths());
        log.cues.extend(bridge.cues());
        log.markers.extend_from_slice(bridge.scene().marker_events());
        log.warnings.extend_from_slice(bridge.warnings());
    }

    /// Shows the newest tick.
    pub fn frame(&mut self) {
        self.present(|bridge| bridge.present(1.0));
    }

    /// Sets the presentation clock to this time.
    pub fn frame_at(&mut self, seconds: f64) {
        let delay = f64::from(self.world.rate()).recip();
        self.present(|bridge| bridge.present_at(seconds + delay));
    }

    /// Runs this many ticks, and presents a frame after each.
    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.ticks(1);
            self.frame();
        }
    }

    pub fn now(&self) -> f64 {
        self.bridge.scene().time()
    }

    #[track_caller]
    pub fn companion(&self, entity: Entity) -> NodeId {
        self.bridge.companion(entity).expect("it has a live companion")
    }

    #[track_caller]
    pub fn node(&self, node: NodeId) -> Node<'_> {
        self.bridge.scene().node(node).expect("the node is in the scene")
    }

    pub fn has_node(&self, node: NodeId) -> bool {
        self.bridge.scene().contains(node)
    }

    #[track_caller]
    pub fn position(&self, node: NodeId) -> Vec3 {
        self.node(node).world_placement().translation
    }

    /// Returns a bone's position relative to its figure's origin.
    #[track_caller]
    pub fn bone(&self, node: NodeId, bone: &str) -> Vec3 {
        self.node(node).bone(bone).unwrap().translation - self.position(node)
    }

    /// Returns the numbers of pending, live, leaving and detached companions.
    pub fn census(&self) -> [usize; 4] {
        let Census { pending, live, leaving, detached, .. } = self.bridge.census();
        [pending, live, leaving, detached]
    }

    #[track_caller]
    pub fn assert_nothing_left(&self) {
        assert_eq!(self.bridge.scene().counts(), Counts::default());
        assert_eq!(self.census(), [0; 4]);
        let world = &self.world;
        assert_eq!((world.cleanup_count::<Link>(), world.remains_count::<Link>()), (0, 0));
        assert_eq!(
            (world.cleanup_count::<SentVisual>(), world.remains_count::<SentVisual>()),
            (0, 0)
        );
    }
}

/// Checks that two values are within 2 mm or 2 ms, which allows for the rounding in encoded
/// captures.
#[track_caller]
pub fn assert_near(found: impl Into<f64>, wanted: impl Into<f64>) {
    let (found, wanted) = (found.into(), wanted.into());
    assert!((found - wanted).abs() < 2e-3, "{found} is not {wanted}");
}

#[track_caller]
pub fn assert_at(found: Vec3, wanted: impl Into<Vec3>) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) < 5e-3, "{found} is not {wanted}");
}
