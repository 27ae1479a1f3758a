// A dialect that uses each part of the declarative formats.

include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Shop : Dialect {
  let name = "shop";
  let cppNamespace = "::shop";
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

def Size : I32EnumAttr<"Size", "size", [
    I32EnumAttrCase<"Small", 0, "small">, I32EnumAttrCase<"Large", 1, "large">,
    I32EnumAttrCase<"Huge", 2, "extra-large">]> {
  let cppNamespace = "::shop";
}

def Gift : I32BitEnumAttrCaseBit<"Gift", 0, "gift">;
def Fragile : I32BitEnumAttrCaseBit<"Fragile", 1, "fragile">;
def Handling : I32BitEnumAttr<"Handling", "handling", [I32BitEnumAttrCaseNone<"None", "none">, Gift, Fragile]> {
  let cppNamespace = "::shop";
  let genSpecializedAttr = 0;
  let separator = ", ";
}

def HandlingAttr : EnumAttr<Shop, Handling, "handling"> {
  let assemblyFormat = "`<` $value `>`";
}

def PriceAttr : AttrDef<Shop, "Price"> {
  let mnemonic = "price";
  let parameters = (ins "unsigned":$cents, StringRefParameter<"", "\"EUR\"">:$currency,
                        OptionalParameter<"::mlir::IntegerAttr">:$discount);
  let assemblyFormat = "`<` struct(params) `>`";
}

def BoxType : TypeDef<Shop, "Box"> {
  let mnemonic = "box";
  let parameters = (ins AnyTypeOf<[I8, I16], "small integer">:$content, DefaultValuedParameter<"int64_t", "1">:$count);
  let assemblyFormat = "`<` $content (`*` $count^)? `>`";
}

def TicketType : TypeDef<Shop, "Ticket"> {
  let mnemonic = "ticket";
}

def CrateType : TypeDef<Shop, "Crate"> {
  let mnemonic = "crate";
  let parameters = (ins "::shop::Layout":$layout);
  let hasCustomAssemblyFormat = 1;
}

class ShopOp<string mnemonic, list<Trait> traits = []> : Op<Shop, mnemonic, traits>;

def Shop_SupplyOp : ShopOp<"supply", [AllTypesMatch<["value", "result"]>]> {
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict $value";
}

def Shop_PackOp : ShopOp<"pack", [TypesMatchWith<"the item is the box's content", "box", "item",
                                                 "::llvm::cast<::shop::BoxType>($_self).getContent()">]> {
  let summary = "Puts an item in a box";
  let arguments = (ins AnyInteger:$item, Size:$size, DefaultValuedAttr<HandlingAttr, "Handling::None">:$handling,
                       UnitAttr:$sealed, DefaultValuedAttr<I32Attr, "3">:$days);
  let results = (outs BoxType:$box);
  let assemblyFormat = "$size $item (`sealed` $sealed^)? (`with` `` $handling^)? attr-dict `:` type($box)";
}

def Shop_OrderOp : ShopOp<"order", [AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<AnyType>:$items, Optional<Index>:$limit, OptionalAttr<PriceAttr>:$price,
                       UnitAttr:$urgent);
  let results = (outs TicketType:$ticket);
  let assemblyFormat = [{
    `(` ($items^ `:` type($items))? `)` oilist(`limit` $limit | `price` qualified($price) | `urgent` $urgent)
    attr-dict-with-keyword
  }];
}

def Shop_BundleOp : ShopOp<"bundle"> {
  let arguments = (ins VariadicOfVariadic<AnyType, "sizes">:$groups, DenseI32ArrayAttr:$sizes);
  let assemblyFormat = "$groups attr-dict `:` type($groups)";
}

def Shop_PickOp : ShopOp<"pick"> {
  let arguments = (ins Variadic<Index>:$shelves, DenseI64ArrayAttr:$static_shelves, DenseI32ArrayAttr:$rows,
                       OptionalProp<I64Prop>:$aisle, OptionalAttr<StrAttr>:$note);
  let assemblyFormat = [{
    custom<DynamicIndexList>($shelves, $static_shelves) `rows` $rows (`aisle` $aisle^)? prop-dict attr-dict
  }];
}

def Shop_DoneOp : ShopOp<"done", [Terminator, HasParent<"ShiftOp">]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Shop_ShiftOp : ShopOp<"shift", [Symbol, SingleBlockImplicitTerminator<"DoneOp">]> {
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region SizedRegion<1>:$day, MaxSizedRegion<1>:$night);
  let assemblyFormat = "$sym_name $day (`then` $night^)? attr-dict";
}

def Shop_TradeOp : ShopOp<"trade"> {
  let arguments = (ins Variadic<AnyType>:$given);
  let results = (outs Variadic<AnyType>:$taken);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

// What follows leans on C++ that rilm cannot see.

def Shop_WeighOp : ShopOp<"weigh", [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = (ins Type<CPred<"::shop::isHeavy($_self)">, "heavy type">:$load, CrateType:$crate);
  let results = (outs AnyType:$weight);
  let assemblyFormat = "$load `in` $crate attr-dict `:` type($load) `,` type($crate)";
}

def Shop_HaggleOp : ShopOp<"haggle"> {
  let arguments = (ins AnyType:$offer);
  let results = (outs AnyType:$deal);
  let assemblyFormat = "custom<Offer>($offer, type($offer), type($deal)) attr-dict";
}

def Shop_SurveyOp : ShopOp<"survey"> {
  let arguments = (ins AnyType:$subject);
  let assemblyFormat = "custom<DimensionList>($subject, type($subject)) attr-dict";
}
