#ifndef RILM_UTIL
#define RILM_UTIL

include "mlir/IR/OpBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"

def Util_Dialect : Dialect {
  let name = "util";
  let cppNamespace = "::rilm::util";
  let summary = "Ops that keep the optimiser away from a test's inputs";
  // IREE has many more ops here.
  bit allowsUnknownOps = 1;
}

def Util_UnfoldableConstantOp : Op<Util_Dialect, "unfoldable_constant", [AllTypesMatch<["value", "result"]>]> {
  let summary = "A constant that the compiler does not fold";
  let description = [{
    Gives the value of its attribute, as `arith.constant` does. Ops that use it are computed when the program runs, so
    a test exercises the generated code and not the folder.

    ```mlir
    %input = util.unfoldable_constant dense<[1, 2, 3]> : tensor<3xi32>
    ```
  }];
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict $value";
}

def Util_OptimizationBarrierOp : Op<Util_Dialect, "optimization_barrier", [
    RangedTypesMatchWith<"results have the types of the operands", "operands", "results", "$_self">]> {
  let summary = "Passes values on, and hides where they come from";
  let description = [{
    Returns its operands unchanged. Nothing is folded or fused across it, and it stays even if its results are unused.

    ```mlir
    %hidden = util.optimization_barrier %input : tensor<3xi32>
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$operands);
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
}

#endif
