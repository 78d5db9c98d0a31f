//! Keeps running totals that are checked against the limits before anything is allocated.

use std::cell::Cell;

use crate::model::error::Fault;
use crate::model::limits;
use crate::model::limits::Limit;

/// The totals of one load. Work that a file can make the loader repeat is also charged as data, so
/// that time is bounded along with memory.
#[derive(Default)]
pub(crate) struct Budget {
    read: Cell<usize>,
    data: Cell<usize>,
    images: Cell<usize>,
    vertices: Cell<usize>,
    triangles: Cell<usize>,
    keys: Cell<usize>,
}

impl Budget {
    /// Counts bytes read from a file. This raises the limits, because larger files may decode to
    /// more.
    pub fn count_input(&self, bytes_read: usize) {
        self.read.set(self.read.get().saturating_add(bytes_read));
    }

    /// Charges for `count` things of `size` bytes.
    pub fn data(&self, count: usize, size: usize) -> Result<(), Fault> {
        add(&self.data, count.saturating_mul(size), self.data_limit())
    }

    pub fn data_limit(&self) -> Limit {
        limits::decoded_data(self.read.get())
    }

    pub fn data_left(&self) -> usize {
        self.data_limit().max.saturating_sub(self.data.get())
    }

    pub fn image(&self, bytes: usize) -> Result<(), Fault> {
        add(&self.images, bytes, limits::decoded_images(self.read.get()))
    }

    pub fn vertices(&self, count: usize) -> Result<(), Fault> {
        add(&self.vertices, count, limits::VERTICES)
    }

    pub fn triangles(&self, count: usize) -> Result<(), Fault> {
        add(&self.triangles, count, limits::TRIANGLES)
    }

    pub fn keys(&self, count: usize) -> Result<(), Fault> {
        add(&self.keys, count, limits::KEYS)
    }
}

fn add(total: &Cell<usize>, amount: usize, limit: Limit) -> Result<(), Fault> {
    total.set(total.get().saturating_add(amount));
    limit.check(total.get())
}
