//! Answers questions about a model's skeleton: which bone is below which, what skin each one
//! carries, and where each was when the skin was bound.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::data::ModelData;

/// A larger mesh is thinned to about this many vertices, which is plenty to judge its shape by.
const MOST_POINTS: usize = 60_000;
/// A mesh on fewer bones than this says nothing about which bones make up a body.
const FEWEST_BODY_BONES: usize = 8;

pub(crate) struct Skeleton<'a> {
    pub model: &'a ModelData,
    /// Each bone's matrix in model space, at rest.
    pub rest: Vec<Affine3A>,
    pub children: Vec<Vec<usize>>,
    /// The vertices that follow each bone more than any other, in that bone's space.
    pub points: Vec<Vec<Vec3>>,
    /// The number of points on each bone and on all below it.
    pub carried: Vec<usize>,
    /// Whether a skinned vertex has any weight on each bone.
    pub deforms: Vec<bool>,
    /// Whether the mesh is spread over enough bones to tell the body's from the controls.
    pub has_body: bool,
    has_skin: bool,
    /// The bones in depth-first order, in which every subtree is one range.
    order: Vec<usize>,
    subtrees: Vec<std::ops::Range<usize>>,
}

impl<'a> Skeleton<'a> {
    pub fn of(model: &'a ModelData) -> Self {
        let count = model.bones.len();
        let parent = |bone: usize| model.bones[bone].parent.map(|parent| parent as usize);
        let (points, deforms) = sort_vertices(model);
        let (mut children, mut sizes) = (vec![Vec::new(); count], vec![1; count]);
        let mut carried: Vec<usize> = points.iter().map(Vec::len).collect();
        for bone in (0..count).rev() {
            if let Some(parent) = parent(bone) {
                sizes[parent] += sizes[bone];
                carried[parent] += carried[bone];
            }
        }
        let (mut order, mut subtrees) = (vec![0; count], Vec::with_capacity(count));
        let (mut next_below, mut next_root) = (vec![0; count], 0);
        for bone in 0..count {
            let next = parent(bone).map_or(&mut next_root, |parent| &mut next_below[parent]);
            let start = std::mem::replace(next, *next + sizes[bone]);
            (order[start], next_below[bone]) = (bone, start + 1);
            subtrees.push(start..start + sizes[bone]);
            parent(bone).into_iter().for_each(|parent| children[parent].push(bone));
        }
        Self {
            model,
            rest: model.bone_matrices(None, 0.0),
            has_body: points.iter().filter(|it| !it.is_empty()).count() >= FEWEST_BODY_BONES,
            has_skin: deforms.contains(&true),
            children,
            points,
            carried,
            deforms,
            order,
            subtrees,
        }
    }

    pub fn bones(&self) -> std::ops::Range<usize> {
        0..self.rest.len()
    }

    pub fn name(&self, bone: usize) -> &'a str {
        &self.model.bones[bone].name
    }

    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.model.bones[bone].parent.map(|parent| parent as usize)
    }

    /// Returns a bone and then its ancestors, upwards.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.parent(bone))
    }

    /// Returns a bone and all below it, depth first.
    pub fn subtree(&self, bone: usize) -> &[usize] {
        &self.order[self.subtrees[bone].clone()]
    }

    /// Says whether `bone` is `top` or lies below it.
    pub fn contains(&self, top: usize, bone: usize) -> bool {
        self.subtrees[top].contains(&self.subtrees[bone].start)
    }

    /// Returns the lowest bone that contains all of `bones`.
    pub fn common_ancestor(&self, bones: &[usize]) -> Option<usize> {
        self.lineage(*bones.first()?).find(|&top| bones.iter().all(|&it| self.contains(top, it)))
    }

    /// Says whether a node only holds a rigid mesh on a bone, as a helmet's node does.
    pub fn is_rigid_mesh(&self, bone: usize) -> bool {
        let on_bare_bone = self.parent(bone).is_some_and(|parent| self.points[parent].is_empty());
        self.children[bone].is_empty()
            && !self.deforms[bone]
            && !self.points[bone].is_empty()
            && (self.has_skin || on_bare_bone)
    }

    /// Says whether a bone can be part of the body: it is no mesh, control or end marker.
    pub fn is_body_bone(&self, bone: usize) -> bool {
        !self.is_rigid_mesh(bone)
            && (!self.has_body || self.carried[bone] > 0 || self.deforms[bone])
    }

    pub fn body_children(&self, bone: usize) -> impl Iterator<Item = usize> {
        self.children[bone].iter().copied().filter(|&child| self.is_body_bone(child))
    }

    /// Returns the points of a bone and of all below it, in a pose.
    pub fn points_below(&self, top: usize, pose: &[Affine3A]) -> Vec<Vec3> {
        self.subtree(top).iter().flat_map(|&bone| self.points_on(bone, pose)).collect()
    }

    pub fn points_on(&self, bone: usize, pose: &[Affine3A]) -> impl Iterator<Item = Vec3> {
        self.points[bone].iter().map(move |&point| pose[bone].transform_point3(point))
    }

    /// Returns each bone's matrix when the skin was bound, if there is a skin. The pose is in the
    /// mesh's own space, whose axes and unit may differ from the model's.
    pub fn bind_pose(&self) -> Option<Vec<Affine3A>> {
        let mut bound = vec![None; self.rest.len()];
        for joint in self.model.joints.iter().rev() {
            let matrix = joint.inverse_bind.inverse();
            if joint.inverse_bind != Affine3A::IDENTITY && matrix.is_finite() {
                bound[joint.bone as usize] = Some(matrix);
            }
        }
        let (first, matrix) = self.bones().find_map(|bone| Some((bone, bound[bone]?)))?;
        // An armature that was mirrored after binding has its left where the mesh has its right.
        let hand = handedness(&matrix.matrix3) * handedness(&self.rest[first].matrix3);
        let mirror = Affine3A::from_scale(Vec3::new(hand, 1.0, 1.0));
        let mut pose: Vec<Affine3A> = Vec::with_capacity(bound.len());
        for bone in self.bones() {
            let local = self.model.bones[bone].rest.to_affine();
            let unbound = self.parent(bone).map_or(local, |parent| pose[parent] * local);
            pose.push(bound[bone].map_or(unbound, |matrix| mirror * matrix));
        }
        Some(pose)
    }
}

/// Gives each vertex to the bone with most weight on it, and marks the bones that deform a skin.
fn sort_vertices(model: &ModelData) -> (Vec<Vec<Vec3>>, Vec<bool>) {
    let mut points = vec![Vec::new(); model.bones.len()];
    let mut deforms = vec![false; model.bones.len()];
    let total: usize = model.primitives.iter().map(|it| it.positions.len()).sum();
    for primitive in &model.primitives {
        let Some(influences) = primitive.influences.first() else { continue };
        let vertices = primitive.positions.iter().zip(influences);
        for (&position, four) in vertices.step_by(1 + total / MOST_POINTS) {
            let heaviest = model.joints[four.joints[0] as usize];
            points[heaviest.bone as usize].push(heaviest.inverse_bind.transform_point3(position));
            for (&joint, _) in four.joints.iter().zip(four.weights).filter(|it| it.1 > 0.0) {
                let joint = &model.joints[joint as usize];
                deforms[joint.bone as usize] |= joint.inverse_bind != Affine3A::IDENTITY;
            }
        }
    }
    (points, deforms)
}

/// Returns -1 for a matrix that mirrors, and otherwise 1.
fn handedness(matrix: &Mat3A) -> f32 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::normalize_or_zero);
    if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 }
}

/// Returns a matrix's rotation, by Gram-Schmidt. A matrix that mirrors is negated first, so that
/// the rotation of a product is still the product of the rotations.
pub(crate) fn rotation_of(matrix: &Affine3A) -> Quat {
    let hand = handedness(&matrix.matrix3);
    let y = (hand * matrix.matrix3.y_axis).normalize_or(Vec3A::Y);
    let z = (hand * matrix.matrix3.x_axis).cross(y).normalize_or(y.any_orthonormal_vector());
    Quat::from_mat3a(&Mat3A::from_cols(y.cross(z), y, z)).normalize()
}

pub(crate) fn position_of(matrix: &Affine3A) -> Vec3 {
    matrix.translation.into()
}

pub(crate) fn mean(points: impl IntoIterator<Item = Vec3>) -> Option<Vec3> {
    let (sum, count) = points.into_iter().fold((Vec3::ZERO, 0.0), |it, at| (it.0 + at, it.1 + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Returns the cosine of the angle between two vectors, or 0 if either has no length.
pub(crate) fn cosine(a: Vec3, b: Vec3) -> f32 {
    a.normalize_or_zero().dot(b.normalize_or_zero())
}

/// A point that moves with a bone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BonePoint {
    pub bone: usize,
    local: Vec3,
}

impl BonePoint {
    pub fn origin_of(bone: usize) -> Self {
        Self { bone, local: Vec3::ZERO }
    }

    /// Fixes to a bone the point that is at `position` in `pose`.
    pub fn new(bone: usize, pose: &[Affine3A], position: Vec3) -> Self {
        Self { bone, local: pose[bone].inverse().transform_point3(position) }
    }

    pub fn at(&self, pose: &[Affine3A]) -> Vec3 {
        pose[self.bone].transform_point3(self.local)
    }
}
