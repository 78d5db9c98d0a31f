//! Turning lists of names into a value for each part, primitive or bone of a model.

use crate::model::Model;
use crate::names::UnknownName;

/// Hides or shows every part called `name`.
pub(crate) fn set_hidden(
    model: &Model,
    hidden: &mut [bool],
    name: &str,
    hide: bool,
) -> Result<(), UnknownName> {
    let parts = &model.0.parts;
    if !parts.iter().any(|part| part == name) {
        return Err(UnknownName::new(model.name(), "part", name, parts.iter().map(String::as_str)));
    }
    hidden
        .iter_mut()
        .zip(parts)
        .filter(|(_, part)| *part == name)
        .for_each(|(hidden, _)| *hidden = hide);
    Ok(())
}

pub(super) fn check_tintable(model: &Model, names: &[String]) -> Result<(), UnknownName> {
    let known =
        || model.0.parts.iter().chain(model.0.materials.iter().map(|material| &material.name));
    match names.iter().find(|&name| !known().any(|known| known == name)) {
        Some(name) => Err(UnknownName::new(
            model.name(),
            "part or material",
            name,
            known().map(String::as_str),
        )),
        None => Ok(()),
    }
}

/// Says for each primitive whether its part or its material is named. `None` names them all.
pub(super) fn tinted(model: &Model, names: Option<&[String]>) -> Vec<bool> {
    let data = &model.0;
    let named = |name: &String| names.is_none_or(|names| names.contains(name));
    data.primitives
        .iter()
        .map(|primitive| {
            named(&data.parts[primitive.part as usize])
                || named(&data.materials[primitive.material as usize].name)
        })
        .collect()
}

/// Gives each bone the weight of the nearest named bone at or above it.
pub(super) fn mask(model: &Model, roots: &[(String, f32)]) -> Result<Vec<f32>, UnknownName> {
    roots.iter().try_for_each(|(name, _)| model.bone_index(name).map(drop))?;
    let mut mask: Vec<f32> = Vec::with_capacity(model.0.bones.len());
    for bone in &model.0.bones {
        let own = roots
            .iter()
            .find(|(name, _)| *name == bone.name)
            .map(|(_, weight)| if weight.is_nan() { 0.0 } else { weight.clamp(0.0, 1.0) });
        mask.push(own.or(bone.parent.map(|parent| mask[parent as usize])).unwrap_or(0.0));
    }
    Ok(mask)
}
