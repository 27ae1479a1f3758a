//! Answers that many ops need about one other op, worked out once.

use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::reach::{self, Reach};
use crate::{Module, Op, OpId};

type Answer = (Arc<dyn Any + Send + Sync>, Reach);

#[derive(Default)]
pub(crate) struct Memos(RwLock<FxHashMap<(&'static str, OpId), Answer>>);

impl Clone for Memos {
    fn clone(&self) -> Memos {
        Memos::default()
    }
}

impl Module {
    /// Starts a pass that runs hooks, since the module may have changed after the last.
    pub fn forget_memos(&self) {
        self.memos.0.write().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl Op<'_> {
    /// What `work` answers about this op. Only for hooks: it is kept while the module is verified or printed once.
    pub fn memoized<T: Any + Send + Sync>(self, question: &'static str, work: impl FnOnce() -> T) -> Arc<T> {
        let (memos, key) = (&self.module.memos.0, (question, self.id));
        let known = memos.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let (answer, looked_at) = known.unwrap_or_else(|| {
            let (answer, looked_at) = reach::measure_apart(self, work);
            let mut memos = memos.write().unwrap_or_else(PoisonError::into_inner);
            memos.entry(key).or_insert((Arc::new(answer), looked_at)).clone()
        });
        reach::widen(looked_at.span, looked_at.met_broken_op);
        answer.downcast().expect("a question has one type of answer")
    }
}
