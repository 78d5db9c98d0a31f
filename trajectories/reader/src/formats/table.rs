//! Columns that are already in memory, such as a data frame's.

use std::borrow::Cow;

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
