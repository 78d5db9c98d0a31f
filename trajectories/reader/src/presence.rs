//! Finds the agents that are present at a time. This is an augmented interval tree, stored as an array
//! that is sorted by first time, in which the middle of each range is the root of that range.

use crate::agent::Agent;

#[derive(Clone, Debug)]
struct Interval {
    first: f64,
    last: f64,
    /// The latest time in the subtree of which this is the root.
    latest: f64,
    agent: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Presence(Vec<Interval>);

impl Presence {
    pub(crate) fn new(agents: &[Agent]) -> Self {
        let mut intervals: Vec<_> = (agents.iter().zip(0..))
            .map(|(&Agent { span: (first, last), .. }, agent)| Interval {
                first,
                last,
                latest: last,
                agent,
            })
            .collect();
        intervals.sort_by(|a, b| a.first.total_cmp(&b.first));
        augment(&mut intervals);
        Self(intervals)
    }

    pub(crate) fn overlapping(&self, start: f64, end: f64, found: &mut Vec<usize>) {
        search(&self.0, start, end, found);
    }
}

fn augment(tree: &mut [Interval]) -> f64 {
    let (left, rest) = tree.split_at_mut(tree.len() / 2);
    let Some((root, right)) = rest.split_first_mut() else { return f64::NEG_INFINITY };
    root.latest = root.last.max(augment(left)).max(augment(right));
    root.latest
}

fn search(tree: &[Interval], start: f64, end: f64, found: &mut Vec<usize>) {
    let middle = tree.len() / 2;
    let Some(root) = tree.get(middle).filter(|root| root.latest >= start) else { return };
    search(&tree[..middle], start, end, found);
    if root.first <= end {
        if root.last >= start {
            found.push(root.agent as usize);
        }
        search(&tree[middle + 1..], start, end, found);
    }
}
