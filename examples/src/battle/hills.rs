//! Makes the hills of `--hills`, and the exits that go with them. The battle's rules know nothing
//! of either.

use throng::glam::{Affine2, Vec2};
use throng::{Animator, Color, Exit, Feet, Material, Model, Terrain, Texture};

use super::character::Character;
use super::model_matching;
use crate::error::CommandResult;

/// The hills reach this many metres past the field, and flatten out over the last `FOOT` of those.
const MARGIN: f32 = 130.0;
const FOOT: f32 = 50.0;
/// A cell is at least this many metres wide, and there are at most this many on a side.
const MIN_SPACING: f32 = 1.25;
const MAX_CELLS: f32 = 512.0;

/// Gives the height at a place, around a field of this size. The slopes are of up to about 25 degrees,
/// and the rim is at height 0.
pub fn height(half_extent: Vec2, place: Vec2) -> f32 {
    let Vec2 { x, y: z } = place;
    let inside = ((half_extent + MARGIN - place.abs()).min_element() / FOOT).clamp(0.0, 1.0);
    let knolls = 2.9 * (0.11 * x - 0.9 + 0.6 * (0.05 * z).sin()).cos() * (0.1 * z + 1.1).cos();
    let swell = 2.5 * (0.031 * x + 0.019 * z + 3.6).sin() + 0.3 * (0.21 * x + 0.26 * z).sin();
    (5.7 + knolls + swell) * inside * inside * (3.0 - 2.0 * inside)
}

/// Returns the hills, on which the grass repeats after `tile` metres.
pub fn terrain(half_extent: Vec2, grass: Texture, tile: f32) -> CommandResult<Terrain> {
    let half = half_extent + MARGIN;
    let spacing = (2.0 * half.max_element() / MAX_CELLS).max(MIN_SPACING);
    let height = |x: f32, z: f32| height(half_extent, Vec2::new(x, z));
    let grass = grass.with_transform(Affine2::from_scale(2.0 * half / tile));
    let material = Material::new(Color::WHITE).with_roughness(1.0).with_base_color_map(grass);
    Ok(Terrain::from_fn("hills", (2.0 * half).into(), spacing, height)?.with_material(material))
}

/// Plants a humanoid's feet on the slopes.
pub fn with_planted_feet(animator: Animator, model: &Model) -> Animator {
    if model.humanoid().is_ok() { animator.plant_feet(Feet::humanoid()) } else { animator }
}

/// Makes a fighter who dies on the hills drop what his hands hold. On the flat he stays where he dies.
pub fn death(exit: Exit, character: &Character, is_on_hills: bool) -> Exit {
    match (is_on_hills, character.is_built_in) {
        (false, _) => exit.stay(),
        (true, true) => exit.drop_attachments(["hand.r", "hand.l"]),
        (true, false) => exit.drop_parts(model_matching::held_parts(&character.model).concat()),
    }
}
