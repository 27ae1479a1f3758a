// A dense layer with a softmax, for any number of rows: several kernels whose data stays on the device.
//
//   rilm build layer.mlir --target vulkan -o layer.spv
//   python3 host.py layer.spv layer 2x4=1,2,3,4,4,3,2,1
#matrix = affine_map<(row, column) -> (row, column)>
#per_row = affine_map<(row, column) -> (row)>

func.func @layer(%x: tensor<?x4xf32>) -> tensor<?x3xf32> {
  %weights = arith.constant dense<[[0.5, 0.0, -0.5], [0.25, 0.0, 0.0], [0.0, 0.25, 0.0], [-0.5, 0.0, 0.5]]> : tensor<4x3xf32>
  %first = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %first : tensor<?x4xf32>
  %matrix = tensor.empty(%rows) : tensor<?x3xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%matrix : tensor<?x3xf32>) -> tensor<?x3xf32>
  %scores = linalg.matmul ins(%x, %weights : tensor<?x4xf32>, tensor<4x3xf32>) outs(%zeros : tensor<?x3xf32>) -> tensor<?x3xf32>
  %powers = math.exp %scores : tensor<?x3xf32>

  %column = tensor.empty(%rows) : tensor<?xf32>
  %start = linalg.fill ins(%zero : f32) outs(%column : tensor<?xf32>) -> tensor<?xf32>
  %sums = linalg.reduce { arith.addf } ins(%powers : tensor<?x3xf32>) outs(%start : tensor<?xf32>) dimensions = [1]
  %shares = linalg.generic {indexing_maps = [#matrix, #per_row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%powers, %sums : tensor<?x3xf32>, tensor<?xf32>) outs(%matrix : tensor<?x3xf32>) {
  ^bb0(%power: f32, %sum: f32, %unused: f32):
    %share = arith.divf %power, %sum : f32
    linalg.yield %share : f32
  } -> tensor<?x3xf32>
  return %shares : tensor<?x3xf32>
}
