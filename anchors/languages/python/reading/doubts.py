"""How a member that a Python class seems to lack could exist after all."""

from anchors.languages.shared.doubts import Dynamics

_CLASS = r"(?m)^[ \t]*class \w+(?:\[.*\])?\("

DYNAMICS = Dynamics(
    own_objects=("self", "cls"),
    added=r"(?<!\bself)\.NAME\s*=(?!=)"
    r"""|(?:setattr|define\w*|decorate\w*|patch\.object)\([^()\n]*["']NAME["']""",
    declared=r"(?<![\w.])(?:def NAME\b|NAME\s*(?::|=(?!=)))|(?:self|cls)\.NAME\s*[:=,]",
    subtype=rf"{_CLASS}[^)]*\bOWNER\b",
    mixed=rf"{_CLASS}(?=[^)]*,\s*[^\s)])[^)]*\bOWNER\b",
    narrowed=r"\b(?:isinstance|type|is[A-Z]\w+)\(VALUE[,)]|\bmatch VALUE:",
    guarded=r"\b(?:(?:el)?if|assert|and) (?:not )?[\w.]+\(VALUE\)",
    filled=r"(?:extend|merge|[mM]ixins?|setattr)\(\s*OWNER\b",
)
