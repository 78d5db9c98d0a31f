//! Reads what VRM, the format of humanoid avatars, adds to glTF: which node is which human bone.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::mtoon::UnityMaterial;
use crate::model::error::sanitize_name;

/// The root extension of a VRM 0.x file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Vrm0 {
    humanoid: Humanoid<Vec<NamedBone>>,
    /// There is one entry for each of the file's materials.
    #[serde(rename = "materialProperties")]
    pub materials: Vec<UnityMaterial>,
}

/// The root extension of a VRM 1.0 file, or of a VRM animation (`.vrma`).
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Vrm1 {
    humanoid: Humanoid<BTreeMap<String, NamedBone>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Humanoid<Bones: Default> {
    human_bones: Bones,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NamedBone {
    bone: String,
    /// Exporters write -1 for a bone that the avatar lacks.
    node: Option<i64>,
}

/// Returns the VRM 1.0 name and the glTF node of each human bone. A file with both versions'
/// extensions is read as 1.0.
pub(super) fn human_bones(old: &Vrm0, new: &Vrm1) -> Vec<(String, usize)> {
    let mut bones = BTreeMap::new();
    if new.humanoid.human_bones.is_empty() {
        let all = old.humanoid.human_bones.iter().rev();
        bones.extend(all.filter_map(|it| Some((current_name(&it.bone), it.index()?))));
    }
    let all = new.humanoid.human_bones.iter();
    bones.extend(all.filter_map(|(name, it)| Some((name.as_str(), it.index()?))));
    bones.into_iter().map(|(name, node)| (sanitize_name(name), node)).collect()
}

impl NamedBone {
    fn index(&self) -> Option<usize> {
        usize::try_from(self.node?).ok()
    }
}

/// Translates a VRM 0.x bone name. VRM 1.0 moved the names of the thumb's bones along by one.
fn current_name(name: &str) -> &str {
    match name {
        "leftThumbProximal" => "leftThumbMetacarpal",
        "leftThumbIntermediate" => "leftThumbProximal",
        "rightThumbProximal" => "rightThumbMetacarpal",
        "rightThumbIntermediate" => "rightThumbProximal",
        same => same,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_give_the_same_names_to_the_same_bones() {
        let old = r#"{"humanoid": {"humanBones": [
            {"bone": "leftThumbProximal", "node": 1},
            {"bone": "leftThumbIntermediate", "node": 2},
            {"bone": "jaw", "node": -1}
        ]}}"#;
        let new = r#"{"humanoid": {"humanBones": {
            "leftThumbMetacarpal": {"node": 1}, "leftThumbProximal": {"node": 2}
        }}}"#;
        let expected = [("leftThumbMetacarpal".to_owned(), 1), ("leftThumbProximal".to_owned(), 2)];
        assert_eq!(human_bones(&serde_json::from_str(old).unwrap(), &Vrm1::default()), expected);
        assert_eq!(human_bones(&Vrm0::default(), &serde_json::from_str(new).unwrap()), expected);
    }
}
