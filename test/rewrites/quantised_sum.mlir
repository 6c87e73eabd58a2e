// REQUIRES: iree-3.14
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=quantised-sum | FileCheck %s

#all = affine_map<(i, j) -> (i, j)>
#one = affine_map<(i, j) -> ()>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
!bytes = tensor<4x4xi8>
!floats = tensor<4x4xf32>

// CHECK-LABEL: @scales_come_after_the_sum
// CHECK-NOT:   dequantize
// CHECK:       tensor<4x4xi16>, tensor<4x4xi16>) outs(%{{.*}} : tensor<4x4xi32>)
// CHECK:       arith.sitofp
func.func @scales_come_after_the_sum(%x: !bytes, %w: !bytes, %scale: f32, %scales: tensor<4xf32>) -> !floats {
  %empty = tensor.empty() : !floats
  %zeros = arith.constant dense<0.0> : !floats
  %a = iree_linalg_ext.dequantize_affine <indexing_maps = [#all, #one, #all], quant_min = -128, quant_max = 127>
      ins(%x, %scale : !bytes, f32) outs(%empty : !floats) -> !floats
  %b = iree_linalg_ext.dequantize_affine <indexing_maps = [#all, #column, #all], quant_min = -128, quant_max = 127>
      ins(%w, %scales : !bytes, tensor<4xf32>) outs(%empty : !floats) -> !floats
  %y = linalg.matmul ins(%a, %b : !floats, !floats) outs(%zeros : !floats) -> !floats
  return %y : !floats
}

// CHECK-LABEL: @a_scale_for_each_term_is_left_alone
// CHECK:       linalg.matmul
func.func @a_scale_for_each_term_is_left_alone(%x: !bytes, %w: !bytes, %scale: f32, %scales: tensor<4xf32>) -> !floats {
  %empty = tensor.empty() : !floats
  %zeros = arith.constant dense<0.0> : !floats
  %a = iree_linalg_ext.dequantize_affine <indexing_maps = [#all, #one, #all], quant_min = -128, quant_max = 127>
      ins(%x, %scale : !bytes, f32) outs(%empty : !floats) -> !floats
  %b = iree_linalg_ext.dequantize_affine <indexing_maps = [#all, #row, #all], quant_min = -128, quant_max = 127>
      ins(%w, %scales : !bytes, tensor<4xf32>) outs(%empty : !floats) -> !floats
  %y = linalg.matmul ins(%a, %b : !floats, !floats) outs(%zeros : !floats) -> !floats
  return %y : !floats
}
