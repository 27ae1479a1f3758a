//! Imports the dialects that MLIR installs, and those in `td/`, into `$OUT_DIR/builtin.ods`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::{env, fs, thread};

use rilm_ods::import::{Dump, Importer, LLVM_MAJOR, TableGen};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// One TableGen run a line, relative to `mlir/Dialect`. A dialect comes after those whose types it names.
const INSTALLED: &str = include_str!("td/installed.txt");
const OWN: [&str; 4] = ["td/LinalgExt.td", "td/Util.td", "td/Check.td", "td/TransformTesting.td"];

fn main() {
    println!("cargo::rerun-if-changed=td");
    if let Err(error) = import() {
        println!("cargo::error={error}");
    }
}

fn import() -> Result<()> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let prefix = llvm_prefix()?;
    println!("cargo::rustc-env=RILM_BUILT_WITH_LLVM={}", prefix.display());
    let include_dir = prefix.join("include");
    let dialect_dir = include_dir.join("mlir/Dialect");
    let op_base = include_dir.join("mlir/IR/OpBase.td");
    println!("cargo::rerun-if-changed={}", op_base.display());
    let installed_at = fs::metadata(&op_base)
        .map_err(|_| format!("{} is missing: install libmlir-{LLVM_MAJOR}-dev", op_base.display()))?
        .modified()?;
    // Only ArmSME includes a file by a path that does not start with `mlir/`.
    let include_dirs = vec![include_dir, dialect_dir.join("ArmSME/IR")];
    let tblgen = TableGen { program: prefix.join("bin/llvm-tblgen"), include_dirs };

    let installed = |line: &str| {
        let includes: String = line.split(' ').map(|file| format!("include \"mlir/Dialect/{file}\"\n")).collect();
        cached_dump(&tblgen, &out_dir, line, &format!("// {installed_at:?}\n{}", includes.replace("Dialect/../", "")))
    };
    let mut importer = Importer::default();
    thread::scope(|scope| -> Result<()> {
        // The threads take the runs in turn, so their output arrives in the order of the list.
        let threads = thread::available_parallelism()?.get().min(8);
        let outputs: Vec<mpsc::Receiver<Result<Dump>>> = (0..threads)
            .map(|first| {
                let (sender, receiver) = mpsc::sync_channel(2);
                let mut lines = INSTALLED.lines().skip(first).step_by(threads);
                scope.spawn(move || lines.try_for_each(|line| sender.send(installed(line)).ok()));
                receiver
            })
            .collect();
        let mut runs = outputs.iter().cycle().take(INSTALLED.lines().count());
        runs.try_for_each(|output| Ok(importer.add(&output.recv()??)?))
    })?;
    for file in OWN {
        importer.add(&tblgen.dump(Path::new(file))?)?;
    }
    Ok(fs::write(out_dir.join("builtin.ods"), importer.finish().encode())?)
}

/// The folder that holds LLVM's `bin` and `include`.
fn llvm_prefix() -> Result<PathBuf> {
    // The variable is the one that llvm-sys reads, so that both find the same LLVM.
    const PREFIX: &str = "LLVM_SYS_221_PREFIX";
    println!("cargo::rerun-if-env-changed={PREFIX}");
    let program = match env::var_os(PREFIX) {
        Some(prefix) => Path::new(&prefix).join("bin/llvm-config"),
        None => format!("llvm-config-{LLVM_MAJOR}").into(),
    };
    let output = Command::new(&program).args(["--version", "--prefix"]).output();
    let output = output.map_err(|error| {
        format!("cannot run {} ({error}): install llvm-{LLVM_MAJOR}-dev, or set {PREFIX}", program.display())
    })?;
    match String::from_utf8(output.stdout)?.lines().collect::<Vec<_>>().as_slice() {
        [version, prefix] if version.starts_with(&format!("{LLVM_MAJOR}.")) => Ok(prefix.into()),
        _ => Err(format!("{} is not that of LLVM {LLVM_MAJOR}", program.display()).into()),
    }
}

/// TableGen's output for `source`, which is kept for the next time that this script runs.
fn cached_dump(tblgen: &TableGen, out_dir: &Path, name: &str, source: &str) -> Result<Dump> {
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(80).collect();
    let (root, json) = (out_dir.join(format!("{name}.td")), out_dir.join(format!("{name}.json")));
    if fs::read_to_string(&root).is_ok_and(|old| old == source)
        && let Ok(json) = fs::read_to_string(&json)
    {
        return Ok(Dump { json, files: Vec::new() });
    }
    let _ = fs::remove_file(&json);
    fs::write(&root, source)?;
    let dump = tblgen.dump(&root)?;
    let mut partial = tempfile::NamedTempFile::new_in(out_dir)?;
    std::io::Write::write_all(&mut partial, dump.json.as_bytes())?;
    partial.persist(json)?;
    Ok(dump)
}
