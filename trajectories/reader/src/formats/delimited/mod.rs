//! Reads tables of text: CSV in its many dialects, and the text of Jülich, Vadere, SUMO and Pathfinder.

mod batch;
mod dialect;
mod lines;
mod preamble;
mod split;

use self::batch::{Batch, Splitter};
use self::dialect::Dialect;
use self::lines::{Line, Lines};
use self::split::{Cells, comment};
use crate::build::rows::{Fault, Rows};
use crate::error::Error;
use crate::limits;
use crate::options::ReadOptions;
use crate::source::Source;
use crate::trajectories::Trajectories;

/// The dialect is judged from this many rows, or from as many as fit in the first lines and bytes.
const SNIFFED_ROWS: usize = 200;
const SNIFFED_LINES: usize = 20_000;
/// A quoted cell may run over this many lines.
const QUOTED_LINES: usize = 32;

pub(crate) fn read(source: Source, options: &ReadOptions) -> Result<Trajectories, Error> {
    let mut lines = Lines::new(source);
    let (mut head, mut rows, mut bytes) = (Vec::new(), 0, 0);
    while rows < SNIFFED_ROWS && head.len() < SNIFFED_LINES && bytes < limits::LINE_BYTES {
        let Some(line) = lines.next()? else { break };
        if !line.text.trim_ascii().is_empty() {
            rows += usize::from(dialect::holds_numbers(line.text));
            bytes += line.text.len();
            head.push((line.text.to_vec(), line.number, line.is_open));
        }
    }
    let (dialect, rows) =
        dialect::sniff(&Vec::from_iter(head.iter().map(|(text, ..)| &text[..])), options)?;
    rows.check_rate(options)?;

    let mut table = Records { dialect, rows, cells: Cells::default(), unclosed: Vec::new() };
    for &(ref text, number, is_open) in &head[dialect.first_row..] {
        table.add_line(Line { text, number, is_open })?;
    }
    let splitter = Splitter::new(&dialect, &table.rows);
    batch::for_each(&mut lines, &splitter, |batch| table.add_batch(batch))?;
    while !table.unclosed.is_empty() {
        table.abandon_quote()?;
    }
    if lines.source.cut_short {
        table
            .rows
            .warnings
            .push("The compressed file is cut short, so it is read as far as it goes.".into());
    }
    table.rows.finish(options)
}

/// Turns lines into rows.
struct Records {
    dialect: Dialect,
    rows: Rows,
    cells: Cells,
    /// The lines since one opened a quote that is not yet closed, with their numbers.
    unclosed: Vec<(Vec<u8>, u64)>,
}

impl Records {
    /// Returns whether any line gave a sample.
    fn add_batch(&mut self, batch: &Batch) -> Result<bool, Error> {
        let mut found = false;
        for (line, cells) in batch.lines() {
            found |= if cells.is_empty() || !self.unclosed.is_empty() {
                self.add_line(line)?
            } else {
                self.rows.push(line.number, |column| cells[column].get(line.text))?
            };
        }
        Ok(found)
    }

    /// Returns whether the line gave a sample.
    #[inline]
    fn add_line(&mut self, line: Line) -> Result<bool, Error> {
        if !self.unclosed.is_empty() {
            return self.continue_quote(line);
        }
        if comment(line.text).is_some() {
            return Ok(false);
        }
        self.cells.split(line.text, self.dialect.separator);
        if self.cells.in_quotes && !line.is_open {
            self.unclosed.push((line.text.to_vec(), line.number));
            return Ok(false);
        }
        self.add_record(line)
    }

    #[cold]
    fn continue_quote(&mut self, line: Line) -> Result<bool, Error> {
        self.unclosed.push((line.text.to_vec(), line.number));
        let closes = line.text.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        if closes {
            let text = Vec::from_iter(self.unclosed.iter().map(|(text, _)| &text[..])).join(&b' ');
            self.cells.split(&text, self.dialect.separator);
            if !self.cells.in_quotes && self.cells.len() == self.dialect.width {
                let number = std::mem::take(&mut self.unclosed)[0].1;
                return self.add_record(Line { text: &text, number, ..line });
            }
        }
        if closes || self.unclosed.len() > QUOTED_LINES {
            self.abandon_quote()?;
        }
        Ok(false)
    }

    /// Drops the line that opened a quote, and reads the lines after it as rows of their own.
    fn abandon_quote(&mut self) -> Result<(), Error> {
        let lines = std::mem::take(&mut self.unclosed);
        self.rows.drop_row(lines[0].1, Fault::CutShort);
        lines[1..].iter().try_for_each(|&(ref text, number)| {
            self.add_line(Line { text, number, is_open: false }).map(drop)
        })
    }

    /// Adds the line that `cells` was split from.
    #[inline]
    fn add_record(&mut self, Line { text, number, is_open }: Line) -> Result<bool, Error> {
        let Self { cells, dialect: Dialect { width, separator, least_decimals, .. }, .. } = &*self;
        if cells.texts(text).all(|cell| cell.is_empty() || cell == b"\x1a") {
            return Ok(false);
        }
        let last = || cells.text(text, width.saturating_sub(1));
        let fault = if is_open
            && (cells.in_quotes
                || cells.len() < *width
                || dialect::decimals(last()) < *least_decimals)
        {
            Some(Fault::CutShort)
        } else if cells.len() == *width || *width == 0 {
            None
        } else if cells.len() < *width {
            // Other separators show which cells are empty, so a short row lacks only its last ones.
            (*separator == b' ').then_some(Fault::CellCount)
        } else {
            cells.texts(text).skip(*width).any(|cell| !cell.is_empty()).then_some(Fault::CellCount)
        };
        match fault {
            Some(fault) => {
                self.rows.drop_row(number, fault);
                Ok(false)
            }
            None => self.rows.push(number, |column| self.cells.cell(text, column)),
        }
    }
}
