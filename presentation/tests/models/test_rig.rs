//! Writes one humanoid as glTF in many disguises: under other names, axes, units and poses. Every
//! disguise has the same skin, so a clip should put that skin in the same place on all of them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use throng_presentation::glam::{Affine3A, EulerRot, Mat4, Quat, Vec3, vec3};
use throng_presentation::{Model, ModelBuilder, Placement};

/// Each joint has a name, its parent's name and its place in a T-pose. A `%` stands for the side.
const JOINTS: [(&str, &str, [f32; 3]); 22] = [
    ("Hips", "", [0.0, 1.0, 0.0]),
    ("Spine", "Hips", [0.0, 1.1, 0.0]),
    ("Spine1", "Spine", [0.0, 1.3, 0.0]),
    ("Neck", "Spine1", [0.0, 1.52, 0.0]),
    ("Head", "Neck", [0.0, 1.62, 0.0]),
    ("%Shoulder", "Spine1", [0.04, 1.45, 0.0]),
    ("%Arm", "%Shoulder", [0.18, 1.45, 0.0]),
    ("%ArmTwist", "%Arm", [0.33, 1.45, 0.0]),
    ("%ForeArm", "%ArmTwist", [0.48, 1.45, 0.0]),
    ("%ForeArmTwist", "%ForeArm", [0.61, 1.45, 0.0]),
    ("%Hand", "%ForeArmTwist", [0.74, 1.45, 0.0]),
    ("%HandThumb1", "%Hand", [0.76, 1.44, 0.03]),
    ("%HandThumb2", "%HandThumb1", [0.79, 1.43, 0.06]),
    ("%HandIndex1", "%Hand", [0.83, 1.45, 0.02]),
    ("%HandIndex2", "%HandIndex1", [0.87, 1.45, 0.02]),
    ("%HandMiddle1", "%Hand", [0.83, 1.45, -0.005]),
    ("%HandMiddle2", "%HandMiddle1", [0.87, 1.45, -0.005]),
    ("%UpLeg", "Hips", [0.1, 0.95, 0.0]),
    ("%Leg", "%UpLeg", [0.1, 0.5, 0.0]),
    ("%Foot", "%Leg", [0.1, 0.08, 0.0]),
    ("%ToeBase", "%Foot", [0.1, 0.03, 0.13]),
    ("%Heel", "", [0.1, 0.0, -0.05]),
];

/// A pose, as angles in radians from the T-pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance {
    pub arms_down: f32,
    pub elbows_bent: f32,
    pub knees_bent: f32,
    pub chest_turned: f32,
}

#[derive(Clone, Debug, Default)]
pub struct TestRig {
    /// Bones are called `bone_N`.
    pub nameless: bool,
    /// Each bone has axes of its own.
    pub odd_axes: bool,
    pub twist_bones: bool,
    /// The feet hang from controls, and not from the shins.
    pub control_feet: bool,
    pub no_skin: bool,
    /// The bones and the mesh are in centimetres.
    pub centimetres: bool,
    pub armature: Placement,
    pub bind: Stance,
    /// The rest pose, if it is not the bind pose.
    pub rest: Option<Stance>,
}

struct Joint {
    name: String,
    /// The joint that this one follows in a pose, and the one that is its parent in the file.
    leader: Option<usize>,
    parent: Option<usize>,
    at: Vec3,
}

impl TestRig {
    fn joints(&self) -> Vec<Joint> {
        let mut joints: Vec<Joint> = Vec::new();
        let find = |joints: &[Joint], name: &str| joints.iter().position(|it| it.name == name);
        for (side, sign) in [("", 0.0), ("Left", 1.0), ("Right", -1.0)] {
            let ours = JOINTS.iter().filter(|it| it.0.contains('%') != side.is_empty());
            // Controls come first, since a parent must.
            let (controls, others): (Vec<_>, Vec<_>) = ours.partition(|it| it.0 == "%Heel");
            for &(name, parent, [x, y, z]) in controls.into_iter().chain(others) {
                if name.ends_with("Twist") && !self.twist_bones
                    || name == "%Heel" && !self.control_feet
                {
                    continue;
                }
                let parent = parent.replace('%', side);
                let leader =
                    find(&joints, &parent).or(find(&joints, parent.trim_end_matches("Twist")));
                let control = find(&joints, &format!("{side}Heel")).filter(|_| name == "%Foot");
                let (name, at) = (name.replace('%', side), vec3(sign * x, y, z));
                joints.push(Joint { name, leader, parent: control.or(leader), at });
            }
        }
        joints
    }

    fn unit(&self) -> f32 {
        if self.centimetres { 100.0 } else { 1.0 }
    }

    /// Returns, for each joint, the matrix that takes its skin from the T-pose to a stance.
    fn deformations(&self, joints: &[Joint], stance: Stance) -> Vec<Affine3A> {
        let mut matrices: Vec<Affine3A> = Vec::new();
        for joint in joints {
            let sign = joint.at.x.signum();
            let turn = match joint.name.trim_start_matches("Left").trim_start_matches("Right") {
                "Arm" => Quat::from_rotation_z(-sign * stance.arms_down),
                "ForeArm" => Quat::from_rotation_y(-sign * stance.elbows_bent),
                "UpLeg" | "Foot" => Quat::from_rotation_x(-0.5 * stance.knees_bent),
                "Leg" => Quat::from_rotation_x(stance.knees_bent),
                "Spine1" => Quat::from_rotation_y(stance.chest_turned),
                _ => Quat::IDENTITY,
            };
            let at = self.unit() * joint.at;
            let own = Affine3A::from_rotation_translation(turn, at - turn * at);
            matrices.push(joint.leader.map_or(own, |leader| matrices[leader] * own));
        }
        matrices
    }

    fn bone_matrices(&self, joints: &[Joint], stance: Stance) -> Vec<Affine3A> {
        let deformations = self.deformations(joints, stance).into_iter().zip(joints).enumerate();
        let bone = |(index, (deformation, joint)): (usize, (Affine3A, &Joint))| {
            let seed = if self.odd_axes { index as f32 + 1.0 } else { 0.0 };
            let axes = Quat::from_euler(EulerRot::XYZ, 1.3 * seed, 2.1 * seed, 0.7 * seed);
            deformation * Affine3A::from_rotation_translation(axes, self.unit() * joint.at)
        };
        deformations.map(bone).collect()
    }

    pub fn model(&self) -> Model {
        let joints = self.joints();
        let rest = self.bone_matrices(&joints, self.rest.unwrap_or(self.bind));
        let children =
            |parent| Vec::from_iter((0..joints.len()).filter(|&it| joints[it].parent == parent));
        let mut nodes = Vec::new();
        for (index, joint) in joints.iter().enumerate() {
            let local = joint.parent.map_or(rest[index], |it| rest[it].inverse() * rest[index]);
            let name = if self.nameless { format!("bone_{index}") } else { joint.name.clone() };
            let matrix = Mat4::from(local).to_cols_array();
            nodes.push(json!({"name": name, "matrix": matrix, "children": children(Some(index))}));
        }
        let Placement { translation, rotation, scale } = self.armature;
        nodes.push(json!({
            "name": "Armature", "children": children(None), "translation": translation.to_array(),
            "rotation": rotation.to_array(), "scale": scale.to_array(),
        }));
        let mut file = json!({"asset": {"version": "2.0"}, "nodes": nodes});
        if !self.no_skin {
            self.add_skin(&mut file, &joints);
        }
        Model::from_bytes("rig.gltf", file.to_string().as_bytes()).unwrap()
    }

    /// Gives each joint a triangle that sticks out to the front, which shows how it is rolled.
    fn add_skin(&self, file: &mut serde_json::Value, joints: &[Joint]) {
        let (mut positions, mut indices, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for (index, deformation) in self.deformations(joints, self.bind).into_iter().enumerate() {
            let Joint { name, at, .. } = &joints[index];
            let drop = at.y.min(0.08);
            let corners = match name {
                name if name.ends_with("Heel") => continue,
                // A forearm's skin lies near its axis, since twist bones change how it is rolled.
                name if name.ends_with("Twist") => [Vec3::ZERO; 3],
                name if name.ends_with("ForeArm") => [Vec3::ZERO, 0.02 * Vec3::Y, 0.02 * Vec3::Z],
                _ => [vec3(0.0, 0.0, 0.1), vec3(0.0, -drop, -0.03), vec3(0.0, 0.06, 0.0)],
            };
            for _ in 0..if name == "Head" { 3 } else { 1 } {
                for corner in corners {
                    positions.extend(
                        deformation.transform_point3(self.unit() * (at + corner)).to_array(),
                    );
                    indices.extend([index as u8, 0, 0, 0]);
                    weights.extend([1.0_f32, 0.0, 0.0, 0.0]);
                }
            }
        }
        let bind = self.bone_matrices(joints, self.bind).into_iter();
        let inverses: Vec<f32> =
            bind.flat_map(|it| Mat4::from(it.inverse()).to_cols_array()).collect();
        let bytes = |floats: &[f32]| Vec::from_iter(floats.iter().flat_map(|it| it.to_le_bytes()));
        let count = positions.len() / 3;
        let arrays = [
            (bytes(&positions), 5126, "VEC3", count),
            (indices, 5121, "VEC4", count),
            (bytes(&weights), 5126, "VEC4", count),
            (bytes(&inverses), 5126, "MAT4", joints.len()),
        ];
        let (mut buffers, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (data, component, kind, count)) in arrays.into_iter().enumerate() {
            let uri =
                format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&data));
            buffers.push(json!({"uri": uri, "byteLength": data.len()}));
            views.push(json!({"buffer": index, "byteLength": data.len()}));
            accessors.push(json!({"bufferView": index, "componentType": component, "type": kind, "count": count}));
        }
        (file["buffers"], file["bufferViews"], file["accessors"]) =
            (json!(buffers), json!(views), json!(accessors));
        file["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}]);
        file["skins"] =
            json!([{"joints": Vec::from_iter(0..joints.len()), "inverseBindMatrices": 3}]);
        file["nodes"].as_array_mut().unwrap().push(json!({"name": "skin", "mesh": 0, "skin": 0}));
    }

    /// Returns the skin's vertices in a pose, in metres, as if the armature were not moved.
    pub fn skin(&self, model: &Model, clip: usize, time: f32) -> Vec<Vec3> {
        let back = self.armature.to_affine().inverse();
        // The mirror image of the skin is the skin with its sides swapped.
        let mirror = vec3(back.matrix3.determinant().signum(), 1.0, 1.0);
        let triangles = model.triangles_at(Some(clip), time).into_iter();
        let vertices = triangles.filter(|it| it[0] != it[1]).flatten();
        vertices.map(|vertex| mirror * back.transform_point3(vertex) / self.unit()).collect()
    }
}

/// Starts a model that has another's bones, and nothing else.
pub fn skeleton_of(model: &Model) -> ModelBuilder {
    let mut builder = ModelBuilder::new("skeleton");
    for bone in model.bones() {
        builder.bone(bone.name(), bone.parent(), bone.rest());
    }
    builder
}
