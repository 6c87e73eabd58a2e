// RUN: %{with-packs} %s | iree-dispatch-opt --policy=iree-3.14 --explain -o %t \
// RUN:   --iree-dispatch-creation-form-dispatch-regions=fuse-mmt4d 2>&1 | FileCheck %s

// The unpack that undoes the tiling of an mmt4d joins it.
// CHECK: dispatches: 1,
// CHECK: unpack joins it [data-tiled-epilogue]

!mat = tensor<8x8xf32>
!tiles = tensor<2x2x4x4xf32>

func.func @f(%lhs: !tiles, %rhs: !tiles, %init: !mat, %tiles: !tiles) -> !mat {
  %0 = linalg.mmt4d ins(%lhs, %rhs : !tiles, !tiles) outs(%tiles : !tiles) -> !tiles
  %1 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %init
      : !tiles -> !mat
  return %1 : !mat
}
