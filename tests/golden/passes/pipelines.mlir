// RUN: rilm opt --pass-pipeline='builtin.module(func.func(linalg-ext-tile{tile-sizes=2}, linalg-ext-to-linalg))' %s | FileCheck %s
// RUN: rilm opt --linalg-ext-tile=tile-sizes=2 -linalg-ext-to-linalg %s | FileCheck %s
// RUN: not rilm opt --linalg-ext-tiles %s 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: not rilm opt --linalg-ext-tile=tile-size=2 %s 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: not rilm opt --linalg-ext-tile=tile-sizes=two %s 2>&1 | FileCheck %s --check-prefix=VALUE
// RUN: not rilm opt --pass-pipeline='func.func(inline)' %s 2>&1 | FileCheck %s --check-prefix=ANCHOR

// PASS: did you mean 'linalg-ext-tile'?
// OPTION: no such option tile-size {{.*}} did you mean 'tile-sizes'?
// VALUE: takes integers with commas between them, not 'two'
// ANCHOR: can't run 'func.func' pass manager on 'builtin.module' op

// CHECK: affine_map<(d0) -> (-d0 + 1)>
// CHECK: scf.for
// CHECK:   linalg.generic
func.func @f(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>) ins(%x : tensor<6xf32>) outs(%x : tensor<6xf32>) : tensor<6xf32>
  return %0 : tensor<6xf32>
}
