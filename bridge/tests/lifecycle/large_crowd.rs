//! These tests cover a crowd that is large enough to be captured and uploaded on several threads.

use throng::glam::{Vec3, vec3};
use throng::{
    Bridge, Camera, Color, Component, Entity, Environment, Gpu, Material, Mesh, Model, Offscreen,
    Prefab, Projection, Renderer, Settings, Transform, Visual, World,
};

/// Each entity has a cell of two pixels, and covers one of them.
const COLUMNS: usize = 180;
const ROWS: usize = 200;

struct Marker<const N: usize>;

impl<const N: usize> Component for Marker<N> {}

fn spawn(world: &mut World, cell: usize, right: bool) -> Entity {
    let entity = world.spawn((transform(cell, right), Visual::new("dot")));
    // The last cells are spread over 32 tables.
    if cell >= COLUMNS * (ROWS - 10) {
        (cell & 1 != 0).then(|| world.insert(entity, Marker::<0>));
        (cell & 2 != 0).then(|| world.insert(entity, Marker::<1>));
        (cell & 4 != 0).then(|| world.insert(entity, Marker::<2>));
        (cell & 8 != 0).then(|| world.insert(entity, Marker::<3>));
        (cell & 16 != 0).then(|| world.insert(entity, Marker::<4>));
    }
    entity
}

fn transform(cell: usize, right: bool) -> Transform {
    let x = 2 * (cell % COLUMNS) + usize::from(right);
    let mut transform = Transform::at(x as f32 + 0.5, -((cell / COLUMNS) as f32) - 0.5, 0.0);
    transform.scale = match cell {
        9000..9100 => vec3(1.0, 1.0, 2.0),
        20_000..20_003 => Vec3::NEG_ONE,
        _ => Vec3::ONE,
    };
    transform
}

#[test]
fn every_figure_is_drawn_where_its_entity_is_whichever_part_of_the_crowd_moves() {
    let gpu = Gpu::new().unwrap();
    let target = Offscreen::new(&gpu, 2 * COLUMNS as u32, ROWS as u32).unwrap();
    let mut renderer = Renderer::new(&gpu, Settings::default().with_detail(0.0)).unwrap();
    let (mut world, mut bridge) = (World::with_rate(10), Bridge::new());
    let dot = Model::shape(Mesh::cube(0.8), Material::new(Color::WHITE).unlit());
    bridge.prefab("dot", Prefab::new(dot)).unwrap();
    let (scene, middle) = (bridge.scene_mut(), vec3(COLUMNS as f32, -0.5 * ROWS as f32, 0.0));
    *scene.environment_mut() = Environment::day().with_background(Color::CLEAR);
    *scene.camera_mut() = Camera::looking_at(middle + Vec3::Z * 50.0, middle)
        .with_projection(Projection::Orthographic { height: ROWS as f32, far: 100.0 });
    let mut crowd: Vec<_> =
        (0..COLUMNS * ROWS).map(|cell| (spawn(&mut world, cell, false), false)).collect();

    let movers: [fn(usize) -> bool; 6] = [
        |_| false,
        |_| true,
        |cell| cell % 97 == 0,
        |cell| cell / 5000 % 2 == 1,
        |cell| cell % 3 > 0,
        |cell| cell > 7000,
    ];
    for (tick, moves) in movers.iter().cycle().take(12).enumerate() {
        world.advance();
        // Newcomers take the slots and rows of others, which puts those out of order.
        for cell in (tick..crowd.len()).step_by(53).filter(|_| tick >= 6) {
            world.despawn(crowd[cell].0);
            crowd[cell].0 = spawn(&mut world, cell, crowd[cell].1);
        }
        for (cell, (entity, right)) in crowd.iter_mut().enumerate().filter(|it| moves(it.0)) {
            *right = !*right;
            *world.get_mut::<Transform>(*entity).unwrap() = transform(cell, *right);
        }
        bridge.after_tick(&mut world);
        // The first of these frames still lies between two ticks.
        for fraction in [0.5, 1.0] {
            bridge.present(fraction);
            renderer.render(bridge.scene(), target.view()).unwrap();
        }

        let picture = target.read().unwrap();
        for (cell, (pixels, &(_, right))) in picture.rgba().chunks(8).zip(&crowd).enumerate() {
            let covered = [pixels[3] > 127, pixels[7] > 127];
            assert_eq!(covered, [!right, right], "cell {cell} in tick {tick}");
        }
        assert_eq!(bridge.census().live, crowd.len());
    }
}
