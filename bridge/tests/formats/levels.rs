//! These tests check that a glTF scene becomes a level's entities and scenery.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use throng::glam::Vec3;
use throng::sim::Snapshot;
use throng::{Component, Entity, Level, LevelError, Light, Parent, SpawnPoint, Template, World};

use crate::viewer::viewer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Guard {
    health: u32,
    asleep: bool,
}
impl Component for Guard {}

/// Returns a scene with two rocks, a lamp, the sun, and a captain who has a placeholder mesh and
/// whose children are a page and a torch.
fn camp() -> Value {
    let light = |index: u32| json!({"KHR_lights_punctual": {"light": index}});
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [
            {"type": "point", "intensity": 100, "range": 8},
            {"type": "spot", "range": 3, "spot": {"outerConeAngle": 0.5}},
            {"type": "directional"},
        ]}},
        "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "scenes": [{"nodes": [0, 2, 5, 6]}],
        "nodes": [
            {"name": "rock", "mesh": 0, "translation": [1, 0, 0], "children": [1]},
            {"name": "pebble", "mesh": 0, "translation": [0, 1, 0]},
            {"name": "captain", "mesh": 0, "translation": [10, 0, 0], "children": [3, 4],
                "extras": {"prefab": "orc", "health": 30.0, "asleep": 1}},
            {"name": "page", "translation": [0, 0, 2], "extras": {"prefab": "elf", "health": 5}},
            {"name": "torch", "translation": [0, 2, 0], "extensions": light(0)},
            {"name": "lamp", "translation": [-4, 3, 0], "extensions": light(1)},
            {"name": "sun", "extensions": light(2)},
        ],
    })
}

fn load(json: &Value) -> Result<Level, LevelError> {
    Level::from_bytes("camp.gltf", json.to_string().as_bytes())
}

fn baker(point: &SpawnPoint<'_>, template: Template) -> Result<Template, LevelError> {
    let (health, asleep) = (point.require("health")?, point.get("asleep")?.unwrap_or(false));
    Ok(template.with((Guard { health, asleep },)))
}

fn guard(world: &World, health: u32) -> (Entity, bool) {
    let mut guards = world.query::<(Entity, &Guard)>().into_iter();
    guards
        .find(|(_, guard)| guard.health == health)
        .map(|(entity, guard)| (entity, guard.asleep))
        .unwrap()
}

#[test]
fn spawn_points_become_entities_with_their_properties_places_and_parents() {
    let mut world = World::new();
    assert_eq!(load(&camp()).unwrap().bake(&mut world, baker).unwrap().len(), 4);
    let [(captain, asleep), (page, page_asleep)] = [30, 5].map(|health| guard(&world, health));
    assert!(asleep && !page_asleep);
    assert_eq!(world.get::<Parent>(page).map(Parent::entity), Some(captain));
    assert_eq!(world.world_transform(page).unwrap().translation, Vec3::new(10.0, 0.0, 2.0));
}

#[test]
fn a_baked_world_is_restored_by_the_simulation_alone_and_shown_with_its_scenery_and_lights() {
    let (level, mut authored) = (load(&camp()).unwrap(), World::new());
    level.bake(authored.register::<Guard>("guard"), baker).unwrap();
    let saved = authored.snapshot().unwrap().as_bytes().to_vec();
    let mut server = throng::sim::World::new();
    server.register::<Guard>("guard").restore(&Snapshot::from_bytes(&saved).unwrap()).unwrap();
    assert_eq!(server.state_hash().unwrap(), authored.state_hash().unwrap());

    let mut bridge = viewer();
    assert_eq!(level.show(&mut bridge).unwrap().len(), 2);
    let mut lights = |server: &mut World| {
        bridge.after_tick(server);
        bridge.present(1.0);
        let scene = bridge.scene();
        let place = |node| scene.node(node).unwrap().world_placement().translation.to_array();
        let mut lights: Vec<_> =
            scene.iter::<Light>().map(|(node, light)| (light.range(), place(node))).collect();
        lights.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(
            (place(scene.find("pebble").unwrap()), scene.find("captain")),
            ([1.0, 1.0, 0.0], None)
        );
        assert_eq!((scene.environment().sun_direction, bridge.census().pending), (Vec3::NEG_Z, 0));
        lights
    };
    assert_eq!(lights(&mut server), [(3.0, [-4.0, 3.0, 0.0]), (8.0, [10.0, 2.0, 0.0])]);
    server.despawn(guard(&server, 30).0);
    assert_eq!(lights(&mut server), [(3.0, [-4.0, 3.0, 0.0])]);
}

#[test]
fn a_wrong_or_missing_property_names_the_node_and_leaves_the_world_as_it_was() {
    for (extras, words) in [
        (json!({"prefab": "elf", "health": "lots"}), "\"health\""),
        (json!({"prefab": "elf", "health": -1}), "\"health\""),
        (json!({"prefab": "elf", "health": 2.5}), "\"health\""),
        (json!({"prefab": "elf", "health": 1, "asleep": 2}), "\"asleep\""),
        (json!({"prefab": "elf", "helth": 1}), "the nearest are \"helth\""),
        (json!({"prefab": 7}), "\"prefab\""),
        (json!({"prefab": "\u{1b}[2J"}), "plain text"),
    ] {
        let (mut json, mut world) = (camp(), World::new());
        json["nodes"][3]["extras"] = extras;
        let error =
            load(&json).and_then(|level| level.bake(&mut world, baker)).unwrap_err().to_string();
        assert!(error.starts_with("camp.gltf: node \"page\"") && error.contains(words), "{error}");
        assert_eq!(world.state_hash().unwrap(), World::new().state_hash().unwrap());
    }
}

#[test]
fn a_parent_cycle_names_a_node() {
    let mut json = camp();
    json["nodes"][1]["children"] = json!([0]);
    let error = load(&json).unwrap_err().to_string();
    assert!(
        error.contains("camp.gltf") && (error.contains("rock") || error.contains("pebble")),
        "{error}"
    );
}

#[test]
fn spawn_points_under_a_stretched_and_mirrored_one_stand_where_the_file_has_them() {
    let (sine, cosine) = std::f32::consts::FRAC_PI_8.sin_cos();
    let orc = json!({"prefab": "orc"});
    let level = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"scale": [-3, 1, 1], "children": [1], "extras": orc},
            {"rotation": [0, sine, 0, cosine], "children": [2], "extras": orc},
            {"translation": [0, 0, 2], "rotation": [0, -sine, 0, cosine], "extras": orc},
        ],
    });
    let mut world = World::new();
    let entities = load(&level).unwrap().bake(&mut world, |_, template| Ok(template)).unwrap();
    let placed = world.world_transform(entities[2]).unwrap();
    let origin = Vec3::new(-3.0, 0.0, 1.0) * std::f32::consts::SQRT_2;
    for (local, offset) in [(Vec3::ZERO, Vec3::ZERO), (Vec3::X, -3.0 * Vec3::X), (Vec3::Z, Vec3::Z)]
    {
        assert!(placed.transform_point(local).abs_diff_eq(origin + offset, 1e-4), "{placed:?}");
    }
}

#[test]
fn a_removed_level_leaves_nothing_in_the_scene_and_can_be_shown_again() {
    let (level, mut world, mut bridge) = (load(&camp()).unwrap(), World::new(), viewer());
    let nodes_after_a_tick = |world: &mut World, bridge: &mut throng::Bridge| {
        world.advance();
        bridge.after_tick(world);
        bridge.present(1.0);
        (bridge.scene().counts().nodes, bridge.scene().iter::<Light>().count())
    };
    for _ in 0..2 {
        let entities = level.bake(&mut world, baker).unwrap();
        let scenery = level.show(&mut bridge).unwrap();
        let (nodes, lights) = nodes_after_a_tick(&mut world, &mut bridge);
        assert_eq!(lights, 2);
        level.remove(&mut bridge, &scenery);
        assert_eq!(nodes_after_a_tick(&mut world, &mut bridge), (nodes - 4, 0));
        entities.into_iter().for_each(|entity| _ = world.despawn(entity));
        (0..600).for_each(|_| _ = nodes_after_a_tick(&mut world, &mut bridge));
        assert_eq!(bridge.scene().counts(), throng::Counts::default());
    }
}
