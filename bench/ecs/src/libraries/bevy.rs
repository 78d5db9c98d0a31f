//! Implements each case on `bevy_ecs`. Change detection is bypassed wherever it can be, since no
//! other library pays for it.

use std::hint::black_box;

use bevy_ecs::{batching::BatchingStrategy, prelude::*};
use bevy_tasks::{ComputeTaskPool, TaskPool};

use crate::{
    runner::{Sample, Variant, time_once, time_repeated, variants},
    workload::*,
};

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Sparse(u32);

pub fn all() -> Vec<Variant> {
    ComputeTaskPool::get_or_init(TaskPool::new);
    variants! { "bevy_ecs";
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

fn world_checksum(world: &mut World) -> u64 {
    position_checksum(world.query::<&Position>().iter(world))
}

fn spawn() -> Sample {
    let mut world = World::new();
    Sample {
        time: time_once(|| _ = world.spawn_batch(bundles::<TABLE>())),
        checksum: world_checksum(&mut world),
    }
}

fn spawn_singly() -> Sample {
    let (mut world, entities) = populated();
    entities.iter().for_each(|&entity| _ = world.despawn(entity));
    let time = time_once(|| bundles::<TABLE>().for_each(|b| _ = black_box(world.spawn(b).id())));
    Sample { time, checksum: world_checksum(&mut world) }
}

fn despawn() -> Sample {
    let (mut world, entities) = populated();
    let time = time_once(|| entities.iter().for_each(|&entity| _ = world.despawn(entity)));
    Sample { time, checksum: world_checksum(&mut world) }
}

fn iterate<const CONTIGUOUS: bool>() -> Sample {
    let (mut world, _) = populated();
    let mut query = world.query::<(&mut Position, &Velocity)>();
    let time = time_repeated(MANY, || match CONTIGUOUS {
        true => query.contiguous_iter_mut(&mut world).unwrap().for_each(|(mut p, v)| {
            p.bypass_change_detection().iter_mut().zip(v).for_each(|(p, v)| step(p, v));
        }),
        false => {
            query.iter_mut(&mut world).for_each(|(mut p, v)| step(p.bypass_change_detection(), v));
        }
    });
    Sample { time, checksum: world_checksum(&mut world) }
}

fn fragmented<const CONTIGUOUS: bool>() -> Sample {
    let mut world = World::new();
    for_each_tag!(|bundles| world.spawn_batch(bundles.map(|b: (Position, _)| b)));
    let mut query = world.query::<&mut Position>();
    let time = time_repeated(MANY, || match CONTIGUOUS {
        true => (query.contiguous_iter_mut(&mut world).unwrap())
            .for_each(|mut p| p.bypass_change_detection().iter_mut().for_each(increment)),
        false => {
            query.iter_mut(&mut world).for_each(|mut p| increment(p.bypass_change_detection()))
        }
    });
    Sample { time, checksum: world_checksum(&mut world) }
}

fn add_remove() -> Sample {
    let (mut world, entities) = populated();
    let mut checksum = 0;
    let time = time_repeated(FEW, || {
        world.insert_batch(entities.iter().map(|&entity| (entity, Sparse(3))));
        let removed = entities.iter().filter_map(|&e| world.entity_mut(e).take::<Sparse>());
        checksum += removed.map(|burning| u64::from(burning.0)).sum::<u64>();
        world.clear_trackers();
    });
    Sample { time, checksum }
}

fn lookup<T: Component>(make: fn(u32) -> T, read: impl Fn(&T) -> u32) -> Sample {
    let mut world = World::new();
    let spawned =
        world.spawn_batch(bundles::<TABLE>().map(|(p, v, health)| (p, v, make(health.0))));
    let entities = shuffled(spawned.collect(), 1);
    let (mut query, mut checksum) = (world.query::<&T>(), 0);
    let time = time_repeated(MANY, || {
        let view = query.query(black_box(&world));
        let found = entities.iter().filter_map(|&entity| view.get(entity).ok());
        checksum += found.map(|health| u64::from(read(health))).sum::<u64>();
    });
    Sample { time, checksum }
}

fn parallel<const CONTIGUOUS: bool>() -> Sample {
    let (mut world, _) = populated();
    let mut query = world.query::<(&mut Position, &mut Velocity)>();
    let batches = || BatchingStrategy::new().batches_per_thread(8);
    let time = time_repeated(3 * FEW, || match CONTIGUOUS {
        true => (query.contiguous_par_iter_mut(&mut world).unwrap().batching_strategy(batches()))
            .for_each(|(mut p, mut v)| {
                let (p, v) = (p.bypass_change_detection(), v.bypass_change_detection());
                p.iter_mut().zip(v).for_each(|(p, v)| fall(p, v));
            }),
        false => (query.par_iter_mut(&mut world).batching_strategy(batches())).for_each(
            |(mut p, mut v)| fall(p.bypass_change_detection(), v.bypass_change_detection()),
        ),
    });
    Sample { time, checksum: world_checksum(&mut world) }
}
