// Mirrors each row, and takes the square root of each element. rilm makes one kernel of the two ops.
func.func @mirror(%image: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %mirrored = tosa.reverse %image {axis = 1 : i32} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %roots = math.sqrt %mirrored : tensor<?x3xf32>
  return %roots : tensor<?x3xf32>
}
