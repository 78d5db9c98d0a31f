//! Defines the components and the work, which are the same for every library.

use throng_sim::Storage;

pub const COUNT: usize = 100_000;

/// | Case | For each of 100,000 entities |
/// |---|---|
/// | `spawn` | Spawn it with three components, as one batch in a new world |
/// | `spawn_singly` | The same, one call each, in a world whose entities were all despawned |
/// | `despawn` | Despawn it, in shuffled order |
/// | `iterate` | Add its velocity to its position |
/// | `fragmented_iterate` | Change its position; the entities have 26 different sets of components |
/// | `add_remove` | Add a fourth component, in shuffled order; then remove it |
/// | `random_lookup` | Read one component by id, in shuffled order |
/// | `parallel_iterate` | Integrate its fall towards the origin in eight steps, on every core |
pub const CASES: [&str; 8] = [
    "spawn",
    "spawn_singly",
    "despawn",
    "iterate",
    "fragmented_iterate",
    "add_remove",
    "random_lookup",
    "parallel_iterate",
];

/// A sample repeats work that takes well under a millisecond this often, and longer work `FEW`
/// times.
pub const MANY: usize = 31;
pub const FEW: usize = 3;

/// The const parameter of each component picks Throng's storage. Peers use the default.
pub const TABLE: u8 = 0;
pub const SPARSE: u8 = 1;
pub const SLOTS: u8 = 2;

macro_rules! component {
    ($name:ident($field:ty)) => {
        #[derive(Clone, Copy, bevy_ecs::component::Component)]
        pub struct $name<const S: u8 = TABLE>(pub $field);

        impl shipyard::Component for $name {
            type Tracking = shipyard::track::Untracked;
        }

        impl<const S: u8> throng_sim::Component for $name<S> {
            const STORAGE: Storage = [Storage::Table, Storage::Sparse, Storage::Slots][S as usize];
        }
    };
}

component!(Position([f32; 3]));
component!(Velocity([f32; 3]));
component!(Health(u32));
component!(Burning(u32));

/// These tags split the entities into 26 archetypes.
#[derive(bevy_ecs::component::Component)]
pub struct Tag<const K: usize>(#[allow(dead_code, reason = "it only takes up room")] pub f32);

impl<const K: usize> shipyard::Component for Tag<K> {
    type Tracking = shipyard::track::Untracked;
}

impl<const K: usize> throng_sim::Component for Tag<K> {}

/// Evaluates the expression for each of the 26 tags, with its share of the entities' bundles.
macro_rules! for_each_tag {
    (|$bundles:ident| $spawn:expr) => {
        for_each_tag!($bundles, $spawn, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    ($bundles:ident, $spawn:expr, $($tag:literal)*) => {{
        $(
            let $bundles = ($tag..COUNT).step_by(26).map(|n| (position(n), Tag::<$tag>(0.0)));
            $spawn;
        )*
    }};
}
pub(crate) use for_each_tag;

pub fn position<const S: u8>(n: usize) -> Position<S> {
    Position([n as u32 as f32, 1.0, 2.0])
}

pub fn bundle<const S: u8>(n: usize) -> (Position<S>, Velocity<S>, Health<S>) {
    (position(n), Velocity([1.0, 2.0, 3.0]), Health(n as u32))
}

pub fn bundles<const S: u8>()
-> impl ExactSizeIterator<Item = (Position<S>, Velocity<S>, Health<S>)> + Clone {
    (0..COUNT).map(bundle)
}

#[inline(always)]
pub fn step<const S: u8>(position: &mut Position<S>, velocity: &Velocity<S>) {
    for axis in 0..3 {
        position.0[axis] += velocity.0[axis];
    }
}

#[inline(always)]
pub fn increment<const S: u8>(position: &mut Position<S>) {
    position.0 = position.0.map(|x| x + 1.0);
}

#[inline(always)]
pub fn fall<const S: u8>(position: &mut Position<S>, velocity: &mut Velocity<S>) {
    let (mut at, mut speed) = (position.0, velocity.0);
    for _ in 0..8 {
        let squared = at[0] * at[0] + at[1] * at[1] + at[2] * at[2] + 1.0;
        let pull = 1.0 / (squared * squared.sqrt());
        for axis in 0..3 {
            speed[axis] -= at[axis] * pull;
            at[axis] += speed[axis];
        }
    }
    (position.0, velocity.0) = (at, speed);
}

/// Returns a checksum of positions that does not depend on their order.
pub fn position_checksum<'a, const S: u8>(
    positions: impl IntoIterator<Item = &'a Position<S>>,
) -> u64 {
    positions.into_iter().flat_map(|position| position.0).map(|x| u64::from(x.to_bits())).sum()
}

/// Shuffles by the Fisher-Yates method, with a linear congruential generator.
pub fn shuffled<T>(mut items: Vec<T>, seed: u64) -> Vec<T> {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    for last in (1..items.len()).rev() {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        items.swap(last, (state >> 33) as usize % (last + 1));
    }
    items
}
