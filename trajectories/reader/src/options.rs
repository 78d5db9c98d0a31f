//! What the user says about data that does not say it itself.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::agent::Kind;
use crate::error::{Error, Setting, excerpt};

/// A unit of length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// `m`
    Metres,
    /// `cm`
    Centimetres,
    /// `mm`
    Millimetres,
    /// `ft`
    Feet,
}

impl Unit {
    /// The metres in one of this unit.
    pub fn metres(self) -> f64 {
        match self {
            Self::Metres => 1.0,
            Self::Centimetres => 0.01,
            Self::Millimetres => 0.001,
            Self::Feet => 0.3048,
        }
    }
}

impl FromStr for Unit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_lowercase().replace("meter", "metre").as_str() {
            "m" | "metre" | "metres" => Ok(Self::Metres),
            "cm" | "centimetre" | "centimetres" => Ok(Self::Centimetres),
            "mm" | "millimetre" | "millimetres" => Ok(Self::Millimetres),
            "ft" | "foot" | "feet" => Ok(Self::Feet),
            _ => Err(Error::needs(
                Setting::Unit,
                format!("`{}` is not m, cm, mm or ft.", excerpt(text)),
            )),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Metres => "metres",
            Self::Centimetres => "centimetres",
            Self::Millimetres => "millimetres",
            Self::Feet => "feet",
        })
    }
}

/// What a file does not say. Where it says otherwise, the option wins, with a warning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    pub(crate) rate: Option<f64>,
    pub(crate) unit: Option<Unit>,
    pub(crate) columns: Option<Vec<String>>,
    pub(crate) kinds: BTreeMap<String, Kind>,
}

impl ReadOptions {
    /// Options that leave everything to the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the frames a second, for data that counts frames. It must be above zero.
    pub fn rate(self, rate: impl Into<Option<f64>>) -> Self {
        Self { rate: rate.into(), ..self }
    }

    /// Sets the unit of positions and heights.
    pub fn unit(self, unit: impl Into<Option<Unit>>) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// Names a table's columns in order, such as `id`, `frame`, `x` and `y`, in place of any header. `time`
    /// may stand for `frame`, `-` skips a column, and another name makes an extra column. An empty list names none.
    pub fn columns(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        Self { columns: (!names.is_empty()).then_some(names), ..self }
    }

    /// Says what the agents are that have this label or number in a column such as `type`. Call it
    /// once for each label whose words do not say so themselves.
    pub fn kind(mut self, label: impl Into<String>, kind: Kind) -> Self {
        self.kinds.insert(label.into(), kind);
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.rate {
            Some(rate) if !(rate > 0.0 && rate.is_finite()) => Err(Error::needs(
                Setting::Rate,
                format!("The rate is {rate}, and must be a number above zero."),
            )),
            _ => Ok(()),
        }
    }
}
