//! The arrays that describe one step of a running model.

use std::collections::HashSet;

use throng::glam::DVec2;

use crate::error::ShowError;

/// A coordinate may be this many metres from 0, and a time this many seconds.
const LARGEST: f64 = 1e11;

/// Who is where at one time. An id that a tick does not list is gone, and so is one whose position is NaN.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Tick<'a> {
    pub(super) time: f64,
    pub(super) ids: &'a [u64],
    positions: &'a [[f64; 2]],
    pub(super) values: Option<Values<'a>>,
    heights: Option<&'a [f64]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Values<'a> {
    Numbers(&'a [f64]),
    Categories { codes: &'a [u32], labels: &'a [String] },
}

impl<'a> Tick<'a> {
    /// Describes the step at `seconds`, with an x and a y in metres for each id.
    pub fn new(seconds: f64, ids: &'a [u64], positions: &'a [[f64; 2]]) -> Self {
        Self { time: seconds, ids, positions, values: None, heights: None }
    }

    /// Gives each id a number to be coloured by. NaN is grey.
    pub fn numbers(self, numbers: &'a [f64]) -> Self {
        Self { values: Some(Values::Numbers(numbers)), ..self }
    }

    /// Gives each id a category to be coloured by, as an index into `labels`. An index past their end
    /// is grey. A label keeps its colour from tick to tick, whatever its index.
    pub fn categories(self, codes: &'a [u32], labels: &'a [String]) -> Self {
        Self { values: Some(Values::Categories { codes, labels }), ..self }
    }

    /// Gives each id a body height in metres. NaN means the usual one.
    pub fn heights(self, metres: &'a [f64]) -> Self {
        Self { heights: Some(metres), ..self }
    }

    /// Returns the index and the position of each agent that has one.
    pub(super) fn placed(self) -> impl Iterator<Item = (usize, DVec2)> + 'a {
        self.positions.iter().copied().map(DVec2::from).enumerate().filter(|(_, at)| !at.is_nan())
    }

    pub(super) fn height(self, index: usize) -> Option<f32> {
        Some(self.heights?[index] as f32).filter(|height| height.is_finite() && *height > 0.0)
    }

    /// Checks the arrays, and that the tick comes after the one at `previous`. `seen` is scratch space.
    pub(super) fn check(
        self,
        previous: Option<f64>,
        seen: &mut HashSet<u64>,
    ) -> Result<(), ShowError> {
        let refuse = |message: String| Err(ShowError::Tick(message));
        let Self { time, ids, .. } = self;
        if !(-LARGEST..=LARGEST).contains(&time) {
            return refuse(format!("a tick's time must be a number of seconds, not {time}"));
        }
        if let Some(previous) = previous.filter(|&previous| time <= previous) {
            return refuse(format!(
                "a tick at {time} s follows one at {previous} s. Times must rise"
            ));
        }
        let values = self.values.map(|values| match values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Categories { codes, .. } => codes.len(),
        });
        let heights = self.heights.map(<[f64]>::len);
        let lengths =
            [("positions", Some(self.positions.len())), ("values", values), ("heights", heights)];
        for (name, length) in lengths {
            if let Some(length) = length.filter(|&length| length != ids.len()) {
                return refuse(format!("a tick has {} ids but {length} {name}", ids.len()));
            }
        }
        seen.clear();
        if let Some(id) = ids.iter().find(|&&id| !seen.insert(id)) {
            return refuse(format!("the tick at {time} s has the id {id} twice"));
        }
        match self.placed().find(|(_, at)| at.abs().max_element() > LARGEST) {
            Some((index, at)) => {
                refuse(format!("the id {} is at {at}, which is too far", ids[index]))
            }
            None => Ok(()),
        }
    }
}
