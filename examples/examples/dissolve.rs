//! This program gives soldiers colours of their own and a surface shader, and ends them in three
//! ways: they burn, dissolve, or are beamed up by a shader that is written here. One is outlined.

use throng::glam::Vec3;
use throng::{
    Animator, App, Bridge, Color, ColorSlot, Component, Entity, Exit, Model, Phase, Prefab, Region,
    Schedule, SurfaceShader, Transform, Visual, World, secs,
};

/// Frost climbs a soldier from the feet as the bound value in `values.x` rises.
const FROST: &str = "
fn surface(in: Surface) -> Surface {
    let line = in.values.x * in.size + 0.03 * sin(30.0 * in.model_position.x);
    let frost = smoothstep(0.0, 0.08, line - in.model_position.y);
    var out = in;
    out.color = mix(in.color, vec3f(0.55, 0.8, 1.0), 0.85 * frost);
    out.roughness = mix(in.roughness, 0.25, frost);
    return out;
}";

/// A bright band sweeps down a body as it fades, and leaves nothing above it.
const BEAM: &str = "
fn surface(in: Surface) -> Surface {
    let below_band = (1.0 - in.fade) * 1.1 * in.size - in.model_position.y;
    if below_band < 0.0 {
        discard;
    }
    let ripple = 0.75 + 0.25 * sin(90.0 * in.position.y + 20.0 * in.time);
    var out = in;
    out.emissive += vec3f(2.4, 0.5, 3.0) * ripple * exp(-14.0 * below_band);
    return out;
}";

const CAUSES: [&str; 3] = ["fire", "magic", "beam"];

/// This is how far a soldier has frozen, from 0 to 1.
struct Chill(f32);
impl Component for Chill {}

/// Every five seconds four rows form. Three die, file by file, while the last one freezes.
fn rules(world: &mut World) {
    let tick = world.tick() % 150;
    let soldiers = world.query::<(Entity, &Transform)>().into_iter();
    let soldiers: Vec<(Entity, Vec3)> = soldiers.map(|(it, at)| (it, at.translation)).collect();
    for (soldier, at) in soldiers {
        let (file, row) = ((at.x / 1.5 + 2.5).round() as u64, (-at.z / 2.5).round() as usize);
        match CAUSES.get(row) {
            _ if tick == 149 => _ = world.despawn(soldier),
            Some(&cause) if tick == 8 + 9 * file => _ = world.despawn_with_cause(soldier, cause),
            Some(_) => {}
            None => {
                if let Some(chill) = world.get_mut::<Chill>(soldier) {
                    chill.0 = (tick as f32 - 9.0 * file as f32).clamp(0.0, 60.0) / 60.0;
                }
            }
        }
    }
    for place in (0..24).filter(|_| tick == 0) {
        let (x, z) = (1.5 * ((place % 6) as f32 - 2.5), -2.5 * (place / 6) as f32);
        world.spawn((Transform::at(x, 0.0, z), Visual::new("soldier"), Chill(0.0)));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `throng inspect` lists the parts and the main colours of a model.
    let model = Model::soldier()
        .with_region(ColorSlot::Cloth, Region::part("cloth"))?
        .with_region(ColorSlot::Skin, Region::color(Color::hex(0xeab48c)))?;
    let soldier = Prefab::new(model)
        .animator(Animator::clip("Idle"))
        .pick_color(ColorSlot::Cloth, [0xb8262e, 0x2f62d0, 0x2f8f4a, 0xe8b62c].map(Color::hex))
        .pick_color(ColorSlot::Skin, [0xf2c9a8, 0xc98f5f, 0x7a4a2c].map(Color::hex))
        .shader(SurfaceShader::new("frost", FROST))
        .shader_value_by(0, "chill")
        .exit_for("fire", Exit::new().burn(secs(2)))
        .exit_for("magic", Exit::new().dissolve(Color::hex(0x40d0ff), secs(2)))
        .exit_for("beam", Exit::new().fade_with(SurfaceShader::new("beam", BEAM), secs(2)));

    let mut bridge = Bridge::new();
    bridge.bind("chill", |chill: &Chill| chill.0);
    bridge.prefab("soldier", soldier)?;
    bridge.scene_mut().spawn_look(Model::ground(500.0, Color::hex(0x55683f)), Vec3::ZERO)?;

    let mut schedule = Schedule::new();
    schedule.add(Phase::Simulation, rules);
    App::new(bridge)
        .high_quality()
        .simulate(World::with_rate(30), schedule)
        .camera([1.0, 5.0, 6.0], [0.0, 0.4, -3.0])
        .after_present(|turn| {
            let last_born = turn.bridge.births().last().map(|birth| birth.id);
            if let Some(mut soldier) = last_born.and_then(|id| turn.bridge.companion_mut(id)) {
                soldier.set_outline(Color::hex(0xffe27a));
            }
        })
        .run_or_screenshot("dissolve.png", secs(2))?;
    Ok(())
}
