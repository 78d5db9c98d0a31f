//! Gear: parts and attachments that are worn together, such as a sword with its shield.

use super::attachment::Attachment;

/// Some parts of a figure's own model and some attachments, which are worn together.
///
/// The default is no gear at all.
#[derive(Clone, Debug, Default)]
#[must_use]
#[doc(alias = "equipment", alias = "loadout")]
pub struct Gear {
    pub(super) parts: Vec<String>,
    pub(super) attachments: Vec<Attachment>,
}

impl Gear {
    /// Makes gear that shows nothing and carries nothing.
    pub fn none() -> Self {
        Self::default()
    }

    /// Adds every part of the wearer's model that has this name.
    pub fn part(mut self, name: impl Into<String>) -> Self {
        self.parts.push(name.into());
        self
    }

    /// Adds an attachment.
    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.attachments.push(attachment);
        self
    }

    /// Lists the names of its parts.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(String::as_str)
    }
}

/// The gear is the part with this name.
impl From<&str> for Gear {
    fn from(part: &str) -> Self {
        Self::none().part(part)
    }
}

/// The gear is the part with this name.
impl From<String> for Gear {
    fn from(part: String) -> Self {
        Self::none().part(part)
    }
}

impl From<Attachment> for Gear {
    fn from(attachment: Attachment) -> Self {
        Self::none().attach(attachment)
    }
}

/// `None` is no gear.
impl<T: Into<Gear>> From<Option<T>> for Gear {
    fn from(gear: Option<T>) -> Self {
        gear.map_or_else(Self::none, Into::into)
    }
}
