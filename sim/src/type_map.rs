//! Maps types to small numbers, in a hash table with linear probing. Every call that names a type
//! goes through it.

use std::{
    any::TypeId,
    hash::{Hash, Hasher},
};

/// Uses open addressing on the type id's own bits, so that a hit costs one load and one comparison.
#[derive(Clone)]
pub(crate) struct TypeMap {
    /// The length is a power of two, and the table is at most an eighth full.
    entries: Box<[(TypeId, u32)]>,
    len: usize,
}

struct Vacant;

const VACANT: TypeId = TypeId::of::<Vacant>();

impl Default for TypeMap {
    fn default() -> Self {
        Self { entries: vec![(VACANT, 0); 32].into(), len: 0 }
    }
}

impl TypeMap {
    #[inline(always)]
    pub(crate) fn get(&self, key: TypeId) -> Option<u32> {
        match self.entries.get(hash_of(key) & self.entries.len().wrapping_sub(1)) {
            Some(&(found, value)) if found == key => Some(value),
            _ => self.probe(key),
        }
    }

    #[cold]
    fn probe(&self, key: TypeId) -> Option<u32> {
        let mut at = hash_of(key);
        loop {
            let (found, value) = self.entries[at & (self.entries.len() - 1)];
            if found == key {
                return Some(value);
            }
            if found == VACANT {
                return None;
            }
            at = at.wrapping_add(1);
        }
    }

    /// Adds a key that is not in the map.
    pub(crate) fn insert(&mut self, key: TypeId, value: u32) {
        self.len += 1;
        if self.len * 8 > self.entries.len() {
            let larger = vec![(VACANT, 0); self.entries.len() * 2].into();
            for (key, value) in std::mem::replace(&mut self.entries, larger) {
                if key != VACANT {
                    self.insert_entry(key, value);
                }
            }
        }
        self.insert_entry(key, value);
    }

    fn insert_entry(&mut self, key: TypeId, value: u32) {
        let mask = self.entries.len() - 1;
        let mut at = hash_of(key) & mask;
        while self.entries[at].0 != VACANT {
            at = (at + 1) & mask;
        }
        self.entries[at] = (key, value);
    }
}

#[inline(always)]
fn hash_of(key: TypeId) -> usize {
    let mut bits = IdentityHasher(0);
    key.hash(&mut bits);
    bits.0 as usize
}

/// Passes a type id's bits through, since they are a hash already.
struct IdentityHasher(u64);

impl Hasher for IdentityHasher {
    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline(always)]
    fn write_u64(&mut self, value: u64) {
        self.0 ^= value;
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = self.0.rotate_left(8) ^ u64::from(byte);
        }
    }
}
