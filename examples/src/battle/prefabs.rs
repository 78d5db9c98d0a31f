//! Registers the prefabs and effects that give the battle's visuals and cues their looks and
//! sounds.

use std::path::{Path, PathBuf};

use throng::glam::{Quat, Vec3};
use throng::{
    Animator, Attachment, Bar, Bridge, Color, ColorSlot, Effect, Emitter, Exit, Footing, Label,
    Material, Mesh, Model, ModelBuilder, OneShot, Placement, Prefab, Ring, Settings, secs,
};

use super::character::{Character, HEIGHT, ModelFlags};
use super::torches::{TorchCandidate, Torches};
use super::{archery, gear, hills, light, model_matching, sounds};
use crate::error::CommandResult;
use crate::lighting::EnvironmentFlag;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Characters")]
pub struct CharacterFlags {
    #[command(flatten)]
    model: ModelFlags,
    /// Fights by torchlight
    #[arg(long)]
    pub night: bool,
    /// Fights on hills, where archers aim and the dead are thrown; the battle is the same
    #[arg(long)]
    pub hills: bool,
    #[command(flatten)]
    pub environment: EnvironmentFlag,
}

impl CharacterFlags {
    /// Lists the files that these flags name, with the side files of those that can be loaded.
    pub fn files(&self) -> Vec<PathBuf> {
        let files_of = |path: &PathBuf| match Model::load(path) {
            Ok(model) => model.files().map(Path::to_owned).collect(),
            Err(_) => vec![path.clone()],
        };
        let models = self.model.model.iter().chain(&self.model.clips).flat_map(files_of);
        let others = self.model.bone_maps.files().chain(self.environment.file());
        models.chain(others.map(Path::to_owned)).collect()
    }
}

/// Stands for the registered prefabs, and keeps the part of them that needs code in every frame.
pub struct BattlePrefabs {
    /// There are torches only at night.
    torches: Option<Torches>,
    hit_flash: Color,
    is_on_hills: bool,
    /// The flags' character was read from these files.
    files: Vec<PathBuf>,
}

impl BattlePrefabs {
    pub fn new(
        bridge: &mut Bridge,
        flags: &CharacterFlags,
        settings: &Settings,
    ) -> CommandResult<Self> {
        let mut character = Character::new(&flags.model)?;
        if character.is_built_in {
            let model = if flags.hills { Model::archer() } else { character.model };
            character.model = light::polished(model, settings)?;
        }
        let hit_flash = light::hit_flash(flags.night, settings);
        register_fighters(bridge, &character, hit_flash, flags.hills)?;
        // An arrow's arc is above the ground, so it climbs and dips with the slope.
        let tilting =
            |model, exit: Exit| Prefab::new(model).footing(Footing::Tilt).exit(exit.stay());
        bridge.prefab(
            "arrow",
            tilting(Model::arrow(), Exit::new().hold(secs(0.1)).fade(secs(0.3))),
        )?;
        bridge.prefab("loot", tilting(coins()?, Exit::new().fade(secs(0.25))))?;
        bridge.effect("clash", Effect::new().burst(Emitter::sparks()).sound(sounds::clash()))?;
        let gold = Color::hex(0xffd34d);
        let glitter = Emitter::new()
            .count(14)
            .life(0.4, 0.8)
            .speed(1.0, 2.5)
            .cone(Vec3::Y, 0.5)
            .sizes([0.12, 0.0])
            .colors([gold, gold])
            .additive();
        bridge.effect("pickup", Effect::new().burst(glitter).sound(sounds::chime()))?;
        let files = character.model.files().chain(flags.model.bone_maps.files());
        let files = files.chain(flags.environment.file());
        Ok(Self {
            torches: flags.night.then(|| Torches::new(character.is_built_in, settings)),
            hit_flash,
            is_on_hills: flags.hills,
            files: files.map(Path::to_owned).collect(),
        })
    }

    /// Lists the files that the flags' character was read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// Puts every fighter in another model.
    pub fn replace_model(&mut self, bridge: &mut Bridge, path: &Path) -> CommandResult {
        register_fighters(
            bridge,
            &Character::load(path, &ModelFlags::default())?,
            self.hit_flash,
            self.is_on_hills,
        )?;
        if let Some(torches) = &mut self.torches {
            torches.built_in = false;
        }
        Ok(())
    }

    /// Updates the torches, if it is night. Call it after each frame.
    pub fn update_torches(&self, bridge: &mut Bridge) -> CommandResult {
        self.torches.as_ref().map_or(Ok(()), |torches| torches.update(bridge))
    }
}

/// Registers the prefab of every fighter.
fn register_fighters(
    bridge: &mut Bridge,
    character: &Character,
    hit_flash: Color,
    is_on_hills: bool,
) -> CommandResult {
    let Character { model, roles, is_built_in, crest } = character;
    let mut fighter = Prefab::new(model.clone())
        .bar("health", Bar::new().hidden_when_full().size(0.7, 0.08))
        .on_cue("hit", Effect::new().flash(hit_flash, secs(0.18)).sound(sounds::thud()))
        .on_cue("shoot", Effect::new().sound(sounds::twang()));
    let on_ground = |animator| match is_on_hills {
        true => hills::with_planted_feet(animator, model),
        false => animator,
    };
    if let Some(animator) = animator(character, true).map(on_ground) {
        fighter = fighter.animator(animator);
    }
    for death in &roles.deaths {
        let exit = Exit::play(death).hold(secs(7)).fade(secs(1.5));
        fighter = fighter.exit(hills::death(exit, character, is_on_hills));
    }
    if roles.deaths.is_empty() {
        fighter = fighter.exit(Exit::new().stay().sink(HEIGHT, secs(1)).fade(secs(1)));
    }

    let (hero, swordsman, archer) = if !is_built_in {
        let fighter = crest.iter().cloned().fold(fighter, Prefab::attach);
        let hero = fighter.hide(model_matching::extra_held_parts(model));
        let choices = model_matching::held_part_choices(model).into_iter();
        let fighter = choices.fold(hero.clone(), Prefab::pick_gear);
        (hero, fighter.clone(), fighter)
    } else {
        let fighter = fighter.tint_parts(["cloth"]);
        let sword = Attachment::new(Model::sword(), "hand.r");
        let aiming = animator(character, false).filter(|_| is_on_hills).map(on_ground);
        let archer =
            aiming.map(archery::with_aim).into_iter().fold(fighter.clone(), Prefab::animator);
        (
            fighter.clone().attach(sword).attach(gear::shield()),
            gear::with_melee_gear(fighter)?,
            gear::with_archer_gear(archer)?,
        )
    };
    let ([red, blue, gold], has_region) =
        ([0xc9302c, 0x2f62d0, 0xf2b92c], model.has_region(ColorSlot::Team));
    for (team, color) in [("red", red), ("blue", blue)] {
        let varied = |it: &Prefab| {
            gear::with_shades(
                gear::with_builds(it.clone()),
                Color::hex(color),
                &[1.0, 0.8, 0.6],
                has_region,
            )
        };
        bridge.prefab(format!("{team} soldier"), varied(&swordsman).with(TorchCandidate))?;
        bridge.prefab(format!("{team} archer"), varied(&archer))?;
    }
    let hero = gear::with_shades(hero, Color::hex(gold), &[1.0], has_region)
        .with(Label::new("Hero").above(2.5).size(0.35))
        .with(Ring::new(0.55, Color::hex(gold)));
    Ok(bridge.prefab("hero", hero)?)
}

/// Builds the fighters' animator. A model with no clip to stand or move in stays in its rest pose.
/// Without `attacks`, the cues of blows and shots play nothing.
fn animator(character: &Character, attacks: bool) -> Option<Animator> {
    let Character { model, roles, .. } = character;
    let first = model.clips().map(|clip| clip.name().to_owned()).next();
    let idle = roles
        .idle
        .clone()
        .or_else(|| roles.walk.clone())
        .or_else(|| roles.run.clone())
        .or(first)?;
    let walk = roles.walk.clone().map(|clip| (character.ground_speed(&clip, 1.5), clip));
    // Feet that slip can make a run seem slower than the walk.
    let slowest_run = walk.as_ref().map_or(0.0, |walk| 1.25 * walk.0);
    let run = roles.run.clone().map(|it| (character.ground_speed(&it, 4.0).max(slowest_run), it));
    let gaits = [(0.0, idle)].into_iter().chain(walk).chain(run);
    let mut animator = Animator::blend("speed", gaits).match_speed();
    let upper_body_root = model_matching::upper_body_root(model);
    let shots = [
        ("attack", roles.attack.as_ref(), 0.8),
        ("shoot", roles.shoot.as_ref().or(roles.attack.as_ref()), 0.6),
    ];
    for (cue, clip, seconds) in shots {
        if let Some(clip) = clip.filter(|_| attacks) {
            let shot = OneShot::new(clip).fit(secs(seconds));
            animator =
                animator.on_cue(cue, if upper_body_root.is_some() { shot.layered() } else { shot });
        }
    }
    // A flinch lies under the second layer, so it never hides a blow that is on its way.
    if let Some(clip) = &roles.hit {
        animator = animator.on_cue("hit", OneShot::new(clip).fit(secs(0.4)));
    }
    Some(upper_body_root.into_iter().fold(animator, Animator::layer))
}

/// Returns a small heap of gold.
fn coins() -> CommandResult<Model> {
    let gold = Material::new(Color::hex(0xffc933))
        .with_roughness(0.4)
        .with_emissive(Color::hex(0xffb000), 0.25);
    let mut heap = ModelBuilder::new("coins");
    let root = heap.bone("heap", None, Placement::IDENTITY);
    for (x, y, z, tilt) in [
        (0.0, 0.02, 0.0, 0.0),
        (0.15, 0.02, 0.07, 0.0),
        (0.07, 0.06, 0.02, 0.2),
        (-0.06, 0.07, 0.1, -0.6),
    ] {
        let coin = Mesh::cylinder(0.1, 0.035)
            .placed(Placement::at(x, y, z).with_rotation(Quat::from_rotation_z(tilt)));
        heap.part("coin", root, coin, gold.clone());
    }
    Ok(heap.build()?)
}
