//! The buffers that a block owns, and how long each is needed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rilm_ir::ValueId;
use rustc_hash::FxHashMap;

/// The block's ops are at the positions 1, 2 and so on; a use inside an op counts as the op's.
#[derive(Default)]
pub(super) struct Scope {
    position: usize,
    last_uses: FxHashMap<ValueId, usize>,
    /// The last position at which each owned buffer is needed.
    owned: FxHashMap<ValueId, usize>,
    /// The entries of `owned`, among stale ones.
    endings: BinaryHeap<Reverse<(usize, ValueId)>>,
}

impl Scope {
    /// `root` is the tensor's buffer, if it has one yet.
    pub(crate) fn record_use(&mut self, tensor: ValueId, position: usize, root: Option<ValueId>) {
        self.last_uses.insert(tensor, position);
        root.into_iter().for_each(|root| self.keep_for(root, tensor));
    }

    pub(crate) fn advance(&mut self) {
        self.position += 1;
    }

    /// The buffer dies after the current op unless it is kept for a tensor.
    pub(crate) fn own(&mut self, root: ValueId) {
        self.owned.insert(root, self.position);
        self.endings.push(Reverse((self.position, root)));
    }

    pub(crate) fn disown(&mut self, root: ValueId) {
        self.owned.remove(&root);
    }

    pub(crate) fn keep_for(&mut self, root: ValueId, tensor: ValueId) {
        if let (Some(end), Some(&last_use)) = (self.owned.get_mut(&root), self.last_uses.get(&tensor))
            && last_use > *end
        {
            *end = last_use;
            self.endings.push(Reverse((last_use, root)));
        }
    }

    pub(crate) fn dies_within(&self, root: ValueId, ops_ahead: usize) -> bool {
        self.owned.get(&root).is_some_and(|&end| end <= self.position + ops_ahead)
    }

    /// Gives up a buffer that no op after the current one needs.
    pub(crate) fn pop_dead(&mut self) -> Option<ValueId> {
        while let Some(&Reverse((end, root))) = self.endings.peek().filter(|ending| ending.0.0 <= self.position) {
            self.endings.pop();
            if self.owned.get(&root) == Some(&end) {
                self.disown(root);
                return Some(root);
            }
        }
        None
    }
}
