//! These tests check how an `App` ends.

use std::sync::mpsc;

use throng::{App, Bridge, Schedule, World, secs};

#[test]
fn the_exit_hook_runs_once_after_the_last_frame_with_the_world_at_hand() {
    let (sender, ticks) = mpsc::channel();
    let app = App::new(Bridge::new()).simulate(World::with_rate(10), Schedule::new()).size(8, 8);
    let app = app.on_exit(move |turn| {
        let world = turn.simulation.as_ref().and_then(|simulation| simulation.world());
        sender.send(world.map(World::tick)).unwrap();
    });
    app.screenshot(secs(0.55)).unwrap();
    assert_eq!(ticks.iter().collect::<Vec<_>>(), [Some(5)]);
}
