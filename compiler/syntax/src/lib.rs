//! MLIR text: parser, name linker and printer.
