//! Bounds a model in any pose without skinning its vertices. Each joint has a box around the
//! vertices that it moves, and the union of the posed boxes holds the posed model.

use std::sync::OnceLock;

use glam::{Affine3A, Vec3};

use super::clip::{Clip, Property, Target};
use super::data::ModelData;

/// A morph's weight is taken to stay within this, up or down.
const MAX_MORPH_WEIGHT: f32 = 2.0;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundingBox {
    pub min: Vec3,
    pub max: Vec3,
}

impl BoundingBox {
    const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn at_rest(model: &ModelData) -> Self {
        Self { min: model.min, max: model.max }
    }

    pub fn middle(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Gives the box around this one after a transform, by Arvo's method.
    pub fn transformed(self, by: &Affine3A) -> Self {
        let middle = by.transform_point3(self.middle());
        let half = by.matrix3.abs() * (0.5 * (self.max - self.min));
        Self { min: middle - half, max: middle + half }
    }

    /// Gives the radius of the sphere around this box after a transform.
    pub fn radius(self, after: &Affine3A) -> f32 {
        0.5 * largest_scale(after) * self.min.distance(self.max)
    }

    fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    fn include(&mut self, point: Vec3) {
        (self.min, self.max) = (self.min.min(point), self.max.max(point));
    }

    /// Gives the distance from the origin to the farthest corner.
    fn reach(self) -> f32 {
        self.min.abs().max(self.max.abs()).length()
    }
}

/// Gives the length of a transform's longest axis.
pub(crate) fn largest_scale(transform: &Affine3A) -> f32 {
    transform.x_axis.length().max(transform.y_axis.length()).max(transform.z_axis.length())
}

#[derive(Debug)]
pub(crate) struct PoseBounds {
    /// Each joint that moves a vertex has its index and the box around those vertices, unskinned.
    joints: Vec<(usize, BoundingBox)>,
    /// Each morph has the box around the offsets that it gives to vertices.
    morphs: Vec<BoundingBox>,
    /// No vertex or bone gets farther than this from the model's origin: in each clip, then at rest.
    reaches: Vec<f32>,
}

/// Holds a model's bounds from when they are first needed.
#[derive(Debug, Default)]
pub(crate) struct LazyPoseBounds(OnceLock<PoseBounds>);

/// A model's data is cloned only to be changed, so the clone starts afresh.
impl Clone for LazyPoseBounds {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PoseBounds {
    pub fn of(model: &ModelData) -> &Self {
        model.pose_bounds.0.get_or_init(|| {
            let (joints, morphs) = (joint_boxes(model), morph_boxes(model));
            let mut bounds = Self { joints, morphs, reaches: Vec::new() };
            let clips = model.clips.iter().map(|clip| Some(&**clip)).chain([None]);
            bounds.reaches = clips.map(|clip| bounds.measure_reach(model, clip)).collect();
            bounds
        })
    }

    /// Gives the farthest that a clip takes anything from the model's origin. An index that is no
    /// clip's stands for the rest pose.
    #[inline]
    pub fn reach(&self, clip: u32) -> f32 {
        self.reaches[(clip as usize).min(self.reaches.len() - 1)]
    }

    /// Gives the box around the model, from each bone's matrix and each morph's weight.
    pub fn posed(
        &self,
        model: &ModelData,
        bones: &[Affine3A],
        weight: impl Fn(u32) -> f32,
    ) -> BoundingBox {
        let (mut least, mut most) = (Vec3::ZERO, Vec3::ZERO);
        for (morph, offsets) in (0..).zip(&self.morphs) {
            let weight = weight(morph);
            least += (offsets.min * weight).min(offsets.max * weight);
            most += (offsets.min * weight).max(offsets.max * weight);
        }
        let mut all = BoundingBox::EMPTY;
        for &(joint, BoundingBox { min, max }) in &self.joints {
            let joint = &model.joints[joint];
            let morphed = BoundingBox { min: min + least, max: max + most };
            let posed = morphed.transformed(&(bones[joint.bone as usize] * joint.inverse_bind));
            all.include(posed.min);
            all.include(posed.max);
        }
        if all.is_empty() { BoundingBox::at_rest(model) } else { all }
    }

    /// Stretches every chain of bones out straight, with the largest keys that the clip has.
    fn measure_reach(&self, model: &ModelData, clip: Option<&Clip>) -> f32 {
        let rests = model.bones.iter().map(|bone| bone.rest);
        let mut bones: Vec<(f32, f32)> =
            rests.map(|rest| (rest.translation.length(), rest.scale.abs().max_element())).collect();
        for channel in clip.iter().flat_map(|clip| &clip.channels) {
            // A spline can overshoot between its keys, so the middle of each span is sampled too.
            let middles = channel.times.windows(2).map(|span| span[0].midpoint(span[1]));
            let times = channel.times.iter().copied().chain(middles);
            let largest = |size: fn(Vec3) -> f32| {
                times.map(|time| size(channel.sample(time).truncate())).fold(0.0, f32::max)
            };
            match channel.target {
                Target::Bone(bone, Property::Translation) => {
                    bones[bone as usize].0 = largest(Vec3::length)
                }
                Target::Bone(bone, Property::Scale) => {
                    bones[bone as usize].1 = largest(|scale| scale.abs().max_element())
                }
                _ => {}
            }
        }
        for (index, bone) in model.bones.iter().enumerate() {
            let (distance, scale) = bone.parent.map_or((0.0, 1.0), |parent| bones[parent as usize]);
            bones[index] = (distance + scale * bones[index].0, scale * bones[index].1);
        }
        let slack =
            MAX_MORPH_WEIGHT * self.morphs.iter().map(|offsets| offsets.reach()).sum::<f32>();
        let vertices = self.joints.iter().map(|&(joint, BoundingBox { min, max })| {
            let joint = &model.joints[joint];
            let (distance, scale) = bones[joint.bone as usize];
            let morphed = BoundingBox { min: min - slack, max: max + slack };
            distance + scale * morphed.transformed(&joint.inverse_bind).reach()
        });
        vertices.chain(bones.iter().map(|&(distance, _)| distance)).fold(0.0, f32::max)
    }
}

fn joint_boxes(model: &ModelData) -> Vec<(usize, BoundingBox)> {
    let mut boxes = vec![BoundingBox::EMPTY; model.joints.len()];
    for primitive in &model.primitives {
        for (vertex, &position) in
            primitive.influences.iter().flat_map(|set| set.iter().zip(&primitive.positions))
        {
            for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
                if weight != 0.0 {
                    boxes[usize::from(joint)].include(position);
                }
            }
        }
    }
    boxes.into_iter().enumerate().filter(|(_, vertices)| !vertices.is_empty()).collect()
}

fn morph_boxes(model: &ModelData) -> Vec<BoundingBox> {
    let mut boxes = vec![(BoundingBox::EMPTY, 0); model.morphs.len()];
    for target in model.primitives.iter().flat_map(|primitive| &primitive.targets) {
        let (offsets, primitives) = &mut boxes[target.morph as usize];
        target.positions.iter().for_each(|&offset| offsets.include(offset));
        *primitives += 1;
    }
    // A morph gives an offset of zero to the primitives that lack it.
    for (offsets, primitives) in &mut boxes {
        if offsets.is_empty() || *primitives < model.primitives.len() {
            offsets.include(Vec3::ZERO);
        }
    }
    boxes.into_iter().map(|(offsets, _)| offsets).collect()
}
