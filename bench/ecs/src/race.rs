//! Runs contenders in turns, so that noise hits all alike.

use std::time::{Duration, Instant};

use crate::workload::{CASES, COUNT};

const ROUNDS: usize = 21;

/// One timing, and a digest of the work's result, which all contenders must agree on.
pub struct Sample {
    pub time: Duration,
    pub check: u64,
}

/// One way for a contender to do a case. `sample` builds its own world, outside the timing.
pub struct Way {
    pub contender: &'static str,
    pub case: &'static str,
    pub how: &'static str,
    pub sample: fn() -> Sample,
}

pub fn once(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The median of several runs of work that can be repeated, after one run that warms it up.
pub fn repeated(runs: usize, mut work: impl FnMut()) -> Duration {
    work();
    median((0..runs).map(|_| once(&mut work)).collect())
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// Prints each contender's median nanoseconds per entity, by its fastest way.
pub fn run(ways: &[Way], filter: &str) {
    // Once it has freed a block this large, glibc keeps freed memory. Otherwise it is luck which
    // samples pay for fresh pages, and those cost more than spawning does.
    drop(std::hint::black_box(vec![0_u8; 30 << 20]));
    for case in CASES.into_iter().filter(|case| case.contains(filter)) {
        let ways: Vec<&Way> = ways.iter().filter(|way| way.case == case).collect();
        let mut times = vec![Vec::new(); ways.len()];
        let mut expected = None;
        for round in 0..ROUNDS {
            // The order changes, since each way inherits the heap and the caches of the one before.
            for at in crate::workload::shuffled((0..ways.len()).collect(), round as u64) {
                let (Way { contender, how, .. }, sample) = (ways[at], (ways[at].sample)());
                let expected = *expected.get_or_insert(sample.check);
                assert_eq!(sample.check, expected, "{contender} ({how}) did other work in {case}");
                times[at].push(sample.time);
            }
        }
        let mut best: Vec<(&str, f64)> = Vec::new();
        for (way, times) in ways.iter().zip(times) {
            let ns = median(times).as_nanos() as f64 / COUNT as f64;
            eprintln!("{case:18} {:9} {ns:8.3} ns  {}", way.contender, way.how);
            match best.iter_mut().find(|(contender, _)| *contender == way.contender) {
                Some((_, fastest)) => *fastest = fastest.min(ns),
                None => best.push((way.contender, ns)),
            }
        }
        let fields: Vec<String> =
            best.iter().map(|(name, ns)| format!("\"{name}\":{ns:.3}")).collect();
        println!("{{\"case\":\"{case}\",\"ns\":{{{}}}}}", fields.join(","));
    }
}
