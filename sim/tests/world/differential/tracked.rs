//! This module defines components that own heap data, count their drops, and can be made to panic.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    panic::resume_unwind,
};

use serde::{Deserialize, Serialize};
use throng_sim::{Component, Storage};

thread_local! {
    static LIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static SERIAL: Cell<u64> = const { Cell::new(0) };
    pub static DOUBLE_DROPS: Cell<u32> = const { Cell::new(0) };
    /// While set, dropping a value that is a multiple of three panics.
    pub static DROPS_PANIC: Cell<bool> = const { Cell::new(false) };
    /// While set, cloning a value that is a multiple of three panics.
    pub static CLONES_PANIC: Cell<bool> = const { Cell::new(false) };
}

pub const INJECTED_PANIC: &str = "injected panic";

pub fn live_values() -> usize {
    LIVE.with_borrow(BTreeSet::len)
}

/// Kinds 0 and 1 are kept in tables, 2 to 5 in sparse sets, and 6 and 7 in slots.
pub const KINDS: usize = 8;

/// This component records that it is alive until it is dropped. The padding gives each kind another
/// size.
#[derive(Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub struct Tracked<const K: usize> {
    pub value: Box<u32>,
    serial: u64,
    padding: [[u8; 11]; K],
}

impl<const K: usize> Component for Tracked<K> {
    const STORAGE: Storage = match K {
        0 | 1 => Storage::Table,
        2..6 => Storage::Sparse,
        _ => Storage::Slots,
    };
}

impl<const K: usize> Tracked<K> {
    pub fn get(&self) -> u32 {
        assert_eq!(self.padding, [[self.serial as u8; 11]; K]);
        *self.value
    }
}

impl<const K: usize> From<u32> for Tracked<K> {
    fn from(value: u32) -> Self {
        let serial = SERIAL.replace(SERIAL.get() + 1);
        LIVE.with_borrow_mut(|live| live.insert(serial));
        Self { value: Box::new(value), serial, padding: [[serial as u8; 11]; K] }
    }
}

impl<const K: usize> From<Tracked<K>> for u32 {
    fn from(part: Tracked<K>) -> u32 {
        part.get()
    }
}

impl<const K: usize> Clone for Tracked<K> {
    fn clone(&self) -> Self {
        if CLONES_PANIC.get() && self.value.is_multiple_of(3) {
            resume_unwind(Box::new(INJECTED_PANIC));
        }
        self.get().into()
    }
}

impl<const K: usize> Drop for Tracked<K> {
    fn drop(&mut self) {
        if !LIVE.with_borrow_mut(|live| live.remove(&self.serial)) {
            DOUBLE_DROPS.set(DOUBLE_DROPS.get() + 1);
        }
        if DROPS_PANIC.get() && self.value.is_multiple_of(3) && !std::thread::panicking() {
            resume_unwind(Box::new(INJECTED_PANIC));
        }
    }
}

/// Evaluates the expression with `$component` standing for the component type of a kind that is
/// known only at run time.
macro_rules! with_kind {
    ($kind:expr, $component:ident => $body:expr) => {
        with_kind!($kind, $component, $body, 0 1 2 3 4 5 6 7)
    };
    ($kind:expr, $component:ident, $body:expr, $($k:literal)*) => {
        match $kind {
            $($k => {
                type $component = Tracked<$k>;
                $body
            })*
            _ => unreachable!(),
        }
    };
}
pub(crate) use with_kind;
