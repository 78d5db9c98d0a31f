//! These tests check the framing, the scenery and the scale bar in pictures.

use throng::glam::{DVec2, Vec2, Vec3};
use throng::{Picture, Ring, Vehicle};
use throng_trajectories::{Options, Player, ReadOptions, Trajectories, View};

use crate::runs::{player, small, table, texts, three_walkers};

/// Two rooms are joined by a door that is 1 m wide, and the left one has a pillar.
const ROOMS: &str = "POLYGON ((0 0, 5 0, 5 2, 6 2, 6 0, 10 0, 10 5, 6 5, 6 3, 5 3, 5 5, 0 5, 0 0), \
                     (2 3.5, 2 4, 2.5 4, 2.5 3.5, 2 3.5))";

fn pixel_of(player: &Player, size: [u32; 2], [x, y]: [f64; 2], height: f32) -> Vec2 {
    let at = (DVec2::new(x, y) - player.trajectories().origin()).as_vec2();
    player.scene().camera().project(Vec3::new(at.x, height, -at.y), size).unwrap()
}

fn red_at(picture: &Picture, pixel: Vec2) -> u8 {
    picture.rgba()[4 * (pixel.y as usize * picture.size()[0] as usize + pixel.x as usize)]
}

#[test]
fn every_view_holds_the_whole_run_and_fills_the_picture_at_any_shape() {
    for size in [[1280, 720], [500, 900], [2000, 400]] {
        let options = Options::new().size(size[0], size[1]).color("speed");
        for options in
            [options.clone(), options.clone().view(View::Above), options.perspective(true)]
        {
            let player = player(&three_walkers(), &options);
            let corners = [[0.0, 0.0], [15.0, 0.0], [15.0, 4.0], [0.0, 4.0]];
            let pixels =
                corners.iter().flat_map(|&at| [0.0, 1.8].map(|z| pixel_of(&player, size, at, z)));
            let shares = pixels.map(|pixel| pixel / Vec2::new(size[0] as f32, size[1] as f32));
            let (min, max) =
                shares.fold((Vec2::ONE, Vec2::ZERO), |(min, max), at| (min.min(at), max.max(at)));
            assert!(min.min_element() > 0.0 && max.max_element() < 1.0, "{size:?}: {min} to {max}");
            assert!((max - min).max_element() > 0.3, "{size:?}: {min} to {max}");
        }
    }
}

#[test]
fn walls_stand_outside_the_walkable_area_and_leave_a_door_its_whole_width() {
    let (size, stroll) = ([480, 270], table(1, 1.0, 1.0, |_, time| [8.0, 1.0 + time]));
    let options = Options::new().size(480, 270).view(View::Above).geometry_wkt(ROOMS);
    let mut player = player(&stroll, &options.settings(throng::Settings::default()));
    let picture = player.picture().unwrap();
    let red = |at| red_at(&picture, pixel_of(&player, size, at, 0.0));
    for floor in [[5.5, 2.06], [5.5, 2.94], [0.06, 1.0], [1.9, 3.75]] {
        assert!((225..250).contains(&red(floor)), "{floor:?} is {}", red(floor));
    }
    for wall in [[5.5, 1.92], [5.5, 3.08], [-0.1, 1.0], [2.25, 3.75]] {
        assert!(red(wall) < 150, "{wall:?} is {}", red(wall));
    }
    assert_eq!(red([-0.6, 2.5]), 255);
}

#[test]
fn a_convex_outline_is_an_edge_and_that_is_said() {
    let field = Options::new().geometry_wkt("POLYGON ((-1 -1, 16 -1, 16 5, -1 5, -1 -1))");
    let says_edge = |options: &Options| {
        player(&three_walkers(), options).assumptions().iter().any(|note| note.contains("edge"))
    };
    assert!(says_edge(&field) && !says_edge(&Options::new().geometry_wkt(ROOMS)));
}

#[test]
fn any_outline_can_be_made_a_wall_or_an_edge() {
    let stroll = table(1, 1.0, 1.0, |_, time| [8.0, 1.0 + time]);
    for (area, walled) in [("POLYGON ((0 0, 10 0, 10 5, 0 5, 0 0))", true), (ROOMS, false)] {
        let options = Options::new().size(480, 270).view(View::Above).geometry_wkt(area);
        let mut player =
            player(&stroll, &options.walled(walled).settings(throng::Settings::default()));
        let outside = pixel_of(&player, [480, 270], [-0.12, 1.0], 0.0);
        assert_eq!(red_at(&player.picture().unwrap(), outside) < 150, walled);
        assert!(!player.assumptions().iter().any(|note| note.contains("edge")));
    }
}

#[test]
fn the_scale_bar_is_as_long_as_it_says() {
    let player = player(&three_walkers(), &Options::new().view(View::Above).clock(false));
    let metres: f64 = texts(player.scene())[0].strip_suffix(" m").unwrap().parse().unwrap();
    let [from, to] = [0.0, metres].map(|x| pixel_of(&player, [1280, 720], [x, 0.0], 0.0));
    let bar = player.scene().hud().widgets().nth(2).unwrap().size().x;
    assert!((bar - from.distance(to)).abs() <= 0.5, "{bar} pixels stand for {metres} m");
}

#[test]
fn a_viewpoint_given_as_options_restores_the_camera() {
    let mut steered = player(&three_walkers(), &small());
    let mut orbit = steered.orbit();
    orbit.turn(1.0, -0.2);
    orbit.zoom(0.5);
    orbit.slide(Vec2::new(2.0, 1.0));
    steered.set_orbit(orbit);
    let view = steered.viewpoint();
    let options = small().center(view.center).span(view.span).azimuth(view.azimuth);
    let restored = player(&three_walkers(), &options.elevation(view.elevation));
    let [before, after] = [&steered, &restored].map(|p| pixel_of(p, [240, 160], [3.0, 1.0], 1.0));
    assert!(before.distance(after) < 0.01);
}

#[test]
fn people_too_small_to_see_stand_on_markers_of_their_colour() {
    let far_apart = table(2, 1.0, 1.0, |id, time| [500.0 * id as f64 + time, 300.0 * id as f64]);
    let mut player = player(&far_apart, &Options::new().size(640, 360).color("id"));
    let picture = player.picture().unwrap();
    let count = |rgb: [u8; 3]| picture.rgba().chunks(4).filter(|pixel| pixel[..3] == rgb).count();
    let pixel = pixel_of(&player, [640, 360], [0.5, 0.0], 0.0);
    assert!(count([0, 114, 178]) > 0 && red_at(&picture, pixel + Vec2::X) < 90);
}

#[test]
fn a_ring_marks_the_middle_of_the_followed_vehicle_and_not_its_bumper() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fcd.csv");
    let text =
        "timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_angle\n0;a;-10;0;90\n2;a;10;0;90\n";
    std::fs::write(&path, text).unwrap();
    let data = Trajectories::read(&path, &ReadOptions::new()).unwrap();
    let mut player = Player::new(data, &small().follow("a")).unwrap();
    let rings = |player: &Player| -> Vec<Vec3> {
        let nodes = player.scene().nodes().filter(|node| node.is_visible());
        let rings = nodes.filter(|node| node.get::<Ring>().is_some_and(|ring| ring.radius() > 2.0));
        rings.map(|node| node.placement().translation).collect()
    };
    let [ring] = rings(&player)[..] else { panic!("there is one ring") };
    assert!(ring.distance(-0.5 * Vehicle::Car.length() * Vec3::X) < 1e-4, "{ring}");
    player.highlight(None);
    assert!(rings(&player).is_empty());
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn a_bare_convex_outline_is_a_wall_in_a_jupedsim_run() {
    let samples = std::path::PathBuf::from(std::env::var_os("THRONG_SAMPLES").unwrap());
    let path = samples.join("trajectories/jupedsim_sqlite/v2_double_bottleneck.sqlite");
    let says_edge = |area: &str| {
        let data = Trajectories::read(&path, &ReadOptions::new()).unwrap();
        let player = Player::new(data, &small().geometry_wkt(area)).unwrap();
        player.assumptions().iter().any(|note| note.contains("edge"))
    };
    assert!(!says_edge("POLYGON ((0 0, 25 0, 25 5, 0 5, 0 0))"));
    assert!(says_edge("POLYGON ((0 0, 25 0, 25 5, 0 5, 0 0), (1 1, 1 2, 2 2, 1 1))"));
}
