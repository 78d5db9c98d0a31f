//! The battle in a window, with the simulation on a thread of its own.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};

use throng::glam::{Quat, Vec3, Vec3Swizzles};
use throng::{
    Entity, Frame, Gpu, KeyCode, Orbit, Scene, Simulation, Transform, Visual, WireError, World,
};
use throng_battle::{Ai, Battle, Health, HeroInput, Inventory, Stats, Team, Velocity, Weapon};

use super::{Flags, Stage};
use crate::Outcome;
use crate::viewer::watch::Watch;
use crate::viewer::{self, Show, Shown, panel};

/// What the panel shows of the world.
#[derive(Default)]
struct News {
    alive: usize,
    deaths: u64,
    coins: u64,
    components: Vec<String>,
}

struct Live<'a> {
    stage: &'a mut Stage,
    simulation: Simulation,
    hero: Entity,
    hero_input: Sender<HeroInput>,
    watch: Watch,
    news: News,
    news_channel: (Sender<News>, Receiver<News>),
    recording_errors: Receiver<WireError>,
}

pub fn open(flags: &Flags, battle: Battle, stage: &mut Stage, gpu: &Gpu) -> Outcome<Shown> {
    let recorder = flags.recorder(&battle)?;
    let mut simulation = Simulation::new(battle.world, battle.schedule).on_own_thread();
    let hero_input = simulation.input(|world, input: HeroInput| _ = world.insert_resource(input));
    let (failures, recording_errors) = mpsc::channel();
    if let Some(mut recorder) = recorder {
        simulation.on_capture(move |capture| {
            _ = recorder.write(capture).map_err(|error| failures.send(error))
        });
    }
    let orbit = stage.orbit;
    let (watch, news, news_channel) = (Watch::default(), News::default(), mpsc::channel());
    let mut live = Live {
        stage,
        simulation,
        hero: battle.hero,
        hero_input,
        watch,
        news,
        news_channel,
        recording_errors,
    };
    viewer::open(&mut live, &flags.picture, gpu, orbit)
}

impl Live<'_> {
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
            self.watch.select(&mut self.stage.bridge, Some(self.hero.into()));
            self.watch.following = true;
        }
    }

    fn gather_news(&mut self) {
        let (sender, hero) = (self.news_channel.0.clone(), self.hero);
        let selected = self.watch.selected.and_then(Entity::from_bits);
        self.simulation.with_world(move |world| {
            let Stats { alive, deaths, .. } = Stats::of(world);
            let coins = world.get::<Inventory>(hero).map_or(0, |inventory| inventory.coins);
            let components = selected.map(|entity| describe(world, entity)).unwrap_or_default();
            sender.send(News { alive, deaths, coins, components }).ok();
        });
        if let Some(news) = self.news_channel.1.try_iter().last() {
            self.news = news;
        }
    }
}

/// A line for each of an entity's components, with the values of those that the battle makes public.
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

impl Show for Live<'_> {
    fn scene(&self) -> &Scene {
        self.stage.bridge.scene()
    }

    fn title(&self) -> String {
        format!("battle{}", self.watch.summary(self.simulation.is_paused()))
    }

    fn advance(&mut self, frame: &Frame<'_>, orbit: &mut Orbit) -> Outcome {
        if let Ok(error) = self.recording_errors.try_recv() {
            return Err(error.into());
        }
        if frame.input().was_pressed(KeyCode::Space) {
            self.simulation.set_paused(!self.simulation.is_paused());
        }
        if frame.input().was_pressed(KeyCode::Period) {
            self.step();
        }
        self.watch.take_input(&mut self.stage.bridge, frame);
        self.steer_hero(frame, orbit);
        self.gather_news();
        self.simulation.advance(&mut self.stage.bridge, frame.elapsed());
        self.watch.aim(&mut self.stage.bridge, orbit);
        self.stage.cast.tend(&mut self.stage.bridge)
    }

    fn panel(&mut self, ui: &mut egui::Ui) -> Outcome {
        let before = (self.simulation.is_paused(), self.simulation.speed());
        let (mut paused, mut speed) = before;
        let step = panel::transport(ui, &mut paused, &mut speed);
        if (paused, speed) != before {
            self.simulation.set_paused(paused);
            self.simulation.set_speed(speed);
        }
        if step {
            self.step();
        }
        let News { alive, deaths, coins, components } = &self.news;
        ui.label(format!("{alive} fighters, {deaths} fallen"));
        ui.label(format!("Hero (H, WASD, E): {coins} coins"));
        self.watch.panel(ui, &self.stage.bridge, components);
        Ok(())
    }

    fn load(&mut self, path: &Path) -> Outcome {
        self.stage.cast.recast(&mut self.stage.bridge, path)
    }
}
