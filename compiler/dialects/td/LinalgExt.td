#ifndef RILM_LINALG_EXT
#define RILM_LINALG_EXT

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def LinalgExt_Dialect : Dialect {
  let name = "linalg_ext";
  let cppNamespace = "::rilm::linalg_ext";
  let summary = "Structured ops that linalg lacks";
}

def LinalgExt_ReverseOp : Op<LinalgExt_Dialect, "reverse", [
    AttrSizedOperandSegments, DestinationStyleOpInterface, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Reverses a tensor or memref along some of its dimensions";
  let description = [{
    Copies the input to the output so that, along each of `dimensions`, the last element comes first. The other
    dimensions keep their order.

    There is one input and one output, of the same shape and element type. With tensors the op returns the reversed
    tensor, and the output gives only its shape. With memrefs it writes to the output and returns nothing.

    ```mlir
    %mirrored = linalg_ext.reverse dimensions(dense<1> : tensor<1xi64>)
        ins(%image : tensor<2x5xf32>) outs(%empty : tensor<2x5xf32>) : tensor<2x5xf32>
    ```
  }];
  let arguments = (ins Variadic<AnyShaped>:$inputs, Variadic<AnyShaped>:$outputs, I64ElementsAttr:$dimensions);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    `dimensions` `(` $dimensions `)` attr-dict
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`outs` `(` $outputs^ `:` type($outputs) `)`)?
    (`:` type($results)^)?
  }];
  let hasVerifier = 1;
}

#endif
