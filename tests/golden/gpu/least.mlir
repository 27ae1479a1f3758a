// RUN: rilm build %s --emit spvasm -o - | FileCheck %s --implicit-check-not=OpCapability --implicit-check-not=OpExtension

// Narrow elements need nothing of a device.
// CHECK: Version: 1.0
// CHECK: OpCapability Shader
func.func @narrow(%x: tensor<?xi8>, %h: tensor<?xf16>, %mask: tensor<?xi1>) -> (tensor<?xi8>, tensor<?xf16>) {
  %sum = arith.addi %x, %x : tensor<?xi8>
  %twice = arith.addf %h, %h : tensor<?xf16>
  %chosen = arith.select %mask, %twice, %h : tensor<?xi1>, tensor<?xf16>
  return %sum, %chosen : tensor<?xi8>, tensor<?xf16>
}
