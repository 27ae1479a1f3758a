//! Finds the leftmost match, and of those the longest.
//!
//! From each start, every way through the nodes is tried, longer pieces first, so the first way to reach the farthest
//! end also has POSIX's captures. No node is tried twice at one place, unless a back-reference makes the past matter.

use std::ops::Range;

use memchr::{memchr, memmem, memrchr};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{ByteSet, Node, Regex, UNBOUNDED};

type Captures = SmallVec<[Range<usize>; 4]>;

pub(crate) struct Found {
    pub range: Range<usize>,
    pub captures: Captures,
}

impl Regex {
    /// Searches `text`, with `holes` as the text of each hole.
    pub(crate) fn find(&self, text: &[u8], holes: &[&[u8]]) -> Option<Found> {
        if let [Node::Literal(literal)] = &self.nodes[..] {
            let start = find_literal(text, literal)?;
            return Some(Found { range: start..start + literal.len(), captures: Captures::new() });
        }
        // POSIX has no empty expression, which is what holes without text would make.
        if !holes.is_empty()
            && self.nodes.iter().all(|node| matches!(node, Node::Hole(index) if holes[*index].is_empty()))
        {
            return None;
        }
        let mut search = Search::new(self, text, holes);
        let Some((index, needle)) = search.best_needle() else {
            return (0..=text.len()).find_map(|start| search.longest_from(start));
        };

        let mut cursor = 0;
        loop {
            let hit = cursor + find_literal(text.get(cursor..)?, needle)?;
            let line_start = || memrchr(b'\n', &text[cursor..hit]).map_or(cursor, |at| cursor + at + 1);
            let first = if index == 0 { hit } else { line_start() };
            if let Some(found) = (first..=hit).find_map(|start| search.longest_from(start)) {
                return Some(found);
            }
            cursor = hit + 1;
        }
    }
}

/// Most matches lie a few lines ahead, where preparing a `memmem` searcher would cost more than the search.
fn find_literal(text: &[u8], needle: &[u8]) -> Option<usize> {
    const BLOCK: usize = 32;
    const NEAR: usize = 4096;
    let (&first, &last) = (needle.first()?, needle.last()?);
    let (heads, tails) = (
        text.as_chunks::<BLOCK>().0,
        text.get(needle.len() - 1..NEAR.min(text.len())).unwrap_or_default().as_chunks::<BLOCK>().0,
    );
    for (block, (heads, tails)) in heads.iter().zip(tails).enumerate() {
        // Without a branch, this becomes a few vector instructions.
        let is_candidate = |index: usize| (heads[index] == first) & (tails[index] == last);
        if (0..BLOCK).fold(false, |any, index| any | is_candidate(index))
            && let Some(index) =
                (0..BLOCK).find(|&index| is_candidate(index) && text[block * BLOCK + index..].starts_with(needle))
        {
            return Some(block * BLOCK + index);
        }
    }
    let searched = tails.len() * BLOCK;
    memmem::find(&text[searched..], needle).map(|at| searched + at)
}

/// The places from which `node` is still to be tried, last first.
struct Pending {
    node: usize,
    places: Range<usize>,
}

struct Search<'a> {
    regex: &'a Regex,
    text: &'a [u8],
    holes: &'a [&'a [u8]],
    captures: Captures,
    pending: SmallVec<[Pending; 8]>,
    /// The nodes whose outcome depends on a capture that is already open.
    path_dependent: Range<usize>,
    /// For each unbounded run, the latest stretch of text whose every end has been tried.
    tried_runs: SmallVec<[Option<Range<usize>>; 16]>,
    tried_places: FxHashSet<(usize, usize)>,
}

impl<'a> Search<'a> {
    fn new(regex: &'a Regex, text: &'a [u8], holes: &'a [&'a [u8]]) -> Self {
        let nodes = &regex.nodes;
        let is_referenced =
            |capture| nodes.iter().any(|node| matches!(node, Node::BackReference(to) if *to == capture));
        let path_dependent =
            nodes.iter().rposition(|node| matches!(node, Node::BackReference(_))).map_or(0..0, |last| {
                nodes
                    .iter()
                    .position(|node| matches!(node, Node::Open(capture) if is_referenced(*capture)))
                    .unwrap_or(0)..last
            });
        Self {
            regex,
            text,
            holes,
            captures: smallvec![0..0; regex.captures],
            pending: SmallVec::new(),
            path_dependent,
            tried_runs: smallvec![None; nodes.len()],
            tried_places: FxHashSet::default(),
        }
    }

    fn fixed_text(&self, node: &'a Node) -> Option<&'a [u8]> {
        match node {
            Node::Literal(literal) => Some(literal),
            Node::Hole(index) => Some(self.holes[*index]),
            _ => None,
        }
    }

    /// The longest fixed text that lies on the first line of every match, and its node.
    fn best_needle(&self) -> Option<(usize, &'a [u8])> {
        let mut best: Option<(usize, &[u8])> = None;
        for (index, node) in self.regex.nodes.iter().enumerate() {
            if let Some(text) = self.fixed_text(node).filter(|text| text.len() > best.map_or(0, |best| best.1.len())) {
                best = Some((index, text));
            }
            if self.may_cross_lines(node) {
                break;
            }
        }
        best
    }

    fn may_cross_lines(&self, node: &'a Node) -> bool {
        match node {
            Node::Run { set, .. } => set.contains(b'\n'),
            Node::Choice(branches) => branches.iter().flatten().any(|node| self.may_cross_lines(node)),
            Node::Repeat { body, .. } => body.iter().any(|node| self.may_cross_lines(node)),
            _ => self.fixed_text(node).is_some_and(|text| memchr(b'\n', text).is_some()),
        }
    }

    fn longest_from(&mut self, start: usize) -> Option<Found> {
        let mut best: Option<Found> = None;
        let (mut node, mut place) = (0, start);
        loop {
            if let Some(end) = self.advance(node, place)
                && best.as_ref().is_none_or(|best| end > best.range.end)
            {
                best = Some(Found { range: start..end, captures: self.captures.clone() });
            }
            match self.next_pending() {
                Some(next) => (node, place) = next,
                None => return best,
            }
        }
    }

    fn next_pending(&mut self) -> Option<(usize, usize)> {
        while let Some(Pending { node, places }) = self.pending.pop() {
            let next = self.regex.nodes[node..].iter().find(|node| !matches!(node, Node::Open(_) | Node::Close(_)));
            let place = match next.and_then(|next| self.fixed_text(next)?.first()) {
                Some(&byte) => {
                    memrchr(byte, &self.text[places.start..places.end.min(self.text.len())]).map(|at| places.start + at)
                }
                None => Some(places.end - 1),
            };
            if let Some(place) = place {
                self.defer(node, places.start..place);
                return Some((node, place));
            }
        }
        None
    }

    fn defer(&mut self, node: usize, places: Range<usize>) {
        if !places.is_empty() {
            self.pending.push(Pending { node, places });
        }
    }

    /// Goes on until the match ends, fails, or has a choice, which it leaves pending.
    fn advance(&mut self, first: usize, mut place: usize) -> Option<usize> {
        for (index, node) in self.regex.nodes.iter().enumerate().skip(first) {
            match node {
                Node::Open(capture) => self.captures[*capture].start = place,
                Node::Close(capture) => self.captures[*capture].end = place,
                Node::Run { set, min, max: UNBOUNDED } => {
                    let ends = self.untried_ends_of_run(index, set, *min, place);
                    self.defer(index + 1, ends);
                    return None;
                }
                Node::Run { min, max, .. } if min == max => place = self.step(node, place)?,
                Node::Run { .. } | Node::Choice(_) | Node::Repeat { .. } => {
                    for end in self.ends(std::slice::from_ref(node), vec![place]) {
                        if self.path_dependent.contains(&index) || self.tried_places.insert((index, end)) {
                            self.defer(index + 1, end..end + 1);
                        }
                    }
                    return None;
                }
                _ => place = self.step(node, place)?,
            }
        }
        Some(place)
    }

    fn untried_ends_of_run(&mut self, index: usize, set: &ByteSet, min: usize, place: usize) -> Range<usize> {
        let tried = self.tried_runs[index].clone().filter(|tried| place <= tried.end);
        let limit = match &tried {
            Some(tried) if tried.start <= place => return 0..0,
            Some(tried) => tried.start,
            None => self.text.len(),
        };
        let reached = place + set.span(&self.text[place..limit]);
        let (end, past_last_untried) = match tried {
            Some(tried) if reached == tried.start => (tried.end, (tried.start + min).min(tried.end + 1)),
            _ => (reached, reached + 1),
        };
        if !self.path_dependent.contains(&index) {
            self.tried_runs[index] = Some(place..end);
        }
        place + min..past_last_untried
    }

    /// Where a node that leaves no choice ends.
    fn step(&self, node: &'a Node, place: usize) -> Option<usize> {
        let (before, rest) = self.text.split_at(place);
        let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == b'\n' && self.regex.flags.by_line);
        let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let skip = |text: &[u8]| rest.starts_with(text).then_some(place + text.len());
        match node {
            Node::Run { set, min, .. } => (set.span(rest.get(..*min)?) == *min).then_some(place + min),
            Node::Start => is_edge(before.last()).then_some(place),
            Node::End => is_edge(rest.first()).then_some(place),
            Node::WordStart => (!is_word(before.last()) && is_word(rest.first())).then_some(place),
            Node::WordEnd => (is_word(before.last()) && !is_word(rest.first())).then_some(place),
            Node::BackReference(capture) => skip(&self.text[self.captures[*capture].clone()]),
            _ => skip(self.fixed_text(node)?),
        }
    }

    /// Every place, in order, where `nodes` can end when they start at one of `places`.
    fn ends(&self, nodes: &'a [Node], mut places: Vec<usize>) -> Vec<usize> {
        for node in nodes {
            if places.is_empty() {
                break;
            }
            places = match node {
                Node::Run { set, min, max } => self.ends_of_run(set, *min, *max, &places),
                Node::Choice(branches) => {
                    branches.iter().flat_map(|branch| self.ends(branch, places.clone())).collect()
                }
                Node::Repeat { body, min, max } => self.ends_of_repeat(body, *min, *max, places),
                _ => places.into_iter().filter_map(|place| self.step(node, place)).collect(),
            };
            places.sort_unstable();
            places.dedup();
        }
        places
    }

    fn ends_of_run(&self, set: &ByteSet, min: usize, max: usize, places: &[usize]) -> Vec<usize> {
        let mut ends = Vec::new();
        let mut reached = 0;
        for &place in places {
            reached = reached.max(place);
            reached += set.span(&self.text[reached..place.saturating_add(max).min(self.text.len())]);
            let first = ends.last().map_or(0, |last| last + 1).max(place + min);
            ends.extend(first..=reached);
        }
        ends
    }

    fn ends_of_repeat(&self, body: &'a [Node], min: usize, max: usize, mut places: Vec<usize>) -> Vec<usize> {
        for _ in 0..min {
            places = self.ends(body, places);
        }
        let mut ends: FxHashSet<usize> = places.iter().copied().collect();
        for _ in min..max {
            places = self.ends(body, places);
            places.retain(|&place| ends.insert(place));
            if places.is_empty() {
                break;
            }
        }
        ends.into_iter().collect()
    }
}
