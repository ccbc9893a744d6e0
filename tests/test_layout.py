"""What docs/architecture.md promises of the code's shape."""

import ast
from collections import Counter

from tests.helpers import ROOT

PACKAGE = ROOT / "pgarcade"
SOURCES = {path: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
CLASSES = [
    node for text in SOURCES.values() for node in ast.parse(text).body if type(node) is ast.ClassDef
]


def test_there_are_at_most_twelve_folders():
    assert len(list(PACKAGE.glob("*/__init__.py"))) <= 12


def test_a_class_name_has_one_meaning():
    assert [name for name, uses in Counter(each.name for each in CLASSES).items() if uses > 1] == []


def test_no_class_has_more_than_thirty_methods():
    methods = {each.name: sum(type(x) is ast.FunctionDef for x in each.body) for each in CLASSES}
    assert {name: count for name, count in methods.items() if count > 30} == {}


def test_only_a_distribution_and_an_environment_know_the_kind_of_action():
    knowing = {
        path.relative_to(PACKAGE).parent.as_posix()
        for path, text in SOURCES.items()
        if ".continuous" in text or "import Gaussian" in text or "ILLEGAL" in text
    }
    assert knowing <= {"data/distributions", "data/settings", "envs", "envs/outside"}


def test_the_formatter_is_obeyed():
    assert [path.name for path, text in SOURCES.items() if "# fmt:" in text] == []


def test_the_algorithm_assigns_one_thing_at_a_time():
    lesson = [path for path in SOURCES if path.relative_to(PACKAGE).parts[0] in ("learn", "credit")]
    packed = [
        f"{path.name}:{node.lineno}"
        for path in lesson
        for node in ast.walk(ast.parse(SOURCES[path]))
        if type(node) is ast.Assign and type(node.targets[0]) is type(node.value) is ast.Tuple
    ]
    assert packed == []
