//! This module is a simple model of what a bridge must show and report, worked out from the world
//! alone. The property test compares the real bridge with it.

use std::collections::{BTreeMap, BTreeSet};

use throng::glam::Vec3;
use throng::{Bridge, Entity, Name, NodeId, Parent, Visual, World};

/// No prefab may have an exit that lasts longer than this many seconds.
const LONGEST_EXIT: f64 = 2.0;

#[derive(Clone, Copy)]
struct EntityState {
    visual: Name,
    position: Vec3,
    has_parent: bool,
}

/// This records what happened in one tick.
#[derive(Default)]
pub struct TickRecord {
    pub reset: bool,
    pub cues: Vec<(Entity, Name)>,
    pub teleports: BTreeSet<Entity>,
    entities: BTreeMap<Entity, EntityState>,
    died: BTreeSet<Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Pending,
    /// It was born within this frame under a spawn budget, so it may be pending or live.
    PendingOrLive,
    Live,
    /// Its prefab was replaced since the last frame.
    Replaced,
    Detached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Birth(u64),
    Cue(u64, Name),
    /// The second field is the tick of the death.
    Death(u64, usize),
    Removal(u64),
}

/// This holds, for each event, the least and the most times that this frame may report it.
#[derive(Default)]
struct ExpectedEvents(BTreeMap<Event, [usize; 2]>);

impl ExpectedEvents {
    fn add(&mut self, event: Event, status: Status) {
        let [least, most] = self.0.entry(event).or_default();
        *least += usize::from(status == Status::Live);
        *most += usize::from(matches!(status, Status::Live | Status::PendingOrLive));
    }

    /// Ends the wait of an entity's cues, which take effect if its companion was made.
    fn settle_cues(&mut self, waiting: &mut Vec<(Entity, Name)>, entity: Entity, status: Status) {
        for (_, name) in waiting.extract_if(.., |cue| cue.0 == entity) {
            self.add(Event::Cue(entity.into(), name), status);
        }
    }
}

/// This predicts what a bridge shows. It requires that each prefab carries its own [`Name`] as a
/// component, and that a tick takes 0.1 s.
#[derive(Default)]
pub struct ReferenceModel {
    /// This records the tick in progress.
    pub next: TickRecord,
    pub budget: Option<usize>,
    prefabs: BTreeSet<Name>,
    ticks: Vec<TickRecord>,
    ticks_applied: usize,
    companions: BTreeMap<Entity, (Name, Status)>,
    /// These cues were sent to companions that may have been pending.
    waiting_cues: Vec<(Entity, Name)>,
    /// These are the bodies that may still be there, with their times of death.
    bodies: BTreeMap<NodeId, f64>,
}

impl ReferenceModel {
    pub fn end_tick(&mut self, world: &World) {
        let mut tick = std::mem::take(&mut self.next);
        for (entity, visual) in world.query::<(Entity, &Visual)>() {
            let position = world.world_transform(entity).unwrap().translation;
            let has_parent = world.get::<Parent>(entity).is_some();
            tick.entities
                .insert(entity, EntityState { visual: visual.name(), position, has_parent });
        }
        let before = self.ticks.last().into_iter().flat_map(|last| last.entities.keys().copied());
        tick.died = before.filter(|&entity| !tick.reset && !world.contains(entity)).collect();
        self.ticks.push(tick);
    }

    pub fn register(&mut self, prefab: Name) {
        self.prefabs.insert(prefab);
        let replaced =
            self.companions.values_mut().filter(|companion| **companion == (prefab, Status::Live));
        replaced.for_each(|companion| companion.1 = Status::Replaced);
    }

    pub fn detach(&mut self, entity: Entity) {
        self.companions.get_mut(&entity).unwrap().1 = Status::Detached;
    }

    /// Checks the frame that the bridge has just presented.
    pub fn check_frame(&mut self, bridge: &Bridge) {
        let (mut expected, mut replacements) = (ExpectedEvents::default(), 0);
        for (&entity, companion) in
            self.companions.iter_mut().filter(|(_, companion)| companion.1 == Status::Replaced)
        {
            (companion.1, replacements) = (Status::Live, replacements + 1);
            expected.add(Event::Removal(entity.into()), Status::Live);
            expected.add(Event::Birth(entity.into()), Status::Live);
        }
        while self.ticks_applied < tick_at(bridge.scene().time()) {
            replacements += self.apply_next_tick(&mut expected);
        }
        for (&entity, (visual, status)) in &mut self.companions {
            if *status == Status::Pending && self.prefabs.contains(visual) {
                *status = if self.budget.is_some() { Status::PendingOrLive } else { Status::Live };
                expected.add(Event::Birth(entity.into()), *status);
            }
            if *status == Status::PendingOrLive {
                *status = bridge.companion(entity).map_or(Status::Pending, |_| Status::Live);
            }
            if *status == Status::Live {
                expected.settle_cues(&mut self.waiting_cues, entity, *status);
            }
        }
        assert!(
            bridge.births().len() <= self.budget.map_or(usize::MAX, |most| most + replacements)
        );
        let waiting = self
            .companions
            .values()
            .any(|companion| companion.1 == Status::Pending && self.prefabs.contains(&companion.0));
        assert!(!waiting || Some(bridge.births().len()) >= self.budget, "the budget was not spent");
        self.check_events(bridge, expected);
        self.check_companions(bridge);
        self.check_census_and_positions(bridge);
    }

    /// Applies the next recorded tick, and returns how many entities changed their visual in it.
    fn apply_next_tick(&mut self, expected: &mut ExpectedEvents) -> usize {
        let tick = &self.ticks[self.ticks_applied];
        self.ticks_applied += 1;
        let mut changed = BTreeMap::new();
        self.companions.retain(|&entity, &mut (visual, status)| {
            let now = tick.entities.get(&entity).filter(|_| !tick.reset).map(|seen| seen.visual);
            let stays = now == Some(visual) || tick.died.contains(&entity);
            if !stays {
                expected.add(Event::Removal(entity.into()), status);
                expected.settle_cues(&mut self.waiting_cues, entity, status);
                changed.extend(now.map(|_| (entity, status)));
            }
            stays
        });
        for (&entity, seen) in &tick.entities {
            self.companions.entry(entity).or_insert_with(|| {
                let sure = self.budget.is_none() || changed.get(&entity) == Some(&Status::Live);
                let status = match self.prefabs.contains(&seen.visual) {
                    true if sure => Status::Live,
                    true => Status::PendingOrLive,
                    false => Status::Pending,
                };
                expected.add(Event::Birth(entity.into()), status);
                (seen.visual, status)
            });
        }
        for &(entity, name) in &tick.cues {
            match self.companions.get(&entity) {
                Some((_, Status::Pending | Status::PendingOrLive)) => {
                    self.waiting_cues.push((entity, name))
                }
                Some(&(_, status)) => expected.add(Event::Cue(entity.into(), name), status),
                None => {}
            }
        }
        for &entity in &tick.died {
            let (_, status) = self.companions.remove(&entity).unwrap();
            expected.add(Event::Death(entity.into(), self.ticks_applied), status);
            expected.settle_cues(&mut self.waiting_cues, entity, status);
        }
        changed.len()
    }

    fn check_events(&mut self, bridge: &Bridge, mut expected: ExpectedEvents) {
        let mut found: BTreeMap<Event, usize> = BTreeMap::new();
        let births = bridge.births().iter().map(|birth| Event::Birth(birth.id));
        let cues = bridge.cues().iter().filter_map(|cue| Some(Event::Cue(cue.id?, cue.name)));
        let deaths = bridge.deaths().iter().map(|death| match death.died {
            true => Event::Death(death.id, tick_at(death.time)),
            false => Event::Removal(death.id),
        });
        for event in births.chain(cues).chain(deaths) {
            *found.entry(event).or_default() += 1;
            expected.0.entry(event).or_default();
        }
        for (event, [least, most]) in expected.0 {
            let times = found.get(&event).copied().unwrap_or(0);
            assert!(
                (least..=most).contains(&times),
                "{event:?} {times} times, not {least} to {most}"
            );
        }
        let fallen = bridge.deaths().iter().filter(|death| death.died);
        self.bodies.extend(fallen.map(|death| (death.node, death.time)));
        let reset = self.ticks[..self.ticks_applied]
            .iter()
            .rposition(|tick| tick.reset)
            .map_or(0, |at| at + 1);
        let now = bridge.scene().time();
        self.bodies.retain(|_, died| tick_at(*died) > reset && now < *died + LONGEST_EXIT);
    }

    /// Checks that entities and live companions match one to one, which holds between frames too.
    pub fn check_companions(&self, bridge: &Bridge) {
        let mut live = BTreeSet::new();
        for node in bridge.scene().all_nodes().filter(|node| !node.is_leaving()) {
            let Some(entity) = node.owner().and_then(Entity::from_bits) else { continue };
            assert!(live.insert(entity), "{entity} has two live companions");
            assert_eq!(Some(&self.companions[&entity].0), node.get::<Name>());
            assert_eq!(bridge.companion(entity), Some(node.id()));
            assert_eq!(bridge.entity(node.id()), Some(entity));
        }
        assert!(
            self.companions
                .iter()
                .all(|(entity, companion)| companion.1 != Status::Live || live.contains(entity))
        );
    }

    fn check_census_and_positions(&self, bridge: &Bridge) {
        let (scene, census) = (bridge.scene(), bridge.census());
        let count =
            |status| self.companions.values().filter(|companion| companion.1 == status).count();
        assert_eq!(
            [census.pending, census.live, census.detached],
            [Status::Pending, Status::Live, Status::Detached].map(count)
        );
        let bodies: Vec<NodeId> =
            scene.all_nodes().filter(|node| node.is_leaving()).map(|node| node.id()).collect();
        assert!(
            bodies.len() == census.leaving
                && bodies.iter().all(|body| self.bodies.contains_key(body))
        );

        let Some(from) = self.ticks[..self.ticks_applied].last() else { return };
        let fraction = (10.0 * scene.time() - self.ticks_applied as f64) as f32;
        let to = self
            .ticks
            .get(self.ticks_applied)
            .filter(|to| fraction > 1e-3 && !to.reset)
            .unwrap_or(from);
        for (entity, start) in &from.entities {
            let end = to.entities.get(entity).unwrap_or(start);
            let unsure = fraction > 1e-3 && (end.has_parent || to.died.contains(entity));
            let Some(node) = bridge.companion(*entity).filter(|_| !unsure) else { continue };
            let fraction = if to.teleports.contains(entity) { 0.0 } else { fraction };
            let (found, wanted) = (
                scene.node(node).unwrap().placement().translation,
                start.position.lerp(end.position, fraction),
            );
            assert!(found.distance(wanted) < 0.01, "{entity} is at {found}, not {wanted}");
        }
    }
}

/// Returns how many ticks the clock has reached.
fn tick_at(seconds: f64) -> usize {
    (10.0 * seconds + 1e-4) as usize
}
