from contextlib import ExitStack

import pytest

from anchors.graph.graph import open_graph
from anchors.index.index import open_index


@pytest.fixture
def graph_of(repository):
    """Write the files, and open the work tree's graph."""
    with ExitStack() as indexes:

        def build(files):
            repository.write(files)
            return open_graph(indexes.enter_context(open_index(repository.path)))

        yield build
