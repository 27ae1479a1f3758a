//! TableGen records as op, type and attribute specifications.
