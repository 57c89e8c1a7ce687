"""Time every feature, beside its peers, and print the tables as Markdown. Run it on an idle Linux machine.

It reads SCENEPARSE_DATA and needs the `bench` extra; see docs/performance.md.
"""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

SECTIONS = (
    "versus_peers",
    "superpixels",
    "paper_cnn",
    "startup",
    "folders",
    "outputs",
    "methods",
    "training",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; default: all"
    )
    parser.add_argument(
        "--everything",
        action="store_true",
        help="every size with every class count, and long training: hours",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCENEPARSE_CACHE"] = str(Path(scratch, "cache"))
        for name in arguments.sections or SECTIONS:
            print(f"## {name}\n", flush=True)
            for block in import_module(name).run(Path(scratch), arguments.everything):
                print(f"{block}\n", flush=True)


if __name__ == "__main__":
    main()
