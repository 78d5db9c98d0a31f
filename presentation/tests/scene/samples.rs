//! These tests check animation and looks on real characters from the sample files.

use std::path::PathBuf;

use throng_presentation::glam::Vec3;
use throng_presentation::{Animator, Attachment, Color, Look, Mesh, Model, OneShot, Placement};

use crate::harness::{Harness, assert_at};

pub fn character(path: &str) -> Model {
    let samples =
        std::env::var_os("THRONG_SAMPLES").expect("THRONG_SAMPLES names the samples' folder");
    Model::load(PathBuf::from(samples).join("assets/characters").join(path)).unwrap()
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn a_mannequin_runs_and_strikes_at_once_with_clips_from_two_other_files() {
    let mut model = character("kaykit-split-anims/manny_med_mod.gltf");
    for clips in ["Med_MovementBasic", "Med_CombatMelee"] {
        model =
            model.with_clips_from(&character(&format!("kaykit-split-anims/{clips}.glb"))).unwrap();
    }
    let gait =
        Animator::blend("speed", [(1.0, "Rig_Medium|Walking_A"), (3.0, "Rig_Medium|Running_A")]);
    let chop = OneShot::new("Rig_Medium|Melee_1H_Attack_Chop").layered();
    let look = Look::new(model)
        .height(1.8)
        .animator(gait.match_speed().layer("spine").on_cue("attack", chop));
    let [mut striker, mut runner, mut chopper] = [(); 3].map(|()| Harness::showing(look.clone()));
    chopper.figure_mut().play_one_shot("Rig_Medium|Melee_1H_Attack_Chop").unwrap();
    let arm = |harness: &Harness| {
        let [hand, hips] = ["hand.r", "hips"].map(|bone| harness.figure().bone(bone).unwrap());
        hand.relative_to(&hips).translation
    };
    striker.set("speed", 2.0).cue("attack");
    runner.set("speed", 2.0);
    let forearm = |harness: &Harness| harness.bone("hand.r").distance(harness.bone("lowerarm.r"));
    let (length, mut apart, mut stride) = (forearm(&runner), 0_f32, 0_f32);
    for frame in 0..30 {
        let time = f64::from(frame) / 30.0;
        assert_at(striker.advance_to(time).bone("foot.l"), runner.advance_to(time).bone("foot.l"));
        assert!((forearm(&striker) / length - 1.0).abs() < 0.03);
        if frame >= 3 {
            assert_at(arm(&striker), arm(chopper.advance_to(time)));
        }
        apart = apart.max(striker.bone("hand.r").distance(runner.bone("hand.r")));
        stride = stride.max(runner.bone("foot.l").z - runner.bone("foot.r").z);
    }
    assert!(apart > 0.2 && stride > 0.2, "{apart} and {stride}");
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn a_knight_whose_armature_is_scaled_100_times_carries_a_ball_of_the_right_size() {
    let ball = Attachment::new(Model::shape(Mesh::sphere(0.2), Color::WHITE), "Palm.R").in_metres();
    let look = Look::new(character("quaternius-fbx2gltf/KnightCharacter.glb")).height(1.8);
    let look = look.attach(ball.offset(Placement::at(0.0, 0.5, 0.0))).hide(["Knight"]);
    let mut harness = Harness::showing(look.animator(Animator::clip("HumanArmature|Run")));
    for time in [0.0, 0.2, 0.5] {
        let palm = harness.advance_to(time).figure().bone("Palm.R").unwrap();
        assert!((0.4..1.6).contains(&palm.translation.y), "{palm:?}");
        let middle = palm.transform_point(0.5 * Vec3::Y);
        assert_eq!(
            [-0.25, -0.15, 0.15, 0.25].map(|x| harness.covers(middle.x + x, middle.y)),
            [false, true, true, false]
        );
    }
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn a_knight_with_hidden_parts_plays_its_clip_and_a_robots_morph_follows_a_parameter() {
    let spares =
        ["1H_Sword_Offhand", "2H_Sword", "Badge_Shield", "Rectangle_Shield", "Spike_Shield"];
    let knight = Look::new(character("kaykit-adventurers/Knight.glb")).hide(spares);
    let mut knight = Harness::showing(
        knight.tint_parts(["Knight_Cape"]).animator(Animator::clip("Idle").in_step()),
    );
    knight.advance_to(0.5).assert_plays(&[("Idle", 0.5, 1.0)]);

    let robot = Look::new(character("robot-expressive/RobotExpressive.glb"));
    let mut robot =
        Harness::showing(robot.animator(Animator::clip("Walking").morph("Angry", "rage")));
    assert_eq!(robot.set("rage", 0.75).advance_to(1.0).figure().morph("Angry"), Ok(0.75));
}
