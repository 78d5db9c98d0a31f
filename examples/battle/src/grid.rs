//! Finds the fighters near a place, with a uniform grid that a counting sort rebuilds in every
//! tick.

use throng_sim::{Entity, Transform, World, glam::Vec2};

use crate::{
    field::Field,
    fighter::{Team, ground_position},
};

/// A cell's side is this many metres long.
const CELL_SIZE: f32 = 2.5;

/// Records a fighter as it stood when the tick began.
#[derive(Clone, Copy)]
pub(crate) struct GridEntry {
    pub(crate) position: Vec2,
    pub(crate) entity: Entity,
    pub(crate) team: Team,
}

/// Holds all fighters, sorted by cell so that the cells of a row are one slice.
#[derive(Default)]
pub(crate) struct Grid {
    corner: Vec2,
    width: usize,
    height: usize,
    /// This holds the index in `entries` at which each cell starts, and after them the end.
    starts: Vec<u32>,
    entries: Vec<GridEntry>,
}

/// Rebuilds the grid with a counting sort.
pub(crate) fn rebuild(world: &mut World) {
    world.with_resource(|world, grid: &mut Grid| {
        let half_extent = world.resource().map_or(Vec2::ZERO, Field::half_extent);
        grid.corner = -half_extent;
        [grid.width, grid.height] =
            half_extent.to_array().map(|x| (2.0 * x / CELL_SIZE) as usize + 1);
        grid.starts.clear();
        grid.starts.resize(grid.width * grid.height + 2, 0);

        let fighters = world.query::<(Entity, &Transform, &Team)>();
        let entries = || {
            fighters.iter().map(|(entity, at, &team)| GridEntry {
                position: ground_position(at),
                entity,
                team,
            })
        };
        // Each count is stored two places late, so that placing the entries moves each start to its
        // own place.
        entries().for_each(|entry| {
            let cell = grid.cell(entry.position);
            grid.starts[cell + 2] += 1;
        });
        let mut total = 0;
        for start in &mut grid.starts {
            total += *start;
            *start = total;
        }
        match entries().next() {
            Some(filler) => grid.entries.resize(total as usize, filler),
            None => grid.entries.clear(),
        }
        entries().for_each(|entry| {
            let cell = grid.cell(entry.position);
            grid.entries[grid.starts[cell + 1] as usize] = entry;
            grid.starts[cell + 1] += 1;
        });
    });
}

impl Grid {
    /// Returns the cell of a position. One outside the field belongs to the nearest cell inside.
    #[inline]
    fn coordinates(&self, position: Vec2) -> (usize, usize) {
        let cell = (position - self.corner) * CELL_SIZE.recip();
        (
            (cell.x as u32 as usize).min(self.width - 1),
            (cell.y as u32 as usize).min(self.height - 1),
        )
    }

    #[inline]
    fn cell(&self, position: Vec2) -> usize {
        let (x, y) = self.coordinates(position);
        y * self.width + x
    }

    /// Returns the fighters in the cells that a circle touches, a row at a time.
    #[inline]
    fn rows(&self, position: Vec2, radius: f32) -> impl Iterator<Item = &[GridEntry]> {
        let (left, top) = self.coordinates(position - radius);
        let (right, bottom) = self.coordinates(position + radius);
        (top..bottom + 1).map(move |row| {
            let starts = &self.starts[row * self.width..];
            &self.entries[starts[left] as usize..starts[right + 1] as usize]
        })
    }

    /// Visits each fighter within `radius` of one, other than itself, with its squared distance.
    #[inline]
    pub(crate) fn for_each_neighbour(
        &self,
        me: Entity,
        position: Vec2,
        radius: f32,
        mut visit: impl FnMut(&GridEntry, f32),
    ) {
        for entries in self.rows(position, radius).flat_map(|row| row.chunks(64)) {
            // Testing all entries before visiting any spares a branch that cannot be predicted.
            let mut near = entries.iter().rfold(0_u64, |near, entry| {
                let close = entry.position.distance_squared(position) < radius * radius;
                near << 1 | u64::from(close & (entry.entity.index() != me.index()))
            });
            while near != 0 {
                let entry = &entries[near.trailing_zeros() as usize];
                visit(entry, entry.position.distance_squared(position));
                near &= near - 1;
            }
        }
    }

    pub(crate) fn nearest_enemy(&self, position: Vec2, radius: f32, own: Team) -> Option<Entity> {
        let mut best = (radius * radius, None);
        for row in self.rows(position, radius) {
            for entry in row.iter().filter(|entry| entry.team != own) {
                let squared = entry.position.distance_squared(position);
                if squared < best.0 {
                    best = (squared, Some(entry.entity));
                }
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fighter::at_height, rng::Rng};

    #[test]
    fn the_grid_finds_what_a_search_of_all_pairs_finds() {
        let (mut world, mut rng) = (World::new(), Rng::new(1));
        world.insert_resource(Field::new(200, rng));
        world.insert_unsaved_resource(Grid::default());
        // Some fighters stand outside the field.
        let positions: Vec<Vec2> = (0..2000).map(|_| rng.in_square(50.0)).collect();
        let spawn =
            |&position: &Vec2| (Transform::from_translation(at_height(position, 0.0)), Team::Red);
        let entities = world.spawn_batch(positions.iter().map(spawn)).to_vec();
        rebuild(&mut world);

        let grid = world.resource::<Grid>().unwrap();
        for _ in 0..200 {
            let (centre, radius) = (rng.in_square(55.0), rng.range(0.5, 9.0));
            let mut found = Vec::new();
            grid.for_each_neighbour(entities[0], centre, radius, |entry, _| {
                found.push(entry.entity)
            });
            found.sort();
            let near = |&at: &usize| positions[at].distance_squared(centre) < radius * radius;
            let expected: Vec<_> =
                (1..positions.len()).filter(near).map(|at| entities[at]).collect();
            assert_eq!(found, expected);

            let distance = |&at: &usize| positions[at].distance_squared(centre).to_bits();
            let nearest = (0..positions.len()).filter(near).min_by_key(distance);
            assert_eq!(
                grid.nearest_enemy(centre, radius, Team::Blue),
                nearest.map(|at| entities[at])
            );
            assert_eq!(grid.nearest_enemy(centre, radius, Team::Red), None);
        }
    }
}
