//! The language server. No other crate knows the protocol.
//!
//! One thread reads messages. It applies each edit and, unless more input waits, publishes diagnostics itself, so a
//! keystroke crosses no thread. Requests run elsewhere, on a snapshot that the next edit cancels.

mod background;
mod capabilities;
mod cursor;
mod document;
mod features;
mod markdown;
mod projects;
mod server;
mod transport;
mod workspace;

pub use features::op_page::op_page;
pub use transport::serve;
