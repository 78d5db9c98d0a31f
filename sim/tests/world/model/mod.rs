//! Random operations on all storages and groups, compared with a naive world after each.

mod naive;
mod tracked;

use std::panic::{AssertUnwindSafe, catch_unwind};

use naive::{Naive, Row};
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use throng_sim::{Commands, Entity, Error, Snapshot, World};
use tracked::{CLONES_PANIC, DOUBLE_DROPS, DROPS_PANIC, KINDS, PLANTED, Part, live, with_kind};

use crate::parts::Link;

/// Entities are named by their place among the latest ids.
#[derive(Clone, Copy, Debug)]
enum Operation {
    Spawn { shape: u8 },
    SpawnBatch { count: u32 },
    Insert { who: usize, kind: usize },
    InsertMany { who: usize },
    Remove { who: usize, kind: usize },
    Despawn { who: usize, deferred: bool },
    Clone { who: usize },
    SetParent { who: usize, parent: Option<usize> },
    Attach { who: usize },
    WriteAll,
    Group { first: bool },
    Clear,
    Save,
    Restore,
}

fn operation() -> impl Strategy<Value = Operation> {
    use Operation::*;
    (0..100, 0..24_usize, 0..24_usize).prop_map(|(choice, who, n)| match choice {
        0..14 => Spawn { shape: n as u8 % 5 },
        14..17 => SpawnBatch { count: n as u32 / 2 },
        17..40 => Insert { who, kind: n % KINDS },
        40..46 => InsertMany { who },
        46..62 => Remove { who, kind: n % KINDS },
        62..74 => Despawn { who, deferred: n < 8 },
        74..79 => Clone { who },
        79..86 => SetParent { who, parent: (n > 3).then_some(n) },
        86..91 => Attach { who },
        91..93 => WriteAll,
        93..96 => Group { first: n < 12 },
        96 => Clear,
        97 => Save,
        _ => Restore,
    })
}

struct Trial {
    world: World,
    naive: Naive,
    saved: Option<(Snapshot, Naive)>,
    /// The links that the next drain must give.
    remains: Vec<(Entity, u32)>,
}

/// Runs an operation in which drops may panic, and gives `None` if one did.
fn risking<R>(panics: bool, operation: impl FnOnce() -> R) -> Option<R> {
    DROPS_PANIC.set(panics);
    let result = catch_unwind(AssertUnwindSafe(operation));
    DROPS_PANIC.set(false);
    result.map_err(|panic| assert_eq!(panic.downcast_ref(), Some(&PLANTED))).ok()
}

/// The bundle with parts of these kinds, and the row that it makes.
macro_rules! bundle {
    ($value:expr; $($kind:literal)*) => {{
        let kinds: &[usize] = &[$($kind),*];
        let parts = std::array::from_fn(|k| kinds.contains(&k).then_some($value + k as u32));
        (($(Part::<$kind>::from($value + $kind),)*), Row { parts, ..Row::default() })
    }};
}

impl Trial {
    fn entity(&self, who: usize) -> Entity {
        let latest = self.naive.issued.iter().rev().cycle().nth(who);
        latest.copied().unwrap_or(Entity::from_bits(u64::MAX).unwrap())
    }

    fn spawn(&mut self, (bundle, row): (impl throng_sim::Bundle, Row)) {
        self.naive.add(self.world.spawn(bundle), row);
    }

    fn end(&mut self, dies: impl Fn(&Naive, Entity) -> bool) {
        let dead: Vec<_> =
            self.naive.rows.keys().copied().filter(|&e| dies(&self.naive, e)).collect();
        for entity in dead {
            self.remains
                .extend(self.naive.rows.remove(&entity).unwrap().link.map(|link| (entity, link)));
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
                    .for_each(|(&entity, (_, row))| self.naive.add(entity, row));
            }
            Operation::Insert { who, kind } => {
                let entity = self.entity(who);
                let result = risking(
                    panics,
                    || with_kind!(kind, P => self.world.insert(entity, P::from(value))),
                );
                let row = self.naive.rows.get_mut(&entity);
                assert!(result.is_none_or(|result| result.is_ok() == row.is_some()));
                row.into_iter().for_each(|row| row.parts[kind] = Some(value));
            }
            Operation::InsertMany { who } => {
                let (entity, (bundle, added)) = (self.entity(who), bundle!(value; 4 1 6 0 5));
                risking(panics, || self.world.insert(entity, bundle));
                if let Some(row) = self.naive.rows.get_mut(&entity) {
                    row.parts = std::array::from_fn(|kind| added.parts[kind].or(row.parts[kind]));
                }
            }
            Operation::Remove { who, kind } => {
                let entity = self.entity(who);
                let removed = with_kind!(kind, P => self.world.remove::<P>(entity).map(u32::from));
                assert_eq!(
                    removed,
                    self.naive.rows.get_mut(&entity).and_then(|r| r.parts[kind].take())
                );
            }
            Operation::Despawn { who, deferred } => {
                let entity = self.entity(who);
                if deferred {
                    let mut commands = Commands::new();
                    commands.despawn(entity);
                    commands.insert(entity, Part::<1>::from(value));
                    risking(panics, || commands.apply(&mut self.world));
                    commands.spawn(Part::<3>::from(value));
                    risking(panics, || drop(commands));
                } else if let Some(was_alive) = risking(panics, || self.world.despawn(entity)) {
                    assert_eq!(was_alive, self.naive.rows.contains_key(&entity));
                }
                self.end(|naive, one| naive.descends_from(one, entity));
            }
            Operation::Clone { who } => {
                let entity = self.entity(who);
                CLONES_PANIC.set(panics);
                let result = risking(panics, || self.world.clone_entity(entity));
                CLONES_PANIC.set(false);
                match (result, self.naive.rows.get(&entity).cloned()) {
                    (Some(Ok(clone)), Some(row)) => {
                        self.naive.add(clone, Row { link: None, ..row })
                    }
                    (result, None) => assert_eq!(result, Some(Err(Error::Dead(entity)))),
                    (result, Some(_)) => assert_eq!(result, None),
                }
            }
            Operation::SetParent { who, parent } => {
                let (child, parent) = (self.entity(who), parent.map(|who| self.entity(who)));
                let alive = |entity| self.naive.rows.contains_key(&entity);
                let allowed = alive(child)
                    && parent.is_none_or(|up| alive(up) && !self.naive.descends_from(up, child));
                assert_eq!(self.world.set_parent(child, parent).is_ok(), allowed);
                if allowed {
                    self.naive.rows.get_mut(&child).unwrap().parent = parent;
                }
            }
            Operation::Attach { who } => {
                let entity = self.entity(who);
                let row = self.naive.rows.get_mut(&entity);
                let left_over = row.map_or(Some(value), |row| row.link.replace(value));
                assert_eq!(self.world.attach(entity, Link(value)), left_over.map(Link));
            }
            Operation::WriteAll => self.write_all(),
            Operation::Group { first } => {
                match first {
                    true => self.world.group::<(Part<2>, Part<3>)>(),
                    false => self.world.group::<(Part<5>, Part<4>)>(),
                };
                // A snapshot fits only a world with the groups that it was taken with.
                self.saved = None;
            }
            Operation::Clear => {
                risking(panics, || self.world.clear());
                self.end(|_, _| true);
            }
            Operation::Save => {
                self.saved = Some((self.world.snapshot().unwrap(), self.naive.clone()))
            }
            Operation::Restore => {
                let Some((snapshot, naive)) = self.saved.clone() else { return };
                risking(panics, || self.world.restore(&snapshot).unwrap());
                assert_eq!(self.world.snapshot().unwrap(), snapshot);
                self.end(|_, _| true);
                self.naive = naive;
                self.naive.rows.values_mut().for_each(|row| row.link = None);
            }
        }
    }

    fn write_all(&mut self) {
        let view = self.world.query_mut::<(&mut Part<0>, &mut Part<3>, Option<&mut Part<7>>)>();
        view.for_each(|(a, b, c)| {
            [&mut a.value, &mut b.value]
                .into_iter()
                .chain(c.map(|c| &mut c.value))
                .for_each(|v| **v += 1);
        });
        for row in
            self.naive.rows.values_mut().filter(|row| row.parts[0].and(row.parts[3]).is_some())
        {
            [0, 3, 7].into_iter().for_each(|kind| row.parts[kind] = row.parts[kind].map(|v| v + 1));
        }
    }

    fn check(&mut self) {
        self.naive.compare(&self.world);
        let mut drained = Vec::new();
        self.world
            .drain_remains::<Link>(|remains| drained.push((remains.entity(), remains.value().0)));
        drained.sort();
        assert_eq!(drained, std::mem::take(&mut self.remains));
        assert_eq!((live(), DOUBLE_DROPS.get()), (self.naive.values(), 0));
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
        let mut trial = Trial { world, naive: Naive::default(), saved: None, remains: Vec::new() };
        for (operation, value, panics) in steps {
            trial.apply(operation, value, panics);
            trial.check();
        }
        risking(true, || drop(trial));
        assert_eq!((live(), DOUBLE_DROPS.get()), (0, 0));
    }
}
