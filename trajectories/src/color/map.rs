//! The named colour maps. Their names are Matplotlib's, and their colours come from `colorous`.

use throng::Color;

use crate::error::ShowError;

#[derive(Clone, Copy)]
enum Colors {
    Gradient(colorous::Gradient),
    Palette(&'static [colorous::Color]),
}

/// These are Okabe and Ito's colours, which people with any common colour blindness can tell apart.
const OKABE_ITO: [colorous::Color; 8] = {
    const fn rgb(r: u8, g: u8, b: u8) -> colorous::Color {
        colorous::Color { r, g, b }
    }
    [
        rgb(0, 114, 178),
        rgb(230, 159, 0),
        rgb(0, 158, 115),
        rgb(204, 121, 167),
        rgb(86, 180, 233),
        rgb(213, 94, 0),
        rgb(240, 228, 66),
        rgb(40, 40, 40),
    ]
};

const MAPS: [(&str, Colors); 25] = [
    ("viridis", Colors::Gradient(colorous::VIRIDIS)),
    ("plasma", Colors::Gradient(colorous::PLASMA)),
    ("inferno", Colors::Gradient(colorous::INFERNO)),
    ("magma", Colors::Gradient(colorous::MAGMA)),
    ("cividis", Colors::Gradient(colorous::CIVIDIS)),
    ("turbo", Colors::Gradient(colorous::TURBO)),
    ("Blues", Colors::Gradient(colorous::BLUES)),
    ("Greens", Colors::Gradient(colorous::GREENS)),
    ("Greys", Colors::Gradient(colorous::GREYS)),
    ("Oranges", Colors::Gradient(colorous::ORANGES)),
    ("Purples", Colors::Gradient(colorous::PURPLES)),
    ("Reds", Colors::Gradient(colorous::REDS)),
    ("YlGnBu", Colors::Gradient(colorous::YELLOW_GREEN_BLUE)),
    ("YlOrRd", Colors::Gradient(colorous::YELLOW_ORANGE_RED)),
    ("RdBu", Colors::Gradient(colorous::RED_BLUE)),
    ("RdYlBu", Colors::Gradient(colorous::RED_YELLOW_BLUE)),
    ("RdYlGn", Colors::Gradient(colorous::RED_YELLOW_GREEN)),
    ("Spectral", Colors::Gradient(colorous::SPECTRAL)),
    ("sinebow", Colors::Gradient(colorous::SINEBOW)),
    ("okabe-ito", Colors::Palette(&OKABE_ITO)),
    ("tab10", Colors::Palette(&colorous::CATEGORY10)),
    ("Set1", Colors::Palette(&colorous::SET1)),
    ("Set2", Colors::Palette(&colorous::SET2)),
    ("Dark2", Colors::Palette(&colorous::DARK2)),
    ("Paired", Colors::Palette(&colorous::PAIRED)),
];

/// A gradient for numbers, or a palette for categories.
///
/// Parse one from its name, in any letter case. A name that ends in `_r` gives the map reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorMap {
    index: usize,
    reversed: bool,
}

impl ColorMap {
    pub(crate) const DEFAULT_GRADIENT: Self = Self { index: 0, reversed: false };

    /// Returns the name of every map, with the gradients first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        MAPS.iter().map(|(name, _)| *name)
    }

    /// Returns the default palette that has a colour for each of `count` categories, if one does.
    pub(crate) fn default_palette(count: usize) -> Self {
        let name = if count < OKABE_ITO.len() { "okabe-ito" } else { "tab10" };
        name.parse().unwrap_or(Self::DEFAULT_GRADIENT)
    }

    pub(crate) fn is_palette(self) -> bool {
        matches!(MAPS[self.index].1, Colors::Palette(_))
    }

    /// Returns the colour at a share of the way along the map, from 0 to 1.
    pub(crate) fn at(self, share: f64) -> Color {
        let share = if self.reversed { 1.0 - share } else { share };
        convert(match MAPS[self.index].1 {
            Colors::Gradient(gradient) => gradient.eval_continuous(share),
            Colors::Palette(colors) => {
                colors[((share * colors.len() as f64) as usize).min(colors.len() - 1)]
            }
        })
    }

    /// Returns the colour of one of `count` categories. Past a palette's end, hues follow each other
    /// by the golden angle, so that no two categories share a colour.
    pub(crate) fn category(self, index: usize, count: usize) -> Color {
        match MAPS[self.index].1 {
            Colors::Gradient(_) => self.at(index as f64 / (count.max(2) - 1) as f64),
            Colors::Palette(colors) if index < colors.len() => {
                self.at((index as f64 + 0.5) / colors.len() as f64)
            }
            Colors::Palette(_) => {
                let hue = colorous::SINEBOW.eval_continuous((index as f64 * 0.381_966).fract());
                convert(hue).mix(Color::BLACK, 0.3)
            }
        }
    }
}

impl std::str::FromStr for ColorMap {
    type Err = ShowError;

    fn from_str(name: &str) -> Result<Self, ShowError> {
        let stem = name.strip_suffix("_r");
        let index =
            Self::names().position(|known| known.eq_ignore_ascii_case(stem.unwrap_or(name)));
        index.map(|index| Self { index, reversed: stem.is_some() }).ok_or_else(|| {
            let names = Self::names().collect::<Vec<_>>().join(", ");
            ShowError::Option(format!(
                "there is no colour map {name:?}. The maps are {names}; add _r to reverse one"
            ))
        })
    }
}

fn convert(color: colorous::Color) -> Color {
    Color::from_bytes([color.r, color.g, color.b, 255])
}
