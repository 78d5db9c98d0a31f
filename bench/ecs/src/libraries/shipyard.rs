//! Implements each case on `shipyard`. Storages are borrowed once for a whole loop, and nothing is
//! tracked.

use std::hint::black_box;

use rayon::prelude::*;
use shipyard::{
    AddComponent, EntitiesViewMut, EntityId, Get, IntoIter, Remove, View, ViewMut, World,
};

use crate::{
    runner::{Sample, Variant, time_once, time_repeated, variants},
    workload::*,
};

pub fn all() -> Vec<Variant> {
    variants! { "shipyard";
        "spawn", "bulk_add_entity" => spawn;
        "spawn_singly", "add_entity on views" => spawn_singly;
        "despawn", "delete_entity" => despawn::<false>;
        "despawn", "on views of the known types" => despawn::<true>;
        "iterate", "for_each" => iterate;
        "fragmented_iterate", "for_each" => fragmented;
        "add_remove", "unchecked, on a view" => add_remove;
        "random_lookup", "view" => lookup;
        "parallel_iterate", "par_iter" => parallel;
    }
}

type Views<'a> =
    (EntitiesViewMut<'a>, ViewMut<'a, Position>, ViewMut<'a, Velocity>, ViewMut<'a, Health>);

fn populated() -> (World, Vec<EntityId>) {
    let mut world = World::new();
    let entities = world.bulk_add_entity(bundles::<TABLE>()).collect();
    (world, shuffled(entities, 1))
}

fn world_checksum(world: &World) -> u64 {
    world.run(|positions: View<Position>| position_checksum(positions.iter()))
}

fn spawn() -> Sample {
    let mut world = World::new();
    Sample {
        time: time_once(|| _ = world.bulk_add_entity(bundles::<TABLE>())),
        checksum: world_checksum(&world),
    }
}

fn spawn_singly() -> Sample {
    let (mut world, entities) = populated();
    entities.iter().for_each(|&entity| _ = world.delete_entity(entity));
    let time = time_once(|| {
        let (mut ids, mut p, mut v, mut h) = world.borrow::<Views>().unwrap();
        bundles()
            .for_each(|bundle| _ = black_box(ids.add_entity((&mut p, &mut v, &mut h), bundle)));
    });
    Sample { time, checksum: world_checksum(&world) }
}

fn despawn<const VIEWS: bool>() -> Sample {
    let (mut world, entities) = populated();
    let time = time_once(|| {
        if VIEWS {
            let (mut ids, mut p, mut v, mut h) = world.borrow::<Views>().unwrap();
            for &entity in &entities {
                (&mut p, &mut v, &mut h).remove(entity);
                ids.delete_unchecked(entity);
            }
        } else {
            entities.iter().for_each(|&entity| _ = world.delete_entity(entity));
        }
    });
    Sample { time, checksum: world_checksum(&world) }
}

fn iterate() -> Sample {
    let (world, _) = populated();
    let time = time_repeated(MANY, || {
        world.run(|mut p: ViewMut<Position>, v: View<Velocity>| {
            (&mut p, &v).iter().for_each(|(p, v)| step(p, v));
        });
    });
    Sample { time, checksum: world_checksum(&world) }
}

fn fragmented() -> Sample {
    let mut world = World::new();
    for_each_tag!(|bundles| world.bulk_add_entity(bundles.map(|b: (Position, _)| b)));
    let time = time_repeated(MANY, || {
        world.run(|mut p: ViewMut<Position>| (&mut p).iter().for_each(increment))
    });
    Sample { time, checksum: world_checksum(&world) }
}

fn add_remove() -> Sample {
    let (world, entities) = populated();
    let mut checksum = 0;
    let time = time_repeated(FEW, || {
        let mut burning = world.borrow::<ViewMut<Burning>>().unwrap();
        entities.iter().for_each(|&entity| burning.add_component_unchecked(entity, Burning(3)));
        let removed = entities.iter().filter_map(|&entity| burning.remove(entity));
        checksum += removed.map(|burning| u64::from(burning.0)).sum::<u64>();
    });
    Sample { time, checksum }
}

fn lookup() -> Sample {
    let (world, entities) = populated();
    let mut checksum = 0;
    let time = time_repeated(MANY, || {
        let view = black_box(&world).borrow::<View<Health>>().unwrap();
        let found = entities.iter().filter_map(|&entity| view.get(entity).ok());
        checksum += found.map(|health| u64::from(health.0)).sum::<u64>();
    });
    Sample { time, checksum }
}

fn parallel() -> Sample {
    let (world, _) = populated();
    let time = time_repeated(3 * FEW, || {
        world.run(|mut p: ViewMut<Position>, mut v: ViewMut<Velocity>| {
            (&mut p, &mut v).par_iter().for_each(|(p, v)| fall(p, v));
        });
    });
    Sample { time, checksum: world_checksum(&world) }
}
