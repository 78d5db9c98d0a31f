//! Implements each case on `hecs`.

use std::hint::black_box;

use hecs::{ColumnBatchType, Entity, PreparedQuery, World};
use rayon::prelude::*;

use crate::{
    runner::{Sample, Variant, time_once, time_repeated, variants},
    workload::*,
};

pub fn all() -> Vec<Variant> {
    variants! { "hecs";
        "spawn", "spawn_batch" => || spawn(|world| _ = world.spawn_batch(bundles::<TABLE>()));
        "spawn", "spawn_column_batch" => || spawn(spawn_columns);
        "spawn_singly", "spawn" => spawn_singly;
        "despawn", "despawn" => despawn;
        "iterate", "query_mut" => || iterate(step_all);
        "iterate", "archetype slices" => || iterate(step_slices);
        "fragmented_iterate", "prepared query" => fragmented::<false>;
        "fragmented_iterate", "archetype slices" => fragmented::<true>;
        "add_remove", "insert_one, remove_one" => add_remove;
        "random_lookup", "view" => lookup;
        "parallel_iterate", "batches on rayon" => || parallel(fall_batches);
        "parallel_iterate", "archetype slices on rayon" => || parallel(fall_slices);
    }
}

fn populated() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(bundles::<TABLE>()).collect();
    (world, shuffled(entities, 1))
}

fn world_checksum(world: &mut World) -> u64 {
    position_checksum(world.query_mut::<&Position>())
}

fn spawn(fill: fn(&mut World)) -> Sample {
    let mut world = World::new();
    Sample { time: time_once(|| fill(&mut world)), checksum: world_checksum(&mut world) }
}

fn spawn_columns(world: &mut World) {
    let mut types = ColumnBatchType::new();
    types.add_bundle::<(Position, Velocity, Health)>();
    let batch = types.into_batch(COUNT as u32);
    {
        let mut positions = batch.writer::<Position>().unwrap();
        let mut velocities = batch.writer::<Velocity>().unwrap();
        let mut healths = batch.writer::<Health>().unwrap();
        for (position, velocity, health) in bundles() {
            _ = (positions.push(position), velocities.push(velocity), healths.push(health));
        }
    }
    world.spawn_column_batch(batch.build().unwrap());
}

fn spawn_singly() -> Sample {
    let (mut world, entities) = populated();
    entities.iter().for_each(|&entity| _ = world.despawn(entity));
    let time =
        time_once(|| bundles::<TABLE>().for_each(|bundle| _ = black_box(world.spawn(bundle))));
    Sample { time, checksum: world_checksum(&mut world) }
}

fn despawn() -> Sample {
    let (mut world, entities) = populated();
    let time = time_once(|| entities.iter().for_each(|&entity| _ = world.despawn(entity)));
    Sample { time, checksum: world_checksum(&mut world) }
}

fn iterate(pass: fn(&mut World)) -> Sample {
    let (mut world, _) = populated();
    Sample { time: time_repeated(MANY, || pass(&mut world)), checksum: world_checksum(&mut world) }
}

fn step_all(world: &mut World) {
    world.query_mut::<(&mut Position, &Velocity)>().into_iter().for_each(|(p, v)| step(p, v));
}

fn step_slices(world: &mut World) {
    for archetype in world.archetypes() {
        if let Some((mut p, v)) = archetype.get::<&mut Position>().zip(archetype.get::<&Velocity>())
        {
            p.iter_mut().zip(v.iter()).for_each(|(p, v)| step(p, v));
        }
    }
}

fn fragmented<const SLICES: bool>() -> Sample {
    let mut world = World::new();
    for_each_tag!(|bundles| world.spawn_batch(bundles.map(|b: (Position, _)| b)));
    let mut query = PreparedQuery::<&mut Position>::new();
    let time = time_repeated(MANY, || match SLICES {
        true => (world.archetypes().filter_map(|archetype| archetype.get::<&mut Position>()))
            .for_each(|mut positions| positions.iter_mut().for_each(increment)),
        false => query.query_mut(&mut world).for_each(increment),
    });
    Sample { time, checksum: world_checksum(&mut world) }
}

fn add_remove() -> Sample {
    let (mut world, entities) = populated();
    let mut checksum = 0;
    let time = time_repeated(FEW, || {
        entities.iter().for_each(|&entity| _ = world.insert_one(entity, Burning::<TABLE>(3)));
        let removed = entities.iter().filter_map(|&e| world.remove_one::<Burning>(e).ok());
        checksum += removed.map(|burning| u64::from(burning.0)).sum::<u64>();
    });
    Sample { time, checksum }
}

fn lookup() -> Sample {
    let (mut world, entities) = populated();
    let mut checksum = 0;
    let time = time_repeated(MANY, || {
        let view = black_box(&mut world).view_mut::<&Health>();
        checksum +=
            entities.iter().filter_map(|&e| view.get(e)).map(|h| u64::from(h.0)).sum::<u64>();
    });
    Sample { time, checksum }
}

fn parallel(pass: fn(&mut World)) -> Sample {
    let (mut world, _) = populated();
    Sample {
        time: time_repeated(3 * FEW, || pass(&mut world)),
        checksum: world_checksum(&mut world),
    }
}

fn fall_batches(world: &mut World) {
    let batches = world.query_mut::<(&mut Position, &mut Velocity)>().into_iter_batched(2048);
    batches.par_bridge().for_each(|batch| batch.for_each(|(p, v)| fall(p, v)));
}

fn fall_slices(world: &mut World) {
    for archetype in world.archetypes() {
        let columns = archetype.get::<&mut Position>().zip(archetype.get::<&mut Velocity>());
        if let Some((mut p, mut v)) = columns {
            let chunks = p.par_chunks_mut(2048).zip(v.par_chunks_mut(2048));
            chunks.for_each(|(p, v)| p.iter_mut().zip(v).for_each(|(p, v)| fall(p, v)));
        }
    }
}
