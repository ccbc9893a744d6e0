"""Letting a person's file import the files beside it, as it can under `python file.py`."""

import contextlib
import importlib
import pkgutil
import sys
import threading
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

# pgarcade's own code is running on these, so no file takes their place.
RESERVED = {"__main__", "pgarcade", "numpy", "torch", *sys.stdlib_module_names}
_ONE_AT_A_TIME = threading.RLock()  # every thread shares sys.path and sys.modules


class _UncachedLoader(SourceFileLoader):
    """Python's cache of bytecode misses an edit that keeps a file's size, within one second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class Neighbours:
    """One file's own copies of the modules in its folder, which nobody else's imports see."""

    def __init__(self, file: Path) -> None:
        importlib.invalidate_caches()
        self._folder = file.resolve().parent
        self._path = [str(self._folder), *sys.path]
        self._names = {each.name for each in pkgutil.iter_modules([str(self._folder)])} - RESERVED
        self._found: set[str] = set()  # the full name of each module that was looked for here
        self._modules: dict[str, ModuleType] = {}
        self.files: set[str] = set()

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """Meanwhile, any module of the caller's that shares a neighbour's name is put aside."""
        with _ONE_AT_A_TIME:
            their_path = sys.path
            their_finders = sys.meta_path
            their_modules = self._take_out_namesakes()
            try:
                sys.path = self._path
                sys.modules.update(self._modules)
                sys.meta_path = [self, *their_finders]  # a new list: another thread may be reading
                yield
            finally:
                self._path = sys.path
                sys.path = their_path
                self._modules = _take_out(self._found & sys.modules.keys())
                sys.modules.update(their_modules)
                their_finders[:] = [each for each in sys.meta_path if each is not self]
                sys.meta_path = their_finders

    def _take_out_namesakes(self) -> dict[str, ModuleType]:
        shared = self._names & sys.modules.keys()
        if not shared:
            return {}
        return _take_out({name for name in list(sys.modules) if name.partition(".")[0] in shared})

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python asks this first, about each module that is not yet imported."""
        package = name.partition(".")[0]
        if package in RESERVED:
            if self._hides(name):
                return PathFinder.find_spec(name, self._elsewhere())
            return None
        spec = PathFinder.find_spec(name, path)
        if not spec or not (package in self._names or self._is_a_plain_folder(spec)):
            return None
        self._names.add(package)
        self._found.add(name)
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _UncachedLoader(name, spec.loader.path)
            self.files.add(spec.loader.path)
        return spec

    def _is_a_plain_folder(self, spec: ModuleSpec) -> bool:
        """One with no __init__.py, which is a package only if nothing installed has its name."""
        return str(self._folder / spec.name) in (spec.submodule_search_locations or ())

    def _hides(self, name: str) -> bool:
        """Whether a file in the folder has the name of this top-level module."""
        return "." not in name and bool(PathFinder.find_spec(name, [str(self._folder)]))

    def _elsewhere(self) -> list[str]:
        return [each for each in sys.path if each != str(self._folder)]


def _take_out(names: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names}
