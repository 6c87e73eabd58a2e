"""Loads a user's policy, rewrite or scheduler from its file."""

import sys
from pathlib import Path
from typing import TypeVar

from iree_dispatch_py.errors import OptionError, blame_user_code

_T = TypeVar("_T")


def load_instance(spec: str, what: str, *bases: type[_T]) -> _T:
    """`spec` is `FILE.py:CLASS`. `what` is the word for it in messages."""
    file, _, class_name = spec.rpartition(":")
    if not Path(file).is_file():
        raise OptionError(f"the {what}'s file '{file or spec}' does not exist")
    with blame_user_code(f"loading the {what} '{spec}'"):
        classes = {
            name: value
            for name, value in _run_once(Path(file).resolve()).items()
            if isinstance(value, type) and issubclass(value, bases)
        }
        if class_name not in classes:
            others = ", ".join(name for name in classes if classes[name] not in bases)
            kinds = " or ".join(base.__name__ for base in bases)
            message = f"'{file}' has no subclass of {kinds} named '{class_name}'"
            raise OptionError(f"{message}; it has {others or 'none'}")
        return classes[class_name]()


def _run_once(path: Path) -> dict[str, object]:
    """Like any import, this runs a file once: it may register ops."""
    import importlib.util

    name = f"<user {path}>".replace(".", "%2E")  # pickle takes a dot for a package.
    if name not in sys.modules:
        # For its neighbours. They come last, so that a `json.py` among them breaks no other import.
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return vars(sys.modules[name])
