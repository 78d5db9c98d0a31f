//! The heads-up display (HUD): text, rectangles and colour bars that are fixed to the screen.

pub(crate) mod anchor;
pub(crate) mod layout;
pub(crate) mod widget;

use widget::Widget;

/// What a scene shows on top of its picture, such as a score, a selection box or a legend. It is
/// drawn in windows and in stills alike, with exact colours and with no light or fog.
///
/// Widgets are kept in named groups, so that each part of a program can replace its own. Groups are
/// drawn in the order in which they were first set, and later widgets cover earlier ones.
///
/// ```
/// use throng_presentation::{Anchor, Scene, Widget};
///
/// let mut scene = Scene::new();
/// let score = Widget::text("Red 12, Blue 9").pixels(28.0).at(Anchor::Top, [0.0, 16.0]);
/// scene.hud_mut().set("score", [score]);
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "ScreenSpace", alias = "Legend", alias = "UI")]
pub struct Hud {
    groups: Vec<(Box<str>, Vec<Widget>)>,
}

impl Hud {
    /// Shows these widgets in place of those that the group had.
    pub fn set(&mut self, group: &str, widgets: impl IntoIterator<Item = Widget>) {
        match self.groups.iter_mut().find(|(name, _)| **name == *group) {
            Some((_, shown)) => {
                shown.clear();
                shown.extend(widgets);
            }
            None => self.groups.push((group.into(), widgets.into_iter().collect())),
        }
    }

    /// Removes a group, if there is one of this name.
    pub fn remove(&mut self, group: &str) {
        self.groups.retain(|(name, _)| **name != *group);
    }

    /// Removes every group.
    pub fn clear(&mut self) {
        self.groups.clear();
    }

    /// Returns every widget, in the order of drawing.
    pub fn widgets(&self) -> impl Iterator<Item = &Widget> {
        self.groups.iter().flat_map(|(_, widgets)| widgets)
    }
}
