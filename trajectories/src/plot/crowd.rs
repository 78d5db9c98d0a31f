//! Gives each figure a companion, through a feed that has one tick for each frame. The bridge runs
//! with no delay and shows that very tick, so no position is interpolated twice or shown late.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use throng::glam::{Quat, Vec3};
use throng::{
    Absent, Bridge, Civilian, Color, Feed, Look, Name, Placement, Prefab, Removal, Ring, Transform,
    Vehicle,
};

use super::character;
use crate::error::ShowError;
use crate::figure::Figure;
use crate::options::{Options, People};

const SPEED: Name = Name::from_static(Civilian::SPEED);
/// Vehicles that no colour scale colours take these in turn.
const PAINTS: [u32; 6] = [0xb5443c, 0x3d6a9e, 0xe8e8e6, 0x474b52, 0xd6a23c, 0x4f8a6b];

/// Names one of the prefabs, each of which is made only when a figure first needs it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Body {
    Civilian(Civilian),
    Character,
    Vehicle(Vehicle),
}

#[derive(Clone, Copy, Debug)]
struct Visual {
    body: Body,
    name: Name,
    /// This is a person's height at a scale of 1, in metres.
    height: f32,
}

pub(crate) struct Crowd {
    pub bridge: Bridge,
    feed: Feed,
    visuals: Vec<Visual>,
    people: People,
    character: Option<Look>,
    /// A vehicle's position is its front bumper if this is true, and otherwise its middle.
    pub placed_by_bumper: bool,
}

impl Crowd {
    /// Makes an empty crowd, and adds what it assumes to `assumptions`.
    pub fn new(options: &Options, assumptions: &mut Vec<String>) -> Result<Self, ShowError> {
        let mut bridge = Bridge::new();
        bridge.set_delay(Duration::ZERO);
        let (character, note) = options.model.as_ref().map(character::look).transpose()?.unzip();
        assumptions.extend(note);
        let usual = if options.color.is_some() { People::Mannequins } else { People::Clothed };
        let people = options.people.unwrap_or(usual);
        let feed = new_feed();
        Ok(Self { bridge, feed, visuals: Vec::new(), people, character, placed_by_bumper: false })
    }

    /// Forgets every companion and pose. The next frame may have any time.
    pub fn restart(&mut self) {
        self.feed = new_feed();
    }

    /// Shows the figures at `seconds`, which must be 0 or more and must not fall between restarts.
    pub fn show(&mut self, figures: &[Figure], seconds: f64) -> Result<(), ShowError> {
        for figure in figures {
            let visual = self.visual(figure)?;
            let height = figure.height.filter(|_| figure.vehicle.is_none());
            let scale = height.map_or(1.0, |height| height / visual.height);
            // A model faces +Z, which is south.
            let rotation = Quat::from_rotation_y(figure.heading + FRAC_PI_2);
            let transform =
                Transform { translation: figure.position, rotation, scale: Vec3::splat(scale) };
            self.feed.set(figure.id, visual.name, transform);
            self.feed.set_value(figure.id, SPEED, figure.speed / scale);
        }
        self.bridge.receive(self.feed.finish_at(seconds));
        self.bridge.present_at(seconds);
        Ok(())
    }

    /// Returns the metres by which a vehicle's middle lies behind its position.
    pub fn setback(&self, vehicle: Vehicle) -> f32 {
        f32::from(self.placed_by_bumper) * 0.5 * vehicle.length()
    }

    fn visual(&mut self, figure: &Figure) -> Result<Visual, ShowError> {
        let body = match (figure.vehicle, self.people) {
            (Some(vehicle), _) => Body::Vehicle(vehicle),
            _ if self.character.is_some() => Body::Character,
            (None, People::Mannequins) => Body::Civilian(Civilian::mannequin()),
            (None, People::Clothed) => Body::Civilian(Civilian::variant(figure.id as usize)),
        };
        if let Some(visual) = self.visuals.iter().find(|visual| visual.body == body) {
            return Ok(*visual);
        }
        let (look, height) = match (body, &self.character) {
            (Body::Vehicle(vehicle), _) => {
                (vehicle.look().offset(Placement::at(0.0, 0.0, -self.setback(vehicle))), 1.0)
            }
            (Body::Civilian(civilian), _) => (civilian.look(), civilian.height()),
            (Body::Character, look) => {
                (look.clone().unwrap_or_else(|| Civilian::mannequin().look()), character::HEIGHT)
            }
        };
        let visual = Visual { body, name: Name::new(&format!("{body:?}")), height };
        // The ring becomes the figure's marker when the figure is too small to see.
        self.bridge.prefab(visual.name, Prefab::new(look).with(Ring::new(0.0, Color::CLEAR)))?;
        self.visuals.push(visual);
        Ok(visual)
    }
}

/// Returns the paint of a vehicle that no colour scale colours.
pub(super) fn paint(figure: &Figure) -> Option<Color> {
    figure.vehicle.map(|_| Color::hex(PAINTS[(figure.id % PAINTS.len() as u64) as usize]))
}

fn new_feed() -> Feed {
    // The rate only sets the default delay, which is not used.
    Feed::new(30, Absent::Gone(Removal::Left))
}
