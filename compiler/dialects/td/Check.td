#ifndef RILM_CHECK
#define RILM_CHECK

include "mlir/IR/OpBase.td"

def Check_Dialect : Dialect {
  let name = "check";
  let cppNamespace = "::rilm::check";
  let summary = "Expectations about values, which `rilm run --checks` judges";
  // IREE and StableHLO have more ops here, and other syntax for these.
  bit allowsUnknownOps = 1;
}

class Check_Op<string mnemonic, list<Trait> traits = []> : Op<Check_Dialect, mnemonic, traits>;

// Bufferization leaves the expectations in place, on memrefs.
class Check_ArrayOf<list<Type> elements> : AnyTypeOf<[TensorOf<elements>, RankedOrUnrankedMemRefOf<elements>]>;
def Check_Array : Check_ArrayOf<[AnyType]>;

class Check_ConditionOp<string mnemonic> : Check_Op<mnemonic> {
  let arguments = (ins AnySignlessInteger:$operand);
  let assemblyFormat = "`(` $operand `)` attr-dict `:` type($operand)";
}

def Check_ExpectTrueOp : Check_ConditionOp<"expect_true"> {
  let summary = "Expects an integer other than zero";
  let description = [{
    ```mlir
    check.expect_true(%flag) : i32
    ```
  }];
}

def Check_ExpectFalseOp : Check_ConditionOp<"expect_false"> {
  let summary = "Expects zero";
  let description = [{
    ```mlir
    check.expect_false(%flag) : i32
    ```
  }];
}

def Check_ExpectAllTrueOp : Check_Op<"expect_all_true"> {
  let summary = "Expects that no element is zero";
  let description = [{
    ```mlir
    check.expect_all_true(%flags) : tensor<4xi1>
    ```
  }];
  let arguments = (ins Check_ArrayOf<[AnySignlessInteger]>:$operand);
  let assemblyFormat = "`(` $operand `)` attr-dict `:` type($operand)";
}

def Check_ExpectEqOp : Check_Op<"expect_eq", [AllTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Expects two tensors to be equal";
  let description = [{
    ```mlir
    check.expect_eq(%result, %expected) : tensor<4xi32>
    ```
  }];
  let arguments = (ins Check_Array:$lhs, Check_Array:$rhs);
  let assemblyFormat = "`(` $lhs `,` $rhs `)` attr-dict `:` type($lhs)";
}

def Check_ExpectEqConstOp : Check_Op<"expect_eq_const", [AllTypesMatch<["lhs", "value"]>]> {
  let summary = "Expects a tensor to equal a constant";
  let description = [{
    ```mlir
    check.expect_eq_const(%result, dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
    ```
  }];
  let arguments = (ins AnyTensor:$lhs, ElementsAttr:$value);
  let assemblyFormat = "`(` $lhs `,` $value `)` attr-dict `:` type($lhs)";
}

defvar tolerances = (ins DefaultValuedOptionalAttr<F32Attr, "1e-4f">:$atol,
                         DefaultValuedOptionalAttr<F32Attr, "0.0f">:$rtol);

def Check_ExpectAlmostEqOp : Check_Op<"expect_almost_eq", [AllTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Expects two tensors of floats to be close";
  let description = [{
    Each element of `lhs` may differ from that of `rhs` by `atol + rtol * abs(rhs)`. Without tolerances, `atol` is
    0.0001 and `rtol` is 0.

    ```mlir
    check.expect_almost_eq(%result, %expected, atol 0.01, rtol 0.001) : tensor<4xf32>
    ```
  }];
  let arguments = !con((ins Check_ArrayOf<[AnyFloat, AnyComplex]>:$lhs, Check_ArrayOf<[AnyFloat, AnyComplex]>:$rhs), tolerances);
  let assemblyFormat = "`(` $lhs `,` $rhs `` custom<Tolerances>($atol, $rtol) `)` attr-dict `:` type($lhs)";
}

def Check_ExpectAlmostEqConstOp : Check_Op<"expect_almost_eq_const", [AllTypesMatch<["lhs", "value"]>]> {
  let summary = "Expects a tensor of floats to be close to a constant";
  let description = [{
    Each element may differ from the constant's by `atol + rtol * abs(value)`. Without tolerances, `atol` is 0.0001
    and `rtol` is 0.

    ```mlir
    check.expect_almost_eq_const(%result, dense<[0.5, 1.5]> : tensor<2xf32>) : tensor<2xf32>
    ```
  }];
  let arguments = !con((ins TensorOf<[AnyFloat, AnyComplex]>:$lhs, ElementsAttr:$value), tolerances);
  let assemblyFormat = "`(` $lhs `,` $value `` custom<Tolerances>($atol, $rtol) `)` attr-dict `:` type($lhs)";
}

#endif
