//! This seeded test checks that after any sequence of sources, a bridge shows the last one.

use std::sync::mpsc;

use throng::{
    Absent, Animator, Bridge, Capturer, Component, Encoder, Feed, Model, Prefab, Replay, Schedule,
    Simulation, Transform, Visual, World, secs,
};

use crate::encoding::{open, record};
use crate::random::random_below;

/// Every entity of a source has that source's number, which is bound to the value "speed".
struct Number(f32);
impl Component for Number {}

/// Returns the world of a source, which has as many entities as its number, at that x.
fn world_of(number: u8) -> World {
    let (mut world, x) = (World::with_rate(10), f32::from(number));
    for _ in 0..number {
        world.spawn((Transform::at(x, 0.0, 0.0), Number(x), Visual::new("orc")));
    }
    world
}

fn capturer() -> Capturer {
    let mut capturer = Capturer::new();
    capturer.bind("speed", |number: &Number| number.0);
    capturer
}

enum Source {
    World(World),
    /// It is paused, and ticks only when it is stepped. The channel reports each tick that has been captured.
    Simulation(Simulation, mpsc::Receiver<()>),
    Feed(Feed, u8),
    Server(World, Box<(Capturer, Encoder)>),
    Replay(Box<Replay>),
}

impl Source {
    fn new(number: u8) -> Self {
        let mut world = world_of(number);
        match number % 6 {
            0 => Self::World(world),
            kind @ (1 | 2) => {
                let mut simulation = Simulation::new(world, Schedule::new());
                simulation.set_paused(true);
                let ticks = simulation.output(|_| Some(()));
                Self::Simulation(
                    if kind == 1 { simulation.on_own_thread() } else { simulation },
                    ticks,
                )
            }
            3 => Self::Feed(Feed::new(10, Absent::Unchanged), number),
            4 => Self::Server(world, Box::new((capturer(), Encoder::new()))),
            _ => {
                let mut capturer = capturer();
                let captures = Vec::from_iter((0..70).map(|_| capturer.capture(&mut world)));
                Self::Replay(Box::new(open(&record(&captures)).unwrap()))
            }
        }
    }

    /// Runs one tick, and with a bridge shows it. A server's new viewer first gets a full capture.
    fn tick(&mut self, bridge: Option<&mut Bridge>, is_first: bool) {
        match (self, bridge) {
            (Self::World(world), bridge) => {
                world.advance();
                let Some(bridge) = bridge else { return };
                bridge.after_tick(world);
                bridge.present(1.0);
            }
            (Self::Simulation(simulation, ticks), Some(bridge)) => {
                simulation.advance(bridge, secs(0));
                simulation.step();
                simulation.advance(bridge, secs(0));
                ticks.recv().unwrap();
                simulation.advance(bridge, secs(0));
            }
            (Self::Feed(feed, number), bridge) => {
                for id in 0..u64::from(*number) {
                    feed.set_on_ground(id, "orc", [f32::from(*number), 0.0], 0.0);
                    feed.set_value(id, "speed", f32::from(*number));
                }
                let (capture, Some(bridge)) = (feed.finish(), bridge) else { return };
                bridge.receive(capture);
                bridge.present(1.0);
            }
            (Self::Server(world, sender), bridge) => {
                let (capturer, encoder) = &mut **sender;
                world.advance();
                let changes = encoder.encode(&capturer.capture(world)).unwrap().to_vec();
                let Some(bridge) = bridge else { return };
                let bytes = if is_first { encoder.full().unwrap() } else { &changes };
                bridge.inbox().send_bytes(bytes).unwrap();
                bridge.present_after(secs(0.1));
            }
            (Self::Replay(replay), Some(bridge)) => replay.advance(bridge, secs(0.1)).unwrap(),
            (Self::Simulation(..) | Self::Replay(_), None) => {}
        }
    }
}

#[test]
fn after_any_sequence_of_sources_the_bridge_shows_the_last_one() {
    let animator = Animator::blend("speed", [(0.0, "Idle"), (20.0, "Run")]);
    let prefab = Prefab::new(Model::soldier()).animator(animator);
    for mut seed in 0..40 {
        let mut bridge = Bridge::new();
        bridge.prefab("orc", prefab.clone()).unwrap();
        bridge.bind("speed", |number: &Number| number.0);
        let (mut sources, mut sequence) = (Vec::from_iter((1..=12).map(Source::new)), Vec::new());
        for _ in 0..25 {
            let (watched, others_tick) =
                (random_below(&mut seed, 12), random_below(&mut seed, 2) == 0);
            sequence.push(watched + 1);
            if random_below(&mut seed, 5) == 0 {
                sources[watched] = Source::new(watched as u8 + 1);
            }
            // A feed that ticked unwatched may be new to the bridge, and then its user asks for a full capture.
            if let Source::Feed(feed, _) = &mut sources[watched] {
                feed.request_full();
            }
            for tick in 0..4 + random_below(&mut seed, 4) {
                for (index, source) in sources.iter_mut().enumerate() {
                    if index == watched || others_tick {
                        source.tick((index == watched).then_some(&mut bridge), tick == 0);
                    }
                }
            }
            let shown = (bridge.scene().all_nodes())
                .map(|node| (node.placement().translation.x, node.parameter("speed")));
            let number = (watched + 1) as f32;
            let wanted = vec![(number, Some(number)); watched + 1];
            assert_eq!(Vec::from_iter(shown), wanted, "after {sequence:?}");
            assert!(!bridge.inbox().has_gap(), "after {sequence:?}");
        }
    }
}
