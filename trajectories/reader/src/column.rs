//! The columns that data has besides ids, times and positions.

/// An extra column, with one value for each sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) unit: Option<String>,
    pub(crate) values: Values,
}

/// A column's values, in the order of [`Trajectories::times`](crate::Trajectories::times).
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers in the file's own unit. A missing one is NaN.
    Numbers(Vec<f32>),
    /// Texts.
    Categories {
        /// Each sample's index into `labels`. A missing one is [`Values::MISSING`].
        codes: Vec<u32>,
        /// The different texts, sorted.
        labels: Vec<String>,
    },
}

impl Values {
    /// The code of a sample that has no category.
    pub const MISSING: u32 = u32::MAX;
}

impl Column {
    /// Its name as the file writes it, less any unit.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its unit as the file writes it, such as `m/s`.
    pub fn unit(&self) -> Option<&str> {
        self.unit.as_deref()
    }

    /// All its values.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// A sample's number, unless it is missing or the column holds texts.
    pub fn number(&self, sample: usize) -> Option<f32> {
        let Values::Numbers(numbers) = &self.values else { return None };
        numbers.get(sample).copied().filter(|number| !number.is_nan())
    }

    /// A sample's text, unless it is missing or the column holds numbers.
    pub fn label(&self, sample: usize) -> Option<&str> {
        let Values::Categories { codes, labels } = &self.values else { return None };
        labels.get(*codes.get(sample)? as usize).map(String::as_str)
    }
}
