//! Defines the roles that a humanoid's bones play, under their names in VRM 1.0, and the table
//! that gives each role its bone.

use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

use glam::Vec3;

/// A role's parent comes before it in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Role(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

pub(crate) const SIDES: [Side; 2] = [Side::Left, Side::Right];
/// The thumb is finger 0, and the little finger is the last.
pub(crate) const FINGERS: usize = 5;

const TRUNK_NAMES: [&str; 6] = ["hips", "spine", "chest", "upperChest", "neck", "head"];
const LIMB_NAMES: [&str; 8] =
    ["Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"];
const PER_SIDE: usize = LIMB_NAMES.len() + 3 * FINGERS;
const COUNT: usize = TRUNK_NAMES.len() + 2 * PER_SIDE;

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let thumb = ["Metacarpal", "Proximal", "Distal"].map(|joint| format!("Thumb{joint}"));
    let fingers = ["Index", "Middle", "Ring", "Little"]
        .map(|finger| ["Proximal", "Intermediate", "Distal"].map(|it| format!("{finger}{it}")));
    let limbs = LIMB_NAMES.map(str::to_owned);
    let one_side = [&limbs[..], &thumb, fingers.as_flattened()].concat();
    let sided = ["left", "right"].map(|side| one_side.iter().map(move |it| format!("{side}{it}")));
    TRUNK_NAMES.map(str::to_owned).into_iter().chain(sided.into_iter().flatten()).collect()
});

impl Role {
    pub const HIPS: Self = Self(0);
    /// The spine, the chest and the upper chest.
    pub const SPINE: [Self; 3] = [Self(1), Self(2), Self(3)];
    pub const NECK: Self = Self(4);
    pub const HEAD: Self = Self(5);

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..COUNT).map(Self)
    }

    /// Returns the roles without which a skeleton is no humanoid.
    pub fn required() -> impl Iterator<Item = Self> {
        let limbs = SIDES.into_iter().flat_map(Side::limbs);
        [Self::HIPS, Self::HEAD]
            .into_iter()
            .chain(limbs.flat_map(|[upper, lower, _]| [upper, lower]))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|role| role.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        &NAMES[self.0]
    }

    /// Returns the side, and the role's place among those of that side.
    fn sided(self) -> Option<(Side, usize)> {
        let index = self.0.checked_sub(TRUNK_NAMES.len())?;
        Some((SIDES[index / PER_SIDE], index % PER_SIDE))
    }

    pub fn is_trunk(self) -> bool {
        self.sided().is_none()
    }

    /// Returns the side, the finger and the joint of a finger's bone.
    pub fn finger(self) -> Option<(Side, usize, usize)> {
        let (side, place) = self.sided()?;
        let index = place.checked_sub(LIMB_NAMES.len())?;
        Some((side, index / 3, index % 3))
    }

    /// Returns the roles above this one, upwards.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |role| role.parent())
    }

    fn parent(self) -> Option<Self> {
        match (self.sided(), self.finger()) {
            (_, Some((side, _, 0))) => Some(side.arm()[2]),
            (Some((side, _)), _) if self == side.shoulder() => Some(Self::SPINE[2]),
            (Some((side, _)), _) if self == side.leg()[0] => Some(Self::HIPS),
            _ => self.0.checked_sub(1).map(Self),
        }
    }
}

impl Side {
    fn role(self, place: usize) -> Role {
        Role(TRUNK_NAMES.len() + self as usize * PER_SIDE + place)
    }

    /// Returns the sign of X on this side of a character that faces +Z.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn shoulder(self) -> Role {
        self.role(0)
    }

    /// Returns the upper arm, the lower arm and the hand.
    pub fn arm(self) -> [Role; 3] {
        [1, 2, 3].map(|place| self.role(place))
    }

    /// Returns the upper leg, the lower leg and the foot.
    pub fn leg(self) -> [Role; 3] {
        [4, 5, 6].map(|place| self.role(place))
    }

    pub fn limbs(self) -> [[Role; 3]; 2] {
        [self.arm(), self.leg()]
    }

    /// Returns the directions of the arm and of the leg in a T-pose.
    pub fn limb_axes(self) -> [Vec3; 2] {
        [self.sign() * Vec3::X, Vec3::NEG_Y]
    }

    pub fn toes(self) -> Role {
        self.role(7)
    }

    pub fn finger(self, finger: usize) -> [Role; 3] {
        [0, 1, 2].map(|joint| self.role(LIMB_NAMES.len() + 3 * finger + joint))
    }
}

/// One value for each role.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ByRole<T>([T; COUNT]);

/// The bone that plays each role, if any does.
pub(crate) type RoleBones = ByRole<Option<usize>>;

impl<T: Copy + Default> Default for ByRole<T> {
    fn default() -> Self {
        Self([T::default(); COUNT])
    }
}

impl<T> Index<Role> for ByRole<T> {
    type Output = T;

    fn index(&self, role: Role) -> &T {
        &self.0[role.0]
    }
}

impl<T> IndexMut<Role> for ByRole<T> {
    fn index_mut(&mut self, role: Role) -> &mut T {
        &mut self.0[role.0]
    }
}

impl RoleBones {
    pub fn iter(&self) -> impl Iterator<Item = (Role, usize)> + Clone {
        Role::all().filter_map(|role| Some((role, self[role]?)))
    }

    pub fn role_of(&self, bone: usize) -> Option<Role> {
        self.iter().find(|it| it.1 == bone).map(|it| it.0)
    }

    /// Returns the nearest role above `role` that has a bone, with that bone.
    pub fn above(&self, role: Role) -> Option<(Role, usize)> {
        role.ancestors().find_map(|above| Some((above, self[above]?)))
    }

    /// Returns the left and the right bone of a role, if both are there.
    pub fn pair(&self, role: impl Fn(Side) -> Role) -> Option<[usize; 2]> {
        Some([self[role(Side::Left)]?, self[role(Side::Right)]?])
    }

    /// Gives a role a bone, unless either is already in use.
    pub fn offer(&mut self, role: Role, bone: Option<usize>) {
        if self[role].is_none() {
            self[role] = bone.filter(|&bone| self.role_of(bone).is_none());
        }
    }

    pub fn swap_sides(&mut self) {
        let (left, right) = self.0[TRUNK_NAMES.len()..].split_at_mut(PER_SIDE);
        left.swap_with_slice(right);
    }
}
