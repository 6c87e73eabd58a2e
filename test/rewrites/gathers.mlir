// REQUIRES: iree-3.14
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=lookup,resize | FileCheck %s

#image = affine_map<(c, h, w) -> (c, h, w)>

// CHECK-LABEL: @an_embedding_is_stored
// CHECK:       %[[ROWS:.*]] = iree_tensor_ext.compute_barrier.start
// CHECK:       return %[[ROWS]]
func.func @an_embedding_is_stored(%table: tensor<9x4xf32>, %ids: tensor<?xi64>, %n: index) -> tensor<?x4xf32> {
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<?xi64>) outs(%empty : tensor<?x4xf32>) {
  ^bb0(%id: i64, %out: f32):
    %row = arith.index_cast %id : i64 to index
    %column = linalg.index 1 : index
    %value = tensor.extract %table[%row, %column] : tensor<9x4xf32>
    linalg.yield %value : f32
  } -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: @eight_channels_go_last
// CHECK:       outs(%{{.*}} : tensor<6x6x8xf32>)
// CHECK:       tensor.extract {{.*}} : tensor<3x3x8xf32>
func.func @eight_channels_go_last(%x: tensor<8x3x3xf32>) -> tensor<8x6x6xf32> {
  %two = arith.constant 2 : index
  %empty = tensor.empty() : tensor<8x6x6xf32>
  %y = linalg.generic {indexing_maps = [#image], iterator_types = ["parallel", "parallel", "parallel"]} outs(%empty : tensor<8x6x6xf32>) {
  ^bb0(%out: f32):
    %c = linalg.index 0 : index
    %h = linalg.index 1 : index
    %w = linalg.index 2 : index
    %row = arith.divui %h, %two : index
    %column = arith.divui %w, %two : index
    %value = tensor.extract %x[%c, %row, %column] : tensor<8x3x3xf32>
    linalg.yield %value : f32
  } -> tensor<8x6x6xf32>
  return %y : tensor<8x6x6xf32>
}

// CHECK-LABEL: @five_channels_go_row_by_row
// CHECK:       outs(%{{.*}} : tensor<5x3x6xf32>)
// CHECK:       tensor.extract {{.*}} : tensor<5x3x6xf32>
func.func @five_channels_go_row_by_row(%x: tensor<5x3x3xf32>) -> tensor<5x6x6xf32> {
  %two = arith.constant 2 : index
  %empty = tensor.empty() : tensor<5x6x6xf32>
  %y = linalg.generic {indexing_maps = [#image], iterator_types = ["parallel", "parallel", "parallel"]} outs(%empty : tensor<5x6x6xf32>) {
  ^bb0(%out: f32):
    %c = linalg.index 0 : index
    %h = linalg.index 1 : index
    %w = linalg.index 2 : index
    %row = arith.divui %h, %two : index
    %column = arith.divui %w, %two : index
    %value = tensor.extract %x[%c, %row, %column] : tensor<5x3x3xf32>
    linalg.yield %value : f32
  } -> tensor<5x6x6xf32>
  return %y : tensor<5x6x6xf32>
}
