"""The config keys that Spring gives to annotated code."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from anchors.languages.java.declarations import TYPE_KINDS, annotation_name, fields_of
from anchors.languages.syntax import child, field, parts, text

# Only these, since MyBatis and JUnit write their own `${…}` in annotations.
_RESOLVES_PLACEHOLDERS = re.compile(
    r"(?:Nacos)?Value|Scheduled|FeignClient|(?:Kafka|Rabbit|Jms|RocketMQMessage)Listener"
    r"|(?:Request|Get|Post|Put|Patch|Delete)Mapping"
)
_PLACEHOLDER = re.compile(r"\$\{([\w.\[\]-]+)([:}])")
_PREFIX = re.compile(r'"([\w.-]+)"')
_SEPARATORS = re.compile(r"\]?[.\[#]|\]")


def relaxed(key: str) -> str:
    """`max-size`, `maxSize` and `max_size` are one key, and so are `hosts[0]` and `hosts.0`.

    https://docs.spring.io/spring-boot/reference/features/external-config.html
    """
    return _SEPARATORS.sub(".", key).rstrip(".").lower().replace("-", "").replace("_", "")


def placeholders(annotation: Node) -> Iterator[tuple[str, bool]]:
    """Each key, and whether the code can do without it."""
    if _RESOLVES_PLACEHOLDERS.fullmatch(annotation_name(annotation)):
        # In `${a:${b}}`, `b` is read only if `a` is absent.
        is_fallback = False
        for key, end in _PLACEHOLDER.findall(field(annotation, "arguments")):
            is_fallback = is_fallback or end == ":"
            yield key, is_fallback


def bound_sections(annotation: Node) -> list[str]:
    """What `@ConfigurationProperties` binds: each field's section, or else all of its prefix."""
    if annotation_name(annotation) != "ConfigurationProperties":
        return []
    values = (child(each, "value") or each for each in parts(child(annotation, "arguments")))
    prefix = next((match[1] for each in values if (match := _PREFIX.fullmatch(text(each)))), "")
    owner = annotation.parent and annotation.parent.parent
    if not prefix or not owner:
        return []
    lists_all = owner.type in TYPE_KINDS and not child(owner, "superclass")
    fields = [f"{prefix}.{text(name)}" for name, _ in fields_of(owner)] if lists_all else []
    return fields or [prefix]
