//! MLIR's types, attributes and operations, and the verifier.
