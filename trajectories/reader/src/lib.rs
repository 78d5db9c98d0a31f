//! Reads the trajectories of people and vehicles, and the walls and streets around them.
//!
//! [`Trajectories::read`] knows a file's format by its content, and [`Trajectories::from_table`] takes
//! columns that are already in memory. [`Geometry`] puts walls and streets on the same axes. Nothing here
//! draws, so the crate builds no graphics.
//!
//! ```
//! use throng_trajectory_reader::{ReadOptions, Table, Trajectories};
//!
//! let table = Table::new()
//!     .integers("id", vec![7, 7])
//!     .integers("frame", vec![0, 20])
//!     .numbers("x", vec![100.0, 102.0])
//!     .numbers("y", vec![5.0, 5.0]);
//! let walk = Trajectories::from_table(&table, &ReadOptions::new().rate(10.0))?;
//! let halfway = walk.state_at(0, 1.0).unwrap();
//! assert_eq!(walk.on_file_axes(halfway.position).to_array(), [101.0, 5.0]);
//! # Ok::<(), throng_trajectory_reader::Error>(())
//! ```

mod agent;
mod build;
mod cell;
mod column;
mod error;
mod formats;
mod geometry;
mod layout;
pub mod limits;
mod options;
mod presence;
mod projection;
mod read;
mod source;
mod trajectories;
mod xml;

pub use agent::{Agent, AgentId, Kind};
pub use column::{Column, Values};
pub use error::{Error, Setting, Spelling};
pub use formats::table::Table;
pub use geometry::{Geometry, Polygon, Street, StreetKind, Surface};
pub use glam;
pub use options::{ReadOptions, Unit};
pub use trajectories::{Format, State, TIME_TOLERANCE, Trajectories};
