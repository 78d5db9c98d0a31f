//! These tests check that humanoids are recognised, and that clips pass between skeletons that
//! differ.

use std::f32::consts::{FRAC_PI_2, PI};

use throng_presentation::glam::{Quat, Vec3, vec3};
use throng_presentation::{
    ClipBuilder, Color, Keys, Mesh, Model, ModelBuilder, ModelErrorKind, Placement,
};

use crate::fixture::{assert_fails, assert_near};
use crate::test_rig::{Stance, TestRig, skeleton_of};

const A_POSE: Stance =
    Stance { arms_down: 0.9, elbows_bent: 0.6, knees_bent: 0.0, chest_turned: 0.0 };
const CROUCH: Stance =
    Stance { arms_down: 1.3, elbows_bent: 1.2, knees_bent: 0.3, chest_turned: 0.4 };

fn turned(rotation: Quat) -> Placement {
    Placement::IDENTITY.with_rotation(rotation)
}

/// Returns rigs that each differ from the plain one in one way, and one that differs in all.
fn disguises() -> Vec<TestRig> {
    let plain = TestRig::default;
    let z_up = Quat::from_rotation_x(FRAC_PI_2);
    let named = [
        plain(),
        TestRig { odd_axes: true, ..plain() },
        TestRig { twist_bones: true, ..plain() },
        TestRig { control_feet: true, ..plain() },
        TestRig { centimetres: true, ..plain() },
        TestRig { bind: A_POSE, ..plain() },
        TestRig { rest: Some(CROUCH), ..plain() },
        TestRig { armature: turned(z_up), ..plain() },
        TestRig { armature: turned(Quat::from_rotation_y(PI)), ..plain() },
        TestRig { armature: turned(Quat::from_rotation_y(0.6)), ..plain() },
        TestRig { armature: Placement::at(3.0, -2.0, 1.0).with_scale(0.01), ..plain() },
        TestRig {
            armature: Placement { scale: vec3(-1.0, 1.0, 1.0), ..turned(Quat::IDENTITY) },
            ..plain()
        },
        TestRig {
            odd_axes: true,
            twist_bones: true,
            control_feet: true,
            centimetres: true,
            armature: Placement {
                scale: vec3(-0.3, 0.3, 0.3),
                ..turned(z_up * Quat::from_rotation_y(FRAC_PI_2))
            },
            bind: A_POSE,
            rest: Some(CROUCH),
            ..plain()
        },
    ];
    named.into_iter().flat_map(|rig| [TestRig { nameless: true, ..rig.clone() }, rig]).collect()
}

fn with_soldiers_clips(rig: &TestRig) -> Model {
    rig.model()
        .with_clips_from(&Model::soldier())
        .unwrap_or_else(|error| panic!("{rig:?}: {error}"))
}

/// Checks that every vertex is where the plain rig has one, in several poses of every clip.
#[track_caller]
fn assert_plays_as_the_plain_rig(rig: &TestRig, model: &Model, context: &TestRig) {
    let plain = with_soldiers_clips(&TestRig::default());
    for (clip, about) in plain.clips().enumerate() {
        for time in [0.1, 0.45, 0.95].map(|share| share * about.seconds()) {
            let wanted = TestRig::default().skin(&plain, clip, time);
            for vertex in rig.skin(model, clip, time) {
                let miss = wanted.iter().map(|it| it.distance(vertex)).fold(f32::MAX, f32::min);
                assert!(miss < 0.04, "{} is {miss} m out at {vertex}: {context:?}", about.name());
            }
        }
    }
}

#[test]
fn limbs_point_as_the_sources_do_and_keep_their_own_lengths() {
    let (soldier, model) = (Model::soldier(), with_soldiers_clips(&TestRig::default()));
    let limbs = [
        (["upperarm.r", "forearm.r"], ["RightArm", "RightForeArm"], 0.3),
        (["forearm.l", "wrist.l"], ["LeftForeArm", "LeftHand"], 0.26),
        (["thigh.l", "shin.l"], ["LeftUpLeg", "LeftLeg"], 0.45),
        (["shin.r", "foot.r"], ["RightLeg", "RightFoot"], 0.42),
    ];
    for clip in 0..soldier.clips().len() {
        let span = |model: &Model, names: [&str; 2]| {
            let [from, to] =
                names.map(|it| model.bone_position(model.bone_index(it).unwrap(), Some(clip), 0.3));
            to - from
        };
        for (theirs, ours, length) in limbs {
            assert!(
                span(&model, ours).distance(length * span(&soldier, theirs).normalize()) < 2e-3
            );
        }
    }
}

#[test]
fn feet_stay_on_the_ground_through_a_walk_and_leave_it_in_a_jump() {
    let model = with_soldiers_clips(&TestRig::default());
    let lowest = |clip: &str, time: f32| model.bounds_at(model.clip_index(clip).ok(), time).0.y;
    assert!((0..18).all(|step| lowest("Walk", 0.05 * step as f32).abs() < 0.04));
    assert!(lowest("Jump", 0.43) > 0.15);
}

#[test]
fn a_large_head_rests_on_the_ground_when_its_body_lies_down() {
    let plain = TestRig::default().model();
    let mut figure = skeleton_of(&plain);
    let skull = figure.bone("Skull", plain.bone_index("Head").ok(), 0.3 * Vec3::Y);
    figure.part("skull", skull, Mesh::cube(0.5), Color::WHITE);
    let figure = figure.build().unwrap().with_clips_from(&Model::soldier()).unwrap();
    let death = figure.clip_index("Death").unwrap();
    let height = figure.bone_position(skull, Some(death), 10.0).y;
    assert!((height - 0.25).abs() < 0.01, "its middle is {height} m up");
}

#[test]
fn a_clip_puts_the_skin_in_the_same_place_on_every_disguise_of_a_rig() {
    for rig in disguises() {
        assert_plays_as_the_plain_rig(&rig, &with_soldiers_clips(&rig), &rig);
    }
}

#[test]
fn every_disguise_of_a_rig_lends_the_same_clips() {
    let plain = TestRig::default();
    for rig in disguises() {
        // Two files of one skeleton keep their keys, so the target's bones are in other units.
        let target = TestRig { centimetres: !rig.centimetres, ..plain.clone() };
        let model = target.model().with_clips_from(&with_soldiers_clips(&rig)).unwrap();
        assert_plays_as_the_plain_rig(&target, &model, &rig);
    }
}

#[test]
fn a_file_with_only_a_skeleton_lends_its_clips() {
    let plain = TestRig::default();
    for nameless in [false, true] {
        let bare =
            TestRig { no_skin: true, odd_axes: true, bind: A_POSE, nameless, ..plain.clone() };
        let model = plain.model().with_clips_from(&with_soldiers_clips(&bare)).unwrap();
        assert_plays_as_the_plain_rig(&plain, &model, &bare);
    }
}

#[test]
fn one_set_of_names_and_lengths_with_other_axes_is_not_taken_for_one_skeleton() {
    let plain = TestRig::default();
    let rolled = TestRig { odd_axes: true, ..plain.clone() };
    let model = rolled.model().with_clips_from(&with_soldiers_clips(&plain)).unwrap();
    assert_plays_as_the_plain_rig(&rolled, &model, &rolled);
}

#[test]
fn fingers_follow_where_both_rigs_have_them() {
    let plain = TestRig::default().model();
    let mut source = skeleton_of(&plain);
    let curl = Keys::linear([(0.0, Quat::from_rotation_z(-FRAC_PI_2))]);
    source
        .clip(ClipBuilder::new("Curl").rotation(plain.bone_index("LeftHandIndex1").unwrap(), curl));
    let target = TestRig { nameless: true, odd_axes: true, ..TestRig::default() }.model();
    let target = target.with_clips_from(&source.build().unwrap()).unwrap();
    let at =
        |role| target.bone_position(target.humanoid().unwrap().bone(role).unwrap(), Some(0), 0.0);
    assert_near(at("leftIndexIntermediate") - at("leftIndexProximal"), [0.0, -0.04, 0.0]);
    assert_near(at("leftMiddleIntermediate") - at("leftMiddleProximal"), [0.04, 0.0, 0.0]);
}

#[test]
fn an_arms_twist_is_shared_by_the_elbow_and_the_wrist() {
    let plain = TestRig::default().model();
    let mut source = skeleton_of(&plain);
    let twist = Keys::linear([(0.0, Quat::from_rotation_x(FRAC_PI_2))]);
    source
        .clip(ClipBuilder::new("Twist").rotation(plain.bone_index("LeftForeArm").unwrap(), twist));
    let target = TestRig { odd_axes: true, ..TestRig::default() };
    let model = target.model().with_clips_from(&source.build().unwrap()).unwrap();
    let skin = target.skin(&model, 0, 0.0);
    let has = |wanted: Vec3| skin.iter().any(|vertex| vertex.distance(wanted) < 1e-3);
    assert!(has(vec3(0.74, 1.35, 0.0)), "the hand has turned a quarter");
    assert!(has(vec3(0.48, 1.45 - 0.0141, 0.0141)), "the forearm has turned an eighth");
}

#[test]
fn the_bone_map_can_be_read_and_corrected() {
    let soldier = Model::soldier();
    let humanoid = soldier.humanoid().unwrap();
    assert_eq!(humanoid.bone("leftHand"), soldier.bone_index("wrist.l").ok());
    assert_eq!((humanoid.bone("neck"), humanoid.forward()), (None, Vec3::Z));
    let corrected = soldier.with_humanoid_bones([("leftHand", "hand.l")]).unwrap();
    assert_eq!(corrected.humanoid().unwrap().bone("leftHand"), soldier.bone_index("hand.l").ok());
    let mistakes = [
        (("leftHnad", "hand.l"), "\"leftHand\""),
        (("leftHand", "hnad.l"), "\"hand.l\""),
        (("leftHand", "toe.r"), "toe.r"),
        (("head", "spine"), "spine"),
    ];
    for (pair, word) in mistakes {
        assert_fails(soldier.with_humanoid_bones([pair]), ModelErrorKind::Invalid, &[word]);
    }
}

/// Returns an animal on four legs whose bones are named as a person's are, with a clip that lifts
/// its head and carries it forwards.
fn quadruped(name: &str, prefix: &str, size: f32) -> Model {
    let mut animal = ModelBuilder::new(name);
    let mut bone =
        |name: &str, parent, at: Vec3| animal.bone(&format!("{prefix}{name}"), parent, size * at);
    let hips = bone("Hips", None, Vec3::Y);
    let spine = bone("Spine", Some(hips), Vec3::Z);
    let neck = bone("Neck", Some(spine), 0.2 * Vec3::Z);
    let head = bone("Head", Some(neck), 0.5 * Vec3::Z);
    for (side, x) in [("Left", 0.2), ("Right", -0.2)] {
        for (top, names) in [(spine, ["Arm", "ForeArm", "Hand"]), (hips, ["UpLeg", "Leg", "Foot"])]
        {
            let steps = names.into_iter().zip([x * Vec3::X, -0.5 * Vec3::Y, -0.5 * Vec3::Y]);
            steps.fold(top, |parent, (name, at)| bone(&format!("{side}{name}"), Some(parent), at));
        }
    }
    animal.part("head", head, Mesh::cube(0.2), Color::WHITE);
    let lift = Keys::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_x(-FRAC_PI_2))]);
    let step = Keys::linear([(0.0, size * Vec3::Y), (1.0, size * vec3(0.0, 1.0, 1.0))]);
    animal.clip(ClipBuilder::new("Look").rotation(neck, lift).translation(hips, step));
    animal.build().unwrap()
}

#[test]
fn a_quadruped_is_no_humanoid_whatever_its_bones_are_called() {
    let dog = quadruped("dog", "", 1.0);
    assert_fails(dog.humanoid(), ModelErrorKind::Invalid, &["dog", "four legs"]);
    let person = TestRig::default().model();
    assert_fails(
        dog.with_clips_from(&Model::soldier()),
        ModelErrorKind::Invalid,
        &["dog", "bone map"],
    );
    assert_fails(person.with_clips_from(&dog), ModelErrorKind::Invalid, &["dog", "bone map"]);
}

#[test]
fn an_error_names_the_bones_that_a_humanoid_lacks() {
    let mut stiff = ModelBuilder::new("stiff");
    let hips = stiff.bone("hips", None, Vec3::Y);
    for name in ["head", "arm-left", "arm-right", "leg-left", "leg-right"] {
        stiff.bone(name, Some(hips), Vec3::ONE);
    }
    let result = stiff.build().unwrap().with_clips_from(&Model::soldier());
    let missing = "leftLowerArm, leftLowerLeg, rightLowerArm, rightLowerLeg";
    assert_fails(result, ModelErrorKind::Invalid, &["stiff", missing]);
}

#[test]
fn a_creature_takes_clips_by_its_bones_names_or_by_a_map_and_keeps_its_size() {
    let dog = quadruped("dog", "", 1.0);
    let by_names = quadruped("horse", "", 2.0).with_clips_from(&dog).unwrap();
    let horse = quadruped("horse", "horse_", 2.0);
    assert_fails(
        horse.with_clips_from(&dog),
        ModelErrorKind::Invalid,
        &["\"Hips\", \"Neck\"", "horse"],
    );
    let map = ["Hips", "Neck"].map(|name| (name, format!("horse_{name}")));
    for horse in [by_names, horse.with_mapped_clips_from(&dog, map).unwrap()] {
        assert_near(horse.bone_position(3, Some(1), 1.0), [0.0, 3.0, 4.4]);
    }
    let result = horse.with_mapped_clips_from(&dog, [("Hips", "Hips")]);
    assert_fails(result, ModelErrorKind::Invalid, &["horse", "horse_Hips"]);
}

#[test]
fn a_scale_too_uneven_to_pose_through_is_an_error() {
    let armature = Placement { scale: vec3(1.0, 1.0, 12.0), ..Placement::IDENTITY };
    let result =
        TestRig { armature, ..TestRig::default() }.model().with_clips_from(&Model::soldier());
    assert_fails(result, ModelErrorKind::Invalid, &["rig.gltf", "uneven scale"]);
}

#[test]
fn any_humanoid_is_stood_on_the_origin_facing_forwards_with_its_clips() {
    for rig in disguises() {
        let model = with_soldiers_clips(&rig).standing(2.0).unwrap();
        let (min, max) = model.bounds();
        assert!(min.y.abs() < 0.01 && (max.y - 2.0).abs() < 0.01, "{min} to {max}: {rig:?}");
        let humanoid = model.humanoid().unwrap();
        let at = |role| model.bone_position(humanoid.bone(role).unwrap(), Some(0), 0.0);
        assert!(at("hips").with_y(0.0).length() < 0.1 && at("head").y > 1.6, "{rig:?}");
        assert!(at("leftToes").z > at("leftFoot").z + 0.1 && at("leftFoot").x > 0.0, "{rig:?}");
    }
}

#[test]
fn another_model_is_stood_up_on_its_own_axes_and_still_takes_its_own_skeletons_clips() {
    let dog = quadruped("dog", "", 1.0);
    let stood = dog.turned(Quat::from_rotation_y(PI)).unwrap().standing(0.4).unwrap();
    assert_near(stood.bounds().0, [-0.2, 0.0, -0.2]);
    let both = stood.with_clips_from(&dog).unwrap();
    assert_near(both.bone_position(3, Some(1), 1.0), both.bone_position(3, Some(0), 1.0).into());
    assert_near(both.bone_position(3, Some(0), 1.0), [0.0, 1.2, -1.0]);
    for height in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_fails(dog.standing(height), ModelErrorKind::Invalid, &["dog", "tall"]);
    }
}
