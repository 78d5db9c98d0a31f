//! Times the variants of each case in interleaved rounds of random order, so that noise hits all
//! alike.

use std::time::{Duration, Instant};

use crate::workload::{CASES, COUNT};

const ROUNDS: usize = 21;

/// Holds one timing, and a checksum of the work's result, which all libraries must agree on.
pub struct Sample {
    pub time: Duration,
    pub checksum: u64,
}

/// Describes one way for a library to do a case. `sample` builds its own world, outside the timing.
pub struct Variant {
    pub library: &'static str,
    pub case: &'static str,
    pub description: &'static str,
    pub sample: fn() -> Sample,
}

/// Lists a library's variants as `case, description => sample;`.
macro_rules! variants {
    ($library:expr; $($case:literal, $description:literal => $sample:expr;)*) => {
        vec![$($crate::runner::Variant { library: $library, case: $case, description: $description, sample: $sample }),*]
    };
}
pub(crate) use variants;

pub fn time_once(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Returns the median of several runs of work that can be repeated, after one run that warms it up.
pub fn time_repeated(runs: usize, mut work: impl FnMut()) -> Duration {
    work();
    median((0..runs).map(|_| time_once(&mut work)).collect())
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// Prints each library's median nanoseconds per entity, by its fastest variant.
pub fn run(variants: &[Variant], filter: &str) {
    // Once it has freed a block this large, glibc keeps freed memory. Otherwise it is luck which
    // samples pay for fresh pages, and those cost more than spawning does.
    drop(std::hint::black_box(vec![0_u8; 30 << 20]));
    for case in CASES.into_iter().filter(|case| case.contains(filter)) {
        let variants: Vec<&Variant> =
            variants.iter().filter(|variant| variant.case == case).collect();
        let mut times = vec![Vec::new(); variants.len()];
        let mut expected = None;
        for round in 0..ROUNDS {
            // The order changes, since each variant inherits the heap and the caches of the one
            // before.
            for at in crate::workload::shuffled((0..variants.len()).collect(), round as u64) {
                let (Variant { library, description, .. }, sample) =
                    (variants[at], (variants[at].sample)());
                let expected = *expected.get_or_insert(sample.checksum);
                assert_eq!(
                    sample.checksum, expected,
                    "{library} ({description}) did other work in {case}"
                );
                times[at].push(sample.time);
            }
        }
        let mut best: Vec<(&str, f64)> = Vec::new();
        for (variant, times) in variants.iter().zip(times) {
            let ns = median(times).as_nanos() as f64 / COUNT as f64;
            eprintln!("{case:18} {:9} {ns:8.3} ns  {}", variant.library, variant.description);
            match best.iter_mut().find(|(library, _)| *library == variant.library) {
                Some((_, fastest)) => *fastest = fastest.min(ns),
                None => best.push((variant.library, ns)),
            }
        }
        let fields: Vec<String> =
            best.iter().map(|(name, ns)| format!("\"{name}\":{ns:.3}")).collect();
        println!("{{\"case\":\"{case}\",\"ns\":{{{}}}}}", fields.join(","));
    }
}
