//! Defines the flags that choose the picture's effects and its environment.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use throng::{Color, Environment, EnvironmentMap, Scene, Settings, ToneMapping};

use crate::error::CommandResult;
use crate::flags::{not_negative, positive};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, ValueEnum)]
enum Curve {
    Neutral,
    Agx,
    Off,
}

/// Each flag changes one setting, whichever picture the command starts from.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Effects")]
pub struct EffectFlags {
    /// Turns every effect on, as battle, replay and view do unasked
    #[arg(long)]
    high_quality: bool,
    /// The curve that keeps bright light from being clipped
    #[arg(long, value_name = "CURVE")]
    tone_mapping: Option<Curve>,
    /// Doubles the light this many times
    #[arg(long, value_name = "STOPS", value_parser = stops, allow_hyphen_values = true)]
    exposure: Option<f32>,
    /// The glow around bright things; 0 is off and 1 is usual
    #[arg(long, value_name = "STRENGTH", value_parser = not_negative)]
    bloom: Option<f64>,
    /// The darkening of creases and contacts; 0 is off and 1 is usual
    #[arg(long, value_name = "STRENGTH", value_parser = not_negative)]
    ambient_occlusion: Option<f64>,
    /// Glossy surfaces reflect the sky
    #[arg(long, value_name = "SWITCH")]
    reflections: Option<Switch>,
    /// Shadows have smooth edges, as they always do with --smooth-fades
    #[arg(long, value_name = "SWITCH")]
    soft_shadows: Option<Switch>,
    /// Shadows end this far from the eye, and are sharper for it
    #[arg(long, value_name = "METRES", value_parser = positive)]
    shadow_distance: Option<f64>,
    /// The width of each shadow cascade [default: 2048]
    #[arg(long, value_name = "TEXELS", value_parser = clap::value_parser!(u32).range(256..=4096))]
    shadow_resolution: Option<u32>,
    /// Fading figures are blended, not dithered
    #[arg(long, value_name = "SWITCH")]
    smooth_fades: Option<Switch>,
    /// Changes of detail level are cross-faded
    #[arg(long, value_name = "SWITCH")]
    lod_fade: Option<Switch>,
    /// Each pixel takes four samples
    #[arg(long, value_name = "SWITCH")]
    multisampling: Option<Switch>,
}

impl EffectFlags {
    /// Returns `usual` with the changes that the flags ask for.
    pub fn apply(&self, usual: Settings) -> Settings {
        let mut settings = match self.high_quality {
            true => Settings::high_quality().with_detail(usual.detail),
            false => usual,
        };
        let is_on = |switch: Option<Switch>, usual| switch.map_or(usual, |it| it == Switch::On);
        let number = |flag: Option<f64>, usual| flag.map_or(usual, |number| number as f32);
        settings.tone_mapping = match self.tone_mapping {
            Some(Curve::Neutral) => Some(ToneMapping::Neutral),
            Some(Curve::Agx) => Some(ToneMapping::Agx),
            Some(Curve::Off) => None,
            None => settings.tone_mapping,
        };
        settings.exposure = self.exposure.unwrap_or(settings.exposure);
        settings.bloom = number(self.bloom, settings.bloom);
        settings.ambient_occlusion = number(self.ambient_occlusion, settings.ambient_occlusion);
        settings.reflections = is_on(self.reflections, settings.reflections);
        settings.soft_shadows = is_on(self.soft_shadows, settings.soft_shadows);
        // Each of these flags would otherwise do nothing to the plain picture.
        settings.shadows |= is_on(self.soft_shadows, false)
            || self.shadow_distance.is_some()
            || self.shadow_resolution.is_some();
        settings.shadow_distance = number(self.shadow_distance, settings.shadow_distance);
        settings.shadow_resolution = self.shadow_resolution.unwrap_or(settings.shadow_resolution);
        settings.smooth_fades = is_on(self.smooth_fades, settings.smooth_fades);
        settings.lod_fade = is_on(self.lod_fade, settings.lod_fade);
        settings.samples = if is_on(self.multisampling, settings.samples > 1) { 4 } else { 1 };
        settings
    }
}

const PANORAMA_SUN_SHARE: f32 = 0.35;

#[derive(clap::Args, Clone)]
pub struct EnvironmentFlag {
    /// The light: day, dusk, night, studio, or a Radiance .hdr panorama
    #[arg(long, value_name = "NAME|FILE", help_heading = "Effects")]
    environment: Option<PathBuf>,
}

impl EnvironmentFlag {
    fn ready_made(&self) -> Option<Environment> {
        match self.environment.as_deref()?.to_str()? {
            "day" => Some(Environment::day()),
            "dusk" => Some(Environment::dusk()),
            "night" => Some(Environment::night()),
            "studio" => Some(Environment::studio()),
            _ => None,
        }
    }

    /// Returns the panorama's file, if the flag names one.
    pub fn file(&self) -> Option<&Path> {
        self.environment.as_deref().filter(|_| self.ready_made().is_none())
    }

    /// Gives the scene the light that was asked for. A transparent background stays, and so does fog but
    /// before a panorama, whose horizon it would not match.
    pub fn apply(&self, scene: &mut Scene) -> CommandResult {
        let before = *scene.environment();
        let is_bare = before.horizon.to_linear().w == 0.0;
        if let Some(mut chosen) = self.ready_made() {
            chosen.fog = before.fog;
            *scene.environment_mut() =
                if is_bare { chosen.with_background(before.horizon) } else { chosen };
        }
        if let Some(file) = self.file() {
            if file.extension().is_none() && !file.exists() {
                let choices = "day, dusk, night, studio or a .hdr file";
                return Err(format!("there is no environment {file:?}; give {choices}").into());
            }
            let map = EnvironmentMap::load(file)?;
            scene.set_environment_map(if is_bare { map } else { map.as_background() });
            // A panorama has its own sun, so only enough of the scene's is left to cast shadows.
            let sun = PANORAMA_SUN_SHARE * before.sun.to_linear();
            let light = scene.environment_mut();
            (light.sun, light.fog, light.sun_glow) =
                (Color::linear(sun.x, sun.y, sun.z), None, 0.0);
        }
        Ok(())
    }
}

fn stops(text: &str) -> Result<f32, String> {
    let stops = text.parse().ok().filter(|stops| (-32.0..=32.0).contains(stops));
    stops.ok_or_else(|| "write a number from -32 to 32".to_owned())
}
