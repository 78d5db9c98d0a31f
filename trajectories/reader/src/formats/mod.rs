//! The readers, of which a file's content chooses one.
#![allow(
    dead_code,
    unused_variables,
    reason = "The readers that use these types are not written yet."
)]

pub(crate) mod table;

use std::path::Path;

use crate::{Error, Geometry, ReadOptions, Table, Trajectories};

impl Trajectories {
    /// Reads a file of any known format, gzipped or not.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Err(Error::new("No reader is written yet."))
    }

    /// Reads columns that are in memory.
    pub fn from_table(table: &Table, options: &ReadOptions) -> Result<Self, Error> {
        Err(Error::new("No reader is written yet."))
    }
}

impl Geometry {
    /// Reads WKT, a JuPedSim database, a Vadere scenario or a SUMO network onto the axes of `trajectories`.
    pub fn read(path: impl AsRef<Path>, trajectories: &Trajectories) -> Result<Self, Error> {
        Err(Error::new("No reader is written yet."))
    }

    /// Reads well-known text onto the axes of `trajectories`.
    pub fn from_wkt(text: &str, trajectories: &Trajectories) -> Result<Self, Error> {
        Err(Error::new("No reader is written yet."))
    }
}
