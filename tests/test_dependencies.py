import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = [
    Requirement(line)
    for line in chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_package_that_the_source_imports_is_declared():
    modules = set(chain(*map(imported_by, (ROOT / "staffdesk").rglob("*.py"))))
    makers, declared = packages_distributions(), {canonicalize_name(r.name) for r in DECLARED}
    undeclared = {
        module
        for module in modules - sys.stdlib_module_names - {"staffdesk"}
        if declared.isdisjoint(map(canonicalize_name, makers.get(module, [module])))
    }
    assert not undeclared


def test_every_dependency_has_a_lower_bound():
    assert not [r.name for r in DECLARED if ">=" not in str(r.specifier)]
