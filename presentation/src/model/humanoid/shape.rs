//! Finds a humanoid's limbs from the shape of its skeleton alone. It looks for two mirrored pairs
//! of chains, of which one hangs along the line that joins the pairs.

use glam::{Affine3A, Vec3};

use super::role::{RoleBones, SIDES};
use crate::model::skeleton::{Skeleton, cosine, position_of};

/// Only this many of the longest chains under a bone, and of the longest pairs, are tried.
const MOST_CANDIDATES: usize = 24;
/// No limb has more bones than this from its root to a fingertip.
const LONGEST_CHAIN: usize = 24;
/// A chain that bends by less than this many radians is straight. Riggers bend elbows and knees a
/// little, to show which way they fold, and put twist bones on the line between two joints.
const STRAIGHT: f32 = 0.004;

pub(super) struct Shape<'a> {
    skeleton: &'a Skeleton<'a>,
    pose: &'a [Affine3A],
    /// The length of the longest chain of body bones that starts at each bone.
    reach: Vec<f32>,
}

/// Two chains that start at one bone and have about the same length.
struct Pair {
    chains: [Vec<usize>; 2],
    reach: f32,
    /// The middle of the chains' first bones, and of their last.
    root: Vec3,
    tip: Vec3,
    /// This points from the second chain to the first.
    across: Vec3,
}

impl<'a> Shape<'a> {
    pub fn new(skeleton: &'a Skeleton<'a>, pose: &'a [Affine3A]) -> Self {
        let mut shape = Self { skeleton, pose, reach: vec![0.0; pose.len()] };
        for bone in skeleton.bones().rev() {
            let reaches = skeleton.body_children(bone).map(|child| shape.reach_by(bone, child));
            shape.reach[bone] = reaches.fold(0.0, f32::max);
        }
        shape
    }

    pub fn at(&self, bone: usize) -> Vec3 {
        position_of(&self.pose[bone])
    }

    fn reach_by(&self, bone: usize, child: usize) -> f32 {
        self.at(bone).distance(self.at(child)) + self.reach[child]
    }

    /// Returns the longest chain of body bones that starts at `top`.
    pub fn chain(&self, top: usize) -> Vec<usize> {
        let next = |&bone: &usize| {
            let longer =
                |a: &usize, b: &usize| self.reach_by(bone, *a).total_cmp(&self.reach_by(bone, *b));
            self.skeleton.body_children(bone).max_by(longer)
        };
        std::iter::successors(Some(top), next).take(LONGEST_CHAIN).collect()
    }

    /// Finds the arms and legs. Which side is the left is not decided here.
    pub fn limbs(&self) -> Option<RoleBones> {
        let pairs = self.pairs();
        let bodies = pairs.iter().flat_map(|legs| pairs.iter().map(move |arms| (legs, arms)));
        // Wings and capes can be longer than arms, but they have no fingers.
        let score = |(legs, arms): &(&Pair, &Pair)| {
            let fingered = arms.chains[0].iter().skip(2).any(|&bone| self.has_fingers(bone));
            legs.reach + arms.reach * if fingered { 3.0 } else { 1.0 }
        };
        let (legs, arms) = bodies
            .filter(|(legs, arms)| self.is_body(legs, arms))
            .max_by(|a, b| score(a).total_cmp(&score(b)))?;
        let crossed = usize::from(legs.across.dot(arms.across) < 0.0);
        let mut bones = RoleBones::default();
        for (index, side) in SIDES.into_iter().enumerate() {
            let leg = self.leg(&legs.chains[index], legs, arms.root - legs.root);
            let arm = self.arm(&arms.chains[index ^ crossed], arms);
            let roles = side.limbs().into_iter().flatten();
            roles.zip(arm.into_iter().chain(leg)).for_each(|(role, bone)| bones.offer(role, bone));
        }
        Some(bones)
    }

    fn pairs(&self) -> Vec<Pair> {
        let mut found = Vec::new();
        for bone in self.skeleton.bones() {
            let mut tops: Vec<usize> =
                self.skeleton.body_children(bone).filter(|&top| self.reach[top] > 0.0).collect();
            tops.sort_by(|&a, &b| self.reach[b].total_cmp(&self.reach[a]));
            tops.truncate(MOST_CANDIDATES);
            for (index, &first) in tops.iter().enumerate() {
                let alike = |&&second: &&usize| self.reach[second] > 0.8 * self.reach[first];
                found.extend(tops[index + 1..].iter().filter(alike).map(|&second| [first, second]));
            }
        }
        found.sort_by(|a, b| self.reach[b[1]].total_cmp(&self.reach[a[1]]));
        found.truncate(MOST_CANDIDATES * MOST_CANDIDATES);
        found.into_iter().filter_map(|tops| self.pair(tops)).take(4 * MOST_CANDIDATES).collect()
    }

    fn pair(&self, tops: [usize; 2]) -> Option<Pair> {
        let chains = tops.map(|top| self.chain(top));
        let reach = self.reach[tops[1]];
        let steps = || chains[0].iter().zip(&chains[1]).map(|(&a, &b)| (self.at(a), self.at(b)));
        // Mirrored chains agree in the length of each of their first bones.
        let lengths = steps().zip(steps().skip(1)).take(2);
        let mirrored = lengths
            .map(|(from, to)| from.0.distance(to.0) - from.1.distance(to.1))
            .all(|difference| difference.abs() < 0.08 * reach);
        let middle = |pick: fn(&[usize]) -> usize| {
            self.at(pick(&chains[0])).midpoint(self.at(pick(&chains[1])))
        };
        let (root, tip) = (middle(|chain| chain[0]), middle(|chain| chain[chain.len() - 1]));
        let across = steps().take(2).map(|(a, b)| a - b).sum::<Vec3>().try_normalize()?;
        mirrored.then_some(Pair { chains, reach, root, tip, across })
    }

    fn is_body(&self, legs: &Pair, arms: &Pair) -> bool {
        let up = arms.root - legs.root;
        let nested = |a: &Pair, b: &Pair| {
            a.chains.iter().any(|chain| self.skeleton.contains(chain[0], b.chains[0][0]))
        };
        !nested(legs, arms)
            && !nested(arms, legs)
            && cosine(legs.root - legs.tip, up) > 0.7
            // The middle of outstretched hands is near that of the shoulders, in any direction.
            && legs.root.distance(legs.tip) > 0.3 * legs.reach
            && legs.across.dot(arms.across).abs() > 0.7
            && cosine(legs.across, up).abs() < 0.35
            && (0.15..6.0).contains(&(up.length() / legs.reach))
            && arms.reach > 0.25 * up.length()
    }

    fn has_fingers(&self, bone: usize) -> bool {
        self.branches(bone) >= 2
    }

    /// Counts the chains of two or more bones that hang from a bone.
    fn branches(&self, bone: usize) -> usize {
        self.skeleton.body_children(bone).filter(|&child| self.reach[child] > 0.0).count()
    }

    fn length(&self, chain: &[usize]) -> f32 {
        chain.windows(2).map(|step| self.at(step[0]).distance(self.at(step[1]))).sum()
    }

    /// Returns how far a bone is from the body's plane of symmetry.
    fn offset(&self, bone: usize, pair: &Pair) -> f32 {
        (self.at(bone) - pair.root).dot(pair.across).abs()
    }

    fn arm(&self, mut chain: &[usize], arms: &Pair) -> [Option<usize>; 3] {
        // The nodes that hold a weapon are no part of a skinned arm.
        if let Some(last) = chain.iter().rposition(|&bone| self.skeleton.deforms[bone]) {
            chain = &chain[..chain.len().min(4).max(last + 1)];
        }
        // A collar bone starts near the spine, or is much shorter than the bone after it.
        let (central, whole) = (self.offset(chain[0], arms) / arms.reach, chain.len());
        if chain.len() > 3 && central < 0.16 || chain.len() > 2 && central < 0.05 {
            chain = &chain[1..];
        }
        let most = |chain: &[usize]| if chain.len() == whole { 0.5 } else { 0.3 };
        while chain.len() > 3 && self.length(&chain[..2]) < most(chain) * self.length(&chain[1..3])
        {
            chain = &chain[1..];
        }
        // Fingers that fan out from the forearm itself leave no bone for the hand.
        if chain.len() > 2 && self.branches(chain[1]) > 3 {
            return [Some(chain[0]), Some(chain[1]), None];
        }
        let hand = (2..chain.len()).find(|&index| {
            self.has_fingers(chain[index]) && self.reach[chain[index]] < 0.4 * arms.reach
        });
        self.joints(&chain[..hand.map_or(chain.len(), |hand| hand + 1)], hand.is_some())
    }

    /// Says whether a chain goes straight on through one of its bones.
    fn is_straight(&self, chain: &[usize], index: usize) -> bool {
        let Some(&[before, at, after]) = chain.get(index - 1..index + 2) else { return false };
        let [first, second] = [[before, at], [at, after]]
            .map(|[from, to]| (self.at(to) - self.at(from)).normalize_or_zero());
        first.distance(second) < STRAIGHT
    }

    fn leg(&self, mut chain: &[usize], legs: &Pair, up: Vec3) -> [Option<usize>; 3] {
        let step =
            |chain: &[usize], index: usize| self.at(chain[index + 1]) - self.at(chain[index]);
        // Some rigs reach the hip joint by a bone that leads sideways from the pelvis.
        let sideways =
            cosine(step(chain, 0), -up) < 0.5 && self.length(&chain[..2]) < 0.3 * legs.reach;
        let central = self.offset(chain[0], legs) < 0.02 * legs.reach;
        if chain.len() > 3 && (sideways || central) && !self.is_straight(chain, 1) {
            chain = &chain[1..];
        }
        // A knee can be bent as sharply as an ankle, but it ends the first straight run.
        let knee = (1..chain.len()).find(|&index| !self.is_straight(chain, index));
        let ankle = (2..chain.len() - 1).find(|&index| {
            let most_beyond = if Some(index) == knee { 0.5 } else { 0.8 };
            cosine(step(chain, index - 1), step(chain, index)) < 0.82
                && self.length(&chain[index..]) < most_beyond * self.length(&chain[..=index])
        });
        if let Some(ankle) = ankle {
            return self.joints(&chain[..=ankle], true);
        }
        match self.detached_foot(chain, legs, up) {
            Some(foot) => self.joints(&[chain, &[foot]].concat(), true),
            None => self.joints(chain, false),
        }
    }

    /// Picks the middle and end joints that cut a limb into two bones of about one length, and
    /// leave little over. Twist bones lie between them. If the chain `is_whole`, it is known to stop
    /// at the hand or the foot.
    fn joints(&self, chain: &[usize], is_whole: bool) -> [Option<usize>; 3] {
        let span = |from: usize, to: usize| self.length(&chain[from..=to]);
        let cost = |&(middle, end): &(usize, usize)| {
            let left_over = span(end, chain.len() - 1) / span(0, end);
            let straight = [middle, end].into_iter().filter(|&it| self.is_straight(chain, it));
            (span(middle, end) / (0.92 * span(0, middle))).ln().abs()
                + 2.0 * (left_over - if is_whole { 0.0 } else { 0.5 }).max(0.0)
                + 0.4 * straight.count() as f32
        };
        let cuts = (2..chain.len()).flat_map(|end| (1..end).map(move |middle| (middle, end)));
        let best =
            cuts.filter(|cut| cost(cut).is_finite()).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let Some((middle, mut end)) = best else {
            return [Some(chain[0]), chain.get(1).copied(), None];
        };
        // A hand can have a short bone before it, which is then the wrist.
        let is_twist = |index: usize| self.is_straight(chain, index);
        while end > middle + 1 && span(end - 1, end) < 0.15 * span(0, end) && !is_twist(end - 1) {
            end -= 1;
        }
        [chain[0], chain[middle], chain[end]].map(Some)
    }

    /// Finds a foot that is parented to a control. It lies beyond the end of the leg's chain, by at
    /// least as much as a twist bone leaves of the lower leg.
    fn detached_foot(&self, leg: &[usize], legs: &Pair, up: Vec3) -> Option<usize> {
        let (skeleton, length) = (self.skeleton, self.length(leg));
        let end = self.at(leg[leg.len() - 1]);
        let ankle = end - length * up.normalize_or_zero();
        let skinned = |bone: usize| {
            let holds_mesh = skeleton.children[bone].iter().any(|&it| skeleton.is_rigid_mesh(it));
            !skeleton.has_body || skeleton.deforms[bone] || holds_mesh
        };
        let distance = |bone: usize| self.at(bone).distance(ankle);
        let most = if leg.len() > 2 { 0.8 } else { 0.9 } * length;
        let holds_leg = |bone: usize| skeleton.contains(bone, leg[0]);
        let below = skeleton
            .bones()
            .filter(|&bone| skeleton.is_body_bone(bone) && skinned(bone))
            .filter(|&bone| !skeleton.contains(leg[0], bone) && !holds_leg(bone))
            .filter(|&bone| self.offset(bone, legs) > 0.3 * self.offset(leg[0], legs))
            .filter(|&bone| distance(bone) < most);
        below.min_by(|&a, &b| self.at(a).distance(end).total_cmp(&self.at(b).distance(end)))
    }
}
