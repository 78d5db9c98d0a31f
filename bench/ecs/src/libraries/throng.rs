//! Implements each case on `throng-sim`, in each of its storages.

use std::hint::black_box;

use throng_sim::{Entity, World};

use crate::{
    runner::{Sample, Variant, time_once, time_repeated, variants},
    workload::*,
};

/// Returns each case with the storage that `docs/storage.md` recommends for it.
pub fn recommended() -> Vec<Variant> {
    variants! { "throng";
        "spawn", "tables" => spawn::<TABLE, false>;
        "spawn_singly", "tables" => spawn_singly::<TABLE, false>;
        "despawn", "tables" => despawn::<TABLE, false>;
        "iterate", "tables, for_each" => iterate::<TABLE, false>;
        "iterate", "tables, slices" => iterate_slices;
        "fragmented_iterate", "tables, for_each" => fragmented::<TABLE>;
        "fragmented_iterate", "tables, slices" => fragmented_slices;
        "add_remove", "a sparse set" => add_remove::<SPARSE, false>;
        "add_remove", "slots" => add_remove::<SLOTS, false>;
        "random_lookup", "slots" => lookup::<SLOTS>;
        "parallel_iterate", "tables" => parallel::<TABLE, false>;
    }
}

pub fn storages() -> Vec<Variant> {
    fn of<const S: u8, const GROUP: bool>(storage: &'static str) -> Vec<Variant> {
        variants! { storage;
            "spawn", "" => spawn::<S, GROUP>;
            "spawn_singly", "" => spawn_singly::<S, GROUP>;
            "despawn", "" => despawn::<S, GROUP>;
            "iterate", "" => iterate::<S, GROUP>;
            "fragmented_iterate", "" => fragmented::<S>;
            "add_remove", "" => add_remove::<S, GROUP>;
            "random_lookup", "" => lookup::<S>;
            "parallel_iterate", "" => parallel::<S, GROUP>;
        }
    }
    let sparse = [of::<SPARSE, false>("sparse"), of::<SPARSE, true>("group")];
    let all = [of::<TABLE, false>("table")].into_iter().chain(sparse);
    all.chain([of::<SLOTS, false>("slots")]).flatten().collect()
}

fn empty<const S: u8, const GROUP: bool>() -> World {
    let mut world = World::new();
    if GROUP {
        world.group::<(Position<S>, Velocity<S>)>();
    }
    world
}

fn populated<const S: u8, const GROUP: bool>() -> (World, Vec<Entity>) {
    let mut world = empty::<S, GROUP>();
    let entities = world.spawn_batch(bundles::<S>()).to_vec();
    (world, shuffled(entities, 1))
}

fn world_checksum<const S: u8>(world: &World) -> u64 {
    position_checksum(world.query::<&Position<S>>())
}

fn spawn<const S: u8, const GROUP: bool>() -> Sample {
    let mut world = empty::<S, GROUP>();
    Sample {
        time: time_once(|| _ = world.spawn_batch(bundles::<S>())),
        checksum: world_checksum::<S>(&world),
    }
}

fn spawn_singly<const S: u8, const GROUP: bool>() -> Sample {
    let (mut world, entities) = populated::<S, GROUP>();
    entities.iter().for_each(|&entity| _ = world.despawn(entity));
    let time = time_once(|| bundles::<S>().for_each(|bundle| _ = black_box(world.spawn(bundle))));
    Sample { time, checksum: world_checksum::<S>(&world) }
}

fn despawn<const S: u8, const GROUP: bool>() -> Sample {
    let (mut world, entities) = populated::<S, GROUP>();
    let time = time_once(|| entities.iter().for_each(|&entity| _ = world.despawn(entity)));
    Sample { time, checksum: world_checksum::<S>(&world) }
}

fn iterate<const S: u8, const GROUP: bool>() -> Sample {
    let (mut world, _) = populated::<S, GROUP>();
    let time = time_repeated(MANY, || {
        world.query_mut::<(&mut Position<S>, &Velocity<S>)>().for_each(|(p, v)| step(p, v));
    });
    Sample { time, checksum: world_checksum::<S>(&world) }
}

fn iterate_slices() -> Sample {
    let (mut world, _) = populated::<TABLE, false>();
    let time = time_repeated(MANY, || {
        for (p, v) in world.query_mut::<(&mut Position, &Velocity)>().into_slices() {
            p.iter_mut().zip(v).for_each(|(p, v)| step(p, v));
        }
    });
    Sample { time, checksum: world_checksum::<TABLE>(&world) }
}

fn fragments<const S: u8>() -> World {
    let mut world = World::new();
    for_each_tag!(|bundles| world.spawn_batch::<(Position<S>, _)>(bundles));
    world
}

fn fragmented_slices() -> Sample {
    let mut world = fragments::<TABLE>();
    let time = time_repeated(MANY, || {
        world
            .query_mut::<&mut Position>()
            .into_slices()
            .for_each(|p| p.iter_mut().for_each(increment));
    });
    Sample { time, checksum: world_checksum::<TABLE>(&world) }
}

fn fragmented<const S: u8>() -> Sample {
    let mut world = fragments::<S>();
    let time = time_repeated(MANY, || world.query_mut::<&mut Position<S>>().for_each(increment));
    Sample { time, checksum: world_checksum::<S>(&world) }
}

/// With a group, the component that comes and goes is one of its members.
fn add_remove<const S: u8, const GROUP: bool>() -> Sample {
    let (mut world, entities) = populated::<TABLE, false>();
    if GROUP {
        world.group::<(Burning<S>, Health<S>)>();
        entities.iter().for_each(|&entity| _ = world.insert(entity, Health::<S>(0)));
    }
    let mut checksum = 0;
    let time = time_repeated(FEW, || {
        entities.iter().for_each(|&entity| _ = world.insert(entity, Burning::<S>(3)));
        let removed = entities.iter().filter_map(|&entity| world.remove::<Burning<S>>(entity));
        checksum += removed.map(|burning| u64::from(burning.0)).sum::<u64>();
    });
    Sample { time, checksum }
}

fn lookup<const S: u8>() -> Sample {
    let (world, entities) = populated::<S, false>();
    let mut checksum = 0;
    let time = time_repeated(MANY, || {
        let view = black_box(&world).query::<&Health<S>>();
        checksum +=
            entities.iter().filter_map(|&e| view.get(e)).map(|h| u64::from(h.0)).sum::<u64>();
    });
    Sample { time, checksum }
}

fn parallel<const S: u8, const GROUP: bool>() -> Sample {
    let (mut world, _) = populated::<S, GROUP>();
    let time = time_repeated(3 * FEW, || {
        world.query_mut::<(&mut Position<S>, &mut Velocity<S>)>().par_for_each(|(p, v)| fall(p, v));
    });
    Sample { time, checksum: world_checksum::<S>(&world) }
}
