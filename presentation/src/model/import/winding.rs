//! Keeps the front faces of a mesh in front when its joints mirror it in the rest pose.

use glam::Affine3A;

use crate::model::data::ModelData;
use crate::model::mesh::Primitive;

/// Records which of a model's bones are mirrored at rest.
pub(crate) struct MirroredBones(Vec<bool>);

impl MirroredBones {
    /// `model` must have all its bones already.
    pub fn of(model: &ModelData) -> Self {
        Self(model.bone_matrices(None, 0.0).iter().map(mirrors).collect())
    }

    pub fn joint_mirrors(&self, model: &ModelData, joint: u16) -> bool {
        let joint = model.joints[usize::from(joint)];
        self.0[joint.bone as usize] != mirrors(&joint.inverse_bind)
    }

    /// Reverses a primitive's winding if most of its vertices follow a joint that mirrors them.
    pub fn correct_winding(&self, model: &ModelData, primitive: &mut Primitive) {
        let heaviest = primitive.influences.iter().take(1).flatten().map(|set| set.joints[0]);
        let mirrored = heaviest.filter(|&joint| self.joint_mirrors(model, joint)).count();
        if 2 * mirrored > primitive.positions.len() {
            primitive.mirror_winding();
        }
    }
}

fn mirrors(matrix: &Affine3A) -> bool {
    matrix.matrix3.as_dmat3().determinant() < 0.0
}
