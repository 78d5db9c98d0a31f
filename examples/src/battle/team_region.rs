//! Chooses where a user's model wears its team's colour: on its dyed cloth and paint, and never on
//! its face or its steel. A humanoid that has little of those also gets a crest.

use throng::glam::{Affine3A, Vec3};
use throng::{Attachment, Color, ColorSlot, MainColor, Mesh, Model, Placement, Region};

use super::character::HEIGHT;
use super::model_matching::{extra_held_parts, matching};
use crate::error::CommandResult;
use crate::output;

/// Browns join the region until it covers this share of the surface, and below it there is a crest.
const ENOUGH: f32 = 0.3;
/// Below this share, the largest colour that is not skin joins it too, whatever that is.
const TOO_LITTLE: f32 = 0.1;
/// Parts and materials whose names have such words keep their own colours.
const BODY_WORDS: [&str; 7] = ["face", "eye", "teeth", "hair", "wig", "beard", "skin"];

/// What a colour is likely to be, judged by its hue and its place on the figure.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// It is skin, or hair or fur around the head.
    Body,
    /// It is a strong colour that could be taken for a team's.
    Dyed,
    /// It is leather or wood.
    Brown,
    /// It is steel, black or white.
    Neutral,
}

fn kind_of(color: Color, height: f32) -> Kind {
    let [red, green, blue, _] = color.to_bytes().map(|byte| f32::from(byte) / 255.0);
    let (value, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let saturation = (value - least) / value.max(1e-3);
    let hue_degrees = 60.0 * (green - blue) / (value - least).max(1e-3);
    let is_warm = red == value && (6.0..48.0).contains(&hue_degrees);
    match is_warm && (0.12..0.66).contains(&saturation) {
        true if height > 0.55 * HEIGHT || value > 0.75 && saturation < 0.5 || value > 0.8 => {
            Kind::Body
        }
        // Warm greys are the shade in steel and in fur.
        true if saturation < 0.3 => Kind::Neutral,
        true => Kind::Brown,
        false if saturation > 0.25 && value > 0.15 => Kind::Dyed,
        false => Kind::Neutral,
    }
}

/// Returns the model with a team region, and a crest if it needs one. `given` are the flags' regions.
pub fn with_team_region(
    model: &Model,
    given: &[String],
) -> CommandResult<(Model, Option<Attachment>)> {
    let regions = given.iter().map(|text| parse(model, text));
    if let Some(region) = regions.reduce(Region::or) {
        return Ok((model.with_region(ColorSlot::Team, region)?, None));
    }
    let hidden = extra_held_parts(model);
    let body_parts = matching(model.parts(), &BODY_WORDS);
    let share_outside = |color: &MainColor, left_out: &[&[String]]| -> f32 {
        let is_kept = |name: &str| !left_out.concat().iter().any(|it| it == name);
        color.parts().filter(|(name, _)| is_kept(name)).map(|(_, share)| share).sum()
    };
    let colors = model.main_colors();
    let total: f32 = colors.iter().map(|color| share_outside(color, &[&hidden])).sum();
    let of_kind = |kind| colors.iter().filter(move |it| kind_of(it.color(), it.centre().y) == kind);

    let (mut chosen, mut covered) = (Vec::new(), 0.0);
    for (kind, limit) in
        [(Kind::Dyed, f32::INFINITY), (Kind::Brown, ENOUGH), (Kind::Neutral, TOO_LITTLE)]
    {
        for color in of_kind(kind) {
            if covered < limit {
                covered += share_outside(color, &[&hidden, &body_parts]) / total;
                chosen.push(color);
            }
        }
    }
    // A model with one material has named that after anything at all.
    let materials =
        model.materials().map(|material| material.name()).filter(|_| model.materials().len() > 1);
    // The shades of a dull brown reach into those of steel.
    let steel = of_kind(Kind::Neutral).filter(|color| !chosen.contains(color));
    let spared = (body_parts.iter().map(Region::part))
        .chain(matching(materials, &BODY_WORDS).into_iter().map(Region::material))
        .chain(of_kind(Kind::Body).chain(steel).map(|color| Region::color(color.color())));
    let region = chosen.iter().map(|color| Region::color(color.color())).reduce(Region::or);
    let region = region.map(|region| spared.fold(region, Region::except));
    let Some(model) = region.and_then(|it| model.with_region(ColorSlot::Team, it).ok()) else {
        output::message(format_args!(
            "{}: the teams colour all of it; see --team-region",
            model.name()
        ));
        return Ok((
            model.with_region(ColorSlot::Team, Region::all()).unwrap_or(model.clone()),
            None,
        ));
    };
    let crest = if covered < ENOUGH { crest(&model)? } else { None };
    output::message(format_args!(
        "{}: the teams colour {} ({:.0}% of it){}; see --team-region",
        model.name(),
        chosen.iter().map(|color| color.hex()).collect::<Vec<_>>().join(", "),
        100.0 * covered,
        if crest.is_some() { " and a crest" } else { "" },
    ));
    Ok((model, crest))
}

/// Reads a part, a material, a colour such as `#b8262e`, or a colour within one of the first two.
fn parse(model: &Model, text: &str) -> Region {
    let color = |text: &str| {
        let digits = text.strip_prefix('#').unwrap_or(text);
        let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let rgb = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex)?;
        Some(Region::color(Color::hex(rgb)))
    };
    let within = |(rgb, name)| Some(color(rgb)?.and(parse(model, name)));
    if model.parts().any(|part| part == text) {
        Region::part(text)
    } else if model.materials().any(|material| material.name() == text) {
        Region::material(text)
    } else {
        // An unknown name is taken for a part's, so that the error lists the nearest.
        color(text).or_else(|| text.split_once('@').and_then(within)).unwrap_or(Region::part(text))
    }
}

/// Returns a ridge for the top of a humanoid's head, in proportion to that head.
fn crest(model: &Model) -> CommandResult<Option<Attachment>> {
    let Some(head) = model.humanoid().ok().and_then(|it| it.bone("head")) else { return Ok(None) };
    let bones: Vec<_> = model.bones().collect();
    if model.bone_index(bones[head].name()).ok() != Some(head) {
        return Ok(None);
    }
    let chain = std::iter::successors(Some(head), |&bone| bones[bone].parent());
    let rest = chain.fold(Affine3A::IDENTITY, |below, bone| bones[bone].rest().to_affine() * below);
    let (_, rotation, neck) = rest.to_scale_rotation_translation();
    let size = (HEIGHT - neck.y).clamp(0.25, 0.8);
    let scale = size * Vec3::new(0.3, 0.55, 0.85);
    let ridge = Mesh::sphere(0.5).placed(Placement { scale, ..Placement::IDENTITY });
    let ridge = Model::shape(ridge, Color::WHITE).with_region(ColorSlot::Team, Region::all())?;
    let offset = rotation.inverse() * Vec3::new(0.0, HEIGHT - neck.y - 0.04 * size, -0.1 * size);
    let offset = Placement::from(offset).with_rotation(rotation.inverse());
    Ok(Some(Attachment::new(ridge, bones[head].name()).offset(offset)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skin_cloth_leather_and_steel_are_told_apart() {
        for (rgb, height, kind) in [
            (0xf5c4a0, 0.6, Kind::Body),
            (0xd07b56, 0.6, Kind::Body),
            (0x7a4a2c, 1.6, Kind::Body),
            (0x7a4a2c, 0.6, Kind::Brown),
            (0xb8262e, 1.6, Kind::Dyed),
            (0x2f8f4a, 0.6, Kind::Dyed),
            (0x9aa3a8, 1.0, Kind::Neutral),
            (0x695b51, 0.6, Kind::Neutral),
        ] {
            assert_eq!(kind_of(Color::hex(rgb), height), kind, "{rgb:06x}");
        }
    }

    #[test]
    fn a_region_is_a_part_a_material_a_colour_or_a_colour_within_a_part() {
        let parse = |text| parse(&Model::soldier(), text);
        let skin = Region::color(Color::hex(0xeab48c));
        assert_eq!(parse("cloth"), Region::part("cloth"));
        assert_eq!(parse("matt"), Region::material("matt"));
        assert_eq!([parse("#eab48c"), parse("EAB48C")], [skin.clone(), skin.clone()]);
        assert_eq!(parse("#eab48c@body"), skin.and(Region::part("body")));
        let unknown = with_team_region(&Model::soldier(), &["clot".to_owned()]).unwrap_err();
        assert!(unknown.to_string().contains("the nearest are \"cloth\""), "{unknown}");
    }
}
