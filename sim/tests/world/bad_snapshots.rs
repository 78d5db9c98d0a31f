//! These tests check that a truncated or damaged snapshot gives an error or a consistent world.

use counting_allocator::usage_of;
use throng_sim::{Entity, Snapshot, SnapshotError};

use crate::components::fixture_world;

const HEADER: usize = 24;

/// Rewrites the length and the checksum in the header, so that damage reaches the reader behind
/// them.
pub fn with_valid_header(mut bytes: Vec<u8>) -> Snapshot {
    let (header, body) = bytes.split_at_mut(HEADER);
    header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
    header[20..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    Snapshot::from_bytes(&bytes).unwrap()
}

fn valid_bytes() -> Vec<u8> {
    fixture_world().snapshot().unwrap().as_bytes().to_vec()
}

#[test]
fn every_truncation_is_refused() {
    let (bytes, mut world) = (valid_bytes(), fixture_world());
    for len in 0..bytes.len() {
        assert!(matches!(Snapshot::from_bytes(&bytes[..len]), Err(SnapshotError::Truncated)));
        assert!(len < HEADER || world.restore(&with_valid_header(bytes[..len].to_vec())).is_err());
    }
    assert_eq!(world.snapshot().unwrap().as_bytes(), bytes);
}

#[test]
fn every_flipped_bit_and_a_newer_version_are_refused() {
    let mut bytes = valid_bytes();
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let allocated =
            usage_of(|| assert!(Snapshot::from_bytes(&damaged).is_err())).allocated_bytes;
        assert!(allocated < 10_000);
    }
    bytes[8] = 2;
    assert!(Snapshot::from_bytes(&bytes).unwrap_err().to_string().contains("version 2"));
}

#[test]
fn damage_behind_a_good_checksum_gives_an_error_or_a_consistent_world() {
    let (bytes, mut state, mut accepted) = (valid_bytes(), 1_u64, 0);
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    for _ in 0..20_000 {
        let mut damaged = bytes.clone();
        for _ in 0..=random(3) {
            let at = HEADER + random(damaged.len() - HEADER);
            match random(5) {
                0 => _ = damaged.remove(at),
                1 => _ = damaged.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f]),
                2 => damaged[at] = random(256) as u8,
                _ => damaged[at] = random(7) as u8,
            }
        }
        let (snapshot, mut world, mut result) =
            (with_valid_header(damaged), fixture_world(), Ok(()));
        assert!(usage_of(|| result = world.restore(&snapshot)).allocated_bytes < 100_000);
        if result.is_err() {
            assert_eq!(world.snapshot().unwrap().as_bytes(), bytes);
            continue;
        }
        accepted += 1;
        world.restore(&world.snapshot().unwrap()).unwrap();
        for entity in world.query::<Entity>().iter().collect::<Vec<_>>() {
            world.world_transform(entity);
            world.clone_entity(entity).unwrap();
        }
        let all: Vec<Entity> = world.query::<Entity>().iter().collect();
        assert_eq!(all.len(), world.len());
        all.into_iter().for_each(|entity| _ = world.despawn(entity));
        assert!(world.is_empty());
    }
    assert!((100..19_000).contains(&accepted), "{accepted} were accepted");
}
