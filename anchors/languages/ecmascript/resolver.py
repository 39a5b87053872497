"""Follows a name through a module's exports, whether ES or CommonJS."""

from anchors.languages.ecmascript.modules import EcmascriptModules
from anchors.languages.facts import DEFAULT
from anchors.languages.shared.resolver import Resolver, Search
from anchors.languages.shared.targets import Target


class EcmascriptResolver(Resolver):
    def find(self, folder: str, module: str) -> Target | None:
        return EcmascriptModules(self.workspace).find(folder, module)

    def module_member(self, module: Target, name: str, search: Search) -> Target | None:
        surface = self.workspace.surface(module.path, name, DEFAULT)
        if name in surface.forwarded:
            return self.follow(module.path, surface.forwarded[name], search)
        if name in surface.exports:
            return self.find_global(module.path, surface.exports[name], search.deeper())
        if name == DEFAULT:
            # A CommonJS module, or a JSON file, is its own default.
            return module
        if found := self.from_stars(module.path, name, search):
            return found
        whole = self.find_member(module, DEFAULT, search.deeper())
        return self.find_member(whole, name, search.deeper()) if whole else None

    def unlisted(self, path: str, name: str, search: Search) -> Target | None:
        """`export *` passes names on, and binds none."""
        return None

    def star_gives(self, module: Target, name: str) -> bool:
        return name != DEFAULT

    def as_value(self, module: Target) -> Target:
        return self.member(module, DEFAULT) or module
