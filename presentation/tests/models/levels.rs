//! These tests check that a glTF scene is read as the separate nodes of a level.

use serde_json::json;
use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::level_file::{LevelFile, LevelLightKind};
use throng_presentation::{ModelError, ModelErrorKind, ModelLoader};

use crate::fixture::{GltfFile, assert_fails, assert_near};

fn level(file: &GltfFile) -> Result<LevelFile, ModelError> {
    LevelFile::from_bytes(&ModelLoader::new(), "level.glb", &file.glb())
}

#[test]
fn nodes_come_parents_first_with_their_places_properties_and_shared_models() {
    let mut file = GltfFile::triangle();
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    file.json["nodes"] = json!([
        {"name": "rock", "mesh": 0, "translation": [1, 0, 0], "extras": {"prefab": "orc", "health": 5}},
        {"name": "hill", "mesh": 0, "children": [0], "translation": [0, 3, 0], "rotation": quarter, "scale": [2, 2, 2]},
    ]);
    let nodes = level(&file).unwrap().nodes;
    let [hill, rock] = &nodes[..] else { panic!("{} nodes", nodes.len()) };
    assert_eq!((&*rock.name, rock.parent, rock.gltf_node), ("rock", Some(0), 0));
    assert_eq!((rock.local.translation, &rock.extras["health"]), (Vec3::X, &json!(5)));
    assert_near(rock.world.transform_point(Vec3::X), [0.0, 3.0, -4.0]);
    assert!(hill.extras.is_null() && hill.model == rock.model);
    assert_eq!(rock.model.as_ref().unwrap().bounds().1, Vec3::new(1.0, 1.0, 0.0));
}

#[test]
fn a_turned_child_is_stretched_along_its_parents_axis() {
    let mut file = GltfFile::triangle();
    let quarter = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    file.json["nodes"] = json!([{"scale": [1, 5, 1], "children": [1]}, {"rotation": quarter}]);
    assert_near(level(&file).unwrap().nodes[1].world.transform_point(Vec3::X), [0.0, 5.0, 0.0]);
}

#[test]
fn instances_are_children_and_skins_stand_at_rest() {
    let mut file = GltfFile::with_every_feature();
    file.json["nodes"][2]["translation"] = json!([0, 0, 4]);
    let nodes = level(&file).unwrap().nodes;
    assert_near(nodes[0].model.as_ref().unwrap().bounds().0, [0.0, 0.0, 2.0]);
    assert!(nodes[3].model.is_none());
    let instances = nodes[4..].iter().map(|node| (node.parent, node.world.translation));
    assert_eq!(Vec::from_iter(instances), [Vec3::ZERO, Vec3::X, Vec3::Y].map(|at| (Some(3), at)));
    assert!(nodes[4].model.is_some() && nodes[4].model == nodes[6].model);
}

#[test]
fn lights_are_read_and_checked() {
    let mut file = GltfFile::with_every_feature();
    let lights = "/extensions/KHR_lights_punctual/lights/0";
    *file.json.pointer_mut(lights).unwrap() =
        json!({"type": "spot", "intensity": 30, "range": 8, "spot": {"outerConeAngle": 0.5}});
    let light = level(&file).unwrap().nodes[2].light.unwrap();
    assert_eq!(light.kind, LevelLightKind::Spot { inner: 0.0, outer: 0.5 });
    assert_eq!((light.intensity, light.range), (30.0, Some(8.0)));
    file.json.pointer_mut(lights).unwrap()["intensity"] = json!(-1);
    assert_fails(level(&file), ModelErrorKind::Invalid, &["\"head\"", "lights[0]"]);
}

#[test]
fn a_cycle_names_a_node_that_is_on_it() {
    let mut file = GltfFile::triangle();
    file.push("nodes", json!({"name": "loop", "children": [0, 1]}));
    assert_fails(level(&file), ModelErrorKind::Invalid, &["level.glb", "\"loop\"", "cycle"]);
}
