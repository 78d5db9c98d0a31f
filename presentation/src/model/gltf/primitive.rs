//! Reads one glTF primitive as a triangle list with its attributes.

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked::Valid;

use super::document::Document;
use super::draco::DracoMesh;
use super::schema::known;
use crate::model::error::{Fault, Within};
use crate::model::mesh::{Influences, MorphTarget, Primitive};

pub(super) struct PrimitiveReader<'a> {
    document: &'a Document<'a>,
    json: &'a mesh::Primitive,
    draco: Option<DracoMesh>,
    mode: Mode,
    vertices: usize,
}

impl<'a> PrimitiveReader<'a> {
    /// Returns `None` for points, lines and a primitive with no positions.
    pub fn new(document: &'a Document, json: &'a mesh::Primitive) -> Result<Option<Self>, Fault> {
        let mode = known(&json.mode, "mode")?;
        let has_triangles =
            matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let Some(positions) =
            json.attributes.get(&Valid(Semantic::Positions)).filter(|_| has_triangles)
        else {
            return Ok(None);
        };
        let draco = DracoMesh::of(document, json)?;
        let claimed = document.count(positions.value())?;
        let vertices = draco.as_ref().map_or(claimed, DracoMesh::vertex_count);
        document.budget.vertices(vertices)?;
        Ok(Some(Self { document, json, draco, mode, vertices }))
    }

    /// Reads everything but the influences. The targets follow the model's morphs from
    /// `first_morph` on.
    pub fn read(&self, uv_sources: [u32; 2], first_morph: u32) -> Result<Primitive, Fault> {
        let positions: Vec<Vec3> = convert(self.attribute(Semantic::Positions)?);
        let normals = self.attribute(Semantic::Normals)?.into_iter();
        let normals: Vec<Vec3> = normals.map(|normal| unit(normal.into(), Vec3::Y)).collect();
        // Without stored tangents, a normal map takes them from the surface as it is drawn, so they
        // follow every morph.
        let keeps_tangents = !normals.is_empty() && !self.morphs_tangents()?;
        let tangents =
            if keeps_tangents { self.attribute(Semantic::Tangents)? } else { Vec::new() };
        let tangent = |[x, y, z, w]: [f32; 4]| {
            unit(Vec3::new(x, y, z), Vec3::X).extend(if w < 0.0 { -1.0 } else { 1.0 })
        };
        let uvs = |set| self.attribute(Semantic::TexCoords(set)).map(convert::<_, Vec2>);
        let mut targets = Vec::new();
        for (index, target) in self.json.targets.iter().flatten().enumerate() {
            let morph = first_morph + index as u32;
            targets
                .extend(self.target(target, morph, !normals.is_empty()).within("targets", index)?);
        }
        let primitive = Primitive {
            positions,
            normals,
            tangents: tangents.into_iter().map(tangent).collect(),
            uvs: [uvs(uv_sources[0])?, uvs(uv_sources[1])?],
            colors: self.colors()?,
            targets,
            indices: self.indices().map_err(|fault| fault.at("indices"))?,
            ..Primitive::default()
        };
        self.document.budget.data(self.vertices, size_of::<Influences>())?;
        primitive.check()?;
        Ok(primitive)
    }

    fn morphs_tangents(&self) -> Result<bool, Fault> {
        let targets = self.json.targets.iter().flatten().enumerate();
        let has_tangents = self.accessor(Semantic::Tangents).is_some();
        for (index, target) in targets.filter(|_| has_tangents) {
            let Some(accessor) = target.tangents.map(|it| it.value()) else { continue };
            // Some exporters give these offsets the tangent's fourth number, which glTF forbids.
            let offsets = match self.document.width(accessor).within("targets", index)? {
                4 => self.per_vertex::<4>(accessor).map(Vec::into_flattened),
                _ => self.per_vertex::<3>(accessor).map(Vec::into_flattened),
            };
            if offsets.within("targets", index)?.iter().any(|&offset| offset != 0.0) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn has_weights(&self) -> bool {
        self.accessor(Semantic::Joints(0)).is_some()
            && self.accessor(Semantic::Weights(0)).is_some()
    }

    /// Reads the vertices' skinning weights. `joints` gives the model's index for each joint of the
    /// skin.
    pub fn read_influences(&self, primitive: &mut Primitive, joints: &[u16]) -> Result<(), Fault> {
        let mut sets = Vec::new();
        for set in (0..).take_while(|&set| self.accessor(Semantic::Joints(set)).is_some()) {
            let weights = self.attribute::<4>(Semantic::Weights(set))?;
            if weights.len() != self.vertices {
                return Err(Fault::invalid(format_args!("JOINTS_{set} has no WEIGHTS_{set}")));
            }
            sets.push((self.attribute::<4>(Semantic::Joints(set))?, weights));
        }
        let mut influences = Vec::new();
        for vertex in 0..self.vertices {
            let joint = |skin_joint: f32| {
                joints.get(skin_joint as usize).copied().filter(|_| skin_joint >= 0.0).ok_or_else(
                    || {
                        let count = joints.len();
                        Fault::invalid(format_args!(
                            "vertex {vertex} uses joint {skin_joint} of a skin with {count}"
                        ))
                    },
                )
            };
            influences.clear();
            for (skin_joints, weights) in &sets {
                for (skin_joint, weight) in skin_joints[vertex].into_iter().zip(weights[vertex]) {
                    if !weight.is_finite() {
                        return Err(Fault::invalid(format_args!(
                            "vertex {vertex} has a weight of {weight}"
                        )));
                    } else if weight > 0.0 {
                        influences.push((joint(skin_joint)?, weight));
                    }
                }
            }
            if influences.is_empty() {
                influences.push((joint(sets[0].0[vertex][0]).or_else(|_| joint(0.0))?, 1.0));
            }
            primitive.push_influences(&mut influences);
        }
        Ok(())
    }

    fn accessor(&self, semantic: Semantic) -> Option<usize> {
        self.json.attributes.get(&Valid(semantic)).map(|index| index.value())
    }

    /// Reads an attribute, which is empty if the primitive does not have it.
    fn attribute<const N: usize>(&self, semantic: Semantic) -> Result<Vec<[f32; N]>, Fault> {
        let Some(index) = self.accessor(semantic.clone()) else { return Ok(Vec::new()) };
        let read = || {
            let accessor = self.document.root.accessors.get(index)?;
            let key = Valid(semantic.clone());
            let decompressed =
                self.draco.as_ref().map(|draco| draco.floats(self.document, &key, accessor));
            decompressed.transpose()?.flatten().map_or_else(|| self.per_vertex(index), Ok)
        };
        read().map_err(|fault| fault.at(semantic.to_string()))
    }

    fn per_vertex<const N: usize>(&self, accessor: usize) -> Result<Vec<[f32; N]>, Fault> {
        let (count, vertices) = (self.document.count(accessor)?, self.vertices);
        if count != vertices {
            let fault =
                Fault::invalid(format_args!("it has {count} values for {vertices} vertices"));
            return Err(fault).within("accessors", accessor);
        }
        self.document.floats(accessor)
    }

    fn colors(&self) -> Result<Vec<Vec4>, Fault> {
        let width = self.accessor(Semantic::Colors(0)).map(|index| self.document.width(index));
        if width.transpose()? == Some(3) {
            let colors = self.attribute(Semantic::Colors(0))?.into_iter();
            return Ok(colors.map(|rgb| Vec3::from_array(rgb).extend(1.0)).collect());
        }
        self.attribute::<4>(Semantic::Colors(0)).map(convert)
    }

    /// Reads a morph target, or returns `None` if it leaves this primitive as it is.
    fn target(
        &self,
        json: &mesh::MorphTarget,
        morph: u32,
        smooth: bool,
    ) -> Result<Option<MorphTarget>, Fault> {
        self.document.budget.data(1, size_of::<MorphTarget>())?;
        let [positions, normals] =
            [json.positions, json.normals.filter(|_| smooth)].map(|accessor| {
                let offsets =
                    accessor.map_or(Ok(Vec::new()), |it| self.per_vertex::<3>(it.value()))?;
                let moves = offsets.iter().any(|&offset| offset != [0.0; 3]);
                Ok::<Vec<Vec3>, Fault>(if moves { convert(offsets) } else { Vec::new() })
            });
        let (mut positions, normals) = (positions?, normals?);
        if positions.is_empty() {
            positions.resize(normals.len(), Vec3::ZERO);
        }
        Ok((!positions.is_empty()).then_some(MorphTarget { morph, positions, normals }))
    }

    fn indices(&self) -> Result<Vec<u32>, Fault> {
        let budget = &self.document.budget;
        if let Some(indices) = self.draco.as_ref().map(DracoMesh::indices) {
            return budget.triangles(indices.len() / 3).map(|()| indices);
        }
        let accessor = self.json.indices.map(|index| index.value());
        let count = accessor.map_or(Ok(self.vertices), |index| self.document.count(index))?;
        let triangles =
            if self.mode == Mode::Triangles { count / 3 } else { count.saturating_sub(2) };
        budget.triangles(triangles)?;
        if accessor.is_none() || self.mode != Mode::Triangles {
            budget.data(triangles, size_of::<[u32; 3]>())?;
        }
        let order = match accessor {
            Some(index) => self.document.integers(index)?,
            None => (0..count as u32).collect(),
        };
        if self.mode == Mode::Triangles {
            return Ok(order);
        }
        let corners = (0..triangles).map(|at| match self.mode {
            Mode::TriangleFan => [order[at + 1], order[at + 2], order[0]],
            _ => [order[at], order[at + 1 + at % 2], order[at + 2 - at % 2]],
        });
        // Strips are joined by triangles that repeat a corner.
        Ok(corners.filter(|[a, b, c]| a != b && b != c && a != c).flatten().collect())
    }
}

fn convert<A, B: From<A>>(values: Vec<A>) -> Vec<B> {
    values.into_iter().map(B::from).collect()
}

/// Exporters write zero or NaN for the directions of triangles with no area.
fn unit(direction: Vec3, otherwise: Vec3) -> Vec3 {
    direction.normalize_or(otherwise)
}
