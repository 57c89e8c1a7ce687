"""Set everything up in .venv, then do one thing. Needs only Python and pip.

python run.py demo            label a sample photo
python run.py test            run the linters and the tests, with the versions in constraints.txt
python run.py test --lowest   run the tests in .venv-lowest, with the oldest versions that are allowed

Further arguments after `test` go to pytest.
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
LOWEST_ENVIRONMENT = ROOT / ".venv-lowest"
OLDEST_PYTHON = (3, 11)
# scikit-learn ships a photo of the Summer Palace by danielbuechele, under CC BY 2.0.
SAMPLE = "site-packages/sklearn/datasets/images/china.jpg"


def python(*arguments: str | Path, environment: Path = ENVIRONMENT) -> None:
    program = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if status := subprocess.call([program, *arguments], cwd=ROOT):
        sys.exit(status)


def install(*arguments: str, environment: Path = ENVIRONMENT) -> None:
    if not (environment / "pyvenv.cfg").exists():
        venv.create(environment, with_pip=True)
    print(f"Installing into {environment}; the first time takes a few minutes.", flush=True)
    python("-m", "pip", "install", "--quiet", "--editable", *arguments, environment=environment)


def lower_bounds(pyproject: str, extra: str) -> list[str]:
    """What installing `extra` asks for, with every `>=` turned into `==`."""
    import tomllib  # not at the top, where an older Python would fail before it is told why

    project = tomllib.loads(pyproject)["project"]

    def pins(requirements: list[str]) -> list[str]:
        found = []
        for requirement in requirements:
            if own := re.fullmatch(rf"{project['name']}\[(.+)\]", requirement):
                for name in own[1].split(","):
                    found += pins(project["optional-dependencies"][name.strip()])
            elif ">=" in requirement.partition(";")[0]:
                found.append(requirement.replace(">=", "==", 1))
            else:
                sys.exit(f"pyproject.toml: '{requirement}' has no lower bound; give it one with >=")
        return found

    return pins(project["dependencies"] + project["optional-dependencies"][extra])


def demo() -> None:
    install(".", "scikit-learn")
    python("-m", "sceneparse", "predict", next(ENVIRONMENT.rglob(SAMPLE)), "--out", "predictions")
    print(f"Open {ROOT / 'predictions' / 'overlays' / 'china.jpg'}")


def test(*arguments: str) -> None:
    install(".[dev]", "--constraint", "constraints.txt")
    python("-m", "ruff", "check", ".")
    python("-m", "ruff", "format", "--check", ".")
    python("-m", "mypy")
    python("-c", "from importlinter.cli import lint_imports_command as lint; lint()")
    python("-m", "pytest", "-q", *arguments)


def test_lowest(*arguments: str) -> None:
    """Indirect dependencies stay at their newest, as they would in a user's install."""
    if sys.version_info[:2] != OLDEST_PYTHON:
        sys.exit("--lowest needs Python {}.{}, which all the old versions support.".format(*OLDEST_PYTHON))
    pins = lower_bounds((ROOT / "pyproject.toml").read_text("utf-8"), "test")
    install(".[test]", *pins, environment=LOWEST_ENVIRONMENT)
    # Old libraries still call what their own, newer dependencies have deprecated.
    filters = ("--override-ini", "filterwarnings=")
    python("-m", "pytest", "-q", *filters, *arguments, environment=LOWEST_ENVIRONMENT)


if __name__ == "__main__":
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("sceneparse needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    if sys.argv[1:] == ["demo"]:
        demo()
    elif sys.argv[1:2] == ["test"] and "--lowest" in sys.argv:
        test_lowest(*(each for each in sys.argv[2:] if each != "--lowest"))
    elif sys.argv[1:2] == ["test"]:
        test(*sys.argv[2:])
    else:
        sys.exit(__doc__)
