//! These tests check that feet stand on slopes and steps.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{Animator, Feet, Footing, Look, Model, Placement, Scene, Terrain};

use crate::harness::{Harness, assert_at};
use crate::samples::character;

fn slope(degrees: f32) -> Terrain {
    let rise = degrees.to_radians().tan();
    Terrain::from_fn("slope", [20.0, 20.0], 1.0, |x, _| 3.0 + rise * x).unwrap()
}

fn standing_on(terrain: Terrain, look: Look, placement: Placement) -> Harness {
    let mut harness = Harness::showing(look);
    harness.scene.set_terrain(terrain).unwrap();
    harness.figure_mut().set_placement(placement);
    harness
}

/// Returns the most by which a bone's distance from a 25° slope differs from its height above level
/// ground, over a clip and for every heading.
fn worst_gap(look: &Look, clip: &str, feet: Option<Feet>, bones: &[&str]) -> f32 {
    let animator = Animator::clip(clip).in_step();
    let mut level = Harness::showing(look.clone().animator(animator.clone()));
    let look = look.clone().animator(feet.into_iter().fold(animator, Animator::plant_feet));
    let (terrain, mut worst) = (slope(25.0), 0.0f32);
    let mut sloped = standing_on(terrain.clone(), look, Placement::IDENTITY);
    for step in 0..240 {
        let turn = Quat::from_rotation_y((step / 30) as f32 * 0.8);
        sloped.figure_mut().set_placement(Placement::IDENTITY.with_rotation(turn));
        let time = f64::from(step) * 0.037;
        for bone in bones {
            let (height, at) =
                (level.advance_to(time).bone(bone).y, sloped.advance_to(time).bone(bone));
            let distance = (at.y - terrain.height(at.x, at.z)) * terrain.normal(at.x, at.z).y;
            worst = worst.max((distance - height).abs());
        }
    }
    worst
}

#[test]
fn feet_keep_their_height_above_a_slope_of_25_degrees() {
    let bones = ["foot.l", "foot.r", "toe.l", "toe.r"];
    let soldier = Look::new(Model::archer()).footing(Footing::Stand);
    let looks = [
        soldier.clone().height(1.2).scale([1.1, 1.0, 1.1]),
        soldier.clone().footing(Footing::Tilt),
    ];
    for look in looks.iter().chain([&soldier]) {
        for clip in ["Idle", "Walk", "Run", "WalkLeft"] {
            let gap = worst_gap(look, clip, Some(Feet::humanoid()), &bones);
            assert!(gap < 0.015, "a foot is {gap} m off in {clip}");
        }
    }
    assert!(worst_gap(&soldier, "Walk", None, &bones) > 0.15);
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn the_feet_of_real_characters_keep_their_height_above_a_slope() {
    let mut tried = 0;
    let rigs = std::path::PathBuf::from(std::env::var_os("THRONG_SAMPLES").unwrap()).join("rigs");
    let files =
        std::fs::read_dir(rigs).unwrap().filter_map(|file| Model::load(file.unwrap().path()).ok());
    for model in files.chain([character("kaykit-adventurers/Knight.glb")]) {
        let Ok(humanoid) = model.humanoid() else { continue };
        let Ok(model) = model.standing(1.8).and_then(|it| it.with_clips_from(&Model::soldier()))
        else {
            continue;
        };
        let names: Vec<String> = model.bones().map(|bone| bone.name().to_owned()).collect();
        let feet =
            ["leftFoot", "rightFoot"].map(|role| names[humanoid.bone(role).unwrap()].as_str());
        let look = Look::new(model.clone()).footing(Footing::Stand);
        let gap = worst_gap(&look, "Walk", Some(Feet::humanoid()), &feet);
        assert!(gap < 0.03, "a foot of {} is {gap} m off", model.name());
        tried += 1;
    }
    assert!(tried >= 5, "only {tried} models were tried");
}

fn planting() -> Look {
    Look::new(Model::soldier())
        .footing(Footing::Stand)
        .animator(Animator::clip("Idle").in_step().plant_feet(Feet::humanoid()))
}

fn plain() -> Harness {
    Harness::showing(Look::new(Model::soldier()).animator(Animator::clip("Idle").in_step()))
}

#[test]
fn one_foot_stands_level_on_a_step_and_the_bones_keep_their_lengths() {
    let stairs =
        Terrain::from_fn("stairs", [2.0, 2.0], 0.01, |x, _| if x > 0.05 { 0.25 } else { 0.0 });
    let (harness, level) = (standing_on(stairs.unwrap(), planting(), Placement::IDENTITY), plain());
    for (bone, height) in [("foot.l", 0.25), ("toe.l", 0.25), ("foot.r", 0.0), ("toe.r", 0.0)] {
        assert_at(harness.bone(bone), level.bone(bone) + height * Vec3::Y);
    }
    for [upper, lower] in [["thigh.l", "shin.l"], ["shin.l", "foot.l"]] {
        assert!((harness.bone(upper).distance(harness.bone(lower)) - 0.385).abs() < 1e-4);
    }
    assert!(harness.bone("shin.l").z > level.bone("shin.l").z + 0.1, "the knee bends forwards");
}

#[test]
fn level_ground_no_terrain_and_a_jump_all_leave_the_clip_alone() {
    let level = plain();
    let cases = [
        (standing_on(slope(0.0), planting(), Placement::IDENTITY), 3.0),
        (Harness::showing(planting()), 0.0),
        (standing_on(slope(25.0), planting(), Placement::at(0.0, 1.0, 0.0)), 4.0),
    ];
    for (harness, height) in cases {
        for bone in ["head", "shin.l", "toe.l", "toe.r"] {
            assert_at(harness.bone(bone), level.bone(bone) + height * Vec3::Y);
        }
    }
}

#[test]
fn wrong_legs_are_refused_with_what_is_wrong() {
    let left = ["thigh.l", "shin.l", "foot.l"];
    for (model, feet, wanted) in [
        (Model::soldier(), Feet::legs([["thigh.l", "shin.l", "fot.l"]]), "\"fot.l\""),
        (Model::soldier(), Feet::legs([["shin.l", "thigh.l", "foot.l"]]), "must lie below"),
        (Model::soldier(), Feet::legs([["thigh.l", "foot.l", "shin.l"]]), "must lie below"),
        (Model::soldier(), Feet::legs([left; 2]), "in two legs"),
        (Model::soldier(), Feet::legs([left; 5]), "from 1 to 4 legs"),
        (Model::sword(), Feet::humanoid(), "Feet::legs"),
    ] {
        let look = Look::new(model).animator(Animator::at_rest().plant_feet(feet));
        let error = Scene::new().register(look).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn the_body_never_jumps_by_a_riser_on_stairs() {
    let stairs = Terrain::from_fn("stairs", [3.0, 9.0], 0.02, |_, z| 0.17 * (z / 0.3).floor());
    let walk = Animator::clip("Walk").plant_feet(Feet::humanoid());
    let look = Look::new(Model::soldier()).footing(Footing::Stand).animator(walk);
    for heading in [0.0, 0.4, std::f32::consts::PI] {
        let mut harness = standing_on(stairs.clone().unwrap(), look.clone(), Placement::IDENTITY);
        let turn = Quat::from_rotation_y(heading);
        let heights = (0..120).map(|frame| {
            let time = frame as f32 / 60.0;
            let at = Placement::from(turn * Vec3::Z * 1.5 * time).with_rotation(turn);
            harness.figure_mut().set_placement(at);
            harness.advance_to(time.into()).bone("head").y
        });
        let heights: Vec<f32> = heights.collect();
        let jump = heights.windows(2).map(|it| (it[1] - it[0]).abs()).fold(0.0, f32::max);
        assert!(jump < 0.09, "the head moves {jump} m in one frame, and a riser is 0.17 m");
    }
}
