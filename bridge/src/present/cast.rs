//! Who is in each slot, and which row of the scene shows them.

use throng_presentation::writer::Slot;

use crate::ids::SlotsById;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Vacant,
    /// Its prefab is not registered, or the spawn budget is spent.
    Pending,
    /// With its row.
    Live(u32),
    /// The scene side destroyed it, and it is not remade.
    Detached,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub id: u64,
    pub kind: u32,
    /// A [`Stage`] in four bytes.
    row: u32,
}

impl Seat {
    const VACANT: u32 = u32::MAX;
    const PENDING: u32 = u32::MAX - 1;
    const DETACHED: u32 = u32::MAX - 2;

    #[inline]
    pub fn stage(&self) -> Stage {
        match self.row {
            Self::VACANT => Stage::Vacant,
            Self::PENDING => Stage::Pending,
            Self::DETACHED => Stage::Detached,
            row => Stage::Live(row),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Cast {
    pub seats: Vec<Seat>,
    /// For each row that is a live companion, its slot. Others hold a slot that no capture has.
    pub slot_of_row: Vec<Slot>,
    slots: SlotsById,
    pub pending: usize,
    pub live: usize,
    pub detached: usize,
}

impl Cast {
    /// The slot's occupant, if it has one.
    #[inline]
    pub fn seat(&self, slot: u32) -> Option<Seat> {
        self.seats.get(slot as usize).copied().filter(|seat| seat.row != Seat::VACANT)
    }

    /// The row and the kind of a live companion.
    #[inline]
    pub fn live(&self, slot: u32) -> Option<(u32, u32)> {
        self.seats
            .get(slot as usize)
            .filter(|seat| seat.row < Seat::DETACHED)
            .map(|seat| (seat.row, seat.kind))
    }

    #[inline]
    pub fn slot(&self, id: u64) -> Option<u32> {
        self.slots.get(id, |slot| self.seats[slot as usize].id)
    }

    /// Makes room for a whole population at once.
    pub fn reserve(&mut self, newcomers: usize) {
        self.seats.reserve(newcomers);
        self.slot_of_row.reserve(newcomers);
    }

    /// Seats a pending newcomer in a vacant slot. If its id had another seat, that one is given,
    /// and the id no longer leads to it.
    pub fn sit(&mut self, slot: u32, id: u64, kind: u32) -> Option<u32> {
        let former = self.slot(id).inspect(|&former| self.slots.remove(id, former));
        if self.seats.len() <= slot as usize {
            self.seats.resize(slot as usize + 1, Seat { id: 0, kind: 0, row: Seat::VACANT });
        }
        self.seats[slot as usize] = Seat { id, kind, row: Seat::VACANT };
        self.slots.insert(id, slot, |slot| self.seats[slot as usize].id);
        self.set_stage(slot, Stage::Pending);
        former
    }

    /// Empties a slot, and gives who had it.
    pub fn leave(&mut self, slot: u32) -> Option<Seat> {
        let seat = self.seat(slot)?;
        self.slots.remove(seat.id, slot);
        self.set_stage(slot, Stage::Vacant);
        Some(seat)
    }

    /// Notes that a row's node is gone, and gives whose live companion it was.
    pub fn detach(&mut self, row: u32) -> Option<Seat> {
        let slot = self.slot_of_row.get(row as usize)?.get();
        self.seat(slot).inspect(|_| self.set_stage(slot, Stage::Detached))
    }

    #[inline]
    pub fn set_stage(&mut self, slot: u32, stage: Stage) {
        match self.seats[slot as usize].stage() {
            Stage::Vacant => {}
            Stage::Pending => self.pending -= 1,
            Stage::Detached => self.detached -= 1,
            Stage::Live(row) => {
                self.live -= 1;
                self.slot_of_row[row as usize] = Slot::NONE;
            }
        }
        self.seats[slot as usize].row = match stage {
            Stage::Vacant => Seat::VACANT,
            Stage::Pending => {
                self.pending += 1;
                Seat::PENDING
            }
            Stage::Detached => {
                self.detached += 1;
                Seat::DETACHED
            }
            Stage::Live(row) => {
                self.live += 1;
                if self.slot_of_row.len() <= row as usize {
                    self.slot_of_row.resize(row as usize + 1, Slot::NONE);
                }
                self.slot_of_row[row as usize] = Slot::new(slot);
                row
            }
        };
    }
}
