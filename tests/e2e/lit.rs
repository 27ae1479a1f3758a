//! LLVM's own lit drives `rilm opt` and `rilm filecheck`.

use crate::support::{Outcome, RILM, Scratch, llvm_tool};

const CONFIG: &str = "
import lit.formats
config.name = 'rilm'
config.test_format = lit.formats.ShTest()
config.suffixes = ['.mlir']
config.substitutions += [('mlir-opt', lit_config.params['rilm'] + ' opt'),
                         ('FileCheck', lit_config.params['rilm'] + ' filecheck')]
";

#[test]
fn lit_tells_a_right_test_from_a_wrong_one() {
    let test = |check| format!("// RUN: mlir-opt %s | FileCheck %s\n// CHECK: {check}\nmodule  @right  {{}}\n");
    let (right, wrong) = (test("module @right"), test("module @wrong"));
    let scratch = Scratch::with(&[("lit.cfg.py", CONFIG), ("right.mlir", &right), ("wrong.mlir", &wrong)]);
    Outcome::of(scratch.command(llvm_tool("lit")).args(["-a", &format!("-Drilm='{RILM}'"), "."]))
        .exits(1)
        .says("PASS: rilm :: right.mlir")
        .says("FAIL: rilm :: wrong.mlir")
        .says("CHECK: expected string not found in input");
}
