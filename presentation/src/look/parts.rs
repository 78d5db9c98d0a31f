//! Turning lists of names into a value for each part, primitive or bone of a model.

use crate::model::Model;
use crate::names::UnknownName;

/// One change to which parts of a model are shown. A name stands for every part that has it.
#[derive(Clone, Debug)]
pub(crate) enum PartChange {
    Hide(String),
    Show(String),
    HideAll,
}

/// Refuses a change that names no part of the model.
pub(crate) fn check_changes(model: &Model, changes: &[PartChange]) -> Result<(), UnknownName> {
    let parts = &model.0.parts;
    changes.iter().try_for_each(|change| match change {
        PartChange::Hide(name) | PartChange::Show(name) if !parts.contains(name) => {
            Err(UnknownName::new(model.name(), "part", name, parts.iter().map(String::as_str)))
        }
        _ => Ok(()),
    })
}

/// Applies changes in order to the parts of `model`, which is `main` or one of its custom LODs. A
/// part of a LOD follows its namesake in `main`, and is always shown if it has none.
pub(crate) fn apply_changes(
    main: &Model,
    model: &Model,
    hidden: &mut [bool],
    changes: &[PartChange],
) {
    for (hidden, part) in hidden.iter_mut().zip(&model.0.parts) {
        if model != main && !main.0.parts.contains(part) {
            continue;
        }
        for change in changes {
            match change {
                PartChange::Hide(name) if name == part => *hidden = true,
                PartChange::Show(name) if name == part => *hidden = false,
                PartChange::HideAll => *hidden = true,
                _ => {}
            }
        }
    }
}

/// Says for each part whether the changes leave it out.
pub(super) fn hidden(main: &Model, model: &Model, changes: &[PartChange]) -> Vec<bool> {
    let mut hidden = vec![false; model.0.parts.len()];
    apply_changes(main, model, &mut hidden, changes);
    hidden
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
