//! Defines a primitive, which is a list of triangles with one material, and checks its attributes.

use glam::{Vec2, Vec3, Vec4};

use super::error::Fault;

/// An indexed triangle list, counter-clockwise from the front in the rest pose. Each attribute
/// has one entry for each position, or none where it says so.
#[derive(Clone, Debug, Default)]
pub(crate) struct Primitive {
    pub part: u32,
    pub material: u32,
    pub positions: Vec<Vec3>,
    /// The normals are empty for flat shading, which takes each triangle's own normal.
    pub normals: Vec<Vec3>,
    /// The tangents may be empty, in which case normal maps use screen-space derivatives.
    pub tangents: Vec<Vec4>,
    /// Either set may be empty.
    pub uvs: [Vec<Vec2>; 2],
    /// The colours are linear, and may be empty.
    pub colors: Vec<Vec4>,
    /// There are one or two sets, with the heaviest joints first. A vertex's weights sum to 1 over
    /// all sets.
    pub influences: Vec<Vec<Influences>>,
    pub targets: Vec<MorphTarget>,
    pub indices: Vec<u32>,
}

/// Four of the model's joints, and their skinning weights on one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Influences {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// Offsets that are added, times the weight of the model's morph, before skinning.
#[derive(Clone, Debug)]
pub(crate) struct MorphTarget {
    pub morph: u32,
    pub positions: Vec<Vec3>,
    /// The offsets of the normals may be empty.
    pub normals: Vec<Vec3>,
}

impl Primitive {
    /// Refuses attributes of the wrong length, numbers that are not finite and stray indices.
    pub fn check(&self) -> Result<(), Fault> {
        let count = self.positions.len();
        check_attribute("positions", &self.positions, count, Vec3::is_finite)?;
        check_attribute("normals", &self.normals, count, Vec3::is_finite)?;
        check_attribute("tangents", &self.tangents, count, Vec4::is_finite)?;
        check_attribute("UVs", &self.uvs[0], count, Vec2::is_finite)?;
        check_attribute("second UVs", &self.uvs[1], count, Vec2::is_finite)?;
        check_attribute("colours", &self.colors, count, Vec4::is_finite)?;
        for set in &self.influences {
            check_attribute("influences", set, count, |set| Vec4::from(set.weights).is_finite())?;
        }
        for target in &self.targets {
            if target.positions.is_empty() && count > 0 {
                return Err(Fault::invalid("a morph target has no offsets"));
            }
            check_attribute("morph offsets", &target.positions, count, Vec3::is_finite)?;
            check_attribute("morph normals", &target.normals, count, Vec3::is_finite)?;
        }
        if !self.indices.len().is_multiple_of(3) {
            let given = self.indices.len();
            return Err(Fault::invalid(format_args!(
                "{given} indices do not make whole triangles"
            )));
        }
        match self.indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(Fault::invalid(format_args!(
                "an index is {index}, but there are only {count} vertices"
            ))),
            None => Ok(()),
        }
    }

    /// Removes the vertices that no triangle uses, if they are the most. Some exporters give every
    /// primitive of a mesh all of the mesh's vertices and morph offsets.
    pub fn drop_unused_vertices(&mut self) {
        let mut used = vec![false; self.positions.len()];
        self.indices.iter().for_each(|&index| used[index as usize] = true);
        let kept: Vec<usize> = (0..used.len()).filter(|&vertex| used[vertex]).collect();
        if 2 * kept.len() >= used.len() {
            return;
        }
        fn keep<T: Copy>(values: &mut Vec<T>, kept: &[usize]) {
            *values = kept.iter().filter_map(|&vertex| values.get(vertex).copied()).collect();
        }
        let offsets = self.targets.iter_mut().flat_map(|it| [&mut it.positions, &mut it.normals]);
        offsets.chain([&mut self.positions, &mut self.normals]).for_each(|it| keep(it, &kept));
        [&mut self.tangents, &mut self.colors].into_iter().for_each(|it| keep(it, &kept));
        self.uvs.iter_mut().for_each(|set| keep(set, &kept));
        self.influences.iter_mut().for_each(|set| keep(set, &kept));
        for index in &mut self.indices {
            *index = kept.partition_point(|&vertex| vertex < *index as usize) as u32;
        }
    }

    /// Gives every vertex wholly to one joint.
    pub fn bind_rigidly(&mut self, joint: u16) {
        self.influences = vec![vec![Influences::only(joint); self.positions.len()]];
    }

    /// Reverses the winding, so that front faces stay in front when the vertices are mirrored.
    pub fn mirror_winding(&mut self) {
        for triangle in self.indices.as_chunks_mut::<3>().0 {
            triangle.swap(1, 2);
        }
        for tangent in &mut self.tangents {
            tangent.w = -tangent.w;
        }
    }

    /// Adds the next vertex's influences: the eight heaviest of `weights`, scaled to sum to 1.
    /// `weights` must hold a positive weight.
    pub fn push_influences(&mut self, weights: &mut Vec<(u16, f32)>) {
        weights.retain(|&(_, weight)| weight > 0.0);
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.truncate(8);
        let total: f64 = weights.iter().map(|&(_, weight)| f64::from(weight)).sum();
        let done = self.influences.first().map_or(0, Vec::len);
        while self.influences.len() < weights.len().div_ceil(4) {
            self.influences.push(vec![Influences::default(); done]);
        }
        let mut weights = weights.iter();
        for set in &mut self.influences {
            let mut four = Influences::default();
            for (lane, &(joint, weight)) in weights.by_ref().take(4).enumerate() {
                (four.joints[lane], four.weights[lane]) =
                    (joint, (f64::from(weight) / total) as f32);
            }
            set.push(four);
        }
    }
}

impl Influences {
    pub fn only(joint: u16) -> Self {
        Self { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }
}

fn check_attribute<T: Copy>(
    name: &str,
    values: &[T],
    count: usize,
    finite: impl Fn(T) -> bool,
) -> Result<(), Fault> {
    if !values.is_empty() && values.len() != count {
        let given = values.len();
        return Err(Fault::invalid(format_args!("there are {given} {name} for {count} vertices")));
    }
    match values.iter().position(|&value| !finite(value)) {
        Some(at) => {
            Err(Fault::invalid(format_args!("the {name} hold NaN or infinity at vertex {at}")))
        }
        None => Ok(()),
    }
}
