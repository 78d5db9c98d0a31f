//! Builds a model in code from bones, meshes and clips, and checks it.

pub(crate) mod clip;
pub(crate) mod mesh;
mod shapes;

use std::collections::HashMap;
use std::sync::Arc;

use glam::Affine3A;

use super::Model;
use super::data::{Bone, ModelData, Morph};
use super::error::{Fault, ModelError, sanitize_name};
use super::material::Material;
use crate::color::Color;
use crate::placement::Placement;
use clip::ClipBuilder;
use mesh::Mesh;

/// Gathers bones, parts and clips, and checks them all in [`build`](Self::build).
///
/// ```
/// use throng_presentation::glam::{Quat, Vec3};
/// use throng_presentation::{ClipBuilder, Color, Keys, Mesh, ModelBuilder};
///
/// let mut gate = ModelBuilder::new("gate");
/// let hinge = gate.bone("hinge", None, Vec3::Y);
/// let leaf = Mesh::cuboid(Vec3::new(1.0, 2.0, 0.1)).placed(0.5 * Vec3::X);
/// gate.part("leaf", hinge, leaf, Color::hex(0x8a5a33));
/// let swing = Keys::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_y(1.5))]);
/// gate.clip(ClipBuilder::new("Open").rotation(hinge, swing));
/// assert_eq!(gate.build()?.triangle_count(), 12);
/// # Ok::<(), throng_presentation::ModelError>(())
/// ```
#[doc(alias = "procedural")]
#[derive(Clone, Debug)]
pub struct ModelBuilder {
    name: String,
    bones: Vec<(String, Option<usize>, Placement)>,
    meshes: Vec<PartMesh>,
    clips: Vec<ClipBuilder>,
}

/// One mesh of a part, which becomes a primitive when the model is built.
#[derive(Clone, Debug)]
struct PartMesh {
    part: String,
    /// The bone that a rigid mesh follows, or `None` for a skinned mesh.
    bone: Option<usize>,
    mesh: Mesh,
    material: Material,
}

impl ModelBuilder {
    /// An empty model. Errors call it by this name.
    pub fn new(name: &str) -> Self {
        Self { name: sanitize_name(name), bones: Vec::new(), meshes: Vec::new(), clips: Vec::new() }
    }

    /// Adds a bone, at rest relative to an earlier one, and returns its index.
    #[doc(alias = "joint")]
    pub fn bone(&mut self, name: &str, parent: Option<usize>, rest: impl Into<Placement>) -> usize {
        self.bones.push((sanitize_name(name), parent, rest.into()));
        self.bones.len() - 1
    }

    /// Adds a mesh, given in a bone's space, that moves rigidly with that bone. Meshes with the
    /// same `name` make one part. A [`Color`] will do as the material.
    pub fn part(
        &mut self,
        name: &str,
        bone: usize,
        mesh: Mesh,
        material: impl Into<Material>,
    ) -> &mut Self {
        let (part, material) = (sanitize_name(name), material.into());
        self.meshes.push(PartMesh { part, bone: Some(bone), mesh, material });
        self
    }

    /// Adds a mesh, given in model space around the rest pose, that follows its
    /// [influences](Mesh::with_influences). Meshes with the same `name` make one part.
    pub fn skinned_part(
        &mut self,
        name: &str,
        mesh: Mesh,
        material: impl Into<Material>,
    ) -> &mut Self {
        let (part, material) = (sanitize_name(name), material.into());
        self.meshes.push(PartMesh { part, bone: None, mesh, material });
        self
    }

    /// Adds a clip.
    pub fn clip(&mut self, clip: ClipBuilder) -> &mut Self {
        self.clips.push(clip);
        self
    }

    /// Makes the model, or names the first bone, part or clip that is wrong.
    pub fn build(self) -> Result<Model, ModelError> {
        let name = self.name.clone();
        self.assemble().map(|data| Model(Arc::new(data))).map_err(|fault| fault.in_file(&name))
    }

    fn assemble(self) -> Result<ModelData, Fault> {
        let mut model = ModelData { name: self.name, ..ModelData::default() };
        for (name, parent, rest) in self.bones {
            add_bone(&mut model, &name, parent, rest)
                .map_err(|fault| fault.at(format_args!("bone \"{name}\"")))?;
        }
        let mut joints = JointCache { rest: model.bone_matrices(None, 0.0), made: HashMap::new() };
        for mesh in self.meshes {
            let place = format!("part \"{}\"", mesh.part);
            mesh.add_to(&mut model, &mut joints).map_err(|fault| fault.at(place))?;
        }
        for clip in self.clips {
            let place = format!("clip \"{}\"", clip.name);
            model.clips.push(Arc::new(clip.build(&model).map_err(|fault| fault.at(place))?));
        }
        model.ensure_joint();
        model.with_rest_bounds()
    }
}

fn add_bone(
    model: &mut ModelData,
    name: &str,
    parent: Option<usize>,
    rest: Placement,
) -> Result<(), Fault> {
    if parent.is_some_and(|parent| parent >= model.bones.len()) {
        return Err(Fault::invalid("its parent must be added before it"));
    }
    if !rest.is_finite() || !rest.rotation.length().is_normal() {
        return Err(Fault::invalid("its placement holds NaN, infinity or a rotation of length 0"));
    }
    model.bones.push(Bone {
        name: name.to_owned(),
        parent: parent.map(|parent| parent as u32),
        rest: rest.with_rotation(rest.rotation.normalize()),
        source: None,
    });
    Ok(())
}

/// Makes a bone's joints when they are first needed: one for rigid meshes and one for skinned.
struct JointCache {
    rest: Vec<Affine3A>,
    made: HashMap<(usize, bool), u16>,
}

impl JointCache {
    fn of(&mut self, model: &mut ModelData, bone: usize, skinned: bool) -> Result<u16, Fault> {
        if let Some(&joint) = self.made.get(&(bone, skinned)) {
            return Ok(joint);
        }
        let name = &model.bone(bone)?.name;
        let inverse_bind = if skinned { self.rest[bone].inverse() } else { Affine3A::IDENTITY };
        if !inverse_bind.is_finite() {
            return Err(Fault::invalid(format_args!("bone \"{name}\" has a scale of 0 at rest")));
        }
        let joint = model.push_joint(bone as u32, inverse_bind)?;
        self.made.insert((bone, skinned), joint);
        Ok(joint)
    }
}

impl PartMesh {
    fn add_to(self, model: &mut ModelData, joints: &mut JointCache) -> Result<(), Fault> {
        let Mesh { mut primitive, influences, morph_names } = self.mesh;
        if let Some(bone) = self.bone {
            primitive.bind_rigidly(joints.of(model, bone, false)?);
            if joints.rest[bone].matrix3.determinant() < 0.0 {
                primitive.mirror_winding();
            }
        } else if influences.is_empty() {
            return Err(Fault::invalid(
                "a skinned part needs influences; see Mesh::with_influences",
            ));
        } else {
            for (vertex, influences) in influences.iter().enumerate() {
                let usable =
                    influences.iter().all(|influence| (0.0..f32::INFINITY).contains(&influence.1));
                if !usable || influences.iter().all(|influence| influence.1 == 0.0) {
                    return Err(Fault::invalid(format_args!(
                        "vertex {vertex} needs finite weights, none below 0 and one above"
                    )));
                }
                let influences = influences
                    .iter()
                    .map(|&(bone, weight)| Ok((joints.of(model, bone, true)?, weight)));
                primitive.push_influences(&mut influences.collect::<Result<_, Fault>>()?);
            }
        }
        primitive.check()?;
        self.material.check()?;
        primitive.part = index_of(&mut model.parts, self.part, String::eq);
        primitive.material = index_of(&mut model.materials, self.material, Material::eq);
        for (target, name) in primitive.targets.iter_mut().zip(morph_names) {
            let morph = Morph { name: sanitize_name(&name), rest: 0.0 };
            target.morph = index_of(&mut model.morphs, morph, |a, b| a.name == b.name);
        }
        if !primitive.indices.is_empty() {
            model.primitives.push(Arc::new(primitive));
        }
        Ok(())
    }
}

/// Returns the index of `item` in the list, and adds it unless an equal one is there.
fn index_of<T>(list: &mut Vec<T>, item: T, alike: impl Fn(&T, &T) -> bool) -> u32 {
    let found = list.iter().position(|known| alike(known, &item));
    found.unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}

impl Model {
    /// A model of one mesh: a part called `shape` on a bone called `root`. A [`Color`] will do as
    /// the material.
    ///
    /// # Panics
    /// If the mesh or material is broken. For data from outside the program, use a
    /// [`ModelBuilder`], which returns an error.
    #[track_caller]
    pub fn shape(mesh: Mesh, material: impl Into<Material>) -> Self {
        let mut builder = ModelBuilder::new("shape");
        let root = builder.bone("root", None, Placement::IDENTITY);
        builder.part("shape", root, mesh, material);
        match builder.build() {
            Ok(model) => model,
            Err(error) => panic!("{error}"),
        }
    }

    /// A level square at height 0 that reaches `half_width` metres each way from the origin.
    ///
    /// # Panics
    /// If a number is not finite.
    #[track_caller]
    pub fn ground(half_width: f32, color: Color) -> Self {
        Self::shape(Mesh::plane(2.0 * half_width, 2.0 * half_width), color)
    }
}
