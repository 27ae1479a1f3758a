include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"

def Rules_Dialect : Dialect {
  let name = "rules";
  let cppNamespace = "::rules";
}

class Rules_Op<string mnemonic, list<Trait> traits = []> : Op<Rules_Dialect, mnemonic, traits>;

def IsBlessed : CPred<"::rules::isBlessed($_self)">;

def Rules_EitherOp : Rules_Op<"either"> {
  let arguments = (ins Type<Or<[F32.predicate, IsBlessed]>, "f32 or blessed">:$value);
}

def Rules_BothOp : Rules_Op<"both"> {
  let arguments = (ins Type<And<[IsBlessed, AnyFloat.predicate]>, "a blessed float">:$value);
}

def Rules_UnreadableOp : Rules_Op<"unreadable", [PredOpTrait<"it loops", CPred<"[&] { for (;;) {} }()">>]>;

def Rules_ShapesOp : Rules_Op<"shapes", [AllElementCountsMatch<["from", "to"]>]> {
  let arguments = (ins 2DTensorOf<[I8, Complex<F16>]>:$from, VectorOfLengthAndType<[4, 6], [AnyFloat]>:$to);
}

def Rules_ListsOp : Rules_Op<"lists"> {
  let arguments = (ins
    OptionalAttr<ConfinedAttr<DenseI32ArrayAttr, [DenseArrayStrictlySorted<DenseI32ArrayAttr>]>>:$rising,
    OptionalAttr<ConfinedAttr<I64ArrayAttr, [IntArrayNthElemInRange<1, 2, 5>]>>:$second,
    OptionalAttr<TypedArrayAttrBase<TypeAttrOf<AnyFloat>, "float types">>:$floats);
}

def Rules_Side : I32EnumAttr<"Side", "a side", [I32EnumAttrCase<"Left", 1>, I32EnumAttrCase<"Right", 2>]> {
  let cppNamespace = "::rules";
}

def Rules_TurnOp : Rules_Op<"turn", [
    PredOpTrait<"a left turn has an even last dimension", CPred<"getSide() != Side::Left || getLastSize() % 2 == 0">>]> {
  let arguments = (ins AnyVectorOfNonZeroRank:$the_vector, Rules_Side:$side);
  let extraClassDeclaration = [{
    int64_t getLastSize() {
      auto shape = getTheVector().getType().getShape();
      return shape.back();
    }
  }];
}

def Rules_MaskOp : Rules_Op<"mask", [
    TypesMatchWith<"the mask has the value's shape", "value", "mask",
                   "cast<ShapedType>($_self).clone($_builder.getI1Type())">]> {
  let arguments = (ins AnyShaped:$value);
  let results = (outs AnyShaped:$mask);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}
