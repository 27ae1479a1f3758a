//! Who uses each value: one doubly linked list a value, threaded through the operand slots.

use crate::{Module, OpId, ValueId};

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    user: OpId,
    prev: u32,
    next: u32,
}

#[derive(Clone, Default)]
pub(crate) struct UseLists {
    heads: Vec<u32>,
    links: Vec<Link>,
}

impl UseLists {
    pub(crate) fn of(module: &Module) -> UseLists {
        let mut uses = UseLists::default();
        for (index, op) in module.ops.iter().enumerate().filter(|(_, op)| !op.erased) {
            op.operands.range().for_each(|slot| uses.link(slot, OpId::from_index(index), module.operand_pool[slot]));
        }
        uses
    }

    pub(crate) fn link(&mut self, slot: usize, user: OpId, value: ValueId) {
        if self.heads.len() <= value.index() {
            self.heads.resize(value.index() + 1, END);
        }
        let link = Link { user, prev: END, next: std::mem::replace(&mut self.heads[value.index()], slot as u32) };
        if self.links.len() <= slot {
            self.links.resize(slot + 1, link);
        }
        self.links[slot] = link;
        if let Some(next) = self.links.get_mut(link.next as usize) {
            next.prev = slot as u32;
        }
    }

    pub(crate) fn unlink(&mut self, slot: usize, value: ValueId) {
        let Link { prev, next, .. } = self.links[slot];
        match self.links.get_mut(prev as usize) {
            Some(prev) => prev.next = next,
            None => self.heads[value.index()] = next,
        }
        if let Some(next) = self.links.get_mut(next as usize) {
            next.prev = prev;
        }
    }

    /// The user and the slot of each use, the latest first.
    pub(crate) fn of_value(&self, value: ValueId) -> impl Iterator<Item = (OpId, usize)> + '_ {
        let mut slot = self.heads.get(value.index()).copied().unwrap_or(END) as usize;
        std::iter::from_fn(move || {
            let link = self.links.get(slot)?;
            Some((link.user, std::mem::replace(&mut slot, link.next as usize)))
        })
    }
}
