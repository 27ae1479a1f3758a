//! Programs that are very deep, very long or very large are built and run, or get an error, in bounded memory.

use itertools::Itertools;

use crate::support::{Outcome, RILM, Scratch};

const DEVICES: [&str; 3] = ["cpu", "interp", "vulkan"];

/// Runs a line of arguments with 6 GB of address space and a minute of processor time.
fn capped(scratch: &Scratch, line: &str) -> Outcome {
    let mut command = scratch.command("bash");
    command.args(["-c", &format!("ulimit -c 0 -v 6000000 -t 60; exec \"$0\" {line}"), RILM]);
    Outcome::of(command.envs(["RAYON_NUM_THREADS", "RILM_THREADS", "LP_NUM_THREADS"].map(|name| (name, "2"))))
}

fn program(text: &str) -> Scratch {
    Scratch::with(&[("a.mlir", text)])
}

fn run(scratch: &Scratch, device: &str, input: &str) -> Outcome {
    capped(scratch, &format!("run a.mlir --format gnu --device {device} --input {input}"))
}

/// A function from `%v0` to `%v{count}`, with `step(n)` for each value after the first.
fn chain(ty: &str, start: &str, count: usize, step: impl Fn(usize) -> String) -> String {
    let steps = (1..=count).map(step).join("\n");
    format!("func.func @main(%v0: {ty}) -> {ty} {{\n{start}\n{steps}\nreturn %v{count} : {ty}\n}}\n")
}

#[test]
fn a_thousand_nested_regions_are_built_and_run() {
    const START: &str = "%none = arith.constant 0 : i32\n%one = arith.constant 1 : i32
        %yes = arith.cmpi sgt, %v0, %none : i32";
    for (open, close) in [
        ("scf.if %yes -> i32 {", "} else { scf.yield %none : i32 }"),
        ("scf.for %iN = %none to %v0 step %one iter_args(%xN = %none) -> i32 : i32 {", "}"),
        ("scf.execute_region -> i32 {", "}"),
    ] {
        let opens = (0..1000).map(|level| format!("%r{level} = {}", open.replace('N', &level.to_string()))).join("\n");
        let end = |level| format!("%s = arith.addi %r{level}, %v0 : i32\nscf.yield %s : i32\n{close}");
        let nest =
            format!("{START}\n{opens}\n%r1000 = arith.constant 0 : i32\n{}", (1..=1000).rev().map(end).join("\n"));
        let scratch = program(&chain("i32", &nest, 1, |_| "%v1 = arith.addi %r0, %v0 : i32".into()));
        for device in DEVICES {
            run(&scratch, device, "i32=1").exits(0).says("i32=1001");
        }
        capped(&scratch, "build a.mlir --target vulkan").exits(0);
        capped(&scratch, "opt a.mlir --canonicalize --cse -o /dev/null").exits(0);
    }
}

#[test]
fn a_long_function_is_cut_into_parts_that_compute_the_same() {
    let start = "%cell = memref.alloca() : memref<i32>\nmemref.store %v0, %cell[] : memref<i32>";
    let scratch = program(&chain("i32", start, 1500, |n| {
        format!(
            "%k{n} = arith.constant {n} : i32\n%old{n} = memref.load %cell[] : memref<i32>
             %m{n} = arith.muli %v{}, %k{n} : i32\n%x{n} = arith.xori %m{n}, %v{} : i32
             memref.store %x{n}, %cell[] : memref<i32>\n%v{n} = arith.addi %x{n}, %old{n} : i32",
            n - 1,
            n.saturating_sub(150),
        )
    }));
    let expected = run(&scratch, "interp", "i32=3").exits(0).stdout;
    assert_eq!(run(&scratch, "cpu", "i32=3").exits(0).stdout, expected);
    let parts = capped(&scratch, "opt a.mlir --cpu-split-functions").exits(0).says("call @part_9(").stdout;
    assert_eq!(run(&program(&parts), "interp", "i32=3").exits(0).stdout, expected);
}

#[test]
fn a_web_of_branches_and_a_long_chain_of_calls_run() {
    let block = |n: usize| {
        let (next, skip) = (n + 1, (n + 2).min(4000));
        format!(
            "^b{n}(%x{n}: i32):\n%y{n} = arith.addi %x{n}, %a : i32\n%c{n} = arith.trunci %y{n} : i32 to i1
             cf.cond_br %c{n}, ^b{next}(%y{n} : i32), ^b{skip}(%y{n} : i32)"
        )
    };
    let web = format!(
        "func.func @main(%a: i32) -> i32 {{\ncf.br ^b0(%a : i32)\n{}\n^b4000(%r: i32):\nreturn %r : i32\n}}",
        (0..4000).map(block).join("\n")
    );
    let function = |n: usize| {
        let callee = if n == 1000 { "main".to_owned() } else { format!("f{n}") };
        let first =
            if n == 0 { "arith.addi %a, %a : i32".into() } else { format!("call @f{}(%a) : (i32) -> i32", n - 1) };
        format!(
            "func.func @{callee}(%a: i32) -> i32 {{\n%b = {first}\n%c = arith.addi %b, %a : i32\nreturn %c : i32\n}}"
        )
    };
    for text in [web, (0..=1000).map(function).join("\n")] {
        let scratch = program(&text);
        assert_eq!(run(&scratch, "cpu", "i32=3").exits(0).stdout, run(&scratch, "interp", "i32=3").exits(0).stdout);
    }
}

#[test]
fn a_chain_of_affine_maps_does_not_blow_up() {
    let map = "affine_map<(d0, d1) -> ((d0 * 3 + d1) mod 1001 + d0 floordiv 7)>";
    let step = |n: usize| format!("%v{n} = affine.apply {map}(%v{}, %v{})", n - 1, n.saturating_sub(2));
    let scratch = program(&chain("index", "", 300, step));
    let simplified = program(&capped(&scratch, "opt a.mlir --canonicalize").exits(0).stdout);
    assert_eq!(run(&simplified, "interp", "index=3").exits(0).stdout, run(&scratch, "interp", "index=3").stdout);
}

#[test]
fn an_endless_recursion_that_allocates_is_an_error() {
    let scratch = program(
        "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
           %twice = arith.addf %x, %x : tensor<4xf32>
           %inner = call @main(%twice) : (tensor<4xf32>) -> tensor<4xf32>
           %sum = arith.addf %inner, %x : tensor<4xf32>
           return %sum : tensor<4xf32>
         }",
    );
    run(&scratch, "cpu", "4xf32=1").exits(1).says("a.mlir:3:21: error: the stack has run out");
    run(&scratch, "interp", "4xf32=1").exits(1).says("more than 30000 deep");
}

fn reading_global(shape: &str, value: &str) -> Scratch {
    let ty = format!("memref<{shape}xf32>");
    program(&format!(
        "memref.global constant @g : {ty} = dense<{value}>
         func.func @main(%i: index) -> f32 {{
           %g = memref.get_global @g : {ty}
           %element = memref.load %g[%i, %i] : {ty}
           return %element : f32
         }}"
    ))
}

#[test]
fn a_huge_splat_is_expanded_only_by_the_running_program() {
    let tensor = program(
        "func.func @main(%i: index) -> tensor<100000x100000xf32> {
           %ones = arith.constant dense<1.0> : tensor<100000x100000xf32>
           %twos = arith.addf %ones, %ones : tensor<100000x100000xf32>
           return %twos : tensor<100000x100000xf32>
         }",
    );
    for scratch in [tensor, reading_global("100000x100000", "1.0"), reading_global("4294967296x4294967296", "0.0")] {
        for output in ["a.so", "a.o", "a.spv", "a.ptx"] {
            capped(&scratch, &format!("build a.mlir -o {output}")).exits(0);
            assert!(scratch.path(output).metadata().unwrap().len() < 100_000, "{output}");
        }
        capped(&scratch, "opt a.mlir --canonicalize --lower-to-buffers").exits(0);
        for device in DEVICES {
            run(&scratch, device, "index=5").exits(1).says("a.mlir:");
        }
    }
    let sparse = reading_global("30000x30000", "1.0");
    sparse.write("a.mlir", sparse.read("a.mlir").replace("dense<", "sparse<[[7, 7]], "));
    capped(&sparse, "build a.mlir").exits(1).says("exceeds the limit of 2 GiB");
    for value in ["0.0", "1.5"] {
        run(&reading_global("1501x1501", value), "cpu", "index=1500").exits(0).says(&format!("f32={value}"));
    }
}

#[test]
fn sizes_near_the_end_of_their_range_are_built() {
    let text = "!t = tensor<4611686018427387905x4611686018427387905xf32>
        func.func @main(%x: !t) -> !t {
          %y = math.exp %x : !t
          %z = linalg.matmul ins(%x, %y : !t, !t) outs(%x : !t) -> !t
          return %z : !t
        }";
    capped(&program(text), "build a.mlir -o a.o").exits(0);
}

#[test]
fn an_allocation_that_cannot_be_made_is_an_error_at_its_op() {
    for (op, size) in ["alloc", "alloca"].into_iter().cartesian_product([-3, 100_000, 1 << 32, 1_i64 << 62]) {
        let scratch = program(&format!(
            "func.func @main(%n: index) -> f32 {{
               %buffer = memref.{op}(%n, %n) : memref<?x?xf32>
               %zero = arith.constant 0 : index
               %first = memref.load %buffer[%zero, %zero] : memref<?x?xf32>
               return %first : f32
             }}"
        ));
        for device in ["cpu", "interp"] {
            run(&scratch, device, &format!("index={size}")).exits(1).says("a.mlir:2:26: error:");
        }
    }
}

#[test]
fn an_input_that_claims_a_huge_shape_is_an_error() {
    let scratch = program("func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> { return %x : tensor<?x?xf32> }");
    for size in [100_000, 1_u64 << 32] {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({size}, {size}), }}\n");
        scratch
            .write("x.npy", [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &[0; 16]].concat());
        scratch.write("x.mtx", format!("%%MatrixMarket matrix coordinate real general\n{size} {size} 1\n7 7 1.0\n"));
        for device in ["cpu", "interp"] {
            run(&scratch, device, "x.npy").exits(1).says("argument 0 (%x) of @main: cannot read 'x.npy'");
            run(&scratch, device, &format!("{size}x{size}xf32=1")).exits(1).says("argument 0 (%x) of @main");
            run(&scratch, device, "x.mtx").exits(1).says("a.mlir:1:1: error:");
        }
    }
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_old_result() {
    for signal in ["trap '' XFSZ", ":"] {
        let scratch = program("func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }");
        scratch.write("r.npy", "old");
        let script = format!("{signal}; ulimit -c 0 -f 1; exec \"$0\" run a.mlir --input 9999xf32=1 --output r.npy");
        assert_ne!(Outcome::of(scratch.command("bash").args(["-c", &script, RILM])).status, 0);
        assert_eq!(scratch.read("r.npy"), "old");
    }
}
