// RUN: rilm opt --dialect %S/Shop.td --verify-roundtrip %s | FileCheck %s
// RUN: rilm opt --dialect %S/Shop.td --mlir-print-op-generic %s | FileCheck %s --check-prefix=GENERIC

// CHECK: %[[ITEM:.*]] = shop.supply 7 : i8
// CHECK: %[[INDEX:.*]] = shop.supply {fresh} 2 : index
%item = shop.supply 7 : i8
%index = shop.supply {fresh} 2 : index

// A default is left out, but the generic form has it.
// CHECK: shop.pack small %[[ITEM]] : <i8>
// GENERIC: <{days = 3 : i32, handling = #shop.handling<none>, size = 0 : i32}> : (i8) -> !shop.box<i8>
%plain = shop.pack "small" %item with<none> {days = 3 : i32} : !shop.box<i8 * 1>

// CHECK: shop.pack "extra-large" %[[ITEM]] sealed with<gift, fragile> {days = 1 : i32} : <i8 * 4>
%fancy = shop.pack "extra-large" %item sealed with<fragile, gift> {days = 1 : i32} : <i8 * 4>

// Clauses and fields come in any order, and are printed in that of the definition.
// CHECK: shop.order(%[[ITEM]] : i8) limit %[[INDEX]] price #shop.price<cents = 250, currency = "CHF"> urgent attributes {x}
// GENERIC: <{operandSegmentSizes = array<i32: 1, 1>, price = #shop.price<cents = 250, currency = "CHF">, urgent}>
%full = shop.order(%item : i8) urgent price #shop.price<currency = "CHF", cents = 250> limit %index attributes {x}

// CHECK: shop.order() price #shop.price<cents = 1, discount = 5 : i64>{{$}}
// GENERIC: : () -> !shop.ticket
%empty = shop.order() price #shop.price<cents = 1, currency = "EUR", discount = 5>

// CHECK: shop.bundle (%[[ITEM]], %[[INDEX]]), (), (%[[ITEM]]) : (i8, index), (), (i8)
// GENERIC: <{sizes = array<i32: 2, 0, 1>}>
shop.bundle (%item, %index), (), (%item) : (i8, index), (), (i8)

// CHECK: shop.pick [4, %[[INDEX]]] rows [1, -2] aisle 9 <{note = "top"}>
// GENERIC: <{aisle = [9], note = "top", rows = array<i32: 1, -2>, static_shelves = array<i64: 4, -9223372036854775808>}>
shop.pick [4, %index] rows [1, -2] aisle 9 <{note = "top"}>

// CHECK: %{{.*}}:2 = shop.trade %[[ITEM]] : (i8) -> (f32, f32)
%two:2 = shop.trade %item : (i8) -> (f32, f32)

// A terminator that says nothing is implied.
// CHECK:      shop.shift @monday {
// CHECK-NEXT: } then {
// CHECK-NEXT:   shop.done %[[ITEM]] : i8
// GENERIC:      "shop.shift"() <{sym_name = "monday"}> ({
// GENERIC-NEXT:   "shop.done"() : () -> ()
shop.shift @monday {
} then {
  shop.done %item : i8
}
