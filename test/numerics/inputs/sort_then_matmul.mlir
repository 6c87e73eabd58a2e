!sortable = tensor<128x128xf32>

func.func @sort_then_matmul(%a: !sortable, %b: !sortable) -> !sortable {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !sortable
  %sorted = iree_linalg_ext.sort dimension(1) ins(%a : !sortable) outs(%empty : !sortable) {
  ^bb0(%x: f32, %y: f32):
    %less = arith.cmpf olt, %x, %y : f32
    iree_linalg_ext.yield %less : i1
  } -> !sortable
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !sortable) -> !sortable
  %product = linalg.matmul ins(%sorted, %b : !sortable, !sortable) outs(%zeros : !sortable) -> !sortable
  return %product : !sortable
}
