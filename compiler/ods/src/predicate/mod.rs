//! Constraints' C++ conditions, read into a tree.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Predicate {
    Unknown(&'static str),
}

pub fn compile(condition: &str) -> Predicate {
    Predicate::Unknown(crate::records::intern(condition))
}
