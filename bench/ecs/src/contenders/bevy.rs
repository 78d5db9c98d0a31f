//! Change detection is bypassed wherever it can be, since no other contender pays for it.

use std::hint::black_box;

use bevy_ecs::{batching::BatchingStrategy, prelude::*};
use bevy_tasks::{ComputeTaskPool, TaskPool};

use super::ways;
use crate::{
    race::{Sample, Way, once, repeated},
    workload::*,
};

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Sparse(u32);

pub fn all() -> Vec<Way> {
    ComputeTaskPool::get_or_init(TaskPool::new);
    ways! { "bevy_ecs";
        "spawn", "spawn_batch" => spawn;
        "spawn_singly", "spawn" => spawn_singly;
        "despawn", "despawn" => despawn;
        "iterate", "for_each" => iterate::<false>;
        "iterate", "contiguous" => iterate::<true>;
        "fragmented_iterate", "for_each" => fragmented::<false>;
        "fragmented_iterate", "contiguous" => fragmented::<true>;
        "add_remove", "sparse set, insert_batch" => add_remove;
        "random_lookup", "table" => || lookup(Health::<TABLE>, |health| health.0);
        "random_lookup", "sparse set" => || lookup(Sparse, |health| health.0);
        "parallel_iterate", "par_iter_mut" => parallel::<false>;
        "parallel_iterate", "contiguous" => parallel::<true>;
    }
}

fn populated() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(bundles::<TABLE>()).collect();
    (world, shuffled(entities, 1))
}

fn check(world: &mut World) -> u64 {
    digest(world.query::<&Position>().iter(world))
}

fn spawn() -> Sample {
    let mut world = World::new();
    Sample { time: once(|| _ = world.spawn_batch(bundles::<TABLE>())), check: check(&mut world) }
}

fn spawn_singly() -> Sample {
    let (mut world, entities) = populated();
    entities.iter().for_each(|&entity| _ = world.despawn(entity));
    let time = once(|| bundles::<TABLE>().for_each(|b| _ = black_box(world.spawn(b).id())));
    Sample { time, check: check(&mut world) }
}

fn despawn() -> Sample {
    let (mut world, entities) = populated();
    let time = once(|| entities.iter().for_each(|&entity| _ = world.despawn(entity)));
    Sample { time, check: check(&mut world) }
}

fn iterate<const CONTIGUOUS: bool>() -> Sample {
    let (mut world, _) = populated();
    let mut query = world.query::<(&mut Position, &Velocity)>();
    let time = repeated(MANY, || match CONTIGUOUS {
        true => query.contiguous_iter_mut(&mut world).unwrap().for_each(|(mut p, v)| {
            p.bypass_change_detection().iter_mut().zip(v).for_each(|(p, v)| step(p, v));
        }),
        false => {
            query.iter_mut(&mut world).for_each(|(mut p, v)| step(p.bypass_change_detection(), v));
        }
    });
    Sample { time, check: check(&mut world) }
}

fn fragmented<const CONTIGUOUS: bool>() -> Sample {
    let mut world = World::new();
    for_each_kind!(|bundles| world.spawn_batch(bundles.map(|b: (Position, _)| b)));
    let mut query = world.query::<&mut Position>();
    let time = repeated(MANY, || match CONTIGUOUS {
        true => (query.contiguous_iter_mut(&mut world).unwrap())
            .for_each(|mut p| p.bypass_change_detection().iter_mut().for_each(nudge)),
        false => query.iter_mut(&mut world).for_each(|mut p| nudge(p.bypass_change_detection())),
    });
    Sample { time, check: check(&mut world) }
}

fn add_remove() -> Sample {
    let (mut world, entities) = populated();
    let mut check = 0;
    let time = repeated(FEW, || {
        world.insert_batch(entities.iter().map(|&entity| (entity, Sparse(3))));
        let removed = entities.iter().filter_map(|&e| world.entity_mut(e).take::<Sparse>());
        check += removed.map(|burning| u64::from(burning.0)).sum::<u64>();
        world.clear_trackers();
    });
    Sample { time, check }
}

fn lookup<T: Component>(make: fn(u32) -> T, read: impl Fn(&T) -> u32) -> Sample {
    let mut world = World::new();
    let spawned =
        world.spawn_batch(bundles::<TABLE>().map(|(p, v, health)| (p, v, make(health.0))));
    let entities = shuffled(spawned.collect(), 1);
    let (mut query, mut check) = (world.query::<&T>(), 0);
    let time = repeated(MANY, || {
        let view = query.query(black_box(&world));
        let found = entities.iter().filter_map(|&entity| view.get(entity).ok());
        check += found.map(|health| u64::from(read(health))).sum::<u64>();
    });
    Sample { time, check }
}

fn parallel<const CONTIGUOUS: bool>() -> Sample {
    let (mut world, _) = populated();
    let mut query = world.query::<(&mut Position, &mut Velocity)>();
    let batches = || BatchingStrategy::new().batches_per_thread(8);
    let time = repeated(3 * FEW, || match CONTIGUOUS {
        true => (query.contiguous_par_iter_mut(&mut world).unwrap().batching_strategy(batches()))
            .for_each(|(mut p, mut v)| {
                let (p, v) = (p.bypass_change_detection(), v.bypass_change_detection());
                p.iter_mut().zip(v).for_each(|(p, v)| fall(p, v));
            }),
        false => (query.par_iter_mut(&mut world).batching_strategy(batches())).for_each(
            |(mut p, mut v)| fall(p.bypass_change_detection(), v.bypass_change_detection()),
        ),
    });
    Sample { time, check: check(&mut world) }
}
