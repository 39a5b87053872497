"""Which service a file belongs to, and how many other services import it."""

from anchors.graph.graph import Graph
from anchors.languages.registry import LANGUAGES
from anchors.paths import folder_of, folders_above

# A folder with one of these is built or deployed by itself.
_MARKERS = frozenset({"Dockerfile"}).union(*(language.project_files for language in LANGUAGES))
# And so is each folder in one of these.
_PARENTS = frozenset({"services", "apps", "cmd"})


class Services:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._homes = {folder_of(p) for p in graph.index.paths if p.rpartition("/")[2] in _MARKERS}
        self._by_folder: dict[str, str] = {}

    def of(self, path: str) -> str:
        """The service's folder; empty for the repository itself."""
        folder = folder_of(path)
        if folder not in self._by_folder:
            self._by_folder[folder] = next(filter(self._is_home, folders_above(folder)), "")
        return self._by_folder[folder]

    def importing(self, path: str) -> int:
        return len(set(map(self.of, self._graph.dependents(path))) - {self.of(path)})

    def _is_home(self, folder: str) -> bool:
        parent = folder_of(folder)
        is_listed = parent.rpartition("/")[2] in _PARENTS and folder_of(parent) in {
            "",
            *self._homes,
        }
        return folder in self._homes or is_listed
