//! Matches the bones or morphs of two models by name.

use std::collections::HashMap;

use crate::model::data::ModelData;

/// Returns the index of the target's bone that has the name of each of the source's.
pub(super) fn match_bones(source: &ModelData, target: &ModelData) -> Vec<Option<u32>> {
    let [source, target] =
        [source, target].map(|it| Vec::from_iter(it.bones.iter().map(|it| &*it.name)));
    match_names(&source, &target)
}

/// Returns the index of the target's morph that has the name of each of the source's.
pub(super) fn match_morphs(source: &ModelData, target: &ModelData) -> Vec<Option<u32>> {
    let [source, target] =
        [source, target].map(|it| Vec::from_iter(it.morphs.iter().map(|it| &*it.name)));
    match_names(&source, &target)
}

/// Returns the index in `target` for each name in `source`. Equal names pair first, and then names
/// that differ only in a prefix. Repeated names pair off in order.
fn match_names(source: &[&str], target: &[&str]) -> Vec<Option<u32>> {
    let (mut pairs, mut taken) = (vec![None; source.len()], vec![false; target.len()]);
    let normalizers: [fn(&str) -> &str; 2] =
        [|name| name, |name| name.rsplit([':', '|']).next().unwrap_or(name)];
    for normalize in normalizers {
        let mut free: HashMap<&str, Vec<u32>> = HashMap::new();
        for (index, name) in target.iter().enumerate().rev() {
            if !taken[index] && !name.is_empty() {
                free.entry(normalize(name)).or_default().push(index as u32);
            }
        }
        for (matched, name) in pairs.iter_mut().zip(source).filter(|(matched, _)| matched.is_none())
        {
            *matched = free.get_mut(normalize(name)).and_then(Vec::pop);
            if let Some(index) = *matched {
                taken[index as usize] = true;
            }
        }
    }
    pairs
}
