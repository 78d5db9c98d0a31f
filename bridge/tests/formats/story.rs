//! Captures to test with, and what a bridge shows of them.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};

use throng::glam::{Quat, Vec3};
use throng::{
    Absent, Bridge, Capture, Capturer, Component, Encoder, Feed, Recorder, Removal, Replay,
    Transform, Visual, WireError, World,
};

struct Speed(f32);
impl Component for Speed {}

/// Five ticks at 10 a second that use every part of the format. The fixtures hold them.
///
/// 1. An orc at x = 1 with speed 2, a stretched elf that rides 2 m above it, an orc at x = -3, and one at NaN.
/// 2. The first orc moves to x = 2, turns and chops. A spark flies at (0, 5, 0).
/// 3. The second orc dies of "fire", and the one at NaN loses its visual.
/// 4. The first orc teleports to x = 100.
/// 5. An elf is born at x = 7.
pub fn tale() -> Vec<Capture> {
    let (mut world, mut capturer) = (World::with_rate(10), Capturer::new());
    capturer.bind("speed", |speed: &Speed| speed.0);
    let mount = world.spawn((Transform::at(1.0, 0.0, 0.0), Visual::new("orc"), Speed(2.0)));
    let seat = Transform { scale: Vec3::new(1.0, 2.0, 3.0), ..Transform::at(0.0, 2.0, 0.0) };
    let rider = world.spawn((seat, Visual::new("elf")));
    world.set_parent(rider, Some(mount)).unwrap();
    let [doomed, lost] =
        [-3.0, f32::NAN].map(|x| world.spawn((Transform::at(x, 0.0, 0.0), Visual::new("orc"))));
    let tick = |tick: u32| {
        match tick {
            2 => {
                let turned = Transform::at(2.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
                world.insert(mount, (turned,)).unwrap();
                world.cue(mount, "chop");
                world.cue_at(5.0 * Vec3::Y, "spark");
            }
            3 => {
                world.despawn_with_cause(doomed, "fire");
                world.remove::<Visual>(lost);
            }
            4 => _ = world.teleport(mount, Transform::at(100.0, 0.0, 0.0)),
            5 => _ = world.spawn((Transform::at(7.0, 0.0, 0.0), Visual::new("elf"))),
            _ => {}
        }
        world.advance();
        capturer.capture(&mut world)
    };
    (1..=5).map(tick).collect()
}

/// At 10 ticks a second, id `n` is born in tick `n` and dies in tick `n + 20`. Each is at x = the
/// tick and z = its id, and the newborn chops. The captures of the ticks in `full` are full.
pub fn parade(ticks: u64, full: &[u64]) -> Vec<Capture> {
    let mut feed = Feed::new(10, Absent::Gone(Removal::Died));
    let tick = |tick: u64| {
        for id in tick.saturating_sub(19)..=tick {
            feed.set(id, "orc", Transform::at(tick as f32, 0.0, id as f32));
            feed.set_value(id, "speed", (id % 3) as f32);
        }
        feed.cue(tick, "chop");
        if full.contains(&tick) {
            feed.request_full();
        }
        feed.finish()
    };
    (0..ticks).map(tick).collect()
}

pub fn encode(captures: &[Capture]) -> Vec<Vec<u8>> {
    let mut encoder = Encoder::new();
    captures.iter().map(|capture| encoder.encode(capture).unwrap().to_vec()).collect()
}

/// A file in memory that takes only so many bytes.
#[derive(Clone)]
pub struct Disk {
    written: Arc<Mutex<Vec<u8>>>,
    room: usize,
}

impl Disk {
    pub fn with_room(room: usize) -> Self {
        Self { written: Arc::default(), room }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.written.lock().unwrap().clone()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = self.written.lock().unwrap();
        match bytes.len().min(self.room - written.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            fits => written.write(&bytes[..fits]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn record(captures: &[Capture]) -> Vec<u8> {
    let disk = Disk::with_room(usize::MAX);
    let mut recorder = Recorder::new("tale.rec", disk.clone(), "a note").unwrap();
    captures.iter().for_each(|capture| recorder.write(capture).unwrap());
    recorder.finish().unwrap();
    disk.bytes()
}

pub fn open(bytes: &[u8]) -> Result<Replay, WireError> {
    Replay::new("tale.rec", Cursor::new(bytes.to_vec()))
}

/// Everything that would be drawn, as text, in the order of the ids.
pub fn picture(bridge: &Bridge) -> Vec<String> {
    let scene = bridge.scene();
    let mut lines: Vec<String> = (scene.all_nodes())
        .map(|node| {
            let playing: Vec<_> = node.playing().collect();
            let state = (node.is_leaving(), node.is_visible(), node.opacity());
            format!("{:?} {state:?} {:.2?} {playing:.4?}", node.owner(), node.world_placement())
        })
        .collect();
    lines.sort();
    lines.push(format!("{:.6} {:?}", scene.time(), scene.counts()));
    lines
}

/// The ids of the live companions, rising.
pub fn living(bridge: &Bridge) -> Vec<u64> {
    let nodes = bridge.scene().all_nodes().filter(|node| !node.is_leaving());
    let mut ids: Vec<u64> = nodes.filter_map(|node| node.owner()).collect();
    ids.sort_unstable();
    ids
}

/// A number below `bound`, from a sequence that `state` seeds.
pub fn roll(state: &mut u64, bound: usize) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 33) as usize % bound
}
