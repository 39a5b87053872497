"""What a name can turn out to mean."""

from typing import NamedTuple


class Target(NamedTuple):
    # A file; or a folder with a final slash, for a package that has no file of its own.
    path: str
    # Empty for the module itself.
    symbol: str = ""

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


# Something from outside the repository. What should be inside but is not found is None.
EXTERNAL = Target("")
