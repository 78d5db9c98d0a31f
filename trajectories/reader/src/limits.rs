//! The largest inputs that are read. A reader refuses as soon as it passes one of these.

use crate::error::Error;

/// Samples in one file.
pub const ROWS: usize = 200_000_000;
/// Agents in one file.
pub const AGENTS: usize = 10_000_000;
/// Columns in one table.
pub const COLUMNS: usize = 1_024;
/// Values in all extra columns together.
pub const EXTRA_VALUES: usize = 2_000_000_000;
/// Different texts in one extra column. A column with more is left out, with a warning.
pub const CATEGORIES: usize = 1_000_000;
/// Bytes in an id or a category's label.
pub const LABEL_BYTES: usize = 1_024;
/// Bytes in one line of a table, or in one tag or comment of an XML file.
pub const LINE_BYTES: usize = 4 << 20;
/// Bytes of text that may pass with no sample or shape in them, which stops a gzip bomb early.
pub const BYTES_WITHOUT_DATA: u64 = 256 << 20;
/// Bytes in a WKT text or a Vadere scenario.
pub const GEOMETRY_BYTES: usize = 128 << 20;
/// Points in one geometry.
pub const GEOMETRY_POINTS: usize = 20_000_000;
/// Levels of nested XML elements or WKT brackets.
pub const NESTING: usize = 64;
/// The size of a coordinate, in the file's unit.
pub const COORDINATE: f64 = 1e11;
/// The size of a time in seconds.
pub const SECONDS: f64 = 1e12;

pub(crate) fn check_bytes_without_data(bytes: u64) -> Result<(), Error> {
    if bytes > BYTES_WITHOUT_DATA {
        return Err(Error::past_limit(BYTES_WITHOUT_DATA, "bytes in a row with no data"));
    }
    Ok(())
}
