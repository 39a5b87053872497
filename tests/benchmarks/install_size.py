"""The size of the full install and of the small client, each from its wheel, newly installed."""

import subprocess
import tempfile
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
LARGEST = 12


def uv(*words):
    subprocess.run(["uv", "--quiet", *map(str, words)], check=True)


def measure(project):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "venv"
        uv("build", "--wheel", "--out-dir", folder, project)
        uv("venv", "--no-project", "--python", "3.11", home)
        pins = ("--constraints", ROOT / "deploy/constraints.txt")
        wheels = Path(folder).glob("*.whl")
        uv("pip", "install", "--python", home, "--compile-bytecode", *pins, *wheels)
        (packages,) = home.glob("lib/*/site-packages")
        sizes = {
            each.name: sum(file.locate().stat().st_size for file in each.files) / 1e6
            for each in distributions(path=[str(packages)])
        }
        bytecode = sum(file.stat().st_size for file in packages.rglob("*.pyc")) / 1e6
    total = sum(sizes.values())
    print(f"{total:.0f} MB in {len(sizes)} packages; {total + bytecode:.0f} MB with bytecode")
    largest = sorted(sizes, key=sizes.get, reverse=True)[:LARGEST]
    print("  " + ", ".join(f"{name} {sizes[name]:.0f}" for name in largest))


if __name__ == "__main__":
    for project in (ROOT, ROOT / "deploy/client"):
        measure(project)
