//! Reads JuPedSim's SQLite database. Schema 1 has one geometry, schema 2 a geometry for each frame, and schema 3
//! has no orientations. Columns are found by name, so all three take the same path.

use std::fmt::Write;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::well_known_text;
use crate::build::rows::Rows;
use crate::cell::{Cell, DecimalMark, decode};
use crate::error::{Error, excerpt};
use crate::geometry::shapes::Shapes;
use crate::layout::Layout;
use crate::limits;
use crate::options::ReadOptions;
use crate::trajectories::{Format, Trajectories};

const NEWEST_SCHEMA: f64 = 3.0;

fn damaged(error: rusqlite::Error) -> Error {
    let error = excerpt(&error.to_string());
    Error::new(format!(
        "The database cannot be read: {error}. Let JuPedSim finish writing it, or write it again."
    ))
}

pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Trajectories, Error> {
    let database = open(path)?;
    if !has_table(&database, "trajectory_data")? {
        return Err(Error::new(
            "This database has no table `trajectory_data`, so it is not JuPedSim's. Export it as CSV.",
        ));
    }
    let mut query = database.prepare("SELECT * FROM trajectory_data").map_err(damaged)?;
    let columns = database
        .prepare("SELECT name FROM pragma_table_xinfo('trajectory_data')")
        .and_then(|mut names| {
            let name = |row: &rusqlite::Row| {
                Ok(decode(row.get_ref(0)?.as_bytes().unwrap_or_default()).into_owned())
            };
            names.query_map([], name)?.collect::<Result<Vec<_>, _>>()
        });
    let mut rows =
        Rows::new(Layout::new(&columns.map_err(damaged)?, Format::JuPedSim, true)?, "row");
    rows.stated.rate = metadata(&database, "fps")?.filter(|rate| *rate > 0.0 && rate.is_finite());
    rows.check_rate(options)?;
    if let Some(version) =
        metadata(&database, "version")?.filter(|&version| version > NEWEST_SCHEMA)
    {
        rows.warnings.push(format!(
            "The schema is {version}, which is newer than {NEWEST_SCHEMA} and is read as that."
        ));
    }
    if options.columns.is_some() {
        rows.warnings
            .push("The given columns are not used, because a database names its own.".into());
    }
    let (mut records, mut number) = (query.raw_query(), 0);
    while let Some(record) = records.next().map_err(damaged)? {
        number += 1;
        if number > limits::ROWS {
            return Err(Error::past_limit(limits::ROWS, "rows"));
        }
        rows.push(number as u64, |column| record.get_ref(column).map_or(Cell::EMPTY, cell))?;
    }

    let mut data = rows.finish(options)?;
    let mut shapes = Shapes::new(&data);
    match add_geometry(&database, &mut shapes).and_then(|()| shapes.finish()) {
        Ok(geometry) => data.geometry = Some(geometry),
        Err(error) => data.warnings.push(format!("The database's geometry is left out. {error}")),
    }
    Ok(data)
}

pub(crate) fn read_geometry(path: &Path, shapes: &mut Shapes) -> Result<(), Error> {
    add_geometry(&open(path)?, shapes)
}

fn add_geometry(database: &Connection, shapes: &mut Shapes) -> Result<(), Error> {
    if !has_table(database, "geometry")? {
        return Err(Error::new("The database has no table `geometry`."));
    }
    let mut query = database.prepare("SELECT wkt FROM geometry").map_err(damaged)?;
    let (mut records, mut count) = (query.raw_query(), 0);
    while let Some(record) = records.next().map_err(damaged)? {
        let text = record.get_ref(0).map_err(damaged)?.as_bytes().unwrap_or_default();
        well_known_text::read(&decode(text), shapes)?;
        count += 1;
    }
    if count > 1 {
        shapes
            .geometry
            .warnings
            .push(format!("The geometry changes during the run, and all {count} forms are shown."));
    }
    Ok(())
}

/// Opens a database so that it is never written, and so that its schema can run nothing.
fn open(path: &Path) -> Result<Connection, Error> {
    let path = std::fs::canonicalize(path)?;
    let has_beside = |suffix: &str| {
        let mut name = path.clone().into_os_string();
        name.push(suffix);
        std::fs::metadata(name).is_ok_and(|file| file.len() > 0)
    };
    let mut address = String::from("file:");
    for &byte in path.as_os_str().as_encoded_bytes() {
        let _ = if byte.is_ascii_alphanumeric() || byte == b'/' {
            address.write_char(byte.into())
        } else {
            write!(address, "%{byte:02X}")
        };
    }
    // An immutable database gets no lock files beside it, but one that is being written needs its locks.
    if !has_beside("-wal") && !has_beside("-journal") {
        address.push_str("?immutable=1");
    }
    let configure = |database: Connection| {
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        database.set_limit(Limit::SQLITE_LIMIT_LENGTH, limits::GEOMETRY_BYTES as i32)?;
        database.execute_batch("PRAGMA cell_size_check = ON")?;
        Ok(database)
    };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(address, flags).and_then(configure).map_err(damaged)
}

/// Whether there is a table of this name that only stores values. A view or a generated column would run code.
fn has_table(database: &Connection, name: &str) -> Result<bool, Error> {
    let query = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?1 COLLATE NOCASE AND rootpage > 0 \
                 AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1) WHERE hidden > 0)";
    database.prepare(query).and_then(|mut query| query.exists([name])).map_err(damaged)
}

fn metadata(database: &Connection, key: &str) -> Result<Option<f64>, Error> {
    if !has_table(database, "metadata")? {
        return Ok(None);
    }
    let number = |row: &rusqlite::Row| Ok(cell(row.get_ref(0)?).number(DecimalMark::Unknown));
    let value = database.query_row("SELECT value FROM metadata WHERE key = ?1", [key], number);
    Ok(value.optional().map_err(damaged)?.flatten())
}

fn cell(value: ValueRef) -> Cell {
    match value {
        ValueRef::Integer(integer) => Cell::Integer(integer),
        ValueRef::Real(number) => Cell::Number(number),
        ValueRef::Text(text) => Cell::Text(text.trim_ascii()),
        ValueRef::Null | ValueRef::Blob(_) => Cell::EMPTY,
    }
}
