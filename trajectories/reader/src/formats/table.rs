//! Columns that are already in memory, such as a data frame's.

use std::borrow::Cow;

use crate::build::rows::Rows;
use crate::cell::Cell;
use crate::error::{Error, Setting, excerpt};
use crate::layout::Layout;
use crate::options::ReadOptions;
use crate::trajectories::{Format, Trajectories};

#[derive(Clone, Debug)]
enum Cells<'a> {
    Numbers(Cow<'a, [f64]>),
    Integers(Cow<'a, [i64]>),
    Categories(Cow<'a, [i64]>, Vec<String>),
}

/// Named columns of one length, borrowed or owned, for [`Trajectories::from_table`].
///
/// The names mean what they mean in a file's header: `id`, `frame` or `time`, `x` and `y` or `lon` and `lat`,
/// and their usual other spellings. `z`, `height`, `kind`, and `ori_x` with `ori_y` are understood too.
#[derive(Clone, Debug, Default)]
pub struct Table<'a> {
    columns: Vec<(String, Cells<'a>)>,
}

impl<'a> Table<'a> {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of numbers, in which a missing one is NaN.
    pub fn numbers(self, name: impl Into<String>, values: impl Into<Cow<'a, [f64]>>) -> Self {
        self.with(name.into(), Cells::Numbers(values.into()))
    }

    /// Adds a column of whole numbers.
    pub fn integers(self, name: impl Into<String>, values: impl Into<Cow<'a, [i64]>>) -> Self {
        self.with(name.into(), Cells::Integers(values.into()))
    }

    /// Adds a column of texts as indices into `labels`, as `pandas.factorize` gives them. An index that is out
    /// of range, such as -1, is a missing value.
    pub fn categories(
        self,
        name: impl Into<String>,
        codes: impl Into<Cow<'a, [i64]>>,
        labels: Vec<String>,
    ) -> Self {
        self.with(name.into(), Cells::Categories(codes.into(), labels))
    }

    /// Adds a column of texts.
    pub fn texts(
        self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let labels: Vec<String> = values.into_iter().map(Into::into).collect();
        self.categories(name, Vec::from_iter(0..labels.len() as i64), labels)
    }

    fn with(mut self, name: String, cells: Cells<'a>) -> Self {
        self.columns.push((name, cells));
        self
    }
}

impl Cells<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Integers(integers) | Self::Categories(integers, _) => integers.len(),
        }
    }

    fn get(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(numbers) => Cell::Number(numbers[row]),
            Self::Integers(integers) => Cell::Integer(integers[row]),
            Self::Categories(codes, labels) => {
                let label = usize::try_from(codes[row]).ok().and_then(|code| labels.get(code));
                label.map_or(Cell::EMPTY, |label| Cell::Text(label.trim().as_bytes()))
            }
        }
    }
}

pub(crate) fn read(table: &Table, options: &ReadOptions) -> Result<Trajectories, Error> {
    let own_names: Vec<_> = table.columns.iter().map(|(name, _)| name.clone()).collect();
    let names = options.columns.as_ref().unwrap_or(&own_names);
    if names.len() > own_names.len() {
        let cause =
            format!("{} columns are named, but the table has {}.", names.len(), own_names.len());
        return Err(Error::needs(Setting::Columns, cause));
    }
    let mut rows = Rows::new(Layout::new(names, Format::Table, options.rate.is_some())?, "row");
    rows.check_rate(options)?;
    let length = table.columns[0].1.len();
    if let Some((name, cells)) = table.columns.iter().find(|(_, cells)| cells.len() != length) {
        let (name, first, count) = (excerpt(name), excerpt(&own_names[0]), cells.len());
        return Err(Error::new(format!(
            "`{name}` has {count} values and `{first}` has {length}. Make them one length."
        )));
    }
    for row in 0..length {
        rows.push(row as u64 + 1, |column| table.columns[column].1.get(row))?;
    }
    rows.finish(options)
}
