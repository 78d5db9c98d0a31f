//! Gathers rows in the order that a reader finds them, in 28 bytes each and four more for each extra column.

use glam::DVec2;

use super::extras::Extra;
use super::ids::Ids;
use super::sumo;
use crate::cell::{Cell, DecimalMark};
use crate::error::{Error, Setting, excerpt};
use crate::layout::{Layout, Name, Position};
use crate::limits;
use crate::options::{ReadOptions, Unit};
use crate::trajectories::Format;

/// What a spreadsheet calls a row that sums up the others.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

/// Why a row is dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Position,
    Time,
    Id,
    CellCount,
    CutShort,
    Summary,
}

impl Fault {
    fn reason(self) -> &'static str {
        match self {
            Self::Position => "a missing or unreadable position",
            Self::Time => "a missing or unreadable time",
            Self::Id => "no id",
            Self::CellCount => "too few or too many cells",
            Self::CutShort => "its end cut short",
            Self::Summary => "a total or a mean in place of an id",
        }
    }
}

/// What a file says of itself outside its columns.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stated {
    pub(crate) rate: Option<f64>,
    pub(crate) unit: Option<Unit>,
    /// SUMO was asked for longitude and latitude.
    pub(crate) degrees: bool,
}

pub(crate) struct Rows {
    pub(crate) layout: Layout,
    pub(crate) stated: Stated,
    pub(crate) mark: DecimalMark,
    pub(crate) assumptions: Vec<String>,
    pub(crate) warnings: Vec<String>,
    pub(super) ids: Ids,
    pub(super) agents: Vec<u32>,
    /// Frames or times, in the file's unit.
    pub(super) clocks: Vec<f64>,
    pub(super) points: Vec<DVec2>,
    /// When and where each footstep ends, if the rows are footsteps.
    pub(super) step_ends: Vec<Option<(f64, DVec2)>>,
    pub(super) extras: Vec<Extra>,
    /// Each reason for which rows were dropped, with their count and the place of the first.
    dropped: Vec<(Fault, u64, u64)>,
    /// What a message calls the place of a row, such as "line".
    place_name: &'static str,
}

/// The time and the position in a row.
#[inline(always)]
pub(crate) fn sample<'a>(
    layout: &Layout,
    mark: DecimalMark,
    cell: impl Fn(usize) -> Cell<'a>,
) -> Result<(f64, DVec2), Fault> {
    let point = match layout.position {
        Position::Planar(x, y) | Position::Geographic(x, y) => {
            cell(x).number(mark).zip(cell(y).number(mark))
        }
        Position::Pair(both) => cell(both).pair(),
    };
    let point = point.map(DVec2::from).filter(|point| point.is_finite()).ok_or(Fault::Position)?;
    Ok((cell(layout.clock).time(mark).filter(|clock| clock.is_finite()).ok_or(Fault::Time)?, point))
}

impl Rows {
    pub(crate) fn new(layout: Layout, place_name: &'static str) -> Self {
        let mut rows = Self {
            layout,
            stated: Stated::default(),
            mark: DecimalMark::Unknown,
            assumptions: Vec::new(),
            warnings: Vec::new(),
            ids: Ids::default(),
            agents: Vec::new(),
            clocks: Vec::new(),
            points: Vec::new(),
            step_ends: Vec::new(),
            extras: Vec::new(),
            dropped: Vec::new(),
            place_name,
        };
        (0..rows.layout.names.len()).for_each(|column| rows.gather(column));
        rows
    }

    fn gather(&mut self, column: usize) {
        if self.layout.is_extra(column) {
            let is_text = self.layout.format == Format::Sumo
                && sumo::holds_names(&self.layout.names[column].key);
            self.extras.push(Extra::new(column, self.agents.len(), is_text));
        }
    }

    /// Adds a column that the rows so far did not have.
    pub(crate) fn add_column(&mut self, name: &str) -> Result<(), Error> {
        if self.layout.names.len() == limits::COLUMNS {
            return Err(Error::past_limit(limits::COLUMNS, "columns"));
        }
        self.check_size(self.extras.len() + 1)?;
        self.layout.names.push(Name::parse(name));
        self.gather(self.layout.names.len() - 1);
        Ok(())
    }

    fn check_size(&self, extras: usize) -> Result<(), Error> {
        if self.agents.len() >= limits::ROWS {
            Err(Error::past_limit(limits::ROWS, "rows"))
        } else if self.agents.len().saturating_mul(extras) >= limits::EXTRA_VALUES {
            Err(Error::past_limit(limits::EXTRA_VALUES, "values in extra columns"))
        } else {
            Ok(())
        }
    }

    /// Refuses frames with no rate, before a long file is read in vain.
    pub(crate) fn check_rate(&self, options: &ReadOptions) -> Result<(), Error> {
        if self.layout.counts_frames && options.rate.or(self.stated.rate).is_none() {
            let name = excerpt(&self.layout.names[self.layout.clock].text);
            let cause = format!(
                "The column `{name}` counts frames, and nothing says how many make a second."
            );
            return Err(Error::needs(Setting::Rate, cause));
        }
        Ok(())
    }

    /// Adds the row whose cells `cell` gives by column, and returns whether it held a sample.
    #[inline]
    pub(crate) fn push<'a>(
        &mut self,
        place: u64,
        cell: impl Fn(usize) -> Cell<'a>,
    ) -> Result<bool, Error> {
        if self.layout.format != Format::Sumo {
            return self.push_sample(place, cell, false, Some(self.mark));
        }
        let cells = sumo::merged_cells(&self.layout, &cell);
        // SUMO writes a step in which nobody is present as a row with only a time.
        if matches!(cells[self.layout.id], Cell::Text([]))
            && cells[self.layout.position.columns()[0]].is_missing()
        {
            return Ok(false);
        }
        let is_vehicle = sumo::is_vehicle(&self.layout, &cell);
        self.push_sample(place, |column| cells[column], is_vehicle, None)
    }

    #[inline]
    fn push_sample<'a>(
        &mut self,
        place: u64,
        cell: impl Fn(usize) -> Cell<'a>,
        is_vehicle: bool,
        id_mark: Option<DecimalMark>,
    ) -> Result<bool, Error> {
        let (id, mark) = (cell(self.layout.id), self.mark);
        let id_fault = match id {
            Cell::Text([b'0'..=b'9', ..]) => None,
            // SUMO's ids are names that its user chose, whatever they spell.
            Cell::Text([_, ..]) if id_mark.is_none() => None,
            Cell::Text(text)
                if SUMMARIES.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes())) =>
            {
                Some(Fault::Summary)
            }
            _ => id.is_missing().then_some(Fault::Id),
        };
        let (clock, point) = match sample(&self.layout, mark, &cell)
            .and_then(|sample| id_fault.map_or(Ok(sample), Err))
        {
            Ok(sample) => sample,
            Err(fault) => {
                self.drop_row(place, fault);
                return Ok(false);
            }
        };
        self.check_size(self.extras.len())?;
        self.agents.push(self.ids.agent(id, is_vehicle, id_mark)?);
        self.clocks.push(clock);
        self.points.push(point);
        if let Some(columns) = self.layout.step_end {
            let [time, x, y] =
                columns.map(|column| cell(column).number(mark).filter(|number| number.is_finite()));
            self.step_ends.push(time.zip(x.zip(y).map(DVec2::from)));
        }
        for extra in &mut self.extras {
            extra.push(cell(extra.source), mark);
        }
        Ok(true)
    }

    pub(crate) fn drop_row(&mut self, place: u64, fault: Fault) {
        match self.dropped.iter_mut().find(|(known, ..)| *known == fault) {
            Some((_, count, _)) => *count += 1,
            None => self.dropped.push((fault, 1, place)),
        }
    }

    /// One sentence for each reason that rows were dropped.
    pub(super) fn describe_dropped(&self) -> Vec<String> {
        let describe = |&(fault, count, place): &(Fault, u64, u64)| match (
            count,
            fault.reason(),
            self.place_name,
        ) {
            (1, reason, name) => format!("Dropped 1 row with {reason}, at {name} {place}."),
            (_, reason, name) => {
                format!("Dropped {count} rows with {reason}, the first at {name} {place}.")
            }
        };
        self.dropped.iter().map(describe).collect()
    }
}
