//! Turns each agent's value into a colour.

pub(crate) mod density;
pub(crate) mod map;
pub(crate) mod scale;
