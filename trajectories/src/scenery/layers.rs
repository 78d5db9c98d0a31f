//! Collects scenery by colour, and makes one model of it.

use throng::glam::Vec3;
use throng::{Color, Look, Material, Mesh, Model, ModelBuilder, ModelError};
use throng_trajectory_reader::Polygon;

use super::mesh::{Shape, Triangles, ring};

#[derive(Default)]
pub(super) struct Layers(Vec<(u32, Triangles)>);

impl Layers {
    /// Returns the triangles of a colour, which is written as `0xRRGGBB`.
    pub fn of(&mut self, color: u32) -> &mut Triangles {
        let index = self.0.iter().take_while(|(known, _)| *known != color).count();
        if index == self.0.len() {
            self.0.push((color, Triangles::default()));
        }
        &mut self.0[index].1
    }

    /// Returns the look of all the layers, unless they are empty.
    pub fn into_look(self) -> Result<Option<Look>, ModelError> {
        let mut builder = ModelBuilder::new("scenery");
        let root = builder.bone("root", None, Vec3::ZERO);
        let mut is_empty = true;
        for (color, triangles) in self.0 {
            let Some(mesh) = triangles.into_mesh() else { continue };
            builder.part(
                "scenery",
                root,
                mesh,
                Material::new(Color::hex(color)).with_roughness(1.0),
            );
            is_empty = false;
        }
        if is_empty {
            return Ok(None);
        }
        // A LOD of one's own turns off the generated ones, which would move the walls.
        let speck = Model::shape(Mesh::plane(0.01, 0.01), Color::WHITE);
        Ok(Some(Look::new(builder.build()?).detail_level(speck, 1.0)))
    }
}

pub(super) fn shape(polygon: &Polygon) -> Shape {
    std::iter::once(&polygon.outline).chain(&polygon.holes).map(|points| ring(points)).collect()
}
