//! What MLIR's dialects define outside ODS.
