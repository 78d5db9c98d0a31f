//! Works out a table's header, separator and decimal mark from its first lines, which is known as sniffing.
//! Each guess is judged by how many of those lines it turns into samples.

use super::preamble;
use super::split::{Cells, SEPARATORS, comment};
use crate::build::rows::{self, Rows};
use crate::cell::{Cell, DecimalMark, decode, printable};
use crate::error::{Error, Setting, excerpt};
use crate::layout::{Layout, Name};
use crate::limits;
use crate::options::{ReadOptions, Unit};
use crate::trajectories::Format;

/// How a table's rows are written.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    /// The cells in a whole row.
    pub(super) width: usize,
    /// The index of the first line below the header.
    pub(super) first_row: usize,
    /// The decimals that every row has in its last cell, if that is part of the position.
    pub(super) least_decimals: usize,
}

struct Header {
    line: usize,
    names: Vec<String>,
    separator: u8,
    is_comment: bool,
}

pub(super) fn sniff(lines: &[&[u8]], options: &ReadOptions) -> Result<(Dialect, Rows), Error> {
    let has_rate = options.rate.is_some();
    let first_numbers = lines.iter().position(|line| holds_numbers(line)).unwrap_or(lines.len());
    let header = find_header(lines);
    let above = header
        .as_ref()
        .filter(|header| !header.is_comment)
        .map_or(first_numbers, |header| header.line);
    let remarks = lines.iter().enumerate().take(first_numbers.max(above));
    let stated = preamble::read(
        remarks.filter(|(at, line)| *at < above || comment(line).is_some()).map(|(_, line)| *line),
    );
    let is_juelich =
        stated.rate.is_some() && header.as_ref().is_none_or(|header| header.is_comment);
    let format = if is_juelich { Format::Juelich } else { Format::Delimited };

    let mut assumptions = Vec::new();
    let mut layout = match (&options.columns, &header) {
        (Some(names), _) => Layout::new(names, format, has_rate)?,
        (None, Some(header)) => Layout::new(&header.names, format, has_rate)?,
        (None, None)
            if is_juelich && lines[..first_numbers].iter().all(|line| comment(line).is_some()) =>
        {
            assumptions.push(
                "The columns are taken to be id, frame, x, y and z, as in Jülich's files."
                    .to_owned(),
            );
            Layout::new(&["id", "frame", "x", "y", "z"], format, has_rate)?
        }
        (None, None) => return Err(no_header(&lines[..first_numbers], lines.get(first_numbers))),
    };
    let mut first_row = header.as_ref().map_or(first_numbers, |header| header.line + 1);
    if header.is_none() && numbers_its_columns(&lines[first_row..]) {
        assumptions.push(
            "The first row is taken as a header, because it only numbers the columns.".to_owned(),
        );
        first_row += 1;
    }
    if let Some(header) = &header {
        if options.columns.is_some() {
            // The user's names replace the header's, but its units still hold.
            for (name, written) in
                layout.names.iter_mut().zip(&header.names).filter(|(name, _)| name.unit.is_none())
            {
                name.unit = Name::parse(written).unit.filter(|unit| unit.parse::<Unit>().is_ok());
            }
        }
        first_row += take_units(&lines[first_row..], header, &mut layout);
    }

    let body: Vec<_> =
        lines[first_row..].iter().copied().filter(|line| comment(line).is_none()).collect();
    let preferred = header.as_ref().map(|header| header.separator);
    let mut trials: Vec<_> = preferred
        .into_iter()
        .chain(SEPARATORS)
        .map(|separator| trial(&body, separator, &layout))
        .collect();
    trials.sort_by_key(|trial| std::cmp::Reverse(trial.samples));
    let Trial { separator, mut width, mark, samples } = trials[0];
    if let Some(header) =
        header.as_ref().filter(|header| !header.is_comment && options.columns.is_none())
    {
        let named = header.names.len();
        if samples > 0
            && width > named
            && body.iter().filter(|line| filled_width(line, separator) > named).count() * 2
                > body.len()
        {
            let cause =
                format!("The header names {named} columns, but the rows have {width} cells.");
            return Err(Error::needs(Setting::Columns, cause));
        }
        width = if separator == b' ' && samples > 0 { width } else { named.max(width) };
    }

    let least_decimals = least_decimals(&body, separator, &layout, width);
    if layout.format == Format::Juelich
        && layout.names.len() > width
        && layout.required().iter().all(|&at| at < width)
    {
        layout.names.truncate(width);
    }
    let mut rows = Rows::new(layout, "line");
    (rows.stated, rows.mark, rows.assumptions) = (stated, mark, assumptions);
    Ok((Dialect { separator, width, first_row, least_decimals }, rows))
}

/// Whether a line looks like a row of data: it is no comment, and some separator gives it three numbers.
pub(super) fn holds_numbers(line: &[u8]) -> bool {
    let mut cells = Cells::default();
    comment(line).is_none()
        && SEPARATORS.into_iter().any(|separator| {
            cells.split(line, separator);
            let numbers = cells.texts(line).map(Cell::Text).map(|cell| {
                match cell.time(DecimalMark::Unknown) {
                    Some(_) => 1,
                    None => 2 * usize::from(cell.pair().is_some()),
                }
            });
            // Words outnumber the numbers in a title.
            let count: usize = numbers.sum();
            count >= 3 && (separator != b' ' || 2 * count >= cells.len())
        })
}

/// The names in a line, with a unit that stands alone joined to the name before it.
fn names(line: &[u8], separator: u8) -> Vec<String> {
    let mut cells = Cells::default();
    cells.split(line, separator);
    let mut names: Vec<String> = Vec::new();
    for name in cells.texts(line).map(printable) {
        match names.last_mut() {
            Some(last) if separator == b' ' && name.starts_with(['[', '(']) => last.push_str(&name),
            _ => names.push(name),
        }
    }
    names
}

/// The first plain line that names the needed columns, or else the last comment above the rows that does.
fn find_header(lines: &[&[u8]]) -> Option<Header> {
    let header = |(line, text): (usize, &&[u8])| {
        let is_comment = comment(text).is_some();
        let text = comment(text).map_or(*text, |text| {
            let text = &text[text.iter().take_while(|byte| b"# ".contains(byte)).count()..];
            // A label may come first, as in `# columns: id frame x y`.
            let label = text.iter().take(16).position(|&byte| byte == b':');
            text[label.map_or(0, |colon| colon + 1)..].trim_ascii_start()
        });
        SEPARATORS.into_iter().find_map(|separator| {
            let names = names(text, separator);
            Layout::new(&names, Format::Delimited, false).ok().map(|_| Header {
                line,
                names,
                separator,
                is_comment,
            })
        })
    };
    let plain = lines.iter().enumerate().filter(|(_, line)| comment(line).is_none());
    let rows = lines.iter().position(|line| holds_numbers(line)).unwrap_or(lines.len());
    plain
        .take(64)
        .find_map(header)
        .or_else(|| lines[..rows].iter().enumerate().rev().find_map(header))
}

/// Whether the first line is `0,1,2,3`, which pandas writes above unnamed columns, and the second has decimals.
fn numbers_its_columns(lines: &[&[u8]]) -> bool {
    let [first, second, ..] = lines else { return false };
    second.contains(&b'.')
        && SEPARATORS.into_iter().map(|separator| names(first, separator)).any(|names| {
            let names = names.iter().skip_while(|name| name.is_empty());
            names.clone().count() >= 4
                && names.zip(0..).all(|(name, column)| name.parse() == Ok(column))
        })
}

/// Says what the likeliest header lacks, or that there is none.
fn no_header(above: &[&[u8]], first_row: Option<&&[u8]>) -> Error {
    let plain = above.iter().filter(|line| comment(line).is_none());
    let splits = plain.flat_map(|line| {
        SEPARATORS
            .into_iter()
            .map(|separator| names(line, separator))
            .find(|names| names.len() >= 3)
    });
    let likeliest = splits.rev().max_by_key(Vec::len);
    if let Some(error) =
        likeliest.and_then(|names| Layout::new(&names, Format::Delimited, false).err())
    {
        return error;
    }
    match first_row {
        Some(row)
            if SEPARATORS
                .into_iter()
                .any(|separator| filled_width(row, separator) > limits::COLUMNS) =>
        {
            Error::past_limit(limits::COLUMNS, "columns")
        }
        Some(row) => Error::needs(
            Setting::Columns,
            format!(
                "No header says what the columns are. The first row is `{}`.",
                excerpt(&decode(row))
            ),
        ),
        None => Error::new("This is text with no table of ids, times and positions in it."),
    }
}

/// Reads a row of units below the header, and returns how many lines that took.
fn take_units(below: &[&[u8]], header: &Header, layout: &mut Layout) -> usize {
    let is_blank = |line: &[u8]| line.iter().all(|byte| SEPARATORS.contains(byte));
    let Some(at) = below.iter().position(|line| comment(line).is_none() && !is_blank(line)) else {
        return 0;
    };
    let mut cells = Cells::default();
    cells.split(below[at], header.separator);
    let units: Vec<_> = cells.texts(below[at]).map(printable).collect();
    if units.iter().any(|unit| {
        unit.bytes().any(|byte| byte.is_ascii_digit()) && !unit.contains(char::is_alphabetic)
    }) || below[at].iter().filter(|byte| byte.is_ascii_digit()).count() > 3
        || units == header.names
    {
        return 0;
    }
    // Spaces cannot show which cells are empty, and a rule of dashes holds no units.
    if header.separator != b' ' || units.len() == header.names.len() {
        let units = units.iter().map(|unit| unit.trim_matches(['-', '=', ':']));
        layout.names.iter_mut().zip(units).for_each(|(name, unit)| name.set_unit(unit));
    } else if let Some(unit) =
        units.iter().find(|unit| unit.trim_matches(['[', ']', '(', ')']).parse::<Unit>().is_ok())
    {
        layout.names[layout.position.columns()[0]].set_unit(unit);
    }
    at + 1
}

#[derive(Clone, Copy)]
struct Trial {
    separator: u8,
    width: usize,
    mark: DecimalMark,
    samples: usize,
}

fn trial(body: &[&[u8]], separator: u8, layout: &Layout) -> Trial {
    let mut cells = Cells::default();
    let (mut widths, mut numbers) = (Vec::new(), Vec::new());
    for line in body {
        cells.split(line, separator);
        if rows::sample(layout, DecimalMark::Unknown, |column| cells.cell(line, column)).is_ok() {
            widths.push(cells.len());
            numbers.extend(
                layout.required()[1..].iter().map(|&column| cells.text(line, column).to_vec()),
            );
        }
    }
    widths.sort_unstable();
    let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).unwrap_or_default();
    let mark = DecimalMark::seen_in(numbers.iter().map(Vec::as_slice));
    Trial {
        separator,
        width: commonest.first().copied().unwrap_or(0),
        mark,
        samples: commonest.len(),
    }
}

/// The cells in a line, less the empty ones at its end.
fn filled_width(line: &[u8], separator: u8) -> usize {
    let mut cells = Cells::default();
    cells.split(line, separator);
    (0..cells.len())
        .rfind(|&column| !cells.text(line, column).is_empty())
        .map_or(0, |last| last + 1)
}

pub(super) fn decimals(number: &[u8]) -> usize {
    number.iter().rev().position(|byte| b".,".contains(byte)).unwrap_or(0)
}

fn least_decimals(body: &[&[u8]], separator: u8, layout: &Layout, width: usize) -> usize {
    if body.len() < 10 || !layout.required().contains(&width.wrapping_sub(1)) {
        return 0;
    }
    let mut cells = Cells::default();
    let counts = body[..body.len() - 1].iter().filter_map(|line| {
        cells.split(line, separator);
        Some(cells.text(line, width - 1))
            .filter(|text| !Cell::Text(text).is_missing())
            .map(decimals)
    });
    let (least, most) =
        counts.fold((usize::MAX, 0), |(least, most), count| (least.min(count), most.max(count)));
    // Where the count varies, a short number may be whole, and only a very short one is suspect.
    match least {
        2.. if least == most => least,
        4..usize::MAX => 2,
        1..4 if body.len() >= 30 => 1,
        _ => 0,
    }
}
