//! Any bytes restore a world or leave it as it was, and a bridge can show whatever is restored.
//! The input is applied as edits to a valid body, so the target needs no seeds.
//!
//! ```sh
//! cargo +nightly fuzz run -s none snapshot -- -max_total_time=600 -len_control=0 -max_len=512
//! ```

#![no_main]

#[path = "../../bridge/tests/formats/viewer.rs"]
mod viewer;

use throng::sim::Snapshot;
use throng::{Entity, Transform, Visual, World};

const HEADER: usize = 24;

fn populated() -> World {
    let mut world = World::with_rate(10);
    world.register_resource::<Vec<String>>("names").register_event::<u32>("count");
    world.insert_resource(vec!["orc".to_owned()]);
    let [mount, rider, gone] =
        ["orc", "elf", "orc"].map(|name| world.spawn((Transform::IDENTITY, Visual::new(name))));
    world.spawn((Transform::IDENTITY,));
    world.set_parent(rider, Some(mount)).unwrap();
    world.despawn(gone);
    world.send(7_u32);
    world
}

/// Each three bytes give an offset, a value, and whether to overwrite, insert or remove there.
fn edit(body: &mut Vec<u8>, edits: &[u8]) {
    for &[operation, offset, value] in edits.as_chunks().0 {
        let offset = (usize::from(operation >> 2) << 8 | usize::from(offset)) % (body.len() + 1);
        match operation & 3 {
            _ if offset == body.len() => body.push(value),
            0 => body.insert(offset, value),
            1 => drop(body.remove(offset)),
            _ => body[offset] = value,
        }
    }
}

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    drop(Snapshot::from_bytes(edits));
    let mut world = populated();
    let valid = world.snapshot().unwrap();
    let mut body = valid.as_bytes()[HEADER..].to_vec();
    edit(&mut body, edits);
    let (length, checksum) = (body.len() as u64, crc32fast::hash(&body));
    let bytes = [&valid.as_bytes()[..12], &length.to_le_bytes(), &checksum.to_le_bytes(), &body];
    if world.restore(&Snapshot::from_bytes(&bytes.concat()).unwrap()).is_err() {
        return assert_eq!(world.snapshot().unwrap(), valid);
    }
    let mut bridge = viewer::viewer();
    let entities: Vec<Entity> = world.query::<Entity>().into_iter().collect();
    for entity in entities {
        bridge.after_tick(&mut world);
        bridge.present(0.5);
        viewer::assert_sound(&bridge);
        world.despawn(entity);
        world.spawn((Transform::IDENTITY, Visual::new("orc")));
        world.advance();
    }
    let again = world.snapshot().unwrap();
    world.restore(&again).unwrap();
});
