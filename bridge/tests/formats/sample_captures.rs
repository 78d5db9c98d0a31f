//! This module builds the sequences of captures that the tests encode, record and send.

use throng::glam::{Quat, Vec3};
use throng::{Absent, Capture, Capturer, Component, Feed, Removal, Transform, Visual, World};

struct Speed(f32);
impl Component for Speed {}

/// Returns five ticks, at 10 a second, that use every part of the format. The fixture files hold
/// these captures, so they must not change.
///
/// 1. An orc at x = 1 with speed 2, a stretched elf that rides 2 m above it, an orc at x = -3, and one at NaN.
/// 2. The first orc moves to x = 2, turns and chops. A spark flies at (0, 5, 0).
/// 3. The second orc dies of "fire", and the one at NaN loses its visual.
/// 4. The first orc teleports to x = 100.
/// 5. An elf is born at x = 7.
pub fn fixture_captures() -> Vec<Capture> {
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

/// Returns captures at 10 ticks a second, in which id `n` is born in tick `n` and dies in tick `n +
/// 20`. Each entity has the tick as its x and its id as its z, and gets the cue "chop" at birth.
/// The captures of the ticks in `full` are full ones.
pub fn churn_captures(ticks: u64, full: &[u64]) -> Vec<Capture> {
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
