//! Chooses the reader for a file by its content.

use std::path::Path;

use crate::error::Error;
use crate::formats::table::Table;
use crate::formats::{
    delimited, jupedsim, sumo_fcd, sumo_network, table, vadere_scenario, well_known_text,
};
use crate::geometry::Geometry;
use crate::geometry::shapes::Shapes;
use crate::limits;
use crate::options::ReadOptions;
use crate::source::{Content, Source};
use crate::trajectories::Trajectories;

impl Trajectories {
    /// Reads a file of any known [`Format`](crate::Format), whatever its name. Text may be gzipped.
    ///
    /// # Errors
    ///
    /// The file is of no known format, holds no sample, passes one of the [`limits`], or leaves something open
    /// that [`Error::setting`] would settle. A row that cannot be read is only a [warning](Self::warnings).
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        options.check()?;
        let result = Source::open(path).and_then(|source| match source.content {
            Content::Sqlite => jupedsim::read(path, options),
            Content::Xml => sumo_fcd::read(source, options),
            Content::Text => delimited::read(source, options),
            Content::Json => Err(Error::new(
                "This is JSON, which is read only as a Vadere scenario's geometry. Give the trajectories as CSV.",
            )),
            Content::Wkt => Err(Error::new("This is geometry, with no trajectories. Give it beside a trajectory file.")),
        });
        result.map_err(|error| error.in_file(path))
    }

    /// Reads columns that are in memory, by the same rules as a file's.
    pub fn from_table(table: &Table, options: &ReadOptions) -> Result<Self, Error> {
        options.check()?;
        table::read(table, options)
    }
}

impl Geometry {
    /// Reads WKT, a JuPedSim database, a Vadere scenario or a SUMO network onto the axes of `trajectories`.
    /// Text may be gzipped.
    pub fn read(path: impl AsRef<Path>, trajectories: &Trajectories) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut shapes = Shapes::new(trajectories);
        let result = Source::open(path).and_then(|source| match source.content {
            Content::Sqlite => jupedsim::read_geometry(path, &mut shapes),
            Content::Xml => sumo_network::read(source, &mut shapes),
            Content::Json => vadere_scenario::read(&whole_text(source)?, &mut shapes),
            Content::Wkt | Content::Text => {
                well_known_text::read(&whole_text(source)?, &mut shapes)
            }
        });
        result.and_then(|()| shapes.finish()).map_err(|error| error.in_file(path))
    }

    /// Reads well-known text onto the axes of `trajectories`. Polygons are walkable areas, and lines are walls.
    ///
    /// It is in metres, or in degrees if the trajectories are.
    pub fn from_wkt(text: &str, trajectories: &Trajectories) -> Result<Self, Error> {
        let mut shapes = Shapes::new(trajectories);
        well_known_text::read(text, &mut shapes)?;
        shapes.finish()
    }
}

fn whole_text(source: Source) -> Result<String, Error> {
    use std::io::Read;

    let mut bytes = Vec::new();
    if source.take(limits::GEOMETRY_BYTES as u64 + 1).read_to_end(&mut bytes)?
        > limits::GEOMETRY_BYTES
    {
        return Err(Error::past_limit(limits::GEOMETRY_BYTES, "bytes of geometry"));
    }
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| crate::cell::decode(error.as_bytes()).into_owned()))
}
