// RUN: iree-dispatch-opt %s --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CLASSIC
// RUN: iree-dispatch-opt %s --policy=iree-3.14 \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=aggressive-fusion=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TODAY

// A region returns just the values that are used outside it.

!mat = tensor<8x8xf32>
!vec = tensor<8xf32>
#unary = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}
#row_sum = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
#two_results = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>,
                   affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "parallel"]
}

func.func @only_the_last_value(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %e : !mat
}
// CHECK-LABEL: func.func @only_the_last_value(
//       CHECK: %[[GROUP:[a-z0-9_]+]] = {{"?}}flow.dispatch.region
//  CHECK-NEXT: %[[M:[a-z0-9_]+]] = linalg.matmul
//  CHECK-NEXT: %[[E:[a-z0-9_]+]] = linalg.generic{{.*}}ins(%[[M]] :
//       CHECK: flow.return{{[" (]+}}%[[E]]{{\)? :}}
//       CHECK: return %[[GROUP]] :

func.func @root_escapes(%a: !mat, %b: !mat, %out: !mat) -> (!mat, !mat) {
  %m = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %e = linalg.generic #unary ins(%m : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %m, %e : !mat, !mat
}
// CHECK-LABEL: func.func @root_escapes(
//       CHECK: %[[GROUP:[a-z0-9_]+]]:2 = {{"?}}flow.dispatch.region
//  CHECK-NEXT: %[[M:[a-z0-9_]+]] = linalg.matmul
//  CHECK-NEXT: %[[E:[a-z0-9_]+]] = linalg.generic{{.*}}ins(%[[M]] :
//     CLASSIC: flow.return{{[" (]+}}%[[E]], %[[M]]
//     CLASSIC: return %[[GROUP]]#1, %[[GROUP]]#0 :
//       TODAY: flow.return{{[" (]+}}%[[M]], %[[E]]
//       TODAY: return %[[GROUP]]#0, %[[GROUP]]#1 :

func.func @producer_escapes(%a: !mat, %out: !mat, %row: !vec) -> (!mat, !vec) {
  %e = linalg.generic #unary ins(%a : !mat) outs(%out : !mat) {
  ^bb0(%x: f32, %unused: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  %sum = linalg.generic #row_sum ins(%e : !mat) outs(%row : !vec) {
  ^bb0(%x: f32, %acc: f32):
    %z = arith.addf %x, %acc : f32
    linalg.yield %z : f32
  } -> !vec
  return %e, %sum : !mat, !vec
}
// CHECK-LABEL: func.func @producer_escapes(
//       CHECK: %[[GROUP:[a-z0-9_]+]]:2 = {{"?}}flow.dispatch.region
//  CHECK-NEXT: %[[E:[a-z0-9_]+]] = linalg.generic
//       CHECK: %[[SUM:[a-z0-9_]+]] = linalg.generic{{.*}}ins(%[[E]] :
//       CHECK: flow.return{{[" (]+}}%[[SUM]], %[[E]]
//       CHECK: return %[[GROUP]]#1, %[[GROUP]]#0 :

func.func @no_result_for_an_unused_value(%a: !mat, %out: !mat, %c: !mat) -> !mat {
  %pair:2 = linalg.generic #two_results ins(%a : !mat) outs(%out, %c : !mat, !mat) {
  ^bb0(%x: f32, %first: f32, %second: f32):
    %z = math.exp %x : f32
    linalg.yield %x, %z : f32, f32
  } -> (!mat, !mat)
  return %pair#1 : !mat
}
// CHECK-LABEL: func.func @no_result_for_an_unused_value(
//       CHECK: %[[GROUP:[a-z0-9_]+]] = {{"?}}flow.dispatch.region
//  CHECK-NEXT: %[[PAIR:[a-z0-9_]+]]:2 = linalg.generic
//       CHECK: flow.return{{[" (]+}}%[[PAIR]]#1{{\)? :}}
//       CHECK: return %[[GROUP]] :

func.func @one_region_feeds_the_next(%a: !mat, %b: !mat, %out: !mat) -> !mat {
  %first = linalg.matmul ins(%a, %b : !mat, !mat) outs(%out : !mat) -> !mat
  %second = linalg.matmul ins(%first, %first : !mat, !mat) outs(%out : !mat) -> !mat
  return %second : !mat
}
// CHECK-LABEL: func.func @one_region_feeds_the_next(
//       CHECK: %[[FIRST:[a-z0-9_]+]] = {{"?}}flow.dispatch.region
//       CHECK: %[[SECOND:[a-z0-9_]+]] = {{"?}}flow.dispatch.region
//  CHECK-NEXT: linalg.matmul ins(%[[FIRST]], %[[FIRST]] :
//       CHECK: return %[[SECOND]] :
