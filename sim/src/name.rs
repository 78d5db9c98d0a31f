//! Turns texts into `Copy` ids that are the same in every process. It hashes them with FNV-1a, and
//! interns them in an append-only hash trie.

use std::{cell::RefCell, collections::BTreeSet, fmt, sync::OnceLock};

use serde::{Deserialize, Serialize, Serializer};

use crate::unwind::finally;

/// A `Name` is a 64-bit hash of a text, which stands for it in components, cues and files.
///
/// Names sort by their hash, not by their text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(transparent)]
#[doc(alias = "StringId", alias = "Symbol", alias = "intern")]
pub struct Name(u64);

/// Holds one interned text in a trie on the hash's bits. Nodes are only ever added, so readers take
/// no lock.
struct TrieNode {
    name: Name,
    text: Box<str>,
    next: [OnceLock<Box<TrieNode>>; 4],
}

const ROOT_BITS: u32 = 10;

static TRIE_ROOTS: [OnceLock<Box<TrieNode>>; 1 << ROOT_BITS] =
    [const { OnceLock::new() }; 1 << ROOT_BITS];

thread_local! {
    static SERIALIZED: RefCell<Option<BTreeSet<Name>>> = const { RefCell::new(None) };
}

impl Name {
    /// Returns the name of a text, which is remembered for messages until the process ends.
    ///
    /// A text that is known already costs its hash and a few loads, with no lock or allocation.
    pub fn new(text: &str) -> Self {
        let name = Self::from_static(text);
        let node = || Box::new(TrieNode { name, text: text.into(), next: Default::default() });
        name.search(|cell| Some(cell.get_or_init(node)));
        name
    }

    /// Returns the same name as [`new`](Self::new) gives, for constants. The text is not
    /// remembered.
    pub const fn from_static(text: &str) -> Self {
        // This is the FNV-1a hash. Stored files depend on it.
        let (bytes, mut hash, mut at) = (text.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
        while at < bytes.len() {
            hash = (hash ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01b3);
            at += 1;
        }
        // FNV's low bits are weak, and hash tables index by them.
        hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(hash ^ (hash >> 32))
    }

    /// Returns the text, if this process has seen it.
    pub fn text(self) -> Option<&'static str> {
        self.search(|cell| cell.get().map(Box::as_ref))
    }

    /// Returns the name's hash.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Returns the name with this hash.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    fn search(
        self,
        open: impl Fn(&'static OnceLock<Box<TrieNode>>) -> Option<&'static TrieNode>,
    ) -> Option<&'static str> {
        let mut node = open(&TRIE_ROOTS[self.0 as usize % TRIE_ROOTS.len()])?;
        let mut path = self.0 >> ROOT_BITS;
        while node.name != self {
            node = open(&node.next[path as usize % 4])?;
            path >>= 2;
        }
        Some(&node.text)
    }
}

/// Runs `action`, and lists the names that it serialized on this thread.
pub(crate) fn serialized_during<R>(action: impl FnOnce() -> R) -> (R, BTreeSet<Name>) {
    finally(
        SERIALIZED.replace(Some(BTreeSet::new())),
        |_| (action(), SERIALIZED.take().unwrap_or_default()),
        |outer| SERIALIZED.set(outer.take()),
    )
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The list is gone while the thread ends, when nothing can be collecting.
        _ = SERIALIZED.try_with(|names| names.borrow_mut().as_mut().map(|set| set.insert(*self)));
        serializer.serialize_u64(self.0)
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

/// Prints the text with control characters escaped, since it may come from a file, or else the
/// hash.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text() {
            Some(text) if text.contains(char::is_control) => write!(f, "{}", text.escape_debug()),
            Some(text) => f.pad(text),
            None => write!(f, "{:#018x}", self.0),
        }
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Name({self})")
    }
}
