//! `rilm build`, and the code that it makes.

mod command;
mod kernels;
mod libraries;

pub use kernels::random_kernels;
