// UNSUPPORTED: iree-3.1
// RUN: iree-dispatch-opt %s -o %t.before
// RUN: iree-dispatch-opt %s --iree-dispatch-py-rewrite=names=lookup,resize,matmul-operands -o %t.after
// RUN: diff %t.before %t.after

// Each function looks like a match, and must stay as it is.
#id = affine_map<(i,j)->(i,j)>
#tr = affine_map<(i,j)->(j,i)>
func.func @scaled_result_is_transposed(%q: tensor<2x8xf32>, %k: tensor<8x8xf32>) -> (tensor<2x8xf32>, tensor<8x8xf32>) {
  %z = arith.constant 0.0 : f32
  %h = arith.constant 0.5 : f32
  %e = tensor.empty() : tensor<8x8xf32>
  %s:2 = linalg.generic {indexing_maps=[#id,#tr,#id], iterator_types=["parallel","parallel"]} ins(%k: tensor<8x8xf32>) outs(%e,%e: tensor<8x8xf32>,tensor<8x8xf32>) {
  ^bb0(%x: f32, %o: f32, %p: f32):
    %m = arith.mulf %x, %h : f32
    %n = arith.addf %x, %h : f32
    linalg.yield %m, %n : f32, f32
  } -> (tensor<8x8xf32>,tensor<8x8xf32>)
  %e2 = tensor.empty() : tensor<2x8xf32>
  %f = linalg.fill ins(%z: f32) outs(%e2: tensor<2x8xf32>) -> tensor<2x8xf32>
  %r = linalg.matmul ins(%q, %s#0: tensor<2x8xf32>, tensor<8x8xf32>) outs(%f: tensor<2x8xf32>) -> tensor<2x8xf32>
  return %r, %s#1 : tensor<2x8xf32>, tensor<8x8xf32>
}

func.func @lookup_with_a_branch(%ids: tensor<?xi32>, %t: tensor<4x8xf32>) -> tensor<?x8xf32> {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %n = tensor.dim %ids, %c0 : tensor<?xi32>
  %e = tensor.empty(%n) : tensor<?x8xf32>
  %r = linalg.generic {indexing_maps=[affine_map<(i,j)->(i)>,affine_map<(i,j)->(i,j)>], iterator_types=["parallel","parallel"]} ins(%ids: tensor<?xi32>) outs(%e: tensor<?x8xf32>) {
  ^bb0(%x: i32, %o: f32):
    %neg = arith.cmpi slt, %x, %z : i32
    %w = scf.if %neg -> i32 {
      %y = arith.addi %x, %four : i32
      scf.yield %y : i32
    } else {
      scf.yield %x : i32
    }
    %i = arith.index_cast %w : i32 to index
    %j = linalg.index 1 : index
    %v = tensor.extract %t[%i, %j] : tensor<4x8xf32>
    linalg.yield %v : f32
  } -> tensor<?x8xf32>
  return %r : tensor<?x8xf32>
}

func.func @divides_by_its_row(%x: tensor<4x8xf32>) -> tensor<6x8xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %e = tensor.empty() : tensor<6x8xf32>
  %r = linalg.generic {indexing_maps=[affine_map<(i,j)->(i,j)>], iterator_types=["parallel","parallel"]} outs(%e: tensor<6x8xf32>) {
  ^bb0(%o: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %h = arith.divui %i, %c2 : index
    %y = arith.addi %h, %c1 : index
    %c = arith.divui %j, %y : index
    %v = tensor.extract %x[%y, %c] : tensor<4x8xf32>
    linalg.yield %v : f32
  } -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}

func.func @loop_of_no_operand(%q: tensor<2x8xf32>, %k: tensor<8x4xf32>) -> tensor<2x3x4xf32> {
  %z = arith.constant 0.0 : f32
  %h = arith.constant 0.5 : f32
  %e = tensor.empty() : tensor<8x4xf32>
  %s = linalg.generic {indexing_maps=[affine_map<(i,j)->(i,j)>,affine_map<(i,j)->(i,j)>], iterator_types=["parallel","parallel"]} ins(%k: tensor<8x4xf32>) outs(%e: tensor<8x4xf32>) {
  ^bb0(%x: f32, %o: f32):
    %m = arith.mulf %x, %h : f32
    linalg.yield %m : f32
  } -> tensor<8x4xf32>
  %e2 = tensor.empty() : tensor<2x3x4xf32>
  %f = linalg.fill ins(%z: f32) outs(%e2: tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  %r = linalg.generic {indexing_maps=[affine_map<(m,b,n,k)->(m,k)>,affine_map<(m,b,n,k)->(k,n)>,affine_map<(m,b,n,k)->(m,b,n)>], iterator_types=["parallel","parallel","parallel","reduction"]} ins(%q, %s: tensor<2x8xf32>, tensor<8x4xf32>) outs(%f: tensor<2x3x4xf32>) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %m = arith.mulf %x, %y : f32
    %a = arith.addf %o, %m : f32
    linalg.yield %a : f32
  } -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
