"""run.py, and the versions that it installs."""

import runpy
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
lower_bounds = runpy.run_path(str(ROOT / "run.py"))["lower_bounds"]

PYPROJECT = """
[project]
name = "own"
dependencies = ["a>=1.2", "b>=2; python_version >= '3.12'"]
[project.optional-dependencies]
first = ["c>=3,<4"]
second = ["d[fast]>=4"]
test = ["own[first, second]", "e>=5"]
loose = ["f; python_version >= '3.12'"]
"""


def constraints():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def test_lower_bounds_become_exact_versions_through_nested_extras():
    pins = ["a==1.2", "b==2; python_version >= '3.12'", "c==3,<4", "d[fast]==4", "e==5"]
    assert lower_bounds(PYPROJECT, "test") == pins


def test_a_dependency_without_a_lower_bound_is_refused():
    with pytest.raises(SystemExit, match=r"'f;.*no lower bound"):
        lower_bounds(PYPROJECT, "loose")


def test_constraints_are_exact_versions_that_any_index_can_serve():
    for pin in constraints():
        (specifier,) = pin.specifier
        assert specifier.operator == "==" and "+" not in specifier.version, pin


def test_every_dependency_has_a_constraint_inside_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = [(canonicalize_name(pin.name), next(iter(pin.specifier)).version) for pin in constraints()]
    wanted = [*project["dependencies"], "sceneparse[dev]"]
    while wanted:
        requirement = Requirement(wanted.pop())
        if requirement.name == project["name"]:
            wanted += [
                each for extra in requirement.extras for each in project["optional-dependencies"][extra]
            ]
            continue
        versions = [version for name, version in pins if name == canonicalize_name(requirement.name)]
        assert versions and all(version in requirement.specifier for version in versions), (
            f"{requirement}: renew constraints.txt, with the command at its top"
        )
