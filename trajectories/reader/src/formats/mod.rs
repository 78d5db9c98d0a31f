//! One reader for each format.

pub(crate) mod delimited;
pub(crate) mod jupedsim;
pub(crate) mod sumo_fcd;
pub(crate) mod sumo_network;
pub(crate) mod table;
pub(crate) mod vadere_scenario;
pub(crate) mod well_known_text;
