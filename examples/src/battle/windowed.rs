//! Runs the battle in a window, with the simulation on a thread of its own.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use throng::glam::{Quat, Vec3, Vec3Swizzles};
use throng::{
    Entity, Frame, Gpu, KeyCode, Orbit, Recorder, Scene, Simulation, Transform, Visual, WireError,
    World,
};
use throng_battle::{Ai, Battle, Health, HeroInput, Inventory, Stats, Team, Velocity, Weapon};

use super::flags::Flags;
use super::setup::{self, Watcher};
use crate::error::CommandResult;
use crate::viewer::selection::Selection;
use crate::viewer::{self, Content, WindowOutcome, panel};

/// Holds what the panel shows of the world.
#[derive(Default)]
struct WorldSummary {
    alive: usize,
    deaths: u64,
    coins: u64,
    components: Vec<String>,
}

struct BattleWindow<'a> {
    watcher: &'a mut Watcher,
    simulation: Simulation,
    hero: Entity,
    hero_input: Sender<HeroInput>,
    selection: Selection,
    summary: WorldSummary,
    summary_channel: (Sender<WorldSummary>, Receiver<WorldSummary>),
    /// The simulation's thread writes to this until the window closes.
    recorder: Arc<Mutex<Option<Recorder>>>,
    recording_errors: Receiver<WireError>,
}

pub fn run(
    flags: &Flags,
    battle: Battle,
    watcher: &mut Watcher,
    gpu: &Gpu,
) -> CommandResult<WindowOutcome> {
    let recorder = Arc::new(Mutex::new(setup::recorder(flags, &battle)?));
    let mut simulation = Simulation::new(battle.world, battle.schedule).on_own_thread();
    let hero_input = simulation.input(|world, input: HeroInput| _ = world.insert_resource(input));
    let (failures, recording_errors) = mpsc::channel();
    if flags.record.is_some() {
        let recorder = Arc::clone(&recorder);
        simulation.on_capture(move |capture| {
            if let Some(recorder) = &mut *recorder.lock().unwrap_or_else(PoisonError::into_inner) {
                _ = recorder.write(capture).map_err(|error| failures.send(error));
            }
        });
    }
    let orbit = watcher.orbit;
    let (selection, summary, summary_channel) =
        (Selection::default(), WorldSummary::default(), mpsc::channel());
    let mut battle_window = BattleWindow {
        watcher,
        simulation,
        hero: battle.hero,
        hero_input,
        selection,
        summary,
        summary_channel,
        recorder,
        recording_errors,
    };
    viewer::open(&mut battle_window, &flags.picture, gpu, orbit)
}

impl BattleWindow<'_> {
    fn step(&mut self) {
        self.simulation.set_paused(true);
        self.simulation.step();
    }

    /// W, A, S and D move the hero across the picture, and E strikes.
    fn steer_hero(&mut self, frame: &Frame<'_>, orbit: &Orbit) {
        let input = frame.input();
        let axis = |less: KeyCode, more: KeyCode| {
            f32::from(input.is_held(more)) - f32::from(input.is_held(less))
        };
        let way = Quat::from_rotation_y(orbit.yaw)
            * Vec3::new(
                axis(KeyCode::KeyA, KeyCode::KeyD),
                0.0,
                axis(KeyCode::KeyW, KeyCode::KeyS),
            );
        self.hero_input.send(HeroInput::new(way.xz(), input.is_held(KeyCode::KeyE))).ok();
        if input.was_pressed(KeyCode::KeyH) {
            self.selection.select(&mut self.watcher.bridge, Some(self.hero.into()));
            self.selection.following = true;
        }
    }

    fn update_summary(&mut self) {
        let (sender, hero) = (self.summary_channel.0.clone(), self.hero);
        let selected = self.selection.selected.and_then(Entity::from_bits);
        self.simulation.with_world(move |world| {
            let Stats { alive, deaths, .. } = Stats::of(world);
            let coins = world.get::<Inventory>(hero).map_or(0, |inventory| inventory.coins);
            let components = selected.map(|entity| describe(world, entity)).unwrap_or_default();
            sender.send(WorldSummary { alive, deaths, coins, components }).ok();
        });
        if let Some(summary) = self.summary_channel.1.try_iter().last() {
            self.summary = summary;
        }
    }
}

/// Returns a line for each of an entity's components, with the values of those that the battle
/// makes public.
fn describe(world: &World, entity: Entity) -> Vec<String> {
    fn value<T: throng::Component + std::fmt::Debug>(
        world: &World,
        entity: Entity,
    ) -> Option<(&'static str, String)> {
        Some((std::any::type_name::<T>(), format!("{:.1?}", world.get::<T>(entity)?)))
    }
    let place = world.get::<Transform>(entity).map(|transform| {
        (std::any::type_name::<Transform>(), format!("at {:.1}", transform.translation))
    });
    let values = [
        value::<Visual>,
        value::<Team>,
        value::<Health>,
        value::<Ai>,
        value::<Velocity>,
        value::<Weapon>,
        value::<Inventory>,
    ];
    let values: Vec<(&str, String)> =
        values.iter().filter_map(|value| value(world, entity)).chain(place).collect();
    let line = |name: &str| {
        let short = name.rsplit("::").next().unwrap_or(name);
        match values.iter().find(|(known, _)| *known == name) {
            Some((_, value)) if value.starts_with(short) => value.clone(),
            Some((_, value)) => format!("{short}: {value}"),
            None => short.to_owned(),
        }
    };
    world.component_names(entity).unwrap_or_default().into_iter().map(line).collect()
}

impl Content for BattleWindow<'_> {
    fn scene(&self) -> &Scene {
        self.watcher.bridge.scene()
    }

    fn title(&self) -> String {
        format!("battle{}", self.selection.summary(self.simulation.is_paused()))
    }

    fn advance(&mut self, frame: &Frame<'_>, orbit: &mut Orbit) -> CommandResult {
        if let Ok(error) = self.recording_errors.try_recv() {
            return Err(error.into());
        }
        if frame.input().was_pressed(KeyCode::Space) {
            self.simulation.set_paused(!self.simulation.is_paused());
        }
        if frame.input().was_pressed(KeyCode::Period) {
            self.step();
        }
        self.selection.take_input(&mut self.watcher.bridge, frame);
        self.steer_hero(frame, orbit);
        self.update_summary();
        self.simulation.advance(&mut self.watcher.bridge, frame.elapsed());
        self.selection.update_camera(&mut self.watcher.bridge, orbit);
        self.watcher.prefabs.update_torches(&mut self.watcher.bridge)
    }

    fn panel(&mut self, ui: &mut egui::Ui) -> CommandResult {
        let before = (self.simulation.is_paused(), self.simulation.speed());
        let (mut paused, mut speed) = before;
        let step = panel::playback_controls(ui, &mut paused, &mut speed);
        if (paused, speed) != before {
            self.simulation.set_paused(paused);
            self.simulation.set_speed(speed);
        }
        if step {
            self.step();
        }
        let WorldSummary { alive, deaths, coins, components } = &self.summary;
        ui.label(format!("{alive} fighters, {deaths} fallen"));
        ui.label(format!("Hero (H, WASD, E): {coins} coins"));
        self.selection.panel(ui, &self.watcher.bridge, components);
        Ok(())
    }

    fn load(&mut self, path: &Path) -> CommandResult {
        self.watcher.prefabs.replace_model(&mut self.watcher.bridge, path)
    }

    fn finish(&mut self) -> CommandResult {
        let recorder = self.recorder.lock().unwrap_or_else(PoisonError::into_inner).take();
        let finished = recorder.map_or(Ok(()), Recorder::finish);
        Ok(self.recording_errors.try_recv().map_or(finished, Err)?)
    }
}
