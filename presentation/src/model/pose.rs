//! Poses a model on the CPU, by forward kinematics, morphing and linear blend skinning. This serves
//! bounds, picking and tools; crowds are posed on the GPU.

use glam::{Affine3A, Vec3};

use super::clip::Clip;
use super::data::ModelData;
use super::error::Fault;
use super::mesh::Primitive;
use crate::placement::Placement;

/// A model at one instant of one clip, or at rest.
pub(crate) struct CpuPose {
    /// The joint palette: for each joint, the matrix from a vertex to model space.
    joints: Vec<Affine3A>,
    morphs: Vec<f32>,
}

impl CpuPose {
    pub fn new(model: &ModelData, clip: Option<&Clip>, time: f32) -> Self {
        let morphs = (0..).zip(&model.morphs).map(|(index, morph)| {
            clip.map_or(morph.rest, |clip| clip.morph(index, morph.rest, time))
        });
        Self::of_bones(model, &model.bone_matrices(clip, time), morphs.collect())
    }

    /// Makes a pose from each bone's matrix in model space, and each morph's weight.
    pub fn of_bones(model: &ModelData, bones: &[Affine3A], morphs: Vec<f32>) -> Self {
        let joints =
            model.joints.iter().map(|joint| bones[joint.bone as usize] * joint.inverse_bind);
        Self { joints: joints.collect(), morphs }
    }

    /// Morphs and skins one vertex, and returns its position in model space.
    pub fn vertex(&self, primitive: &Primitive, vertex: usize) -> Vec3 {
        let mut local = primitive.positions[vertex];
        for target in &primitive.targets {
            local += self.morphs[target.morph as usize] * target.positions[vertex];
        }
        let mut position = Vec3::ZERO;
        for set in &primitive.influences {
            for (&joint, &weight) in set[vertex].joints.iter().zip(&set[vertex].weights) {
                if weight != 0.0 {
                    position += weight * self.joints[joint as usize].transform_point3(local);
                }
            }
        }
        position
    }

    /// Returns the box around every vertex that is drawn. It is not finite if a vertex is not.
    pub fn bounds(&self, model: &ModelData) -> (Vec3, Vec3) {
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for primitive in &model.primitives {
            let mut seen = vec![false; primitive.positions.len()];
            for &index in &primitive.indices {
                if !std::mem::replace(&mut seen[index as usize], true) {
                    let position = self.vertex(primitive, index as usize);
                    if !position.is_finite() {
                        return (Vec3::NAN, Vec3::NAN);
                    }
                    (min, max) = (min.min(position), max.max(position));
                }
            }
        }
        if min.x > max.x { (Vec3::ZERO, Vec3::ZERO) } else { (min, max) }
    }
}

impl ModelData {
    /// Replaces `matrices` with one for each bone, from its space to model space. `local` is given
    /// a bone's index and rest placement, and returns its placement relative to its parent.
    ///
    /// This is forward kinematics in one pass, which works because parents come before children.
    pub fn compose_skeleton(
        &self,
        matrices: &mut Vec<Affine3A>,
        local: impl Fn(u32, Placement) -> Placement,
    ) {
        matrices.clear();
        for (index, bone) in (0..).zip(&self.bones) {
            let local = local(index, bone.rest).to_affine();
            matrices.push(bone.parent.map_or(local, |parent| matrices[parent as usize] * local));
        }
    }

    /// Returns the matrix from each bone's space to model space, at a time in a clip or at rest.
    pub fn bone_matrices(&self, clip: Option<&Clip>, time: f32) -> Vec<Affine3A> {
        let mut matrices = Vec::with_capacity(self.bones.len());
        self.compose_skeleton(&mut matrices, |bone, rest| {
            clip.map_or(rest, |clip| clip.bone(bone, rest, time))
        });
        matrices
    }

    /// Sets the rest bounds. Finite numbers can still multiply to infinity, which is refused here.
    pub fn with_rest_bounds(mut self) -> Result<Self, Fault> {
        let pose = CpuPose::new(&self, None, 0.0);
        (self.min, self.max) = pose.bounds(&self);
        let finite = (self.max - self.min).is_finite()
            && pose.joints.iter().all(Affine3A::is_finite)
            && self.bone_matrices(None, 0.0).iter().all(Affine3A::is_finite);
        if !finite {
            return Err(Fault::invalid(
                "the rest pose is too large to compute; check the scales and positions",
            ));
        }
        Ok(self)
    }
}
