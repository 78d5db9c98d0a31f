//! This differential test applies random operations to all storages and groups, and compares the
//! world with a naive one after each.

mod naive;
mod tracked;

use std::panic::{AssertUnwindSafe, catch_unwind};

use naive::{NaiveEntity, NaiveWorld};
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use throng_sim::{Commands, Entity, Error, Snapshot, World};
use tracked::{
    CLONES_PANIC, DOUBLE_DROPS, DROPS_PANIC, INJECTED_PANIC, KINDS, Tracked, live_values, with_kind,
};

use crate::components::Link;

/// An operation names its target entity by counting back from the latest id.
#[derive(Clone, Copy, Debug)]
enum Operation {
    Spawn { shape: u8 },
    SpawnBatch { count: u32 },
    Insert { target: usize, kind: usize },
    InsertMany { target: usize },
    Remove { target: usize, kind: usize },
    Despawn { target: usize, deferred: bool },
    Clone { target: usize },
    SetParent { target: usize, parent: Option<usize> },
    Attach { target: usize },
    WriteAll,
    Group { first: bool },
    Clear,
    Save,
    Restore,
}

fn operation() -> impl Strategy<Value = Operation> {
    use Operation::*;
    (0..100, 0..24_usize, 0..24_usize).prop_map(|(choice, target, n)| match choice {
        0..14 => Spawn { shape: n as u8 % 5 },
        14..17 => SpawnBatch { count: n as u32 / 2 },
        17..40 => Insert { target, kind: n % KINDS },
        40..46 => InsertMany { target },
        46..62 => Remove { target, kind: n % KINDS },
        62..74 => Despawn { target, deferred: n < 8 },
        74..79 => Clone { target },
        79..86 => SetParent { target, parent: (n > 3).then_some(n) },
        86..91 => Attach { target },
        91..93 => WriteAll,
        93..96 => Group { first: n < 12 },
        96 => Clear,
        97 => Save,
        _ => Restore,
    })
}

struct Harness {
    world: World,
    naive: NaiveWorld,
    saved: Option<(Snapshot, NaiveWorld)>,
    /// These are the links that the next drain must give.
    remains: Vec<(Entity, u32)>,
}

/// Runs an operation in which drops may panic, and gives `None` if one did.
fn with_panicking_drops<R>(panics: bool, operation: impl FnOnce() -> R) -> Option<R> {
    DROPS_PANIC.set(panics);
    let result = catch_unwind(AssertUnwindSafe(operation));
    DROPS_PANIC.set(false);
    result.map_err(|panic| assert_eq!(panic.downcast_ref(), Some(&INJECTED_PANIC))).ok()
}

/// Makes a bundle with components of these kinds, and the naive entity that matches it.
macro_rules! bundle {
    ($value:expr; $($kind:literal)*) => {{
        let kinds: &[usize] = &[$($kind),*];
        let components = std::array::from_fn(|k| kinds.contains(&k).then_some($value + k as u32));
        let record = NaiveEntity { components, ..NaiveEntity::default() };
        (($(Tracked::<$kind>::from($value + $kind),)*), record)
    }};
}

impl Harness {
    fn entity(&self, target: usize) -> Entity {
        let latest = self.naive.issued.iter().rev().cycle().nth(target);
        latest.copied().unwrap_or(Entity::from_bits(u64::MAX).unwrap())
    }

    fn spawn(&mut self, (bundle, record): (impl throng_sim::Bundle, NaiveEntity)) {
        self.naive.add(self.world.spawn(bundle), record);
    }

    fn remove_dead(&mut self, dies: impl Fn(&NaiveWorld, Entity) -> bool) {
        let dead: Vec<_> =
            self.naive.entities.keys().copied().filter(|&e| dies(&self.naive, e)).collect();
        for entity in dead {
            self.remains.extend(
                self.naive.entities.remove(&entity).unwrap().link.map(|link| (entity, link)),
            );
        }
    }

    fn apply(&mut self, operation: Operation, value: u32, panics: bool) {
        match operation {
            Operation::Spawn { shape: 0 } => self.spawn(bundle!(value;)),
            Operation::Spawn { shape: 1 } => self.spawn(bundle!(value; 1 0)),
            Operation::Spawn { shape: 2 } => self.spawn(bundle!(value; 3 2 6)),
            Operation::Spawn { shape: 3 } => self.spawn(bundle!(value; 0 4 5 3 7)),
            Operation::Spawn { .. } => self.spawn(bundle!(value; 0 1 2 3 4 5 6 7)),
            Operation::SpawnBatch { count } => {
                // The filter hides the length, so that the table must grow on the way.
                let made = || (0..count).filter(|_| true).map(|n| bundle!(value + n; 0 2 3 7));
                let entities = self.world.spawn_batch(made().map(|(bundle, _)| bundle));
                assert_eq!(entities.len(), count as usize);
                entities
                    .iter()
                    .zip(made())
                    .for_each(|(&entity, (_, record))| self.naive.add(entity, record));
            }
            Operation::Insert { target, kind } => {
                let entity = self.entity(target);
                let result = with_panicking_drops(
                    panics,
                    || with_kind!(kind, P => self.world.insert(entity, P::from(value))),
                );
                let record = self.naive.entities.get_mut(&entity);
                assert!(result.is_none_or(|result| result.is_ok() == record.is_some()));
                record.into_iter().for_each(|record| record.components[kind] = Some(value));
            }
            Operation::InsertMany { target } => {
                let (entity, (bundle, added)) = (self.entity(target), bundle!(value; 4 1 6 0 5));
                with_panicking_drops(panics, || self.world.insert(entity, bundle));
                if let Some(record) = self.naive.entities.get_mut(&entity) {
                    record.components = std::array::from_fn(|kind| {
                        added.components[kind].or(record.components[kind])
                    });
                }
            }
            Operation::Remove { target, kind } => {
                let entity = self.entity(target);
                let removed = with_kind!(kind, P => self.world.remove::<P>(entity).map(u32::from));
                assert_eq!(
                    removed,
                    self.naive.entities.get_mut(&entity).and_then(|r| r.components[kind].take())
                );
            }
            Operation::Despawn { target, deferred } => {
                let entity = self.entity(target);
                if deferred {
                    let mut commands = Commands::new();
                    commands.despawn(entity);
                    commands.insert(entity, Tracked::<1>::from(value));
                    with_panicking_drops(panics, || commands.apply(&mut self.world));
                    commands.spawn(Tracked::<3>::from(value));
                    with_panicking_drops(panics, || drop(commands));
                } else if let Some(was_alive) =
                    with_panicking_drops(panics, || self.world.despawn(entity))
                {
                    assert_eq!(was_alive, self.naive.entities.contains_key(&entity));
                }
                self.remove_dead(|naive, one| naive.descends_from(one, entity));
            }
            Operation::Clone { target } => {
                let entity = self.entity(target);
                CLONES_PANIC.set(panics);
                let result = with_panicking_drops(panics, || self.world.clone_entity(entity));
                CLONES_PANIC.set(false);
                match (result, self.naive.entities.get(&entity).cloned()) {
                    (Some(Ok(clone)), Some(record)) => {
                        self.naive.add(clone, NaiveEntity { link: None, ..record })
                    }
                    (result, None) => assert_eq!(result, Some(Err(Error::Dead(entity)))),
                    (result, Some(_)) => assert_eq!(result, None),
                }
            }
            Operation::SetParent { target, parent } => {
                let (child, parent) =
                    (self.entity(target), parent.map(|target| self.entity(target)));
                let alive = |entity| self.naive.entities.contains_key(&entity);
                let allowed = alive(child)
                    && parent.is_none_or(|up| alive(up) && !self.naive.descends_from(up, child));
                assert_eq!(self.world.set_parent(child, parent).is_ok(), allowed);
                if allowed {
                    self.naive.entities.get_mut(&child).unwrap().parent = parent;
                }
            }
            Operation::Attach { target } => {
                let entity = self.entity(target);
                let record = self.naive.entities.get_mut(&entity);
                let left_over = record.map_or(Some(value), |record| record.link.replace(value));
                assert_eq!(self.world.attach(entity, Link(value)), left_over.map(Link));
            }
            Operation::WriteAll => self.write_all(),
            Operation::Group { first } => {
                match first {
                    true => self.world.group::<(Tracked<2>, Tracked<3>)>(),
                    false => self.world.group::<(Tracked<5>, Tracked<4>)>(),
                };
                // A snapshot fits only a world with the groups that it was taken with.
                self.saved = None;
            }
            Operation::Clear => {
                with_panicking_drops(panics, || self.world.clear());
                self.remove_dead(|_, _| true);
            }
            Operation::Save => {
                self.saved = Some((self.world.snapshot().unwrap(), self.naive.clone()))
            }
            Operation::Restore => {
                let Some((snapshot, naive)) = self.saved.clone() else { return };
                with_panicking_drops(panics, || self.world.restore(&snapshot).unwrap());
                assert_eq!(self.world.snapshot().unwrap(), snapshot);
                self.remove_dead(|_, _| true);
                self.naive = naive;
                self.naive.entities.values_mut().for_each(|record| record.link = None);
            }
        }
    }

    fn write_all(&mut self) {
        let view =
            self.world.query_mut::<(&mut Tracked<0>, &mut Tracked<3>, Option<&mut Tracked<7>>)>();
        view.for_each(|(a, b, c)| {
            [&mut a.value, &mut b.value]
                .into_iter()
                .chain(c.map(|c| &mut c.value))
                .for_each(|v| **v += 1);
        });
        for record in self
            .naive
            .entities
            .values_mut()
            .filter(|record| record.components[0].and(record.components[3]).is_some())
        {
            [0, 3, 7]
                .into_iter()
                .for_each(|kind| record.components[kind] = record.components[kind].map(|v| v + 1));
        }
    }

    fn check(&mut self) {
        self.naive.compare(&self.world);
        let mut drained = Vec::new();
        self.world
            .drain_remains::<Link>(|remains| drained.push((remains.entity(), remains.value().0)));
        drained.sort();
        assert_eq!(drained, std::mem::take(&mut self.remains));
        assert_eq!((live_values(), DOUBLE_DROPS.get()), (self.naive.values(), 0));
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_world_behaves_like_the_naive_one_and_drops_each_value_once(
        steps in vec((operation(), 0..1000_u32, any::<bool>()), 0..200),
    ) {
        let mut world = World::new();
        for (kind, name) in ["a", "b", "c", "d", "e", "f", "g", "h"].into_iter().enumerate() {
            with_kind!(kind, P => world.register::<P>(name));
        }
        let mut harness = Harness { world, naive: NaiveWorld::default(), saved: None, remains: Vec::new() };
        for (operation, value, panics) in steps {
            harness.apply(operation, value, panics);
            harness.check();
        }
        with_panicking_drops(true, || drop(harness));
        assert_eq!((live_values(), DOUBLE_DROPS.get()), (0, 0));
    }
}
