//! Reads what a bone's name says about it, in the conventions of Mixamo, Unreal, Rigify, VRoid,
//! KayKit, Biped, Daz and motion capture, and finds the limbs by those names.

use super::role::{RoleBones, SIDES, Side};
use crate::model::skeleton::Skeleton;

/// What a name can call a bone. `Shoulder`, `Arm`, `Hip` and `Leg` each mean different bones in
/// different conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Hip,
    Head,
    Shoulder,
    Arm,
    UpperArm,
    LowerArm,
    Elbow,
    Hand,
    Finger(usize),
    Leg,
    UpperLeg,
    LowerLeg,
    Knee,
    Foot,
    Toes,
}

const KEYWORDS: [(Term, &[&str]); 19] = [
    (Term::Hip, &["hip", "pelvis"]),
    (Term::Head, &["head"]),
    (Term::Shoulder, &["shoulder", "shldr", "clavicle", "collar"]),
    (Term::Arm, &["arm"]),
    (Term::UpperArm, &["upperarm", "uparm", "armupper", "armup", "humerus", "bicep"]),
    (Term::LowerArm, &["forearm", "lowerarm", "lowarm", "loarm", "armlow", "radius"]),
    (Term::Elbow, &["elbow"]),
    (Term::Hand, &["hand", "wrist", "palm", "fist"]),
    (Term::Finger(0), &["thumb"]),
    (Term::Finger(1), &["index"]),
    (Term::Finger(2), &["middle", "mid"]),
    (Term::Finger(3), &["ring"]),
    (Term::Finger(4), &["pinky", "pinkie", "little"]),
    (Term::Leg, &["leg"]),
    (Term::UpperLeg, &["upperleg", "upleg", "legupper", "legup", "thigh", "femur"]),
    (Term::LowerLeg, &["lowerleg", "lowleg", "loleg", "leglow", "shin", "calf", "tibia"]),
    (Term::Knee, &["knee"]),
    (Term::Foot, &["foot", "ankle"]),
    (Term::Toes, &["toe", "ball"]),
];

/// These words mark a bone that only serves the one that it is named after.
const AUXILIARY: [&str; 19] = [
    "ik", "pole", "target", "ctrl", "control", "twist", "roll", "end", "nub", "leaf", "tip", "top",
    "mch", "org", "tweak", "helper", "share", "socket", "slot",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BoneName {
    pub term: Option<Term>,
    pub side: Option<Side>,
    pub auxiliary: bool,
}

impl BoneName {
    pub fn read(name: &str) -> Self {
        let (mut side, mut auxiliary, mut letters) = (None, false, String::new());
        for word in words(name.rsplit([':', '|']).next().unwrap_or(name)) {
            match &*word {
                "l" | "lf" | "left" => side = Some(Side::Left),
                "r" | "rt" | "right" => side = Some(Side::Right),
                "armature" => {}
                word if AUXILIARY.contains(&word) => auxiliary = true,
                word => letters += word,
            }
        }
        // The keyword that ends last wins, so `HandIndex` is a finger and `Farmer_Leg` is a leg.
        let keywords = KEYWORDS.iter().flat_map(|it| it.1.iter().map(|&word| (it.0, word)));
        let found = keywords
            .filter_map(|(term, word)| Some((term, letters.rfind(word)?, word.len())))
            .max_by_key(|&(_, start, length)| (start + length, length));
        let joined_side = found.and_then(|(_, start, length)| {
            match (&letters[..start], &letters[start + length..]) {
                ("l", _) | (_, "l") => Some(Side::Left),
                ("r", _) | (_, "r") => Some(Side::Right),
                _ => None,
            }
        });
        Self { term: found.map(|it| it.0), side: side.or(joined_side), auxiliary }
    }
}

/// Splits a name into lower-case words: at whatever is no letter, at a change of case, and around
/// "left" and "right".
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let after_lower = index > 0 && letters[index - 1].is_lowercase();
        let before_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (after_lower || before_lower) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let spaced = spaced.replace("left", " left ").replace("right", " right ");
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The names of all of a skeleton's bones.
pub(super) struct Names<'a> {
    skeleton: &'a Skeleton<'a>,
    names: Vec<BoneName>,
}

impl<'a> Names<'a> {
    pub fn of(skeleton: &'a Skeleton<'a>) -> Self {
        let names = skeleton.bones().map(|bone| BoneName::read(skeleton.name(bone))).collect();
        Self { skeleton, names }
    }

    /// Says whether a bone is called `term`, and is the thing itself.
    pub fn is(&self, bone: usize, term: Term) -> bool {
        let name = self.names[bone];
        name.term == Some(term) && !name.auxiliary && !self.skeleton.is_rigid_mesh(bone)
    }

    /// Returns the best bone that is called by one of `terms` and passes `test`. One that carries
    /// skin is best, then one with an earlier term, and then the highest.
    pub fn find(
        &self,
        terms: &[Term],
        side: Option<Side>,
        test: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let on_side = self.skeleton.bones().filter(|&bone| self.names[bone].side == side);
        let ranked = on_side.filter_map(|bone| {
            let term = terms.iter().position(|&term| self.is(bone, term))?;
            test(bone).then_some((!self.skeleton.is_body_bone(bone), term, bone))
        });
        ranked.min().map(|it| it.2)
    }

    /// Finds the arms and legs, as far as they are named.
    pub fn limbs(&self) -> RoleBones {
        use Term::*;
        let mut bones = RoleBones::default();
        for side in SIDES {
            let arm = self.limb(side, &[UpperArm, Arm, Shoulder], &[LowerArm, Elbow, Arm], Hand);
            let leg = self.limb(side, &[UpperLeg, Leg, Hip], &[LowerLeg, Knee, Leg], Foot);
            let roles = side.limbs().into_iter().flatten();
            roles.zip(arm.into_iter().chain(leg)).for_each(|(role, bone)| bones.offer(role, bone));
        }
        bones
    }

    fn limb(&self, side: Side, upper: &[Term], lower: &[Term], end: Term) -> [Option<usize>; 3] {
        let (skeleton, side) = (self.skeleton, Some(side));
        let below = |top: usize, bone: usize| top != bone && skeleton.contains(top, bone);
        let plain = self.find(&lower[..2], side, |_| true);
        // Where a shoulder follows a collar bone, the one nearer the elbow is the upper arm.
        let above_plain = plain.and_then(|plain| {
            let above = || skeleton.lineage(plain).skip(1);
            let named = |term| above().filter(move |&bone| self.is(bone, term));
            named(upper[0]).last().or(named(upper[1]).last()).or(named(upper[2]).next())
        });
        let first = above_plain.or_else(|| self.find(&upper[..2], side, |_| true));
        let second = first.and_then(|top| self.find(lower, side, |bone| below(top, bone)));
        // A limb whose bones differ only by number does not say which of them is the joint.
        let numbered =
            |bone: usize| [first, Some(bone)].iter().flatten().all(|&it| self.is(it, upper[1]));
        let second = second.filter(|&bone| !numbered(bone)).or(plain);
        let attached = second.and_then(|top| self.find(&[end], side, |bone| below(top, bone)));
        let detached = || self.find(&[end], side, |bone| skeleton.is_body_bone(bone));
        [first, second, attached.or_else(detached)]
    }
}

#[cfg(test)]
mod tests {
    use super::{BoneName, Side, Term};

    #[test]
    fn a_name_is_read_through_any_prefix_suffix_case_and_side_marker() {
        let left_forearms = [
            "mixamorig:LeftForeArm",
            "mixamorigleftforearm_012",
            "lowerarm_l",
            "DEF-forearm.L",
            "J_Bip_L_LowerArm",
            "Bip01 L Forearm",
            "lForearmBend",
            "FARMER_LOWER_ARM_LEFT",
            "LForeArm",
            "lradius",
        ];
        for name in left_forearms {
            let wanted =
                BoneName { term: Some(Term::LowerArm), side: Some(Side::Left), auxiliary: false };
            assert_eq!(BoneName::read(name), wanted, "{name}");
        }
        assert_eq!(BoneName::read("RightHandIndex1").term, Some(Term::Finger(1)));
        assert_eq!(BoneName::read("Armature").term, None);
        assert!(BoneName::read("handIK.r").auxiliary);
    }
}
