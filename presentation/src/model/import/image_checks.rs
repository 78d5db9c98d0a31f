//! Holds the size check and the faults that all the image decoders share.

use super::budget::Budget;
use crate::model::error::{Fault, ModelErrorKind};
use crate::model::limits;

pub(super) fn unsupported(cause: &dyn std::fmt::Display) -> Fault {
    Fault::new(ModelErrorKind::Unsupported, format_args!("{cause}; convert it to PNG"))
}

pub(super) fn broken(error: impl std::fmt::Display) -> Fault {
    Fault::invalid(format_args!("the image is broken: {}", error.to_string().trim_end()))
}

/// Checks an image's size, and charges for its pixels.
pub(super) fn charge(budget: &Budget, size: (u32, u32), pixel_bytes: usize) -> Result<(), Fault> {
    let (width, height) = (size.0 as usize, size.1 as usize);
    limits::IMAGE_SIDE.check(width.max(height))?;
    if width.min(height) == 0 {
        return Err(Fault::invalid("the image has no pixels"));
    }
    budget.image(width * height * pixel_bytes)
}
