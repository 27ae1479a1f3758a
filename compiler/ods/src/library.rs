//! A set of dialects as bytes. Opening it costs nothing, and each definition is decoded when it is first asked for.

use serde::{Deserialize, Serialize};

use crate::shared::{Blobs, Pool, Shared, pool_index, take_pool, word};
use crate::spec::{DialectSpec, EnumSpec, OpSpec, ParamSpec};

/// Every definition is in one sorted directory, under a key that starts with its kind.
#[derive(Clone, Copy)]
enum Kind {
    Dialect,
    Op,
    OpClass,
    Type,
    Attr,
    ParamClass,
    Enum,
}

#[derive(Serialize, Deserialize)]
struct Layout<'a> {
    #[serde(borrow)]
    keys: Blobs<'a>,
    /// The position in the pool for each key, in four little-endian bytes.
    targets: &'a [u8],
    #[serde(borrow)]
    pool: Blobs<'a>,
}

#[derive(Clone, Copy)]
pub struct Library(&'static Contents);

struct Contents {
    keys: Blobs<'static>,
    targets: &'static [u8],
    pool: Pool,
}

impl Library {
    /// Opens what [`Definitions::encode`] wrote.
    pub fn new(bytes: &'static [u8]) -> Self {
        let Layout { keys, targets, pool } = postcard::from_bytes(bytes).expect("this version encoded the library");
        Self(Box::leak(Box::new(Contents { keys, targets, pool: Pool::new(pool) })))
    }

    pub fn dialect(&self, name: &str) -> Option<&'static DialectSpec> {
        self.find(Kind::Dialect, &[name])
    }

    pub fn dialects(&self) -> impl Iterator<Item = &'static DialectSpec> + use<> {
        self.values(Kind::Dialect, &[])
    }

    pub fn dialect_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names(Kind::Dialect, &[])
    }

    pub fn op(&self, full_name: &str) -> Option<&'static OpSpec> {
        self.find(Kind::Op, &[full_name])
    }

    /// The full names of a dialect's ops, sorted.
    pub fn op_names(&self, dialect: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.names(Kind::Op, &[dialect, "."])
    }

    /// The op with this qualified C++ class.
    pub fn op_by_class(&self, cpp_class: &str) -> Option<&'static OpSpec> {
        self.find(Kind::OpClass, &[cpp_class.trim_start_matches(':')])
    }

    pub fn type_spec(&self, dialect: &str, mnemonic: &str) -> Option<&'static ParamSpec> {
        self.find(Kind::Type, &[dialect, ".", mnemonic])
    }

    pub fn attr_spec(&self, dialect: &str, mnemonic: &str) -> Option<&'static ParamSpec> {
        self.find(Kind::Attr, &[dialect, ".", mnemonic])
    }

    /// A dialect's types that have a mnemonic.
    pub fn type_specs(&self, dialect: &str) -> impl Iterator<Item = &'static ParamSpec> + use<> {
        self.values(Kind::Type, &[dialect, "."])
    }

    /// A dialect's attributes that have a mnemonic.
    pub fn attr_specs(&self, dialect: &str) -> impl Iterator<Item = &'static ParamSpec> + use<> {
        self.values(Kind::Attr, &[dialect, "."])
    }

    /// The type or attribute with this qualified C++ class, with or without a mnemonic.
    pub fn by_class(&self, cpp_class: &str) -> Option<&'static ParamSpec> {
        self.find(Kind::ParamClass, &[cpp_class.trim_start_matches(':')])
    }

    /// An enum by its C++ class. Any leading namespaces may be left out, but `arith::RoundingMode` tells apart what
    /// `RoundingMode` does not.
    pub fn enumeration(&self, name: &str) -> Option<&'static EnumSpec> {
        let name = name.trim_start_matches(':');
        let short = name.rsplit(':').next()?;
        self.values::<EnumSpec>(Kind::Enum, &[short, " "]).find(|spec| spec.cpp_type.ends_with(name))
    }

    fn find<T: Deserialize<'static> + Send + Sync>(&self, kind: Kind, parts: &[&str]) -> Option<&'static T> {
        let key = key(kind, parts);
        let position = self.first_where(|other| other >= key.as_slice());
        (position < self.0.keys.len() && self.0.keys.get(position) == key).then(|| self.value(position))
    }

    fn values<T: Deserialize<'static> + Send + Sync + 'static>(
        &self,
        kind: Kind,
        prefix: &[&str],
    ) -> impl Iterator<Item = &'static T> + use<T> {
        let library = *self;
        self.positions(kind, prefix).map(move |position| library.value(position))
    }

    fn names(&self, kind: Kind, prefix: &[&str]) -> impl Iterator<Item = &'static str> + use<> {
        let keys = self.0.keys;
        self.positions(kind, prefix).filter_map(move |position| str::from_utf8(&keys.get(position)[1..]).ok())
    }

    fn value<T: Deserialize<'static> + Send + Sync>(&self, position: usize) -> &'static T {
        self.0.pool.get(word(self.0.targets, position))
    }

    fn positions(&self, kind: Kind, prefix: &[&str]) -> std::ops::Range<usize> {
        let prefix = key(kind, prefix);
        let prefix = prefix.as_slice();
        self.first_where(|key| key >= prefix)..self.first_where(|key| key > prefix && !key.starts_with(prefix))
    }

    /// The first key that passes a test which all later ones pass too.
    fn first_where(&self, test: impl Fn(&[u8]) -> bool) -> usize {
        let (mut low, mut high) = (0, self.0.keys.len());
        while low < high {
            let middle = low.midpoint(high);
            if test(self.0.keys.get(middle)) { high = middle } else { low = middle + 1 }
        }
        low
    }
}

fn key(kind: Kind, parts: &[&str]) -> Vec<u8> {
    let mut key = Vec::with_capacity(64);
    key.push(kind as u8);
    parts.iter().for_each(|part| key.extend_from_slice(part.as_bytes()));
    key
}

/// What the importer has read. Of two definitions with one name, the first counts.
#[derive(Default)]
pub struct Definitions {
    pub dialects: Vec<Shared<DialectSpec>>,
    pub ops: Vec<Shared<OpSpec>>,
    pub params: Vec<Shared<ParamSpec>>,
    pub enums: Vec<Shared<EnumSpec>>,
}

impl Definitions {
    pub fn encode(&self) -> Vec<u8> {
        let mut directory = std::collections::BTreeMap::new();
        let mut list = |kind, parts: &[&str], index: u32| {
            directory.entry(key(kind, parts)).or_insert(index);
        };
        for dialect in &self.dialects {
            list(Kind::Dialect, &[dialect.name], pool_index(dialect.get()));
        }
        for op in &self.ops {
            list(Kind::Op, &[op.name], pool_index(op.get()));
            list(Kind::OpClass, &[op.cpp_class], pool_index(op.get()));
        }
        for spec in &self.params {
            list(Kind::ParamClass, &[spec.cpp_class], pool_index(spec.get()));
            if !spec.mnemonic.is_empty() {
                let kind = if spec.is_type { Kind::Type } else { Kind::Attr };
                list(kind, &[spec.dialect, ".", spec.mnemonic], pool_index(spec.get()));
            }
        }
        for spec in &self.enums {
            list(Kind::Enum, &[spec.name, " ", spec.cpp_type], pool_index(spec.get()));
        }
        let (key_ends, keys) = concatenate(directory.keys());
        let (pool_ends, pool) = concatenate(take_pool().iter());
        let targets: Vec<u8> = directory.values().flat_map(|index| index.to_le_bytes()).collect();
        let layout = Layout {
            keys: Blobs { ends: &key_ends, bytes: &keys },
            targets: &targets,
            pool: Blobs { ends: &pool_ends, bytes: &pool },
        };
        postcard::to_stdvec(&layout).expect("bytes can be encoded")
    }
}

/// The two halves of a [`Blobs`].
fn concatenate<'a>(blobs: impl Iterator<Item = &'a Vec<u8>>) -> (Vec<u8>, Vec<u8>) {
    let (mut ends, mut bytes) = (Vec::new(), Vec::new());
    for blob in blobs {
        bytes.extend_from_slice(blob);
        ends.extend((bytes.len() as u32).to_le_bytes());
    }
    (ends, bytes)
}
