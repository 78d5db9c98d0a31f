//! Reads SUMO's floating car data as XML: `<timestep>` elements that hold a `<vehicle>` or a `<person>` for each agent.

use std::borrow::Cow;

use crate::build::rows::Rows;
use crate::cell::{Cell, decode};
use crate::error::{Error, excerpt};
use crate::layout::Layout;
use crate::options::ReadOptions;
use crate::source::Source;
use crate::trajectories::{Format, Trajectories};
use crate::xml::{self, Part};

/// The first two come from the elements, and the rest are attributes.
const COLUMNS: [&str; 5] = ["time", "tag", "id", "x", "y"];

pub(crate) fn read(source: Source, options: &ReadOptions) -> Result<Trajectories, Error> {
    let mut rows = Rows::new(Layout::new(&COLUMNS, Format::Sumo, false)?, "sample");
    let mut names = Vec::from(COLUMNS.map(|name| name.as_bytes().to_vec()));
    let (mut time, mut samples, mut has_containers) = (String::new(), 0, false);
    let is_whole = xml::walk(source, |part| {
        let tag = match part {
            Part::Comment(text) => {
                rows.stated.degrees |=
                    memchr::memmem::find(text, br#"fcd-output.geo value="true""#).is_some();
                return Ok(false);
            }
            Part::Tag(root, 0) => return check_root(root.name().as_ref()).map(|()| false),
            Part::Tag(tag, _) => tag,
        };
        match tag.name().into_inner() {
            b"timestep" => time = xml::attribute(tag, "time").unwrap_or_default(),
            b"container" => has_containers = true,
            element @ (b"vehicle" | b"person") => {
                let mut cells = vec![Cow::Borrowed(&b""[..]); names.len()];
                for (name, value) in xml::attributes(tag) {
                    match names.iter().position(|known| known == name) {
                        Some(column) => cells[column] = value,
                        None => {
                            rows.add_column(&decode(name))?;
                            names.push(name.to_vec());
                            cells.push(value);
                        }
                    }
                }
                (cells[0], cells[1]) = (time.as_bytes().into(), element.into());
                samples += 1;
                return rows.push(samples, |column| Cell::Text(cells[column].trim_ascii()));
            }
            _ => {}
        }
        Ok(false)
    })?;
    if !is_whole {
        rows.warnings.push("The XML is cut short, so it is read as far as it goes.".into());
    }
    if has_containers {
        rows.warnings
            .push("Containers are left out, because they are neither people nor vehicles.".into());
    }
    if options.columns.is_some() {
        rows.warnings.push("The given columns are not used, because XML names its own.".into());
    }
    rows.finish(options)
}

fn check_root(name: &[u8]) -> Result<(), Error> {
    match name {
        b"fcd-export" => Ok(()),
        b"net" => Err(Error::new(
            "This is a SUMO network, with no trajectories. Give it as the geometry of an FCD file.",
        )),
        _ => Err(Error::new(format!(
            "This is XML whose root is <{}>. Of XML, only SUMO's <fcd-export> is read, which `sumo --fcd-output` writes.",
            excerpt(&decode(name))
        ))),
    }
}
