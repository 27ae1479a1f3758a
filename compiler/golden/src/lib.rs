//! Golden tests: FileCheck, expected diagnostics and RUN lines.
