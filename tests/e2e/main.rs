//! Tests that drive the `rilm` binary. They are one program, because linking is slow.

mod command_line;
mod cpu;
mod dialects;
mod docs;
mod editors;
mod filecheck;
mod files;
mod golden;
mod gpu;
mod lit;
mod lsp;
mod lsp_client;
mod math;
mod random_programs;
mod run;
mod run_limits;
mod runner;
mod saved_files;
mod sparse;
mod support;
mod test_files;
mod update;
mod upgrade;
