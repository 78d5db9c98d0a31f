//! Orders rows by agent with a counting sort, and then each agent's rows by time.

use std::ops::Range;

use super::rows::Rows;

pub(super) struct Order {
    /// The rows, by agent and then by time.
    pub(super) rows: Vec<u32>,
    /// Each agent as [`Rows`] numbers it, with its part of `rows`. They are sorted by id.
    pub(super) agents: Vec<(usize, Range<u32>)>,
    /// How many rows were left out because an earlier one has the same agent and time.
    pub(super) repeats: usize,
}

impl Order {
    pub(super) fn of(rows: &Rows) -> Self {
        let ids = &rows.ids.agents;
        let mut by_id = Vec::from_iter(0..ids.len());
        by_id.sort_unstable_by_key(|&agent| &ids[agent]);
        let mut cursors = vec![0u32; ids.len()];
        // An agent's latest time is infinite once a row of it has repeated a time or gone back.
        let mut latest = vec![f64::NEG_INFINITY; ids.len()];
        for (&agent, &clock) in rows.agents.iter().zip(&rows.clocks) {
            cursors[agent as usize] += 1;
            let latest = &mut latest[agent as usize];
            *latest = if clock > *latest { clock } else { f64::INFINITY };
        }
        by_id.iter().fold(0, |start, &agent| start + std::mem::replace(&mut cursors[agent], start));
        let mut order = vec![0; rows.agents.len()];
        for (&agent, row) in rows.agents.iter().zip(0..) {
            order[cursors[agent as usize] as usize] = row;
            cursors[agent as usize] += 1;
        }

        let (mut agents, mut timed) = (Vec::with_capacity(ids.len()), Vec::new());
        let (mut start, mut kept) = (0, 0);
        for agent in by_id {
            let end = cursors[agent] as usize;
            let count = if latest[agent] < f64::INFINITY {
                order.copy_within(start..end, kept);
                end - start
            } else {
                timed.clear();
                timed.extend(order[start..end].iter().map(|&row| (rows.clocks[row as usize], row)));
                timed.sort_by(|a, b| a.0.total_cmp(&b.0));
                timed.dedup_by_key(|&mut (clock, _)| clock);
                order[kept..].iter_mut().zip(&timed).for_each(|(slot, &(_, row))| *slot = row);
                timed.len()
            };
            agents.push((agent, kept as u32..(kept + count) as u32));
            (start, kept) = (end, kept + count);
        }
        order.truncate(kept);
        Self { repeats: rows.agents.len() - kept, rows: order, agents }
    }

    /// The values in this order, each converted.
    ///
    /// In a file that is sorted by time this is a transposition, so it goes tile by tile to stay in
    /// the cache.
    pub(super) fn gather<T: Copy, U: Clone + Default>(
        &self,
        values: &[T],
        convert: impl Fn(T) -> U,
    ) -> Vec<U> {
        const TILE: usize = 32;
        let mut gathered = vec![U::default(); self.rows.len()];
        for agents in self.agents.chunks(TILE) {
            let longest = agents.iter().map(|(_, samples)| samples.len()).max().unwrap_or(0);
            for offset in (0..longest).step_by(TILE) {
                for (_, samples) in agents {
                    let start = samples.start as usize + offset;
                    for sample in start..(samples.end as usize).min(start + TILE) {
                        gathered[sample] = convert(values[self.rows[sample] as usize]);
                    }
                }
            }
        }
        gathered
    }
}
