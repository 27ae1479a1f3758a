//! Traits that the verifier checks.

use serde::{Deserialize, Serialize};

use crate::records::{Record, intern};

#[derive(Debug, Serialize, Deserialize)]
pub enum TraitSpec {
    Unknown(&'static str),
}

/// `traits` are the op's, with lists flattened, base interfaces first and each only once.
pub fn import(_op: Record<'_>, traits: &[Record<'_>]) -> Vec<TraitSpec> {
    traits.iter().map(|record| TraitSpec::Unknown(intern(record.name()))).collect()
}

/// The function from one type to another in a `TypesMatchWith`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Transformer(&'static str);

impl Transformer {
    pub fn compile(cpp: &str) -> Self {
        Self(intern(cpp))
    }
}
