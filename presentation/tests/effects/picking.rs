//! Picking by pixel and by rectangle.

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::{
    Attachment, Camera, ClipBuilder, Color, Keys, Look, Mesh, Model, ModelBuilder, NodeId,
    Projection, Scene,
    writer::{Row, SceneWriter},
};

const SIZE: [u32; 2] = [800, 600];

fn scene() -> Scene {
    let mut scene = Scene::new();
    *scene.camera_mut() = Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
    scene
}

fn ball(scene: &mut Scene, place: Vec3) -> NodeId {
    scene.spawn_look(Model::shape(Mesh::sphere(0.5), Color::WHITE), place).unwrap()
}

fn pixel_of(scene: &Scene, point: Vec3) -> Vec2 {
    scene.camera().project(point, SIZE).unwrap()
}

fn pick(scene: &Scene, point: Vec3) -> Option<NodeId> {
    scene.pick(pixel_of(scene, point), SIZE)
}

#[test]
fn the_nearest_figure_wins_in_either_projection() {
    for projection in
        [scene().camera().projection, Projection::Orthographic { height: 9.0, far: 99.0 }]
    {
        let mut scene = scene();
        scene.camera_mut().projection = projection;
        let ray = scene.camera().ray(Vec2::new(700.0, 100.0), SIZE);
        let nodes =
            [12.0, 6.0, 9.0, -3.0].map(|way| ball(&mut scene, ray.origin + ray.direction * way));
        assert_eq!(scene.pick(Vec2::new(700.0, 100.0), SIZE), Some(nodes[1]));
        assert_eq!(scene.pick(Vec2::new(100.0, 100.0), SIZE), None);
    }
}

#[test]
fn the_corner_of_a_figures_box_lets_the_one_behind_be_picked() {
    let (mut scene, corner) = (scene(), Vec3::new(0.42, 0.42, 0.0));
    ball(&mut scene, Vec3::ZERO);
    assert_eq!(pick(&scene, corner), None);
    let behind = ball(&mut scene, corner - Vec3::Z * 2.0);
    assert_eq!(pick(&scene, corner), Some(behind));
}

#[test]
fn a_figure_is_picked_where_its_pose_and_its_attachment_are() {
    let mut lift = ModelBuilder::new("lift");
    let cabin = lift.bone("cabin", None, Vec3::ZERO);
    lift.part("cabin", cabin, Mesh::cube(1.0), Color::WHITE);
    let rise = Keys::linear([(0.0, Vec3::ZERO), (2.0, Vec3::Y * 3.0)]);
    lift.clip(ClipBuilder::new("Rise").translation(cabin, rise));
    let lamp = Model::shape(Mesh::cube(0.4).placed(Vec3::X * 4.0), Color::WHITE);
    let look = Look::new(lift.build().unwrap()).attach(Attachment::new(lamp, "cabin"));
    let mut scene = scene();
    let node = scene.spawn_look(look, Vec3::ZERO).unwrap();
    scene.node_mut(node).unwrap().play("Rise").unwrap();
    scene.advance_to(1.0);
    assert_eq!(pick(&scene, Vec3::ZERO), None);
    assert_eq!(pick(&scene, Vec3::Y * 1.5), Some(node));
    assert_eq!(pick(&scene, Vec3::new(4.0, 1.5, 0.0)), Some(node));
    scene.node_mut(node).unwrap().set_part_visible("cabin", false).unwrap();
    assert_eq!(pick(&scene, Vec3::Y * 1.5), None);
}

#[test]
fn a_tiny_figure_can_be_missed_by_a_few_pixels() {
    for metres in [200.0, 2000.0] {
        let mut scene = scene();
        let node = ball(&mut scene, Vec3::NEG_Z * metres);
        assert_eq!(scene.pick(Vec2::new(404.0, 300.0), SIZE), Some(node));
        assert_eq!(scene.pick(Vec2::new(408.0, 300.0), SIZE), None);
    }
}

#[test]
fn hidden_leaving_and_unwanted_figures_are_skipped() {
    let mut scene = scene();
    let [hidden, leaving, scenery, last] =
        [3.0, 2.0, 1.0, 0.0].map(|z| ball(&mut scene, Vec3::Z * z));
    scene.node_mut(hidden).unwrap().set_visible(false);
    let row = Row::of(&scene, leaving).unwrap();
    SceneWriter::new(&mut scene, 0.0).set_leaving(row);
    let middle = Vec2::new(400.0, 300.0);
    assert_eq!(scene.pick(middle, SIZE), Some(scenery));
    assert_eq!(scene.pick_where(middle, SIZE, |node| node.id() != scenery), Some(last));
    assert_eq!(scene.pick_rectangle(middle - 9.0, middle + 9.0, SIZE), [scenery, last]);
}

#[test]
fn ground_that_reaches_behind_the_camera_is_picked_under_a_crowd() {
    let mut scene = Scene::new();
    let ground = scene.spawn_look(Model::ground(500.0, Color::WHITE), Vec3::ZERO).unwrap();
    let node = ball(&mut scene, Vec3::Y * 0.5);
    assert_eq!(pick(&scene, Vec3::X * 3.0), Some(ground));
    assert_eq!(pick(&scene, Vec3::Y * 0.5), Some(node));
}

#[test]
fn a_rectangle_takes_the_figures_inside_it_from_either_corner() {
    let mut scene = scene();
    let nodes = [-4.0, -2.0, 0.0, 2.0].map(|x| ball(&mut scene, Vec3::X * x));
    ball(&mut scene, Vec3::Z * 20.0);
    let [one, other] =
        [Vec3::new(-3.0, 1.0, 0.0), Vec3::new(1.0, -1.0, 0.0)].map(|point| pixel_of(&scene, point));
    assert_eq!(scene.pick_rectangle(one, other, SIZE), nodes[1..3]);
    assert_eq!(scene.pick_rectangle(other, one, SIZE), nodes[1..3]);
}

#[test]
fn a_figure_is_picked_where_a_bone_or_a_morph_has_carried_it() {
    let far = Vec3::X * 40.0;
    let cube = Mesh::cube(1.0);
    let offsets = vec![far; cube.positions().len()];
    let mut model = ModelBuilder::new("leaper");
    let root = model.bone("root", None, Vec3::ZERO);
    model.part("body", root, cube.with_morph("slide", offsets), Color::WHITE);
    model.clip(
        ClipBuilder::new("Leap")
            .translation(root, Keys::linear([(0.0, Vec3::ZERO), (2.0, 2.0 * far)])),
    );
    model.clip(ClipBuilder::new("Slide").morph("slide", Keys::linear([(0.0, 0.0), (2.0, 2.0)])));
    let model = model.build().unwrap();
    // From the greater distance, the figure is a dot.
    for (clip, distance) in [("Leap", 100.0), ("Leap", 1000.0), ("Slide", 100.0)] {
        let mut scene = scene();
        scene.camera_mut().eye = Vec3::Z * distance;
        let node = scene.spawn_look(model.clone(), Vec3::ZERO).unwrap();
        scene.node_mut(node).unwrap().play(clip).unwrap();
        scene.advance_to(1.0);
        for (point, wanted) in [(far, Some(node)), (Vec3::ZERO, None)] {
            let pixel = pixel_of(&scene, point);
            assert_eq!(pick(&scene, point), wanted, "{clip} from {distance} m");
            assert_eq!(scene.pick_rectangle(pixel - 3.0, pixel + 3.0, SIZE), wanted.as_slice());
        }
    }
}
