//! Replaces the materials and textures of a finished model.

use std::sync::Arc;

use super::Model;
use super::data::ModelData;
use super::material::{Material, Texture};
use crate::error::SceneError;
use crate::names::UnknownName;

impl Model {
    /// This model with `material` in place of each material that has this name, which it takes over.
    /// The new model shares its meshes and clips with the old, and has LODs and draws of its own.
    ///
    /// ```
    /// use throng_presentation::{Color, Material, Mesh, Model};
    ///
    /// let statue = Model::shape(Mesh::sphere(1.0), Material::new(Color::WHITE).with_name("stone"));
    /// let gold = Material::new(Color::hex(0xffc933)).with_metallic(1.0).with_roughness(0.3);
    /// let gilded = statue.with_material("stone", gold)?;
    /// # Ok::<(), throng_presentation::SceneError>(())
    /// ```
    pub fn with_material(
        &self,
        name: &str,
        material: impl Into<Material>,
    ) -> Result<Model, SceneError> {
        let new = material.into();
        self.change_materials(name, |old| *old = Material { name: old.name.clone(), ..new.clone() })
    }

    /// This model with another image as the base colour map of each material that has this name.
    /// The image lies on the model as the old one did, and is filtered in the same way.
    #[doc(alias("reskin", "with_base_color_map"))]
    pub fn with_texture(&self, material: &str, texture: &Texture) -> Result<Model, SceneError> {
        self.change_materials(material, |material| {
            let old = material.base_color_map.take().unwrap_or_else(|| texture.clone());
            material.base_color_map = Some(Texture { image: Arc::clone(&texture.image), ..old });
        })
    }

    /// This model with every part of this name drawn in `material`. The other parts keep theirs.
    pub fn with_part_material(
        &self,
        part: &str,
        material: impl Into<Material>,
    ) -> Result<Model, SceneError> {
        if !self.parts().any(|own| own == part) {
            return Err(UnknownName::new(self.name(), "part", part, self.parts()).into());
        }
        let mut model = ModelData::clone(&self.0);
        let index = model.materials.len();
        model.materials.push(material.into());
        let is_named = |index: u32| self.0.parts[index as usize] == part;
        for primitive in model.primitives.iter_mut().filter(|primitive| is_named(primitive.part)) {
            Arc::make_mut(primitive).material = index as u32;
        }
        check_material(&model, index)?;
        Ok(Model(Arc::new(model)))
    }

    fn change_materials(
        &self,
        name: &str,
        change: impl Fn(&mut Material),
    ) -> Result<Model, SceneError> {
        let names = self.materials().map(Material::name);
        if !names.clone().any(|own| own == name) {
            return Err(UnknownName::new(self.name(), "material", name, names).into());
        }
        let mut model = ModelData::clone(&self.0);
        for (index, _) in names.enumerate().filter(|&(_, own)| own == name) {
            change(&mut model.materials[index]);
            check_material(&model, index)?;
        }
        Ok(Model(Arc::new(model)))
    }
}

/// Refuses a material that holds NaN, or has a map that its primitives have no UVs for.
fn check_material(model: &ModelData, index: usize) -> Result<(), SceneError> {
    let material = &model.materials[index];
    material.check().map_err(|fault| SceneError::Invalid(format!("{}: {fault}", model.name)))?;
    for primitive in model.primitives.iter().filter(|it| it.material as usize == index) {
        let lacks_uvs = |map: &Texture| primitive.uvs[usize::from(map.uv_set)].is_empty();
        if !primitive.positions.is_empty() && material.maps().into_iter().flatten().any(lacks_uvs) {
            return Err(SceneError::Invalid(format!(
                "the part {:?} of {} has no UVs for the new material's maps",
                model.parts[primitive.part as usize], model.name
            )));
        }
    }
    Ok(())
}
