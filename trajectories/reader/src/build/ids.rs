//! Numbers agents in the order that their ids are first seen, which is known as interning.

use std::collections::HashMap;

use crate::agent::AgentId;
use crate::cell::{Cell, DecimalMark, printable};
use crate::error::Error;
use crate::limits;

/// Whole ids below this are looked up in an array, which is faster than hashing.
const DENSE_IDS: usize = 1 << 21;
const UNSEEN: u32 = u32::MAX;

/// The ids seen so far. SUMO's vehicles have ids apart from its persons', so there are two of each table.
#[derive(Default)]
pub(super) struct Ids {
    /// Each agent's id, and whether it is one of SUMO's vehicles.
    pub(super) agents: Vec<(AgentId, bool)>,
    dense: [Vec<u32>; 2],
    sparse: [HashMap<i64, u32>; 2],
    texts: [HashMap<Box<[u8]>, u32>; 2],
}

impl Ids {
    /// The agent with this id. With a `mark`, `1.0` is the id 1. Without, it is a text, as in SUMO's flows.
    #[inline(always)]
    pub(super) fn agent(
        &mut self,
        id: Cell,
        is_vehicle: bool,
        mark: Option<DecimalMark>,
    ) -> Result<u32, Error> {
        let number = match id {
            Cell::Integer(integer) => integer,
            Cell::Number(number) => match whole(number) {
                Some(integer) => integer,
                None => return self.named(number.to_string().as_bytes(), is_vehicle),
            },
            Cell::Text(text) => match integer(text).or_else(|| spelled_as_float(text, mark?)) {
                Some(integer) => integer,
                None => return self.named(text, is_vehicle),
            },
        };
        let table = usize::from(is_vehicle);
        let slot = match usize::try_from(number) {
            Ok(index) if index < DENSE_IDS => {
                if index >= self.dense[table].len() {
                    self.dense[table].resize(index + 1, UNSEEN);
                }
                &mut self.dense[table][index]
            }
            _ => self.sparse[table].entry(number).or_insert(UNSEEN),
        };
        if *slot == UNSEEN {
            *slot = add(&mut self.agents, AgentId::Number(number), is_vehicle)?;
        }
        Ok(*slot)
    }

    fn named(&mut self, text: &[u8], is_vehicle: bool) -> Result<u32, Error> {
        let texts = &mut self.texts[usize::from(is_vehicle)];
        if let Some(&agent) = texts.get(text) {
            return Ok(agent);
        }
        if text.len() > limits::LABEL_BYTES {
            return Err(Error::past_limit(limits::LABEL_BYTES, "bytes in an id"));
        }
        let agent = add(&mut self.agents, AgentId::Text(printable(text).into()), is_vehicle)?;
        texts.insert(text.into(), agent);
        Ok(agent)
    }
}

fn add(agents: &mut Vec<(AgentId, bool)>, id: AgentId, is_vehicle: bool) -> Result<u32, Error> {
    if agents.len() == limits::AGENTS {
        return Err(Error::past_limit(limits::AGENTS, "agents"));
    }
    agents.push((id, is_vehicle));
    Ok(agents.len() as u32 - 1)
}

/// A whole number in its plainest spelling, so that `007` stays a text.
fn integer(text: &[u8]) -> Option<i64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    if let [] | [b'0', _, ..] = digits {
        return None;
    }
    digits.iter().try_fold(0i64, |sum, digit| {
        digit.is_ascii_digit().then_some(())?;
        sum.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0'))
    })
}

/// A whole number written as `1.0`, `1,0` or `1.000e+00`.
fn spelled_as_float(text: &[u8], mark: DecimalMark) -> Option<i64> {
    text.iter()
        .any(|byte| b".,".contains(byte))
        .then(|| whole(Cell::Text(text).number(mark)?))
        .flatten()
}

fn whole(number: f64) -> Option<i64> {
    (number.abs() < 2f64.powi(53) && number as i64 as f64 == number).then_some(number as i64)
}
