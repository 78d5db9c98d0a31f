//! Prepares what watches a battle, with or without a window: the bridge, its bindings and the
//! recorder.

use throng::{Bridge, Capturer, Orbit, Recorder};
use throng_battle::{Battle, Field, Health, Velocity};

use super::flags::Flags;
use super::prefabs::BattlePrefabs;
use super::{archery, metadata, scenery};
use crate::error::CommandResult;

/// Starts a recording of the battle, if the flags ask for one.
pub fn recorder(flags: &Flags, battle: &Battle) -> CommandResult<Option<Recorder>> {
    let create = |path| Recorder::create(path, &metadata::encode(half_extent(battle)));
    Ok(flags.record.as_ref().map(create).transpose()?)
}

fn half_extent(battle: &Battle) -> throng::glam::Vec2 {
    battle.world.resource::<Field>().map(Field::half_extent).unwrap_or_default()
}

/// Binds the values that the prefabs read.
pub fn bind(capturer: &mut Capturer, flags: &Flags, battle: &Battle) {
    capturer.bind("speed", |velocity: &Velocity| velocity.0.length());
    capturer.bind("health", Health::fraction);
    if flags.characters.hills {
        archery::bind(capturer, half_extent(battle));
    }
}

/// Holds a bridge that is ready to show a battle.
pub struct Watcher {
    pub bridge: Bridge,
    pub prefabs: BattlePrefabs,
    pub orbit: Orbit,
}

impl Watcher {
    pub fn new(
        flags: &Flags,
        battle: &Battle,
        mut bridge: Bridge,
        prefabs: BattlePrefabs,
    ) -> CommandResult<Self> {
        bind(bridge.capturer(), flags, battle);
        let orbit = scenery::spawn(
            bridge.scene_mut(),
            half_extent(battle),
            &flags.characters,
            &flags.picture,
        )?;
        flags.characters.environment.apply(bridge.scene_mut())?;
        Ok(Self { bridge, prefabs, orbit })
    }
}
