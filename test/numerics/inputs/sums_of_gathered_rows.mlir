func.func @sums_of_gathered_rows(%x: tensor<96x128xf32>, %rows: tensor<96x1xi32>) -> tensor<96xf32> {
  %empty = tensor.empty() : tensor<96x128xf32>
  %gathered = iree_linalg_ext.gather dimension_map = [0] ins(%x, %rows : tensor<96x128xf32>, tensor<96x1xi32>)
      outs(%empty : tensor<96x128xf32>) -> tensor<96x128xf32>
  %zeros = arith.constant dense<0.0> : tensor<96xf32>
  %sums = linalg.reduce {arith.addf} ins(%gathered : tensor<96x128xf32>) outs(%zeros : tensor<96xf32>) dimensions = [1]
  return %sums : tensor<96xf32>
}
