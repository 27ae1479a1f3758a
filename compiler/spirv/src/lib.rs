//! The SPIR-V back end.
