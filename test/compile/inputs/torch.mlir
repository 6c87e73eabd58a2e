!matrix = !torch.vtensor<[4,4],f32>
func.func @main(%a: !matrix, %b: !matrix) -> !matrix {
  %product = torch.aten.mm %a, %b : !matrix, !matrix -> !matrix
  %result = torch.aten.relu %product : !matrix -> !matrix
  return %result : !matrix
}
