//! What to say about a name that a model or an animator does not have.

use std::fmt;

const MAX_SUGGESTIONS: usize = 5;

/// A clip, bone, part or parameter was asked for by a name that does not exist.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct UnknownName {
    owner: String,
    kind: &'static str,
    wanted: String,
    nearest: Vec<String>,
}

impl UnknownName {
    /// `owner` has no `kind` of thing called `wanted`, only those in `known`.
    #[doc(hidden)]
    pub fn new<'a>(
        owner: &str,
        kind: &'static str,
        wanted: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let lower = wanted.to_lowercase();
        let words =
            wanted.split_inclusive(|letter: char| !letter.is_alphabetic()).flat_map(camel_words);
        let words: Vec<String> = words.filter(|word| word.len() > 2).take(8).collect();
        let similarity = |name: &str| {
            // Comparing is quadratic in the names' lengths, and a file chooses them.
            let name: String = name.chars().take(128).flat_map(char::to_lowercase).collect();
            let tail = name.rsplit(['|', ':']).next().unwrap_or(&name);
            strsim::jaro_winkler(tail, &lower)
                + f64::from(u8::from(name.contains(&lower)))
                + 0.4 * words.iter().filter(|word| tail.contains(*word)).count() as f64
        };
        let mut ranked: Vec<(f64, &str)> = known
            .into_iter()
            .filter(|name| !name.is_empty())
            .map(|name| (similarity(name), name))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        ranked.dedup_by_key(|(_, name)| *name);
        let nearest =
            ranked.iter().take(MAX_SUGGESTIONS).map(|(_, name)| (*name).to_owned()).collect();
        Self { owner: owner.to_owned(), kind, wanted: wanted.to_owned(), nearest }
    }

    /// The name that was asked for.
    pub fn wanted(&self) -> &str {
        &self.wanted
    }

    /// The existing names most like it, best first.
    pub fn nearest(&self) -> &[String] {
        &self.nearest
    }
}

/// Splits a run of letters such as `RightHand` into lower-case words.
fn camel_words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for letter in text.chars().filter(|letter| letter.is_alphabetic()) {
        if letter.is_uppercase() {
            words.push(String::new());
        }
        words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
    }
    words
}

impl fmt::Display for UnknownName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { owner, kind, wanted, nearest } = self;
        write!(out, "{owner} has no {kind} named {wanted:?}; ")?;
        match nearest.split_first() {
            None => write!(out, "it has no named {kind} at all"),
            Some((first, rest)) => {
                write!(out, "the nearest are {first:?}")?;
                rest.iter().try_for_each(|name| write!(out, ", {name:?}"))
            }
        }
    }
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for UnknownName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
