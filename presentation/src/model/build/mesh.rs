//! Builds a mesh from vertex arrays.

use glam::{Vec2, Vec3, Vec4};

use crate::color::Color;
use crate::model::mesh::{MorphTarget, Primitive};
use crate::placement::Placement;

/// Triangles for a [`ModelBuilder`](crate::ModelBuilder), which checks them. Each attribute takes
/// one value for each position.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mesh {
    pub(super) primitive: Primitive,
    /// The bones and skinning weights of each vertex.
    pub(super) influences: Vec<Vec<(usize, f32)>>,
    /// The name of each of the primitive's morph targets.
    pub(super) morph_names: Vec<String>,
}

impl Mesh {
    /// Three indices make a triangle, counter-clockwise from its front. With no normals it is
    /// shaded flat.
    pub fn new(
        positions: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl IntoIterator<Item = u32>,
    ) -> Self {
        let (positions, indices) = (collect_into(positions), collect_into(indices));
        let primitive = Primitive { positions, indices, ..Primitive::default() };
        Self { primitive, influences: Vec::new(), morph_names: Vec::new() }
    }

    /// Returns the position of each vertex.
    pub fn positions(&self) -> &[Vec3] {
        &self.primitive.positions
    }

    /// Unit normals, for smooth shading.
    pub fn with_normals(mut self, normals: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        self.primitive.normals = collect_into(normals);
        self
    }

    /// Drops the normals, so that each triangle is shaded flat.
    pub fn flat(mut self) -> Self {
        self.primitive.normals.clear();
        self
    }

    /// Tangents for normal maps, with the bitangent's sign in `w`. Normal maps also work without.
    pub fn with_tangents(mut self, tangents: impl IntoIterator<Item = impl Into<Vec4>>) -> Self {
        self.primitive.tangents = collect_into(tangents);
        self
    }

    /// Texture coordinates, with 0, 0 at an image's top left corner.
    pub fn with_uvs(mut self, uvs: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        self.primitive.uvs[0] = collect_into(uvs);
        self
    }

    /// A second set of texture coordinates.
    pub fn with_second_uvs(mut self, uvs: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        self.primitive.uvs[1] = collect_into(uvs);
        self
    }

    /// Colours that multiply the material's base colour.
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = Color>) -> Self {
        self.primitive.colors = colors.into_iter().map(Color::to_linear).collect();
        self
    }

    /// For each vertex, the bones that move it and their weights. The eight heaviest are kept and
    /// scaled to sum to 1. Only a skinned part uses them.
    #[doc(alias("skin_weights", "bone_weights"))]
    pub fn with_influences(
        mut self,
        influences: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f32)>>,
    ) -> Self {
        self.influences = influences.into_iter().map(Vec::from_iter).collect();
        self
    }

    /// Adds a morph target: how far each vertex moves at weight 1. Meshes that use the same name
    /// follow the same weight.
    #[doc(alias("blend_shape", "shape_key"))]
    pub fn with_morph(
        mut self,
        name: &str,
        offsets: impl IntoIterator<Item = impl Into<Vec3>>,
    ) -> Self {
        let target =
            MorphTarget { morph: 0, positions: collect_into(offsets), normals: Vec::new() };
        self.primitive.targets.push(target);
        self.morph_names.push(name.to_owned());
        self
    }

    /// Moves, turns and scales the vertices.
    #[doc(alias = "transformed")]
    pub fn placed(mut self, placement: impl Into<Placement>) -> Self {
        let placement: Placement = placement.into();
        let Placement { rotation, scale, .. } = placement;
        let primitive = &mut self.primitive;
        for position in &mut primitive.positions {
            *position = placement.transform_point(*position);
        }
        for normal in &mut primitive.normals {
            *normal = rotation * (*normal / scale).normalize_or(*normal);
        }
        for tangent in &mut primitive.tangents {
            let along = tangent.truncate();
            *tangent = (rotation * (along * scale).normalize_or(along)).extend(tangent.w);
        }
        for offset in primitive.targets.iter_mut().flat_map(|target| &mut target.positions) {
            *offset = rotation * (scale * *offset);
        }
        if scale.element_product() < 0.0 {
            primitive.mirror_winding();
        }
        self
    }
}

fn collect_into<T>(values: impl IntoIterator<Item = impl Into<T>>) -> Vec<T> {
    values.into_iter().map(Into::into).collect()
}
