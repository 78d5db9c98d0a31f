//! Chooses the battle's light and the materials that depend on it. A tone-mapped picture can hold
//! brighter light than the plain one, and polished steel needs something to reflect.

use throng::glam::Vec3;
use throng::{Color, Environment, Material, Model, Settings};

use crate::error::CommandResult;

/// Returns the sun and the sky.
pub fn environment(is_night: bool, settings: &Settings) -> Environment {
    let mut light = if is_night { Environment::night() } else { Environment::day() };
    light.sun_direction = Vec3::new(-0.55, -0.9, -0.75);
    if settings.tone_mapping.is_none() {
        return light;
    }
    light.sun_direction = Vec3::new(-0.45, -0.62, -0.85);
    if is_night {
        light.sun = Color::linear(0.1, 0.14, 0.26);
        light.sky_light = Color::linear(0.035, 0.048, 0.09);
        light.ground_light = Color::linear(0.016, 0.016, 0.022);
        (light.zenith, light.horizon) = (Color::hex(0x0a1024), Color::hex(0x24304e));
    } else {
        light.sun = Color::linear(1.6, 1.36, 1.02);
        light.sky_light = Color::linear(0.3, 0.38, 0.54);
        light.ground_light = Color::linear(0.18, 0.18, 0.11);
        light.horizon = Color::hex(0xcfe0f0);
    }
    light.sun_glow = 1.0;
    light
}

/// Returns the flash of a fighter who is hit. By night a bright one would be a flat silhouette.
pub fn hit_flash(is_night: bool, settings: &Settings) -> Color {
    match (settings.tone_mapping, is_night) {
        (None, _) => Color::hex(0xffe9d0).with_alpha(0.45),
        (Some(_), false) => Color::hex(0xffe9d0).with_alpha(0.22),
        (Some(_), true) => Color::hex(0xffb080).with_alpha(0.06),
    }
}

/// Returns the built-in soldier in armour of real metal, if there are reflections to show it.
pub fn polished(soldier: Model, settings: &Settings) -> CommandResult<Model> {
    let steel = Material::new(Color::WHITE).with_metallic(0.85).with_roughness(0.36);
    Ok(if settings.reflections { soldier.with_material("metal", steel)? } else { soldier })
}
