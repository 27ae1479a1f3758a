# For https://pre-commit.com. Both hooks use the rilm on PATH.
- id: rilm-check
  name: rilm check
  description: Report the errors in MLIR files.
  entry: rilm check
  language: system
  files: \.mlir$
- id: rilm-fmt
  name: rilm fmt
  description: Format MLIR files, changing white space only.
  entry: rilm fmt
  language: system
  files: \.mlir$
