//! Finds the fingers of a humanoid's hand, by their names or else by how they fan out.

use super::names::{Names, Term};
use super::role::{FINGERS, RoleBones, Side};
use super::shape::Shape;
use crate::model::skeleton::{Skeleton, cosine};

/// Fills the roles of one hand's fingers that have no bone yet.
pub(super) fn fill(
    skeleton: &Skeleton,
    names: &Names,
    shape: &Shape,
    side: Side,
    bones: &mut RoleBones,
) {
    let Some(hand) = bones[side.arm()[2]] else { return };
    let named: Vec<Vec<usize>> = (0..FINGERS)
        .map(|finger| {
            let below = skeleton.subtree(hand)[1..].iter().copied();
            let in_palm = |bone: usize| {
                let name = skeleton.name(bone).to_ascii_lowercase();
                finger > 0 && (name.contains("carpal") || name.contains("inhand"))
            };
            below.filter(|&it| names.is(it, Term::Finger(finger)) && !in_palm(it)).collect()
        })
        .collect();
    let enough = named.iter().filter(|chain| !chain.is_empty()).count() >= 2;
    let chains = if enough { named } else { by_shape(skeleton, shape, hand) };
    for (finger, chain) in chains.iter().enumerate() {
        let joined = chain.iter().take(3).filter(|&&bone| skeleton.contains(chain[0], bone));
        side.finger(finger)
            .into_iter()
            .zip(joined)
            .for_each(|(role, &it)| bones.offer(role, Some(it)));
    }
}

/// Says whether a bone that is named as a hand holds only some of the fingers on its forearm, as
/// each of several palm bones does.
pub(super) fn is_partial_hand(skeleton: &Skeleton, names: &Names, hand: usize) -> bool {
    let siblings = skeleton.parent(hand).map_or(&[][..], |parent| &skeleton.children[parent]);
    siblings.iter().any(|&bone| names.is(bone, Term::Finger(0)))
        && siblings.iter().filter(|&&bone| names.is(bone, Term::Hand)).count() > 1
}

/// Returns the chains that fan out from a hand, thumb first, or none if they are not fingers.
fn by_shape(skeleton: &Skeleton, shape: &Shape, hand: usize) -> Vec<Vec<usize>> {
    let forks = |bone: usize| skeleton.body_children(bone).count() > 1;
    let starts_finger = |&&bone: &&usize| {
        skeleton.is_body_bone(bone)
            && skeleton.parent(bone).is_some_and(forks)
            && !shape.chain(bone).into_iter().any(forks)
    };
    let mut chains: Vec<Vec<usize>> = (skeleton.subtree(hand)[1..].iter().take(64))
        .filter(starts_finger)
        .map(|&bone| shape.chain(bone))
        .filter(|chain| chain.len() >= 2)
        .collect();
    if !(2..=FINGERS).contains(&chains.len()) {
        return Vec::new();
    }
    let Some(forearm) = skeleton.parent(hand).map(|it| shape.at(hand) - shape.at(it)) else {
        return Vec::new();
    };
    // The thumb is the chain that strays most from the line of the forearm.
    let straightness = |chain: &Vec<usize>| cosine(shape.at(chain[1]) - shape.at(hand), forearm);
    chains.sort_by(|a, b| straightness(a).total_cmp(&straightness(b)));
    let thumb = shape.at(chains[0][1]);
    for chain in &mut chains[1..] {
        let length = |index: usize| shape.at(chain[index]).distance(shape.at(chain[index + 1]));
        if chain.len() > 3 && length(0) > shape.at(chain[0]).distance(shape.at(hand)) {
            chain.remove(0);
        }
    }
    let distance = |chain: &Vec<usize>| (shape.at(chain[0]) - thumb).reject_from(forearm).length();
    chains[1..].sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    chains
}
