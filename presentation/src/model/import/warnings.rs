//! Collects what a reader skipped or replaced, without repeats and up to a limit.

use std::cell::RefCell;

use crate::model::error::sanitize_message;

const MAX_WARNINGS: usize = 100;

#[derive(Default)]
pub(crate) struct Warnings(RefCell<Vec<String>>);

impl Warnings {
    pub fn add(&self, warning: impl std::fmt::Display) {
        let mut warnings = self.0.borrow_mut();
        if warnings.len() <= MAX_WARNINGS {
            let warning = sanitize_message(&warning.to_string());
            if !warnings.contains(&warning) {
                let full = warnings.len() == MAX_WARNINGS;
                warnings.push(if full {
                    "further warnings are left out".to_owned()
                } else {
                    warning
                });
            }
        }
    }

    /// Hands the warnings over, and logs them under the file's name.
    pub fn take(&self, file: &str) -> Vec<String> {
        let warnings = self.0.take();
        warnings.iter().for_each(|warning| tracing::warn!("{file}: {warning}"));
        warnings
    }
}
