// RUN: rilm opt --allow-unregistered-dialect --verify-roundtrip %s | FileCheck %s

// CHECK: #map = affine_map<(d0, d1)[s0] -> (d0 * 3, d1 - d0 - 3, d0 mod 2, d0 * s0, d0 mod 8)>
// CHECK: #set = affine_set<(d0) : (-d0 + 9 >= 0, d0 - 2 == 0)>
"a.maps"() {
  m = affine_map<(a, b)[n] -> (a * 2 + a, b - a - 3, a mod 4 mod 2, n * a, a - (a floordiv 8) * 8)>,
  s = affine_set<(i) : (i <= 9, i == 2)>
} : () -> ()

// CHECK: a = 0.899999976 : f32, b = 0x7FC00000 : f32, c = 1.000000e-01 : f128, d = -1 : i8, e = 255 : ui8
// CHECK-SAME: f = 340282366920938463463374607431768211456 : i256, g = [1, 2.000000e+00, 3 : i32]
"a.numbers"() {a = 0.9 : f32, b = 0x7FC00000 : f32, c = 0.1 : f128, d = 255 : i8, e = 255 : ui8,
               f = 0x100000000000000000000000000000000 : i256, g = [1, 2.0, 3 : i32]} : () -> ()

// CHECK: a = dense<7> : tensor<2x2xi8>, b = dense<[1, 2]> : tensor<2xi16>, c = dense<(1,2)> : tensor<complex<i8>>
// CHECK-SAME: d = dense<0.000000e+00> : tensor<1000000x1000000xf32>, e = dense_resource<kept> : tensor<1xi32>
"a.elements"() {a = dense<[[7, 7], [7, 7]]> : tensor<2x2xi8>, b = dense<"0x01000200"> : tensor<2xi16>,
                c = dense<(1, 2)> : tensor<complex<i8>>, d = dense<0.0> : tensor<1000000x1000000xf32>,
                e = dense_resource<kept> : tensor<1xi32>} : () -> ()

// CHECK: {"a b" = "\22\0A\FF", s = @a::@"b c", t = memref<0x?xf32, strided<[?, 1], offset: 2>, 1>, u = !x<"y">}
"a.text"() {"a b" = "\"\n\ff", s = @a::@"b c", t = memref<0x?xf32, strided<[?, 1], offset: 2>, 1>, u = !x<"y">} : () -> ()

// CHECK: kept: "0x0400000001000000"
// CHECK-NOT: unused
{-# dialect_resources: { builtin: { unused: "0x0400000002000000", kept: "0x0400000001000000" } } #-}
