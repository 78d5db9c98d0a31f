//! Gathers an extra column in four bytes a row. It holds numbers until a cell is not one, and from then on
//! it holds texts by dictionary encoding.

use std::collections::HashMap;

use super::order::Order;
use crate::cell::{Cell, DecimalMark, printable};
use crate::column::{Column, Values};
use crate::layout::Name;
use crate::limits;

pub(super) struct Extra {
    /// The index of the column in a row.
    pub(super) source: usize,
    store: Store,
}

enum Store {
    Numbers(Vec<f32>),
    Texts(Vec<u32>, Dictionary),
    /// The column had more different texts than the limit.
    Dropped,
}

#[derive(Default)]
struct Dictionary {
    codes: HashMap<Box<[u8]>, u32>,
    /// Neighbouring rows often repeat a text, which then needs no hashing.
    latest: (Vec<u8>, u32),
}

impl Dictionary {
    fn code(&mut self, cell: Cell) -> u32 {
        let text = match cell {
            Cell::Text([]) => return Values::MISSING,
            Cell::Text(text) => &text[..text.len().min(limits::LABEL_BYTES)],
            Cell::Number(number) => return self.code_of_number(number as f32),
            Cell::Integer(integer) => return self.code(Cell::Text(integer.to_string().as_bytes())),
        };
        if self.latest.0 != text {
            let next = self.codes.len() as u32;
            self.latest.1 = self
                .codes
                .get(text)
                .copied()
                .unwrap_or_else(|| *self.codes.entry(text.into()).or_insert(next));
            text.clone_into(&mut self.latest.0);
        }
        self.latest.1
    }

    fn code_of_number(&mut self, number: f32) -> u32 {
        if number.is_nan() {
            Values::MISSING
        } else {
            self.code(Cell::Text(number.to_string().as_bytes()))
        }
    }
}

impl Extra {
    /// A column that is missing from the `rows` rows so far.
    pub(super) fn new(source: usize, rows: usize, is_text: bool) -> Self {
        let store = match is_text {
            true => Store::Texts(vec![Values::MISSING; rows], Dictionary::default()),
            false => Store::Numbers(vec![f32::NAN; rows]),
        };
        Self { source, store }
    }

    #[inline]
    pub(super) fn push(&mut self, cell: Cell, mark: DecimalMark) {
        match &mut self.store {
            Store::Numbers(numbers) => match cell.number(mark) {
                Some(number) => {
                    numbers.push(if (number as f32).is_finite() { number as f32 } else { f32::NAN })
                }
                None if cell.is_missing() => numbers.push(f32::NAN),
                None => self.become_text(cell),
            },
            Store::Texts(codes, dictionary) => {
                codes.push(dictionary.code(cell));
                if dictionary.codes.len() > limits::CATEGORIES {
                    self.store = Store::Dropped;
                }
            }
            Store::Dropped => {}
        }
    }

    #[cold]
    fn become_text(&mut self, cell: Cell) {
        let texts = Store::Texts(Vec::new(), Dictionary::default());
        if let Store::Numbers(numbers) = std::mem::replace(&mut self.store, texts) {
            for cell in numbers.into_iter().map(|number| Cell::Number(number.into())).chain([cell])
            {
                self.push(cell, DecimalMark::Unknown);
            }
        }
    }

    /// Adds a row with the value of an earlier one.
    pub(super) fn repeat(&mut self, row: usize) {
        match &mut self.store {
            Store::Numbers(numbers) => numbers.push(numbers[row]),
            Store::Texts(codes, _) => codes.push(codes[row]),
            Store::Dropped => {}
        }
    }

    /// The column with its rows in the given order, unless it was dropped.
    pub(super) fn finish(self, name: &Name, order: &Order) -> Option<Column> {
        let values = match self.store {
            Store::Numbers(numbers) => Values::Numbers(order.gather(&numbers, |number| number)),
            Store::Texts(codes, dictionary) => {
                let mut labels: Vec<_> =
                    dictionary.codes.iter().map(|(text, &code)| (printable(text), code)).collect();
                labels.sort_unstable();
                let mut ranks = vec![0; labels.len()];
                for ((_, code), rank) in labels.iter().zip(0..) {
                    ranks[*code as usize] = rank;
                }
                let rank = |code: u32| ranks.get(code as usize).copied().unwrap_or(Values::MISSING);
                let labels = labels.into_iter().map(|(label, _)| label).collect();
                Values::Categories { codes: order.gather(&codes, rank), labels }
            }
            Store::Dropped => return None,
        };
        Some(Column { name: name.text.clone(), unit: name.unit.clone(), values })
    }
}
