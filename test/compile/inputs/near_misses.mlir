#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#turned_filter = {
  indexing_maps = [affine_map<(h, w, r, s) -> (h + r, w + s)>, affine_map<(h, w, r, s) -> (s, r)>, affine_map<(h, w, r, s) -> (h, w)>],
  iterator_types = ["parallel", "parallel", "reduction", "reduction"]
}
!floats = tensor<16x16xf32>
!bytes = tensor<16x16xi8>
!sums = tensor<16x16xi32>

func.func @main(%x: !floats, %w: !floats, %a: !bytes, %b: !bytes, %c: tensor<16x16xi16>, %row: tensor<16xi8>, %f: tensor<3x3xf32>)
    -> (!floats, !sums, !sums, !sums, tensor<14x14xf32>) {
  %zeros = arith.constant dense<0.0> : !floats
  %none = arith.constant dense<0> : !sums

  %absolute = linalg.generic #matmul ins(%x, %w : !floats, !floats) outs(%zeros : !floats) {
  ^bb0(%l: f32, %r: f32, %total: f32):
    %product = arith.mulf %l, %r : f32
    %size = math.absf %product : f32
    %sum = arith.addf %total, %size : f32
    linalg.yield %sum : f32
  } -> !floats

  %wrapping = linalg.generic #matmul ins(%a, %b : !bytes, !bytes) outs(%none : !sums) {
  ^bb0(%l: i8, %r: i8, %total: i32):
    %product = arith.muli %l, %r : i8
    %wide = arith.extsi %product : i8 to i32
    %sum = arith.addi %total, %wide : i32
    linalg.yield %sum : i32
  } -> !sums

  // These products are too large for f32.
  %widened = arith.extsi %c : tensor<16x16xi16> to !sums
  %large = linalg.matmul ins(%widened, %widened : !sums, !sums) outs(%none : !sums) -> !sums

  %empty = tensor.empty() : !bytes
  %repeated = linalg.broadcast ins(%row : tensor<16xi8>) outs(%empty : !bytes) dimensions = [1]
  %broadcast = linalg.matmul ins(%a, %repeated : !bytes, !bytes) outs(%none : !sums) -> !sums

  %start = arith.constant dense<0.0> : tensor<14x14xf32>
  %filtered = linalg.generic #turned_filter ins(%x, %f : !floats, tensor<3x3xf32>) outs(%start : tensor<14x14xf32>) {
  ^bb0(%l: f32, %r: f32, %total: f32):
    %product = arith.mulf %l, %r : f32
    %sum = arith.addf %total, %product : f32
    linalg.yield %sum : f32
  } -> tensor<14x14xf32>
  return %absolute, %wrapping, %large, %broadcast, %filtered : !floats, !sums, !sums, !sums, tensor<14x14xf32>
}
