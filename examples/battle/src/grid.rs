//! Finds fighters near a place.

use throng_sim::{Entity, Transform, World, glam::Vec2};

use crate::{
    field::Field,
    fighter::{Team, ground},
};

/// The side of a cell, in metres.
const CELL: f32 = 2.5;

/// A fighter as it stood when the tick began.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) place: Vec2,
    pub(crate) entity: Entity,
    pub(crate) team: Team,
}

/// All fighters, sorted by cell so that the cells of a row are one slice.
#[derive(Default)]
pub(crate) struct Grid {
    corner: Vec2,
    width: usize,
    height: usize,
    /// Where each cell starts in `spots`, and after them the end.
    starts: Vec<u32>,
    spots: Vec<Spot>,
}

/// Rebuilds the grid with a counting sort.
pub(crate) fn index(world: &mut World) {
    world.with_resource(|world, grid: &mut Grid| {
        let half_extent = world.resource().map_or(Vec2::ZERO, Field::half_extent);
        grid.corner = -half_extent;
        [grid.width, grid.height] = half_extent.to_array().map(|x| (2.0 * x / CELL) as usize + 1);
        grid.starts.clear();
        grid.starts.resize(grid.width * grid.height + 2, 0);

        let fighters = world.query::<(Entity, &Transform, &Team)>();
        let spots =
            || fighters.iter().map(|(entity, at, &team)| Spot { place: ground(at), entity, team });
        // Counts go in two places late, so that placing the spots moves each start to its own.
        spots().for_each(|spot| {
            let cell = grid.cell(spot.place);
            grid.starts[cell + 2] += 1;
        });
        let mut total = 0;
        for start in &mut grid.starts {
            total += *start;
            *start = total;
        }
        match spots().next() {
            Some(filler) => grid.spots.resize(total as usize, filler),
            None => grid.spots.clear(),
        }
        spots().for_each(|spot| {
            let cell = grid.cell(spot.place);
            grid.spots[grid.starts[cell + 1] as usize] = spot;
            grid.starts[cell + 1] += 1;
        });
    });
}

impl Grid {
    /// A place outside the field belongs to the nearest cell inside.
    #[inline]
    fn coordinates(&self, place: Vec2) -> (usize, usize) {
        let cell = (place - self.corner) * CELL.recip();
        (
            (cell.x as u32 as usize).min(self.width - 1),
            (cell.y as u32 as usize).min(self.height - 1),
        )
    }

    #[inline]
    fn cell(&self, place: Vec2) -> usize {
        let (x, y) = self.coordinates(place);
        y * self.width + x
    }

    /// The fighters in the cells that a circle touches, a row at a time.
    #[inline]
    fn rows(&self, place: Vec2, radius: f32) -> impl Iterator<Item = &[Spot]> {
        let (left, top) = self.coordinates(place - radius);
        let (right, bottom) = self.coordinates(place + radius);
        (top..bottom + 1).map(move |row| {
            let starts = &self.starts[row * self.width..];
            &self.spots[starts[left] as usize..starts[right + 1] as usize]
        })
    }

    /// Visits each fighter within `radius` of one, other than itself, with its squared distance.
    #[inline]
    pub(crate) fn around(
        &self,
        me: Entity,
        place: Vec2,
        radius: f32,
        mut visit: impl FnMut(&Spot, f32),
    ) {
        for spots in self.rows(place, radius).flat_map(|row| row.chunks(64)) {
            // Testing all before visiting any spares a branch that cannot be predicted.
            let mut near = spots.iter().rfold(0_u64, |near, spot| {
                let close = spot.place.distance_squared(place) < radius * radius;
                near << 1 | u64::from(close & (spot.entity.index() != me.index()))
            });
            while near != 0 {
                let spot = &spots[near.trailing_zeros() as usize];
                visit(spot, spot.place.distance_squared(place));
                near &= near - 1;
            }
        }
    }

    pub(crate) fn nearest_enemy(&self, place: Vec2, radius: f32, own: Team) -> Option<Entity> {
        let mut best = (radius * radius, None);
        for row in self.rows(place, radius) {
            for spot in row.iter().filter(|spot| spot.team != own) {
                let squared = spot.place.distance_squared(place);
                if squared < best.0 {
                    best = (squared, Some(spot.entity));
                }
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{dice::Dice, fighter::lifted};

    #[test]
    fn the_grid_finds_what_a_search_of_all_pairs_finds() {
        let (mut world, mut dice) = (World::new(), Dice::new(1));
        world.insert_resource(Field::new(200, dice));
        world.insert_unsaved_resource(Grid::default());
        // Some stand outside the field.
        let places: Vec<Vec2> = (0..2000).map(|_| dice.scatter(50.0)).collect();
        let spawn = |&place: &Vec2| (Transform::from_translation(lifted(place, 0.0)), Team::Red);
        let entities = world.spawn_batch(places.iter().map(spawn)).to_vec();
        index(&mut world);

        let grid = world.resource::<Grid>().unwrap();
        for _ in 0..200 {
            let (centre, radius) = (dice.scatter(55.0), dice.between(0.5, 9.0));
            let mut found = Vec::new();
            grid.around(entities[0], centre, radius, |spot, _| found.push(spot.entity));
            found.sort();
            let near = |&at: &usize| places[at].distance_squared(centre) < radius * radius;
            let expected: Vec<_> = (1..places.len()).filter(near).map(|at| entities[at]).collect();
            assert_eq!(found, expected);

            let distance = |&at: &usize| places[at].distance_squared(centre).to_bits();
            let nearest = (0..places.len()).filter(near).min_by_key(distance);
            assert_eq!(
                grid.nearest_enemy(centre, radius, Team::Blue),
                nearest.map(|at| entities[at])
            );
            assert_eq!(grid.nearest_enemy(centre, radius, Team::Red), None);
        }
    }
}
