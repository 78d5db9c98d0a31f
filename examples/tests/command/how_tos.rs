//! These tests check that each how-to program draws one picture when it has no display. Only Linux
//! can be told that it has none.
#![cfg(target_os = "linux")]

use std::path::Path;

use crate::harness::{THRONG, WorkDir, stderr_of};

fn assert_draws_a_picture(name: &str) {
    let program = Path::new(THRONG).with_file_name("examples").join(name);
    assert!(program.exists(), "build the how-to programs first, with `cargo build --examples`");
    let work_dir = WorkDir::new();
    let output = work_dir.command(program).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", stderr_of(&output));
    // Sky and ground are smooth from left to right, and characters are not.
    let picture = work_dir.picture(&format!("{name}.png"));
    let edges = picture
        .as_raw()
        .windows(8)
        .step_by(4)
        .filter(|pair| pair[1].abs_diff(pair[5]) > 24)
        .count();
    assert!(edges > 500, "{name} drew only {edges} pixels of edges");
}

#[test]
fn the_aiming_program_draws_a_picture() {
    assert_draws_a_picture("aiming");
}

#[test]
fn the_animations_program_draws_a_picture() {
    assert_draws_a_picture("animations");
}

#[test]
fn the_crowd_program_draws_a_picture() {
    assert_draws_a_picture("crowd");
}

#[test]
fn the_delayed_death_program_draws_a_picture() {
    assert_draws_a_picture("delayed_death");
}

#[test]
fn the_dissolve_program_draws_a_picture() {
    assert_draws_a_picture("dissolve");
}

#[test]
fn the_hecs_world_program_draws_a_picture() {
    assert_draws_a_picture("hecs_world");
}

#[test]
fn the_hills_program_draws_a_picture() {
    assert_draws_a_picture("hills");
}

#[test]
fn the_hud_program_draws_a_picture() {
    assert_draws_a_picture("hud");
}

#[test]
fn the_level_program_draws_a_picture() {
    assert_draws_a_picture("level");
}

#[test]
fn the_node_component_program_draws_a_picture() {
    assert_draws_a_picture("node_component");
}

#[test]
fn the_own_device_program_draws_a_picture() {
    assert_draws_a_picture("own_device");
}

#[test]
fn the_platformer_program_draws_a_picture() {
    assert_draws_a_picture("platformer");
}

#[test]
fn the_riders_program_draws_a_picture() {
    assert_draws_a_picture("riders");
}

#[test]
fn the_server_and_viewer_program_draws_a_picture() {
    assert_draws_a_picture("server_and_viewer");
}

#[test]
fn the_sim_thread_program_draws_a_picture() {
    assert_draws_a_picture("sim_thread");
}
