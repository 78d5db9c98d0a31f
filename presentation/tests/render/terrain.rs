//! These tests check that the GPU reads the same terrain as the CPU, and draws that very surface.

use throng_presentation::glam::{Quat, Vec3, vec3};
use throng_presentation::{
    Camera, Color, Footing, Look, Mesh, Model, Placement, Projection, Ring, Terrain,
};

use crate::harness::{Harness, SIDE};

fn bumps() -> Terrain {
    let height = |x: f32, z: f32| 1.5 * (0.6 * x).sin() * (0.5 * z).cos() + 0.2 * z;
    Terrain::from_fn("bumps", [16.0, 14.0], 0.7, height).unwrap()
}

#[test]
fn each_footing_is_drawn_where_the_cpu_says_that_it_is() {
    let far = vec3(3000.0, 0.0, -2000.0);
    let cases = [
        (bumps(), Vec3::ZERO),
        (bumps().with_absolute_heights(), Vec3::ZERO),
        (bumps().centred_at(far.x, far.z), far),
    ];
    for (terrain, centre) in cases {
        for footing in [Footing::Stand, Footing::Tilt, Footing::Fly] {
            let [mut by_gpu, mut by_cpu, mut unmoved] = [(); 3].map(|()| {
                let mut harness = Harness::orthographic(11.0);
                let projection = harness.scene.camera().projection;
                *harness.scene.camera_mut() =
                    Camera::looking_at(centre + vec3(9.0, 14.0, 30.0), centre)
                        .with_projection(projection);
                harness
            });
            by_gpu.scene.set_terrain(terrain.clone().without_mesh()).unwrap();
            let plank = Model::shape(Mesh::cuboid(vec3(0.5, 0.3, 1.6)), Color::WHITE);
            // Some are past the edge, mirrored, stretched or pitched.
            for index in 0..36 {
                let at = vec3((index % 6) as f32 * 3.7 - 9.0, 0.3, (index / 6) as f32 * 3.3 - 8.0);
                let placement = Placement {
                    translation: centre + at,
                    rotation: Quat::from_rotation_y(index as f32)
                        * Quat::from_rotation_x(0.3 * (index % 3) as f32),
                    scale: [Vec3::ONE, vec3(-1.0, 1.0, 1.0), vec3(1.0, 2.0, 1.5), Vec3::splat(0.6)]
                        [index % 4],
                };
                let node = by_gpu.show(Look::new(plank.clone()).footing(footing), placement);
                by_cpu.show(plank.clone(), by_gpu.node(node).read().world_placement());
                unmoved.show(plank.clone(), placement);
            }
            let drawn = by_gpu.screenshot();
            assert!(drawn.differences(&unmoved.screenshot(), 8) > 500, "{footing:?} moved nothing");
            let differences = drawn.differences(&by_cpu.screenshot(), 8);
            assert!(differences < 20, "{footing:?} differs in {differences} pixels");
        }
    }
}

#[test]
fn the_mesh_keeps_the_fields_outline_when_a_cell_is_far_less_than_a_pixel() {
    let ridges = |x: f32, _| 20.0 + 12.0 * (0.11 * x).sin() + 5.0 * (0.43 * x).sin();
    let terrain =
        Terrain::from_fn("ridges", [250.0, 2.0], 0.25, move |x, z| ridges(x, z) - 40.0 * (z + 1.0));
    let mut harness = Harness::orthographic(128.0);
    harness.renderer.settings_mut().detail = 8.0;
    harness.scene.set_terrain(terrain.unwrap()).unwrap();
    let drawn = harness.screenshot();
    for x in (-120..120).map(|x| x as f32 + 0.5) {
        let top = harness.scene.terrain().unwrap().height(x, -1.0);
        assert!(drawn.covers(x, top - 1.01) && !drawn.covers(x, top + 1.01), "at x = {x}");
    }
}

#[test]
fn replacing_or_removing_the_terrain_moves_what_stands_on_it() {
    let mut harness = Harness::orthographic(4.0);
    let cube = Look::new(Model::shape(Mesh::cube(1.0), Color::WHITE)).footing(Footing::Stand);
    harness.show(cube, Vec3::ZERO);
    for height in [2.0, -3.0] {
        let level = Terrain::from_grid("level", [2, 2], 9.0, [height; 4]).unwrap();
        harness.scene.set_terrain(level.without_mesh()).unwrap();
        assert!((harness.screenshot().centroid().y - height).abs() < 0.05);
    }
    harness.scene.remove_terrain();
    assert!(harness.screenshot().centroid().y.abs() < 0.05);
}

#[test]
fn a_ring_lies_on_the_bumps_and_none_of_it_is_buried() {
    let (mut harness, red) = (Harness::orthographic(8.0), Color::hex(0xff0000));
    harness.scene.set_terrain(bumps()).unwrap();
    let projection = Projection::Orthographic { height: 14.0, far: 100.0 };
    *harness.scene.camera_mut() =
        Camera::looking_at(vec3(0.0, 40.0, 20.0), Vec3::ZERO).with_projection(projection);
    let on_ground = |point: Vec3| point.with_y(bumps().height(point.x, point.z));
    let rings = [(vec3(0.3, 0.0, 0.2), 5.0), (vec3(1.1, 0.0, -0.9), 0.8)];
    for (centre, radius) in rings {
        let node = harness.scene.spawn(on_ground(centre));
        harness.scene.add(node, Ring::new(radius, red).width(0.4));
    }
    let drawn = harness.screenshot();
    assert_eq!(drawn.picture.size(), [SIDE; 2]);
    for ((centre, radius), step) in rings.into_iter().flat_map(|it| (0..60u8).map(move |n| (it, n)))
    {
        let outward = Quat::from_rotation_y(0.105 * f32::from(step)) * Vec3::X;
        assert_eq!(drawn.at(on_ground(centre + outward * (radius - 0.2))), red.to_bytes());
        assert_ne!(drawn.at(on_ground(centre + outward * (radius + 0.25))), red.to_bytes());
    }
}
