//! Bound vectors. A capture carries each as three bound values, whose names end in `.x`, `.y` and `.z`.

use glam::Vec3;
use throng_presentation::writer::Slot;
use throng_sim::{Component, Entity, Name, World};

use super::contents::Contents;
use super::feed::Feed;
use super::world::Capturer;

const SUFFIXES: [&str; 3] = [".x", ".y", ".z"];

impl Capturer {
    /// Copies a vector in the world's axes out of each entity's `T` at every tick. It sets the
    /// animator's vector parameter of the same name: an aim's target, or a directional blend's
    /// velocity. Its components are also the bound values `name.x`, `name.y` and `name.z`.
    pub fn bind_vector<T: Component>(
        &mut self,
        name: &str,
        vector: impl Fn(&T) -> Vec3 + Send + 'static,
    ) {
        self.bindings.bind_vector(component_names(name), move |_, _, own| Some(vector(own)), false);
    }

    /// Does what [`bind_vector`](Self::bind_vector) does, with a function that can also read the rest
    /// of the world, such as where the entity's enemy is. `None` leaves the vector as it was.
    pub fn bind_vector_with<T: Component>(
        &mut self,
        name: &str,
        vector: impl Fn(&World, Entity, &T) -> Option<Vec3> + Send + 'static,
    ) {
        self.bindings.bind_vector(component_names(name), vector, true);
    }
}

impl Feed {
    /// Sets a [bound vector](Capturer::bind_vector), which stays until it is set again.
    pub fn set_vector(&mut self, id: u64, name: &str, vector: impl Into<Vec3>) {
        for (name, value) in component_names(name).into_iter().zip(vector.into().to_array()) {
            self.set_value(id, name, value);
        }
    }
}

/// Gives the names of a vector's three bound values. It allocates only for a very long name.
pub(crate) fn component_names(vector: &str) -> [Name; 3] {
    SUFFIXES.map(|suffix| {
        let mut buffer = [0; 64];
        let Some(joined) = buffer.get_mut(..vector.len() + suffix.len()) else {
            return Name::new(&[vector, suffix].concat());
        };
        let (head, tail) = joined.split_at_mut(vector.len());
        head.copy_from_slice(vector.as_bytes());
        tail.copy_from_slice(suffix.as_bytes());
        Name::new(str::from_utf8(joined).unwrap_or_default())
    })
}

/// Gives the name of the vector whose first component a bound value is.
pub(crate) fn vector_of_first(component: &str) -> Option<&str> {
    component.strip_suffix(SUFFIXES[0])
}

/// The three columns of one vector in one capture.
#[derive(Clone, Copy)]
pub(crate) struct VectorColumns<'a>([&'a [f32]; 3]);

impl<'a> VectorColumns<'a> {
    pub fn find(contents: &'a Contents, [x, y, z]: [Name; 3]) -> Option<Self> {
        Some(Self([contents.column(x)?, contents.column(y)?, contents.column(z)?]))
    }

    /// Gives a slot's vector, unless it has none or that is not finite.
    #[inline]
    pub fn get(self, slot: Slot) -> Option<Vec3> {
        let at = |axis: usize| self.0[axis].get(slot.index()).copied().filter(|it| it.is_finite());
        Some(Vec3::new(at(0)?, at(1)?, at(2)?))
    }
}
