import pytest

# The importing file, its source, the file that it means, and the other files.
PYTHON = {
    "src layout": (
        "tests/test_db.py",
        "from shop.db import x",
        "src/shop/db.py",
        ["src/shop/__init__.py"],
    ),
    "relative": ("a/b/c.py", "from ..db import x as y", "a/db.py", []),
    "submodule": ("a/b.py", "from . import db", "a/db.py", ["a/__init__.py"]),
    "inside a function": ("main.py", "def f():\n  import a.db as d", "a/db.py", []),
    "namespace": ("main.py", "from a import db", "a/db.py", []),
    "own service first": ("one/main.py", "import db", "one/db.py", ["two/db.py", "two/setup.py"]),
    "other project": (
        "api/main.py",
        "import db",
        "libs/db/src/db/__init__.py",
        ["libs/db/pyproject.toml"],
    ),
}


@pytest.mark.parametrize("case", PYTHON)
def test_python(graph_of, case):
    path, source, target, others = PYTHON[case]
    graph = graph_of({path: source} | dict.fromkeys([target, *others], ""))
    assert graph.imports(path) == [target]


def test_python_source_folder_from_pyproject(graph_of):
    pyproject = '[tool.setuptools.packages.find]\nwhere = ["python"]'
    graph = graph_of({"pyproject.toml": pyproject, "python/db.py": "", "t/a.py": "import db"})
    assert graph.imports("t/a.py") == ["python/db.py"]


def test_a_namesake_does_not_capture_a_library(graph_of):
    source = "import logging, redis, celery"
    others = ["shop/__init__.py", "shop/logging.py", "shop/celery.py", "redis/redis.conf"]
    graph = graph_of({"shop/main.py": source} | dict.fromkeys(others, ""))
    assert graph.imports("shop/main.py") == []
    assert graph.external("shop/main.py") == ["celery", "logging", "redis"]
