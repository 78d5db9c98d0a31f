//! How one agent is shown at one moment. A recorded run and a live one both give the plot a list of these.

use throng::Vehicle;
use throng::glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure {
    /// This is its id in the feed, which also chooses its clothes.
    pub id: u64,
    /// A person has none.
    pub vehicle: Option<Vehicle>,
    /// This is where it is in the scene.
    pub position: Vec3,
    /// It faces this many radians anticlockwise from east.
    pub heading: f32,
    /// This is its speed over the ground, in metres a second.
    pub speed: f32,
    /// This is a person's height in metres, if it is known.
    pub height: Option<f32>,
    /// The colour scale turns this into a colour. It is NaN where there is none.
    pub value: f64,
    /// A person inside a vehicle is not drawn.
    pub is_riding: bool,
}
