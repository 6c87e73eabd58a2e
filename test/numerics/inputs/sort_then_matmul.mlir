!mat = tensor<128x128xf32>

func.func @sort_then_matmul(%a: !mat, %b: !mat) -> !mat {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !mat
  %sorted = iree_linalg_ext.sort dimension(1) ins(%a : !mat) outs(%empty : !mat) {
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    iree_linalg_ext.yield %less : i1
  } -> !mat
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !mat) -> !mat
  %product = linalg.matmul ins(%sorted, %b : !mat, !mat) outs(%zeros : !mat) -> !mat
  return %product : !mat
}
