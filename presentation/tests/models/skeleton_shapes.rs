//! These tests check that the joints of a skeleton whose names say nothing are found among its twist
//! bones and controls.

use throng_presentation::glam::{Vec3, vec3};
use throng_presentation::{Model, ModelBuilder};

/// The left side's joints, each with its role. The elbow and the knee are bent a little.
type Limb = [(&'static str, Vec3); 3];

const ARM: Limb = [
    ("leftUpperArm", vec3(0.18, 1.45, 0.0)),
    ("leftLowerArm", vec3(0.43, 1.45, -0.01)),
    ("leftHand", vec3(0.65, 1.45, 0.0)),
];
const LEG: Limb = [
    ("leftUpperLeg", vec3(0.1, 0.95, 0.0)),
    ("leftLowerLeg", vec3(0.1, 0.5, 0.02)),
    ("leftFoot", vec3(0.1, 0.08, 0.0)),
];

/// Builds a skeleton from the places of its bones in model space.
struct Bones {
    builder: ModelBuilder,
    places: Vec<Vec3>,
}

impl Bones {
    fn add(&mut self, parent: Option<usize>, place: Vec3) -> usize {
        let offset = place - parent.map_or(Vec3::ZERO, |parent| self.places[parent]);
        self.places.push(place);
        self.builder.bone(&format!("b{}", self.places.len()), parent, offset)
    }

    /// Adds the twist bones that cut the way from a joint to `end` into pieces, and returns the last.
    fn twists(&mut self, joint: usize, end: Vec3, pieces: u8) -> usize {
        let start = self.places[joint];
        (1..pieces).fold(joint, |parent, piece| {
            self.add(Some(parent), start.lerp(end, f32::from(piece) / f32::from(pieces)))
        })
    }
}

/// Returns a figure whose arms and legs have each bone cut into `pieces`.
fn figure(arm: Limb, pieces: u8, control_feet: bool) -> Model {
    let mut bones = Bones { builder: ModelBuilder::new("figure"), places: Vec::new() };
    let root = bones.add(None, Vec3::ZERO);
    let hips = bones.add(Some(root), Vec3::Y);
    let chest = bones.add(Some(hips), 1.3 * Vec3::Y);
    bones.add(Some(chest), 1.6 * Vec3::Y);
    for mirror in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
        let collar = bones.add(Some(chest), mirror * vec3(0.04, 1.42, 0.0));
        for (top, limb) in [(collar, arm), (hips, LEG)] {
            let [first, middle, end] = limb.map(|joint| mirror * joint.1);
            let upper = bones.add(Some(top), first);
            let above = bones.twists(upper, middle, pieces);
            let lower = bones.add(Some(above), middle);
            let above = bones.twists(lower, end, pieces);
            let last = bones.add(Some(if control_feet && top == hips { root } else { above }), end);
            let tip = if top == hips { vec3(0.0, -0.05, 0.13) } else { vec3(0.08, -0.01, 0.0) };
            bones.add(Some(last), end + mirror * tip);
        }
    }
    bones.builder.build().unwrap()
}

#[track_caller]
fn assert_finds_the_joints(arm: Limb, pieces: u8, control_feet: bool) {
    let figure = figure(arm, pieces, control_feet);
    let humanoid = figure.humanoid().unwrap();
    for (role, place) in arm.into_iter().chain(LEG) {
        let found = figure.bone_position(humanoid.bone(role).expect(role), None, 0.0);
        assert!(found.distance(place) < 1e-4, "{role} is at {found} with {pieces} pieces");
    }
}

#[test]
fn twist_bones_in_a_limbs_chain_are_not_taken_for_its_joints() {
    for pieces in 1..=3 {
        assert_finds_the_joints(ARM, pieces, false);
    }
}

#[test]
fn a_foot_on_a_control_is_found_beyond_the_twist_bones_of_its_leg() {
    for pieces in 1..=2 {
        assert_finds_the_joints(ARM, pieces, true);
    }
}

#[test]
fn a_short_upper_arm_is_not_taken_for_a_second_collar_bone() {
    let mut arm = ARM;
    arm[1].1.x = 0.32;
    assert_finds_the_joints(arm, 1, false);
}
