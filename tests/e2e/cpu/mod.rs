//! `rilm build`, and the code that it makes.

mod command;
mod kernels;
mod libraries;

pub(crate) use kernels::random_kernels;
