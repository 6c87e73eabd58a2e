"""Reads a model's external data. ONNX's own reader refuses the links of Hugging Face's cache."""

import math
from pathlib import Path

from iree_dispatch_py.frontends.onnx_graphs import Proto, onnx, tensors_in


def load_external_data(model: Proto, folder: Path, most_elements: float = math.inf) -> None:
    for tensor in tensors_in(model.graph):
        if tensor.data_location == tensor.EXTERNAL and math.prod(tensor.dims) <= most_elements:
            tensor.raw_data = _read(tensor, folder)
            tensor.data_location = tensor.DEFAULT
            del tensor.external_data[:]


def files_of(path: str) -> list[str]:
    tensors = tensors_in(onnx.load(path, format="protobuf", load_external_data=False).graph)
    names = {e.value for tensor in tensors for e in tensor.external_data if e.key == "location"}
    return [str(Path(path).parent / name) for name in names]


def _read(tensor: Proto, folder: Path) -> bytes:
    place = onnx.external_data_helper.ExternalDataInfo(tensor)
    subject = f"the data of '{tensor.name}'"
    location = Path(place.location)
    if location.is_absolute() or ".." in location.parts:
        raise ValueError(f"{subject} must be in the model's folder, not at '{location}'")
    path = folder / location
    # A link that came with a stranger's model must not get any file of the user's into the module.
    if not (
        path.resolve().is_relative_to(folder.resolve()) or path.resolve().parent.name == "blobs"
    ):
        raise ValueError(f"{subject} is behind a link that leaves the model's folder: '{path}'")
    if not path.is_file():
        raise ValueError(f"{subject} should be in '{path}', but there is no such file")
    start, size = place.offset or 0, path.stat().st_size
    end = size if place.length is None else start + place.length
    if not start <= end <= size:
        raise ValueError(f"{subject} lies beyond the end of '{path}', which has {size} bytes")
    with path.open("rb") as file:
        file.seek(start)
        return file.read(end - start)
