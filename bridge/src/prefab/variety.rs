//! The lists from which a prefab picks each entity's gear, size and colour, by the entity's id.

use throng_presentation::glam::Vec3;
use throng_presentation::{Color, Gear, Look, SceneError};

/// A prefab registers at most this many looks. If its lists allow more mixes, it uses a sample.
const MAX_LOOKS: usize = 1024;

/// One entry of a list that changes the look.
#[derive(Clone)]
pub(super) enum Choice {
    Gear(Gear),
    Height(f32),
    Scale(Vec3),
}

#[derive(Clone, Default)]
pub(super) struct Variety {
    /// Each list comes with the name of the method that gave it.
    pub lists: Vec<(&'static str, Vec<Choice>)>,
    pub tints: Option<Vec<Color>>,
}

impl Variety {
    /// Returns a look for each mix of one entry from every list.
    pub fn looks(&self, base: &Look) -> Result<Vec<Look>, SceneError> {
        let lengths = self.lists.iter().map(|(method, list)| (*method, list.len()));
        let of_tints = self.tints.iter().map(|tints| ("pick_tint", tints.len()));
        if let Some((method, _)) = lengths.clone().chain(of_tints).find(|&(_, length)| length == 0)
        {
            return Err(SceneError::Invalid(format!(
                "Prefab::{method} was given an empty list; give it at least one entry"
            )));
        }
        let gear = self.lists.iter().flat_map(|(_, list)| list).filter_map(|choice| match choice {
            Choice::Gear(gear) => Some(gear),
            _ => None,
        });
        let bare = base.clone().hide(gear.flat_map(Gear::parts));
        let mixes = lengths.clone().fold(1, |mixes, (_, length)| length.saturating_mul(mixes));
        let count = lengths.map(|(_, length)| length).fold(mixes.min(MAX_LOOKS), usize::max);
        Ok((0..count).map(|mix| self.look(bare.clone(), mix, count < mixes)).collect())
    }

    pub fn tint(&self, id: u64) -> Option<Color> {
        self.tints.as_deref().and_then(|tints| pick(tints, id, 1)).copied()
    }

    fn look(&self, mut look: Look, mix: usize, is_sample: bool) -> Look {
        let mut digits = mix;
        for (salt, (_, list)) in (2..).zip(&self.lists) {
            // A sample starts by going through every entry, so that each is checked and seen.
            let choice = match is_sample {
                true => list.get(mix).or(pick(list, mix as u64, salt)),
                false => list.get(digits % list.len()),
            };
            digits /= list.len();
            look = match choice {
                Some(Choice::Gear(gear)) => look.wear(gear.clone()),
                Some(&Choice::Height(metres)) => look.height(metres),
                Some(&Choice::Scale(scale)) => look.scale(scale),
                None => look,
            };
        }
        look
    }
}

/// Picks an element by the SplitMix64 hash of an id. Picks with different salts are unrelated.
#[inline]
pub(super) fn pick<T>(list: &[T], id: u64, salt: u64) -> Option<&T> {
    if list.len() <= 1 {
        return list.first();
    }
    list.get((((hash(id, salt) >> 32) * list.len() as u64) >> 32) as usize)
}

/// Gives a number from 0 to 1 by the same hash.
pub(crate) fn hash_to_unit(id: u64, salt: u64) -> f32 {
    (hash(id, salt) >> 40) as f32 / (1 << 24) as f32
}

#[inline]
fn hash(id: u64, salt: u64) -> u64 {
    let mut hash = id.wrapping_add((salt + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb)
}
