"""Finds the values that pin an image, a chart or an action, and says what each one pins."""

import re
from dataclasses import replace

from anchors.config.defaults import with_defaults
from anchors.config.tree import Node

MAX_REFERENCE_LENGTH = 400
_IMAGE_KEYS = ("image", "Image", "IMAGE", "imageName")
_TAG_KEYS = ("tag", "Tag", "TAG")
_VERSION_KEYS = ("version", "chartVersion", "chart_version", "targetRevision")
_PART = r"(?:\$?\{\{[^{}]*+\}\}|\$\{[^{}]*+\}|[\w.$\ue000-])++"
_IMAGE = re.compile(rf"((?:{_PART}(?::\d+)?/)*{_PART})(?::({_PART}))?(?:@(sha\d+:\w+))?")
_VARIABLE_REGISTRY = re.compile(r".*[}$\ue000][^/]*/")
_ACTION = re.compile(r"([\w.-]+/[\w./-]+)@([\w./-]+)")
_PACKAGE = re.compile(r"\w[\w./:-]*")
# Helm's ranges are npm's.
_CHARTS = "npm"
_ENDINGS = (*_IMAGE_KEYS, *_TAG_KEYS, *_VERSION_KEYS, "uses", "rev")


def with_pins(parent: str, fields: dict[str, Node]) -> dict[str, Node]:
    """The same mapping, in which each such value is the version alone."""
    pinned: dict[str, Node] = {}
    for name, node in fields.items():
        if name.endswith(_ENDINGS) and 0 < len(node.text()) <= MAX_REFERENCE_LENGTH:
            pinned |= _pins(parent, Node(0, fields), name, node)
    return fields | pinned if pinned else fields


def _pins(parent: str, holder: Node, name: str, node: Node) -> dict[str, Node]:
    if name.endswith(_IMAGE_KEYS):
        return _image(name, node)
    if name == "uses" and (action := _ACTION.fullmatch(node.text())):
        return {name: replace(node, value=action[2], package=action[1], ecosystem="docker")}
    if name == "rev":
        package, ecosystem = holder.text("repo").rpartition("/")[2].removesuffix(".git"), "docker"
    elif name in _VERSION_KEYS and (chart := _chart(holder)):
        package, ecosystem = chart, _CHARTS
    elif name.endswith(_TAG_KEYS) or name == "version":
        package, ecosystem = _package(_repository(parent, holder, name)), "docker"
    else:
        return {}
    is_named = len(package) <= MAX_REFERENCE_LENGTH and _PACKAGE.fullmatch(package)
    return {name: replace(node, package=package, ecosystem=ecosystem)} if is_named else {}


def _image(name: str, node: Node) -> dict[str, Node]:
    match = _IMAGE.fullmatch(with_defaults(node.text()))
    if not match or not (match[2] or match[3]) or not (package := _package(match[1])):
        return {}
    found = {name: replace(node, value=match[2] or match[3], package=package, ecosystem="docker")}
    if match[2] and match[3]:
        found[f"{name}.digest"] = Node(node.line, match[3])
    return found


def _chart(holder: Node) -> str:
    """In a helmfile, an Argo CD or Flux release, Chart.yaml or kustomize's `helmCharts`."""
    if chart := holder.text("chart") or holder.text("chart_ref"):
        return chart.rpartition("/")[2]
    return holder.text("name") if holder.text("repository") or holder.text("repo") else ""


def _repository(parent: str, holder: Node, name: str) -> str:
    """Of the image whose tag has this name."""
    if name == "newTag":
        return holder.text("newName") or holder.text("name")
    if name not in ("tag", "version"):
        # `imageTag` beside `image`, or `etcd_image_tag` beside `etcd_image_repo`.
        stem = name[: -len("tag")]
        endings = ("repo", "repository", "name", "Repository", "Name", "REPO", "NAME")
        beside = [stem + ending for ending in endings] + [stem.rstrip("_.-")]
        return next(filter(None, map(holder.text, beside)), "") if "image" in stem.lower() else ""
    is_image = parent.endswith(_IMAGE_KEYS)
    repository = holder.text("repository") if is_image or name == "tag" else ""
    return repository or holder.text("image") or (holder.text("name") if is_image else "")


def _package(repository: str) -> str:
    """Without a registry that a variable gives."""
    if len(repository) > MAX_REFERENCE_LENGTH or "://" in repository:
        return ""
    registry = _VARIABLE_REGISTRY.match(repository)
    name = repository[registry.end() if registry else 0 :]
    return name if _PACKAGE.fullmatch(name) and ":" not in name.rpartition("/")[2] else ""
