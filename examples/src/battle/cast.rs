//! What each of the battle's visuals and cues looks and sounds like.

use std::path::{Path, PathBuf};

use throng::glam::{Quat, Vec3};
use throng::{
    Animator, Attachment, Bar, Bridge, Color, Effect, Emitter, Exit, Label, Light, Material, Mesh,
    Model, ModelBuilder, NodeId, OneShot, Placement, Prefab, Ring, secs,
};

use super::casting::{self, ClipFlags, Roles};
use super::sounds;
use crate::Outcome;
use crate::flags::load_model;

const HEIGHT: f32 = 1.8;
/// At night, one fighter in this many carries a torch.
const TORCH_EVERY: u64 = 14;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Characters")]
pub struct CastFlags {
    /// A glTF character in place of the built-in soldier; it is scaled to human height
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Adds another file's clips to the model, bound by bone name; may be repeated
    #[arg(long, value_name = "FILE", requires = "model")]
    clips: Vec<PathBuf>,
    #[command(flatten)]
    roles: ClipFlags,
    /// Fights by torchlight
    #[arg(long)]
    pub night: bool,
}

/// Marks a fighter who may be handed a torch.
#[derive(Clone)]
struct Footman;

/// On a fighter: the node of its torch's flame.
struct Torch(NodeId);

pub struct Cast {
    night: bool,
    /// Whether the fighters are the built-in soldier, whose hands are known.
    built_in: bool,
    flame: (Light, Emitter),
}

impl Cast {
    pub fn new(bridge: &mut Bridge, flags: &CastFlags) -> Outcome<Self> {
        let model =
            flags.model.as_deref().map(|path| load_model(path, &flags.clips)).transpose()?;
        register_fighters(bridge, model.as_ref(), &flags.roles)?;
        bridge.prefab(
            "arrow",
            Prefab::new(Model::arrow()).exit(Exit::new().hold(secs(0.1)).fade(secs(0.3))),
        )?;
        bridge.prefab("loot", Prefab::new(coins()?).exit(Exit::new().fade(secs(0.25))))?;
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
        let light = Light::point(Color::hex(0xffa24d), 2.6, 8.0).flicker(0.25);
        Ok(Self { night: flags.night, built_in: model.is_none(), flame: (light, Emitter::torch()) })
    }

    /// Puts every fighter in another model.
    pub fn recast(&mut self, bridge: &mut Bridge, path: &Path) -> Outcome {
        register_fighters(bridge, Some(&load_model(path, &[])?), &ClipFlags::default())?;
        self.built_in = false;
        Ok(())
    }

    /// Call it after each frame. At night it hands torches to newcomers, and puts out those of the fallen.
    pub fn tend(&self, bridge: &mut Bridge) -> Outcome {
        if !self.night {
            return Ok(());
        }
        for index in 0..bridge.births().len() {
            let birth = bridge.births()[index];
            let footman = bridge
                .scene()
                .node(birth.node)
                .is_some_and(|node| node.get::<Footman>().is_some() && !node.is_leaving());
            if footman
                && (birth.id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40).is_multiple_of(TORCH_EVERY)
            {
                self.hand_torch(bridge.scene_mut(), birth.node)?;
            }
        }
        for index in 0..bridge.deaths().len() {
            let body = bridge.deaths()[index].node;
            if let Some(Torch(flame)) = bridge.scene_mut().remove(body) {
                bridge.scene_mut().destroy(flame);
                if let Some(mut body) = bridge.scene_mut().node_mut(body).filter(|_| self.built_in)
                {
                    body.detach("hand.l")?;
                }
            }
        }
        Ok(())
    }

    fn hand_torch(&self, scene: &mut throng::Scene, bearer: NodeId) -> Outcome {
        let flame = if self.built_in {
            let flame = scene.spawn(Model::TORCH_FLAME);
            scene.set_parent_bone(flame, bearer, "hand.l")?;
            scene
                .node_mut(bearer)
                .map(|mut bearer| bearer.attach(&Attachment::new(Model::torch(), "hand.l")))
                .transpose()?;
            flame
        } else {
            // Nothing says how another model's hands are turned, so the torch stands at its shoulder.
            let flame = scene.spawn(Vec3::new(0.5, 1.15, 0.0) + Model::TORCH_FLAME);
            let torch = scene.spawn_look(Model::torch(), -Model::TORCH_FLAME)?;
            scene.set_parent(torch, Some(flame))?;
            scene.set_parent(flame, Some(bearer))?;
            flame
        };
        scene.add(flame, self.flame.0);
        scene.add(flame, self.flame.1.clone());
        scene.add(bearer, Torch(flame));
        Ok(())
    }
}

/// `custom` is `None` for the built-in soldier.
fn register_fighters(bridge: &mut Bridge, custom: Option<&Model>, flags: &ClipFlags) -> Outcome {
    let model = custom.cloned().unwrap_or_else(Model::soldier);
    let roles = Roles::find(&model, flags)?;
    let mut fighter = Prefab::new(model.clone())
        .bar("health", Bar::new().hidden_when_full().size(0.7, 0.08))
        .on_cue(
            "hit",
            Effect::new()
                .flash(Color::hex(0xffe9d0).with_alpha(0.45), secs(0.18))
                .sound(sounds::thud()),
        )
        .on_cue("shoot", Effect::new().sound(sounds::twang()));
    if let Some(animator) = animator(&model, &roles) {
        fighter = fighter.animator(animator);
    }
    for death in &roles.deaths {
        fighter = fighter.exit(Exit::play(death).hold(secs(7)).fade(secs(1.5)));
    }
    if roles.deaths.is_empty() {
        fighter = fighter.exit(Exit::new().sink(HEIGHT, secs(1)).fade(secs(1)));
    }

    let (swordsman, archer, [red, blue, gold]) = if custom.is_some() {
        eprintln!("{}: {}", model.name(), roles.describe());
        let fighter = fighter.height(HEIGHT).hide(casting::spare_props(&model));
        (fighter.clone(), fighter, [0xffa094, 0x9cbcff, 0xffe08a])
    } else {
        let fighter = fighter.tint_parts(["cloth"]);
        let shield = Attachment::new(Model::shield(), "hand.l").tint_parts(["cloth"]);
        let swordsman =
            fighter.clone().attach(Attachment::new(Model::sword(), "hand.r")).attach(shield);
        (
            swordsman,
            fighter.attach(Attachment::new(Model::bow(), "hand.l")),
            [0xc9302c, 0x2f62d0, 0xf2b92c],
        )
    };
    for (team, color) in [("red", red), ("blue", blue)] {
        bridge.prefab(
            format!("{team} soldier"),
            swordsman.clone().tint(Color::hex(color)).with(Footman),
        )?;
        bridge.prefab(format!("{team} archer"), archer.clone().tint(Color::hex(color)))?;
    }
    let hero = swordsman
        .tint(Color::hex(gold))
        .with(Label::new("Hero").above(2.5).size(0.35))
        .with(Ring::new(0.55, Color::hex(gold)));
    Ok(bridge.prefab("hero", hero)?)
}

/// A model with no clip to stand or move in stays in its rest pose.
fn animator(model: &Model, roles: &Roles) -> Option<Animator> {
    let first = model.clips().map(|clip| clip.name().to_owned()).next();
    let idle = roles
        .idle
        .clone()
        .or_else(|| roles.walk.clone())
        .or_else(|| roles.run.clone())
        .or(first)?;
    let gaits = [(0.0, Some(idle)), (1.5, roles.walk.clone()), (4.0, roles.run.clone())];
    let mut animator = Animator::blend(
        "speed",
        gaits.into_iter().filter_map(|(speed, clip)| Some((speed, clip?))),
    )
    .match_speed();
    let waist = casting::waist(model);
    let shots = [
        ("attack", roles.attack.as_ref(), 0.8),
        ("shoot", roles.shoot.as_ref().or(roles.attack.as_ref()), 0.6),
    ];
    for (cue, clip, seconds) in shots {
        if let Some(clip) = clip {
            let shot = OneShot::new(clip).fit(secs(seconds));
            animator = animator.on_cue(cue, if waist.is_some() { shot.layered() } else { shot });
        }
    }
    // A flinch lies under the second layer, so it never hides a blow that is on its way.
    if let Some(clip) = &roles.hit {
        animator = animator.on_cue("hit", OneShot::new(clip).fit(secs(0.4)));
    }
    Some(waist.into_iter().fold(animator, Animator::layer))
}

/// A small heap of gold.
fn coins() -> Outcome<Model> {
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
