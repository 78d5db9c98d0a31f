// Declares one page of the scene's instance table, and the layout of the columns that several
// passes use.

// This source is the rest pose.
const REST = 0x7fffffffu;
// A pose is a clip and the bits of its time, or `MIXED` plus a number of tracks and the first of them.
const MIXED = 0x80000000u;
// This is added to a mixed pose whose feet are wholly planted, and stands for a last track that says so.
const PLANTED = 0x40000000u;
// A track whose source is `MORPH` plus an index sets that morph's weight.
const MORPH = 0x80000000u;
// A track whose source is `ADDITIVE` plus a clip's index adds that clip's change from its first pose.
const ADDITIVE = 0xa0000000u;
// A constraint's track has its weight for a value, and for weights the coarsest time step at which
// it shows. That of an aim is `AIM` plus its index, and three more follow with its target's coordinates.
const FEET = 0xc0000000u;
const AIM = 0xc0000001u;
// An aim shows on a figure whose radius is over 2 pixels, and planted feet on one of over 4. On a
// smaller one they would move nothing by more than about a pixel.
const AIM_TIME_STEP = 5u;
const FEET_TIME_STEP = 6u;

struct Page {
    first_row: u32,
    rows: u32,
    // The transforms come in two halves, and the second starts at this index.
    second_half: u32,
    // A row that follows an entity is `fraction` of the way from its transform in the half that
    // starts at `from_half` to that in the half that starts at `to_half`.
    from_half: u32,
    to_half: u32,
    fraction: f32,
    // This is the scene's clock, less the epoch that the page's animation is relative to.
    seconds: f32,
    mix_steps: u32,
}

// An entity's transform at one tick, or half of the placement of a row that follows no entity.
// The fields hold the bits of floats, since some of the scales are not finite.
struct PackedTransform {
    translation: array<u32, 3>,
    scale: u32,
    rotation: array<u32, 2>,
}

struct Style {
    outfit: u32,
    tint: u32,
    flash: u32,
    fade: u32,
}

struct Track {
    source: u32,
    value: f32,
    weights: u32,
}

@group(0) @binding(1) var<uniform> page: Page;
