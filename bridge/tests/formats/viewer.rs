//! This module builds a bridge that has a use for everything in the fixtures. The fuzz targets use
//! it too.

use throng::glam::Vec3;
use throng::{
    Animator, Bar, Bridge, Child, ClipBuilder, Color, Effect, Emitter, Exit, Keys, Mesh,
    ModelBuilder, Prefab, secs,
};

/// Returns a bridge with the prefabs "orc" and "elf", whose bodies last 1.5 s.
pub fn viewer() -> Bridge {
    let mut model = ModelBuilder::new("orc");
    let root = model.bone("root", None, Vec3::ZERO);
    model.part("body", root, Mesh::cube(1.0), Color::WHITE);
    for name in ["Idle", "Walk", "Chop", "Death"] {
        let rise = Keys::linear([(0.0, Vec3::ZERO), (1.0, Vec3::Y)]);
        model.clip(ClipBuilder::new(name).translation(root, rise));
    }
    let animator = Animator::blend("speed", [(0.0, "Idle"), (2.0, "Walk")]).match_speed();
    let sparks = Effect::new().burst(Emitter::sparks());
    let prefab = Prefab::new(model.build().unwrap())
        .animator(animator.on_cue("chop", "Chop").marker("Walk", secs(0.5), "step"))
        .bar("speed", Bar::new())
        .child(Child::on_bone("root", Vec3::Y))
        .on_cue("chop", sparks.clone())
        .exit(Exit::play("Death").fade(secs(0.5)).sink(1.0, secs(0.5)));
    let mut bridge = Bridge::new();
    bridge.prefab("orc", prefab.clone()).unwrap();
    bridge.prefab("elf", prefab).unwrap();
    bridge.effect("spark", sparks).unwrap();
    bridge
}

/// Checks the invariants that must hold whatever the bridge was sent.
pub fn assert_sound(bridge: &Bridge) {
    let (mut live, mut leaving) = (0, 0);
    for node in bridge.scene().all_nodes() {
        assert!(node.world_placement().is_finite());
        assert!(node.playing().all(|playing| (0.0..=1.0).contains(&playing.time)));
        match node.owner() {
            Some(_) if node.is_leaving() => leaving += 1,
            Some(id) => {
                assert_eq!(bridge.companion(id), Some(node.id()));
                live += 1;
            }
            None => {}
        }
    }
    assert_eq!((bridge.census().live, bridge.census().leaving), (live, leaving));
}
