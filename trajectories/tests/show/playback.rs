//! These tests check where a recorded run puts its agents, and how they move. They need no GPU.

use std::f64::consts::TAU;

use throng::glam::DVec2;
use throng::{Civilian, Model, Vehicle};
use throng_trajectories::{Options, Player, Table};

use crate::runs::{companion, heading, player, read, speed, table, three_walkers, trail_points};

#[test]
fn positions_in_map_coordinates_are_shown_as_recorded_in_every_frame() {
    let zigzag =
        |_, time: f64| [691_234.5 + time, 5_335_000.25 + 0.2 * ((time * 10.0).round() % 2.0)];
    let mut player = player(&table(1, 4.0, 10.0, zigzag), &Options::new());
    player.seek(0.0).unwrap();
    for time in (0..=40).map(|frame| f64::from(frame) / 10.0) {
        player.play_to(time).unwrap();
        let (_, shown) = player.positions().next().unwrap();
        assert!(shown.distance(zigzag(0, time).into()) < 1e-4, "at {time} s it is at {shown}");
    }
}

#[test]
fn an_agent_is_there_from_its_first_sample_to_its_last_even_before_time_zero() {
    let table =
        Table::new().integers("id", vec![1, 1, 2, 2]).numbers("time", vec![-4.0, -2.0, -2.0, 1.0]);
    let table = table.numbers("x", vec![0.0, 2.0, 5.0, 8.0]).numbers("y", vec![0.0; 4]);
    let mut player = player(&table, &Options::new());
    let crowds = [-4.1, -4.0, -2.0, -1.9, 1.0, 1.1].map(|time| {
        player.play_to(time).unwrap();
        player.positions().map(|(agent, _)| agent).collect::<Vec<_>>()
    });
    assert_eq!(crowds, [vec![], vec![0], vec![0, 1], vec![1], vec![1], vec![]]);
    assert!(player.check_time(1.1).unwrap_err().to_string().contains("from -4 to 1 s"));
    assert!(player.seek(f64::NAN).is_err());
}

#[test]
fn a_seek_leaves_no_pose_or_trail_from_before() {
    let shown_after = |history: &[f64]| {
        let mut player = player(&three_walkers(), &Options::new().trails(3.0));
        history.iter().for_each(|&time| player.play_to(time).unwrap());
        player.seek(1.0).unwrap();
        let scene = player.scene();
        let poses: Vec<String> = (0..3)
            .map(|id| format!("{:?}", companion(scene, id).playing().collect::<Vec<_>>()))
            .collect();
        let mut trails: Vec<String> = trail_points(scene).iter().map(|at| at.to_string()).collect();
        trails.sort();
        (poses, trails)
    };
    let fresh = shown_after(&[]);
    assert!(fresh.1.len() > 20 && fresh.0[0].contains("clip"));
    assert_eq!(shown_after(&[0.0, 0.4, 0.9]), fresh);
    assert_eq!(shown_after(&[8.0, 8.1, 9.7]), fresh);
}

#[test]
fn a_swaying_head_gives_a_steady_heading_and_the_speed_of_the_body() {
    // The raw direction swings by about 45 degrees each way.
    let sway = |_, time: f64| [0.07 * (TAU * 0.9 * time).sin(), 0.4 * time];
    let mut player = player(&table(1, 20.0, 25.0, sway), &Options::new());
    for time in (0..200).map(|tenth| f64::from(tenth) / 10.0) {
        player.seek(time).unwrap();
        let (heading, speed) = (heading(player.scene(), 0), speed(player.scene(), 0));
        assert!((heading - 90.0).abs() < 8.0, "at {time} s it faces {heading}");
        assert!((speed - 0.4).abs() < 0.01, "at {time} s it walks at {speed}");
    }
}

#[test]
fn one_who_waits_keeps_facing_the_same_way_and_turns_on_setting_out() {
    let wait = |_, time: f64| [time.min(4.0) + 0.03 * (7.0 * time).sin(), -(time - 20.0).max(0.0)];
    let mut player = player(&table(1, 25.0, 25.0, wait), &Options::new());
    for (time, degrees) in [(0.0, 0.0), (6.0, 0.0), (19.0, 0.0), (21.5, -90.0)] {
        player.seek(time).unwrap();
        let heading = heading(player.scene(), 0);
        assert!((heading - degrees).abs() < 6.0, "at {time} s it faces {heading}");
    }
}

#[test]
fn a_jump_across_a_wrapped_field_adds_no_speed_turn_or_trail() {
    let wrapped = |id, time: f64| [(time + 10.0 * id as f64) % 40.0, 10.0 * id as f64];
    let mut player = player(&table(4, 30.0, 1.0, wrapped), &Options::new().trails(4.0));
    for time in [8.5, 9.0, 9.5, 9.9, 10.0, 10.5] {
        player.seek(time).unwrap();
        let (_, at) = player.positions().find(|&(agent, _)| agent == 3).unwrap();
        assert!(at.x >= 38.0 || at.x <= 1.0, "at {time} s it is at {at}");
        assert!(
            (speed(player.scene(), 3) - 1.0).abs() < 0.01 && heading(player.scene(), 3).abs() < 1.0
        );
        let north = companion(player.scene(), 3).placement().translation.z;
        let own = trail_points(player.scene()).into_iter().filter(|point| point.z == north);
        assert!(own.map(|point| point.x.abs()).fold(f32::MAX, f32::min) > 13.0);
    }
}

#[test]
fn each_person_has_the_recorded_height() {
    let heights = [1.2, 1.7, 1.95];
    let table = three_walkers().numbers("height", heights.map(|metres| [metres; 101]).concat());
    let player = player(&table, &Options::new());
    for (id, metres) in (0..).zip(heights) {
        let person = companion(player.scene(), id);
        let shown = person.placement().scale.y * person.model().unwrap().bounds().1.y;
        assert!((f64::from(shown) - metres).abs() < 0.02, "{shown} is not {metres}");
    }
}

#[test]
fn vehicles_people_and_the_users_character_each_get_their_own_model() {
    let kinds = ["bus", "pedestrian", "bicycle"].map(|kind| [kind; 101]).concat();
    let table = three_walkers().texts("type", kinds);
    let triangles = |options: &Options| {
        let player = player(&table, options);
        [0, 1, 2].map(|id| companion(player.scene(), id).model().unwrap().triangle_count())
    };
    let [bus, bicycle] = [Vehicle::Bus, Vehicle::Bicycle].map(|v| v.model().triangle_count());
    let mannequin = Civilian::mannequin().model().triangle_count();
    assert_eq!(triangles(&Options::new().color("speed")), [bus, mannequin, bicycle]);
    let soldier = Model::soldier();
    assert_eq!(
        triangles(&Options::new().model(soldier.clone())),
        [bus, soldier.triangle_count(), bicycle]
    );
}

#[test]
fn the_users_character_walks_in_its_own_clip_and_that_is_said() {
    let player = player(&three_walkers(), &Options::new().model(Model::soldier()));
    let playing =
        companion(player.scene(), 2).playing().max_by(|a, b| a.weight.total_cmp(&b.weight));
    assert_eq!(playing.unwrap().clip, "Walk");
    assert!(player.assumptions().iter().any(|note| note.starts_with("The model plays \"Idle\"")));
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn a_pose_under_the_name_of_a_gait_is_passed_over() {
    let samples = std::path::PathBuf::from(std::env::var_os("THRONG_SAMPLES").unwrap());
    // This library's "Idle" and "Walk" are T-poses.
    let model = Model::load(samples.join("rigs/library.glb")).unwrap();
    let player = player(&three_walkers(), &Options::new().model(model));
    let playing =
        companion(player.scene(), 2).playing().max_by(|a, b| a.weight.total_cmp(&b.weight));
    assert_eq!(playing.unwrap().clip, "Walk_Loop");
}

#[test]
fn a_following_camera_keeps_its_agent_in_the_middle() {
    let mut player = player(&three_walkers(), &Options::new().follow("2"));
    for time in [0.0, 3.3, 10.0] {
        player.seek(time).unwrap();
        let [x, y, _] = player.viewpoint().center;
        assert!(DVec2::new(x, y).distance(DVec2::new(1.5 * time, 4.0)) < 0.01);
        assert_eq!(player.pick([640.0, 360.0].into()), Some(2));
    }
    assert!(player.check_time(11.0).unwrap_err().to_string().contains("the agent to follow"));
    let rows = player.describe(2);
    assert!(rows.contains(&("derived speed".to_owned(), "1.50 m/s".to_owned())), "{rows:?}");
}

#[test]
fn a_wrong_option_is_refused_with_the_way_out() {
    let refusal =
        |options: Options| Player::new(read(&three_walkers()), &options).unwrap_err().to_string();
    assert!(refusal(Options::new().color("mood")).contains("speed, density"));
    assert!(refusal(Options::new().follow("9")).contains("0, 1, 2"));
    assert!(refusal(Options::new().span(f64::NAN)).contains("span"));
    assert!(refusal(Options::new().color_range(2.0, 1.0)).contains("lower"));
    assert!(refusal(Options::new().size(0, 9)).contains("one pixel"));
    assert!(refusal(Options::new().geometry_file("missing.wkt")).contains("missing.wkt"));
}
