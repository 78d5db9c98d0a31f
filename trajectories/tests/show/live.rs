//! These tests push ticks one by one, as a running model does.

use throng::Settings;
use throng_trajectories::{FilmOptions, Live, Options, Player, Tick};

use crate::films::names_in;
use crate::runs::{companion, heading, small, speed, texts, trail_points};

#[test]
fn a_player_and_a_live_run_can_move_to_another_thread() {
    fn is_send<T: Send>() {}
    is_send::<Player>();
    is_send::<Live>();
}

#[test]
fn the_last_tick_is_shown_with_a_speed_and_a_heading_from_the_past() {
    let mut live = Live::new(&Options::new()).unwrap();
    for time in (0..30).map(|tick| f64::from(tick) / 10.0) {
        live.push(Tick::new(time, &[4, 9], &[[5e6, 0.0], [5e6 + 3.0, 1.2 * time]])).unwrap();
        let scene = live.scene().unwrap();
        let [still, walker] = [4, 9].map(|id| companion(scene, id).placement().translation);
        assert!((walker - still).abs_diff_eq([3.0, 0.0, -1.2 * time as f32].into(), 1e-4));
    }
    let scene = live.scene().unwrap();
    assert!((speed(scene, 9) - 1.2).abs() < 0.01 && speed(scene, 4) == 0.0);
    assert!((heading(scene, 9) - 90.0).abs() < 1.0);
}

#[test]
fn the_frame_grows_to_hold_an_agent_that_leaves_it() {
    let mut live = Live::new(&Options::new()).unwrap();
    for time in (0..200).map(f64::from) {
        live.push(Tick::new(time, &[1], &[[time, -0.5 * time]])).unwrap();
        let scene = live.scene().unwrap();
        let pixel =
            scene.camera().project(companion(scene, 1).placement().translation, [1280, 720]);
        assert!(
            pixel.is_some_and(|at| (0.0..1280.0).contains(&at.x) && (0.0..720.0).contains(&at.y))
        );
    }
}

#[test]
fn ids_that_come_and_go_leave_nothing_behind() {
    let mut live = Live::new(&Options::new().bounds([0.0; 2], [9.0; 2]).trails(2.0)).unwrap();
    let mut nodes = Vec::new();
    for tick in 0..300_u32 {
        let ids = [0, 1, 2].map(|age| u64::from(tick) + 2 - age);
        live.push(Tick::new(tick.into(), &ids, &[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0]])).unwrap();
        nodes.push(live.scene().unwrap().counts().nodes);
    }
    assert!(nodes[299] <= nodes[..50].iter().max().unwrap() + 3, "{nodes:?}");
}

#[test]
fn a_jump_across_the_field_adds_no_speed_or_trail() {
    let mut live = Live::new(&Options::new().bounds([0.0; 2], [20.0; 2]).trails(4.0)).unwrap();
    for time in (0..=5).map(f64::from) {
        live.push(Tick::new(time, &[1], &[[(15.0 + time) % 20.0, 5.0]])).unwrap();
    }
    let scene = live.scene().unwrap();
    assert!((speed(scene, 1) - 1.0).abs() < 0.01 && heading(scene, 1).abs() < 1.0);
    let trail = trail_points(scene);
    assert!(!trail.is_empty() && trail.iter().all(|point| point.x > 15.0));
}

#[test]
fn a_label_keeps_its_colour_when_its_index_changes() {
    let mut live = Live::new(&Options::new().color("state")).unwrap();
    let mut tints = |time, codes: &[u32], labels: &[&str]| {
        let labels: Vec<String> = labels.iter().map(|&label| label.to_owned()).collect();
        live.push(Tick::new(time, &[1, 2], &[[0.0; 2], [2.0; 2]]).categories(codes, &labels))
            .unwrap();
        let scene = live.scene().unwrap();
        ([1, 2].map(|id| companion(scene, id).tint()), texts(scene))
    };
    let (before, _) = tints(0.0, &[0, 0], &["well"]);
    let (after, legend) = tints(1.0, &[1, 0], &["ill", "well"]);
    assert!(after[0] == before[0] && after[1] != before[1]);
    assert_eq!(legend[..3], ["state", "well", "ill"]);
}

#[test]
fn categories_may_follow_a_tick_whose_values_are_all_missing() {
    let mut live = Live::new(&Options::new().color("state")).unwrap();
    let labels = ["ill".to_owned()];
    live.push(Tick::new(0.0, &[1], &[[0.0; 2]]).numbers(&[f64::NAN])).unwrap();
    live.push(Tick::new(1.0, &[1], &[[0.0; 2]]).categories(&[0], &labels)).unwrap();
    assert_eq!(texts(live.scene().unwrap())[..2], ["state", "ill"]);
}

#[test]
fn a_bad_tick_is_refused_and_the_run_goes_on() {
    let mut live = Live::new(&Options::new()).unwrap();
    assert!(live.picture().unwrap_err().to_string().contains("until a tick"));
    live.push(Tick::new(1.0, &[1], &[[0.0; 2]])).unwrap();
    let mut refusal = |tick| live.push(tick).unwrap_err().to_string();
    assert!(refusal(Tick::new(1.0, &[1], &[[0.0; 2]])).contains("must rise"));
    assert!(refusal(Tick::new(f64::NAN, &[], &[])).contains("NaN"));
    assert!(refusal(Tick::new(2.0, &[1, 2], &[[0.0; 2]])).contains("2 ids but 1 positions"));
    assert!(refusal(Tick::new(2.0, &[1, 1], &[[0.0; 2]; 2])).contains("twice"));
    assert!(refusal(Tick::new(2.0, &[1], &[[f64::INFINITY; 2]])).contains("too far"));
    assert!(refusal(Tick::new(2.0, &[1], &[[0.0; 2]]).numbers(&[1.0])).contains("same kind"));
    live.push(Tick::new(2.0, &[1, 2], &[[f64::NAN; 2], [1.0; 2]])).unwrap();
    let owners: Vec<u64> =
        live.scene().unwrap().all_nodes().filter_map(|node| node.owner()).collect();
    assert_eq!(owners, [2]);
}

#[test]
fn a_film_gets_the_frames_between_ticks_as_they_come() {
    let folder = tempfile::tempdir().unwrap();
    let mut live = Live::new(&small().color("speed").settings(Settings::default())).unwrap();
    live.start_film(folder.path(), &FilmOptions::new().fps(3.0)).unwrap();
    for (time, frames) in [(10.0, 1), (11.0, 4), (11.1, 4), (12.0, 7)] {
        live.push(Tick::new(time, &[1, 2], &[[time, 0.0], [12.0, 3.0]])).unwrap();
        assert_eq!(names_in(folder.path()).len(), frames);
    }
    assert!(live.push(Tick::new(1e9, &[], &[])).unwrap_err().to_string().contains("limit"));
    assert_eq!(live.finish_film().unwrap().frames, 7);
    let frame = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    assert_ne!(frame("000001.png"), frame("000002.png"));
}
