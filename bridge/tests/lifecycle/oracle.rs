//! A naive account of what a bridge must show and report, kept from the world alone.

use std::collections::{BTreeMap, BTreeSet};

use throng::glam::Vec3;
use throng::{Bridge, Entity, Name, NodeId, Parent, Visual, World};

/// The longest exit that a prefab may have, in seconds.
const LONGEST_EXIT: f64 = 2.0;

#[derive(Clone, Copy)]
struct Sighting {
    visual: Name,
    position: Vec3,
    rides: bool,
}

/// What a tick did.
#[derive(Default)]
pub struct Tick {
    pub reset: bool,
    pub cues: Vec<(Entity, Name)>,
    pub teleports: BTreeSet<Entity>,
    seen: BTreeMap<Entity, Sighting>,
    died: BTreeSet<Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Pending,
    /// Born within this frame under a budget, so either pending or live.
    Unsure,
    Live,
    /// Its prefab was replaced since the last frame.
    Undone,
    Detached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Birth(u64),
    Cue(u64, Name),
    /// With the tick.
    Death(u64, usize),
    Vanishing(u64),
}

/// For each event, the least and the most times that this frame may report it.
#[derive(Default)]
struct Due(BTreeMap<Event, [usize; 2]>);

impl Due {
    fn add(&mut self, event: Event, stage: Stage) {
        let [least, most] = self.0.entry(event).or_default();
        *least += usize::from(stage == Stage::Live);
        *most += usize::from(matches!(stage, Stage::Live | Stage::Unsure));
    }
}

/// Prefabs must carry their own [`Name`] as a component. A tick takes 0.1 s.
#[derive(Default)]
pub struct Oracle {
    /// The tick in progress.
    pub next: Tick,
    pub budget: Option<usize>,
    prefabs: BTreeSet<Name>,
    ticks: Vec<Tick>,
    shown: usize,
    lives: BTreeMap<Entity, (Name, Stage)>,
    /// The bodies that may still be there, with their times of death.
    bodies: BTreeMap<NodeId, f64>,
}

impl Oracle {
    pub fn end_tick(&mut self, world: &World) {
        let mut tick = std::mem::take(&mut self.next);
        for (entity, visual) in world.query::<(Entity, &Visual)>() {
            let position = world.world_transform(entity).unwrap().translation;
            let rides = world.get::<Parent>(entity).is_some();
            tick.seen.insert(entity, Sighting { visual: visual.name(), position, rides });
        }
        let before = self.ticks.last().into_iter().flat_map(|last| last.seen.keys().copied());
        tick.died = before.filter(|&entity| !tick.reset && !world.contains(entity)).collect();
        self.ticks.push(tick);
    }

    pub fn register(&mut self, prefab: Name) {
        self.prefabs.insert(prefab);
        let replaced = self.lives.values_mut().filter(|life| **life == (prefab, Stage::Live));
        replaced.for_each(|life| life.1 = Stage::Undone);
    }

    pub fn detach(&mut self, entity: Entity) {
        self.lives.get_mut(&entity).unwrap().1 = Stage::Detached;
    }

    /// Checks the frame that the bridge has just presented.
    pub fn check_frame(&mut self, bridge: &Bridge) {
        let (mut due, mut stand_ins) = (Due::default(), 0);
        for (&entity, life) in self.lives.iter_mut().filter(|(_, life)| life.1 == Stage::Undone) {
            (life.1, stand_ins) = (Stage::Live, stand_ins + 1);
            due.add(Event::Vanishing(entity.into()), Stage::Live);
            due.add(Event::Birth(entity.into()), Stage::Live);
        }
        while self.shown < tick_at(bridge.scene().time()) {
            stand_ins += self.apply_next_tick(&mut due);
        }
        for (&entity, (visual, stage)) in &mut self.lives {
            if *stage == Stage::Pending && self.prefabs.contains(visual) {
                *stage = if self.budget.is_some() { Stage::Unsure } else { Stage::Live };
                due.add(Event::Birth(entity.into()), *stage);
            }
            if *stage == Stage::Unsure {
                *stage = bridge.companion(entity).map_or(Stage::Pending, |_| Stage::Live);
            }
        }
        assert!(bridge.births().len() <= self.budget.map_or(usize::MAX, |most| most + stand_ins));
        let waiting = self
            .lives
            .values()
            .any(|life| life.1 == Stage::Pending && self.prefabs.contains(&life.0));
        assert!(!waiting || Some(bridge.births().len()) >= self.budget, "the budget was not spent");
        self.check_events(bridge, due);
        self.check_companions(bridge);
        self.check_places(bridge);
    }

    /// Returns how many changed their visual.
    fn apply_next_tick(&mut self, due: &mut Due) -> usize {
        let tick = &self.ticks[self.shown];
        self.shown += 1;
        let mut changed = BTreeMap::new();
        self.lives.retain(|&entity, &mut (visual, stage)| {
            let now = tick.seen.get(&entity).filter(|_| !tick.reset).map(|seen| seen.visual);
            let stays = now == Some(visual) || tick.died.contains(&entity);
            if !stays {
                due.add(Event::Vanishing(entity.into()), stage);
                changed.extend(now.map(|_| (entity, stage)));
            }
            stays
        });
        for (&entity, seen) in &tick.seen {
            self.lives.entry(entity).or_insert_with(|| {
                let sure = self.budget.is_none() || changed.get(&entity) == Some(&Stage::Live);
                let stage = match self.prefabs.contains(&seen.visual) {
                    true if sure => Stage::Live,
                    true => Stage::Unsure,
                    false => Stage::Pending,
                };
                due.add(Event::Birth(entity.into()), stage);
                (seen.visual, stage)
            });
        }
        for &(entity, name) in &tick.cues {
            self.lives
                .get(&entity)
                .inspect(|life| due.add(Event::Cue(entity.into(), name), life.1));
        }
        for &entity in &tick.died {
            due.add(Event::Death(entity.into(), self.shown), self.lives.remove(&entity).unwrap().1);
        }
        changed.len()
    }

    fn check_events(&mut self, bridge: &Bridge, mut due: Due) {
        let mut found: BTreeMap<Event, usize> = BTreeMap::new();
        let births = bridge.births().iter().map(|birth| Event::Birth(birth.id));
        let cues = bridge.cues().iter().filter_map(|cue| Some(Event::Cue(cue.id?, cue.name)));
        let deaths = bridge.deaths().iter().map(|death| match death.died {
            true => Event::Death(death.id, tick_at(death.time)),
            false => Event::Vanishing(death.id),
        });
        for event in births.chain(cues).chain(deaths) {
            *found.entry(event).or_default() += 1;
            due.0.entry(event).or_default();
        }
        for (event, [least, most]) in due.0 {
            let times = found.get(&event).copied().unwrap_or(0);
            assert!(
                (least..=most).contains(&times),
                "{event:?} {times} times, not {least} to {most}"
            );
        }
        let fallen = bridge.deaths().iter().filter(|death| death.died);
        self.bodies.extend(fallen.map(|death| (death.node, death.time)));
        let reset =
            self.ticks[..self.shown].iter().rposition(|tick| tick.reset).map_or(0, |at| at + 1);
        let now = bridge.scene().time();
        self.bodies.retain(|_, died| tick_at(*died) > reset && now < *died + LONGEST_EXIT);
    }

    /// Checks what holds between frames too.
    pub fn check_companions(&self, bridge: &Bridge) {
        let mut live = BTreeSet::new();
        for node in bridge.scene().all_nodes().filter(|node| !node.is_leaving()) {
            let Some(entity) = node.owner().and_then(Entity::from_bits) else { continue };
            assert!(live.insert(entity), "{entity} has two live companions");
            assert_eq!(Some(&self.lives[&entity].0), node.get::<Name>());
            assert_eq!(bridge.companion(entity), Some(node.id()));
            assert_eq!(bridge.entity(node.id()), Some(entity));
        }
        assert!(
            self.lives.iter().all(|(entity, life)| life.1 != Stage::Live || live.contains(entity))
        );
    }

    fn check_places(&self, bridge: &Bridge) {
        let (scene, census) = (bridge.scene(), bridge.census());
        let count = |stage| self.lives.values().filter(|life| life.1 == stage).count();
        assert_eq!(
            [census.pending, census.live, census.detached],
            [Stage::Pending, Stage::Live, Stage::Detached].map(count)
        );
        let bodies: Vec<NodeId> =
            scene.all_nodes().filter(|node| node.is_leaving()).map(|node| node.id()).collect();
        assert!(
            bodies.len() == census.leaving
                && bodies.iter().all(|body| self.bodies.contains_key(body))
        );

        let Some(from) = self.ticks[..self.shown].last() else { return };
        let share = (10.0 * scene.time() - self.shown as f64) as f32;
        let to = self.ticks.get(self.shown).filter(|to| share > 1e-3 && !to.reset).unwrap_or(from);
        for (entity, start) in &from.seen {
            let end = to.seen.get(entity).unwrap_or(start);
            let unsure = share > 1e-3 && (end.rides || to.died.contains(entity));
            let Some(node) = bridge.companion(*entity).filter(|_| !unsure) else { continue };
            let share = if to.teleports.contains(entity) { 0.0 } else { share };
            let (found, wanted) = (
                scene.node(node).unwrap().placement().translation,
                start.position.lerp(end.position, share),
            );
            assert!(found.distance(wanted) < 0.01, "{entity} is at {found}, not {wanted}");
        }
    }
}

/// How many ticks the clock has reached.
fn tick_at(seconds: f64) -> usize {
    (10.0 * seconds + 1e-4) as usize
}
