//! One person or vehicle, and where its samples are.

use std::fmt;
use std::ops::Range;

/// What a file calls an agent. Numbers sort before texts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AgentId {
    /// A whole number, which the file may have written as `1` or `1.0`.
    Number(i64),
    /// Any other text.
    Text(Box<str>),
}

impl fmt::Display for AgentId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// What an agent is. It is a person unless the data says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Someone on foot.
    Person,
    /// A bicycle, a scooter or a motorcycle, with its rider.
    Bicycle,
    /// A car, or a vehicle of no known class.
    Car,
    /// A bus, a tram or a train.
    Bus,
    /// A goods vehicle.
    Truck,
}

impl Kind {
    /// The kind that a label such as `ped`, `city bus` or `truck/trailer` names. `bus passenger` names none.
    pub(crate) fn named(label: &str) -> Option<Self> {
        const PEOPLE: [&str; 6] =
            ["passenger", "commuter", "traveller", "traveler", "user", "staff"];
        let label = label.to_lowercase();
        let words = || label.split(|letter: char| !letter.is_alphabetic());
        if words().any(|word| PEOPLE.contains(&word.trim_end_matches('s'))) {
            return None;
        }
        words()
            .find_map(Self::of_word)
            .or_else(|| matches!(label.as_str(), "veh" | "vehicle").then_some(Self::Car))
    }

    /// The kind that any word names in one of SUMO's types, such as `DEFAULT_BIKETYPE` or `myBus2`.
    pub(crate) fn of_sumo_type(name: &str) -> Option<Self> {
        let (mut spaced, mut after_lowercase) = (String::new(), false);
        for letter in name.chars() {
            spaced.extend((after_lowercase && letter.is_uppercase()).then_some(' '));
            spaced.extend(letter.to_lowercase());
            after_lowercase = letter.is_lowercase();
        }
        spaced.split(|letter: char| !letter.is_alphabetic()).find_map(|word| match word {
            "vehtype" | "taxitype" | "passenger" => Some(Self::Car),
            word => Self::of_word(word),
        })
    }

    fn of_word(word: &str) -> Option<Self> {
        match word {
            "ped" | "pedtype" | "pedestrian" | "person" => Some(Self::Person),
            "bike" | "biker" | "biketype" | "bicycle" | "bicyclist" | "cyclist" | "moped"
            | "scooter" | "motorcycle" | "motorbike" => Some(Self::Bicycle),
            "bus" | "citybus" | "coach" | "tram" | "rail" | "railtype" | "train" => Some(Self::Bus),
            "truck" | "lorry" | "trailer" | "hgv" => Some(Self::Truck),
            "car" | "taxi" | "van" => Some(Self::Car),
            _ => None,
        }
    }
}

/// One person or vehicle.
#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub(crate) id: AgentId,
    pub(crate) kind: Kind,
    pub(crate) height: Option<f32>,
    pub(crate) samples: Range<u32>,
    pub(crate) span: (f64, f64),
}

impl Agent {
    /// Its id. In SUMO's files a person and a vehicle may share one.
    pub fn id(&self) -> &AgentId {
        &self.id
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// A person's body height in metres, where the data has it.
    pub fn height(&self) -> Option<f32> {
        self.height
    }

    /// Its samples in time order, as indices into [`Trajectories::times`](crate::Trajectories::times) and
    /// the other arrays. There is at least one, and no two share a time.
    pub fn samples(&self) -> Range<usize> {
        self.samples.start as usize..self.samples.end as usize
    }

    /// The times of its first and last samples, in seconds.
    pub fn span(&self) -> (f64, f64) {
        self.span
    }
}
