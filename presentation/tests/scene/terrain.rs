//! These tests cover a terrain on the CPU: its heights, rays, errors, cameras and picking.

use throng_presentation::glam::{Quat, Vec2, Vec3, vec3};
use throng_presentation::{
    Camera, Color, Counts, Footing, Look, Mesh, Model, Orbit, Placement, Ray, Scene, Terrain,
};

const SIZE: [u32; 2] = [400, 300];

fn bumps() -> Terrain {
    let height = |x: f32, z: f32| 2.0 * (0.6 * x).sin() * (0.5 * z).cos();
    Terrain::from_fn("bumps", [40.0, 30.0], 0.8, height).unwrap()
}

/// Returns a ridge that is 5 m high along z = 0, with level ground from 5 m on either side.
fn ridge() -> Terrain {
    Terrain::from_fn("ridge", [60.0, 60.0], 1.0, |_, z| (5.0 - z.abs()).max(0.0)).unwrap()
}

fn cube() -> Look {
    Look::new(Model::shape(Mesh::cube(1.0), Color::WHITE))
}

#[test]
fn heights_run_along_x_and_then_z_and_the_edge_goes_on_past_the_grid() {
    let terrain = Terrain::from_grid("plot", [3, 2], 2.0, [0.0, 1.0, 2.0, 4.0, 9.0, 6.0]).unwrap();
    assert_eq!(terrain.bounds(), [vec3(-2.0, 0.0, -1.0), vec3(2.0, 9.0, 1.0)]);
    let points = [(0.0, -1.0), (-2.0, 1.0), (-1.0, 0.0), (50.0, 50.0), (f32::NAN, f32::NAN)];
    assert_eq!(points.map(|(x, z)| terrain.height(x, z)), [1.0, 4.0, 4.5, 6.0, 0.0]);
    assert!(terrain.normal(-0.5, -0.9).abs_diff_eq(vec3(-0.5, 1.0, -4.0).normalize(), 1e-6));
    assert_eq!(terrain.normal(50.0, 50.0), Vec3::Y);
    assert_eq!(terrain.centred_at(100.0, 7.0).height(98.0, 8.0), 4.0);
}

#[test]
fn a_fine_grid_makes_level_steps() {
    let stairs =
        Terrain::from_fn("stairs", [6.0, 1.0], 0.02, |x, _| 0.2 * (x / 0.3).floor()).unwrap();
    for step in (-9..9).map(|step| step as f32) {
        for across in [0.03, 0.15, 0.27] {
            assert!((stairs.height(0.3 * step + across, 0.1) - 0.2 * step).abs() < 1e-5);
            assert_eq!(stairs.normal(0.3 * step + across, 0.1), Vec3::Y);
        }
    }
}

#[test]
fn a_bad_height_field_is_an_error_that_names_it_and_the_cause() {
    let grid = |points, spacing, heights: &[f32]| {
        Terrain::from_grid("moor", points, spacing, heights.to_vec())
    };
    for (outcome, cause) in [
        (grid([3, 2], 1.0, &[0.0; 5]), "has 5 heights, but its 3 by 2 points need 6"),
        (grid([3, 2], 1.0, &[0.0; 7]), "has 7 heights"),
        (grid([1, 4], 1.0, &[0.0; 4]), "has 1 by 4 points"),
        (grid([usize::MAX, 9], 1.0, &[]), "2 to 8192 on each side"),
        (grid([2, 2], 0.0, &[0.0; 4]), "spacing"),
        (grid([2, 2], f32::NAN, &[0.0; 4]), "not NaN"),
        (
            grid([2, 2], 2.0, &[0.0, 0.0, f32::NAN, 0.0]),
            "NaN in column 0 of row 1, at x = -1 and z = 1",
        ),
        (grid([2, 2], 2.0, &[0.0, f32::INFINITY, 0.0, 0.0]), "inf in column 1 of row 0"),
        (Terrain::from_fn("moor", [4.0, 4.0], 1.0, |x, _| x.sqrt()), "NaN in column 0"),
        (Terrain::from_fn("moor", [4.0, -1.0], 1.0, |_, _| 0.0), "not 4 by -1"),
        (Terrain::from_fn("moor", [1e30, 1e30], 1.0, |_, _| 0.0), "at most"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(
            message.starts_with("the terrain \"moor\" ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn the_mesh_has_every_triangle_of_the_field_and_goes_with_it() {
    let (mut scene, terrain) = (Scene::new(), bumps());
    scene.set_terrain(ridge()).unwrap();
    let root = scene.set_terrain(terrain.clone()).unwrap();
    scene.advance_to(0.0);
    let mut triangles = 0;
    for tile in scene.node(root).unwrap().children().map(|tile| scene.node(tile).unwrap()) {
        for [a, b, c] in tile.model().unwrap().triangles_at(None, 0.0) {
            let point = tile.world_placement().transform_point(0.5 * a + 0.3 * b + 0.2 * c);
            assert!((terrain.height(point.x, point.z) - point.y).abs() < 1e-4);
            assert!(
                terrain.normal(point.x, point.z).dot((b - a).cross(c - a).normalize()) > 0.9999
            );
            triangles += 1;
        }
    }
    assert_eq!(triangles, 2 * 50 * 38);
    assert_eq!(scene.remove_terrain().unwrap().name(), "bumps");
    scene.advance_to(0.0);
    assert_eq!(scene.counts(), Counts::default());
}

#[test]
fn a_ray_stops_at_the_first_ground_that_it_meets() {
    let (terrain, mut hits) = (bumps(), 0);
    let is_inside = |point: Vec3| point.x.abs() < 20.0 && point.z.abs() < 15.2;
    for index in (0..400).map(|index| index as f32) {
        let origin = vec3(18.0 * index.sin(), 2.5 + index % 3.0, 14.0 * (1.7 * index).cos());
        let ahead = Quat::from_rotation_y(0.25 * std::f32::consts::PI * index) * Vec3::X;
        let direction = (ahead - Vec3::Y * (0.02 + 0.1 * (index % 7.0))).normalize();
        let steps = (0..12_000).map(|step| origin + direction * (0.005 * step as f32));
        let marched =
            steps.take_while(|&it| is_inside(it)).find(|it| it.y < terrain.height(it.x, it.z));
        match (terrain.cast(Ray { origin, direction }), marched) {
            (Some(cast), Some(marched)) if cast.distance(marched) < 0.01 => hits += 1,
            (None, None) => {}
            wrong => panic!("ray {index} gives {wrong:?}"),
        }
    }
    assert!((100..380).contains(&hits), "{hits} of 400 rays hit");
    let cast = |origin, direction| terrain.cast(Ray { origin, direction });
    assert!(
        cast(vec3(3.0, 1e5, 2.0), Vec3::NEG_Y).unwrap().distance(vec3(
            3.0,
            terrain.height(3.0, 2.0),
            2.0
        )) < 0.02
    );
    let misses = [
        (vec3(30.0, 9.0, 0.0), Vec3::NEG_Y),
        (Vec3::NAN, Vec3::NEG_Y),
        (Vec3::Y, Vec3::ZERO),
        (-9.0 * Vec3::Y, Vec3::Y),
    ];
    assert_eq!(misses.map(|(origin, direction)| cast(origin, direction)), [None; 4]);
}

#[test]
fn scenery_ignores_the_terrain_unless_it_has_a_footing_and_no_parent() {
    let mut scene = Scene::new();
    scene
        .set_terrain(Terrain::from_fn("ramp", [20.0, 20.0], 1.0, |x, _| 0.5 * x).unwrap())
        .unwrap();
    let at = Placement::at(4.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(0.7));
    let rock = scene.spawn_look(cube(), at).unwrap();
    for (footing, y, up) in [
        (Footing::Free, 1.0, Vec3::Y),
        (Footing::Stand, 3.0, Vec3::Y),
        (Footing::Fly, 2.0, Vec3::Y),
        (Footing::Tilt, 3.0, vec3(-0.5, 1.0, 0.0).normalize()),
    ] {
        scene.node_mut(rock).unwrap().set_footing(footing);
        let node = scene.node(rock).unwrap();
        let Placement { translation, rotation, .. } = node.world_placement();
        assert!((translation.y - y).abs() < 1e-5 && (rotation * Vec3::Y).abs_diff_eq(up, 1e-5));
        let heading = (rotation * Vec3::Z).with_y(0.0).normalize();
        assert!(heading.abs_diff_eq(at.rotation * Vec3::Z, 1e-5));
        assert_eq!((node.placement(), node.footing()), (at, footing));
    }
    let parent = scene.spawn(Vec3::ZERO);
    for (parent, y) in [(Some(parent), 1.0), (None, 3.0)] {
        scene.set_parent(rock, parent).unwrap();
        assert!((scene.node(rock).unwrap().world_placement().translation.y - y).abs() < 1e-5);
    }
}

#[test]
fn an_orbit_stays_above_the_ground_all_the_way_round_and_faces_its_target() {
    let terrain = bumps();
    let mut orbit = Orbit::looking_at(vec3(7.0, -0.9, 0.0), vec3(2.0, -1.0, 0.0));
    let target = orbit.target.with_y(terrain.height(2.0, 0.0));
    for _ in 0..200 {
        orbit.turn(0.1, 0.0);
        orbit.target.y = -1.0;
        orbit.pitch = -0.5;
        let camera = orbit.camera_above(&terrain);
        assert!(camera.eye.y > terrain.height(camera.eye.x, camera.eye.z) + 0.35);
        assert!(camera.forward().dot((target - camera.eye).normalize()) > 0.9999);
    }
    let high = Orbit::looking_at(vec3(9.0, 9.0, 9.0), 3.0 * Vec3::Y);
    assert_eq!(high.camera_above(&terrain), high.camera());
}

#[test]
fn a_click_gives_the_point_on_the_ground() {
    let mut scene = Scene::new();
    *scene.camera_mut() = Camera::looking_at(vec3(3.0, 9.0, 25.0), Vec3::ZERO);
    let pick = |scene: &Scene, point| {
        scene.pick_ground(scene.camera().project(point, SIZE).unwrap(), SIZE)
    };
    assert!(pick(&scene, vec3(2.0, 0.0, 3.0)).unwrap().abs_diff_eq(vec3(2.0, 0.0, 3.0), 1e-3));
    scene.set_terrain(ridge()).unwrap();
    assert!(pick(&scene, vec3(2.0, 2.0, 3.0)).unwrap().abs_diff_eq(vec3(2.0, 2.0, 3.0), 1e-3));
    assert_eq!(scene.pick_ground(Vec2::new(200.0, 0.0), SIZE), None);
}

#[test]
fn a_ridge_or_a_wall_hides_a_figure_from_the_picks_that_respect_it() {
    let mut scene = Scene::new();
    scene.set_terrain(ridge()).unwrap();
    *scene.camera_mut() = Camera::looking_at(vec3(0.0, 4.0, 25.0), Vec3::ZERO);
    let mut stand =
        |x, z| scene.spawn_look(cube().footing(Footing::Stand), vec3(x, 0.5, z)).unwrap();
    let (behind, on_top, walled) = (stand(0.0, -9.0), stand(-3.0, 0.0), stand(3.0, 9.0));
    let wall = scene.spawn_look(cube().scale([3.0, 4.0, 0.2]), vec3(2.6, 1.0, 11.0)).unwrap();
    let picks = |pixel| {
        let is_unit = |node: throng_presentation::Node<'_>| node.id() != wall;
        [
            scene.pick(pixel, SIZE),
            scene.pick_where(pixel, SIZE, is_unit),
            scene.pick_visible(pixel, SIZE, is_unit),
        ]
    };
    let pixel_of = |node| {
        scene
            .camera()
            .project(scene.node(node).unwrap().world_placement().translation, SIZE)
            .unwrap()
    };
    assert_eq!(picks(pixel_of(on_top)), [Some(on_top); 3]);
    assert_eq!(picks(pixel_of(behind)), [None, Some(behind), None]);
    assert_eq!(picks(pixel_of(walled)), [Some(wall), Some(walled), None]);
    assert_eq!(scene.pick_rectangle(Vec2::ZERO, Vec2::new(400.0, 300.0), SIZE).len(), 4);
}

#[test]
fn a_figure_that_tilts_stays_level_at_the_foot_and_the_top_of_a_cliff() {
    let mut scene = Scene::new();
    let cliff = Terrain::from_fn("cliff", [20.0, 20.0], 0.25, |_, z| 10.0 * f32::from(z > 0.0));
    scene.set_terrain(cliff.unwrap()).unwrap();
    let car =
        scene.register(throng_presentation::Vehicle::Car.look().footing(Footing::Tilt)).unwrap();
    for (z, height) in [(-1.0, 0.0), (1.0, 10.0)] {
        let node = scene.spawn_figure(car, vec3(0.0, 0.0, z));
        let drawn = scene.node(node).unwrap().world_placement();
        assert!(drawn.transform_point(Vec3::Z).abs_diff_eq(vec3(0.0, height, z + 1.0), 1e-4));
    }
}
