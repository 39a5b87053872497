"""`anchors runtime`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.options import config_option, config_path, json_option, print_json

if TYPE_CHECKING:
    from bot.services.code.runtime_view import FileView, RuntimeView

_FATES = {
    "kept": "kept",
    "erased": "erased",
    "declared": "only declared: something else must provide it",
    "inlined": "erased, its values inlined",
    "unassigned": "not created until it is assigned",
}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@config_option
@json_option
def runtime_command(paths: tuple[str, ...], as_json: bool) -> None:
    """Show what is left of TypeScript files at run time, and which fields tests found absent."""
    from anchors.markup import visible
    from bot.services.code.runtime_view import runtime_view

    view = runtime_view(Path.cwd(), config_path(), paths)
    notes = [f"{name} was recorded but is gone; run its tests again." for name in view.stale]
    missing = dict.fromkeys(name for file in view.files for name in file.compiler.missing)
    notes += [
        f"The config {name} was not found; install the project's packages." for name in missing
    ]
    if not view.recorded_types and not paths:
        notes.append("No test has recorded a shape. Name a TypeScript file to see what is erased.")
    for note in notes:
        click.echo(visible(note), err=True)
    if as_json:
        print_json(_as_json(view))
    else:
        for line in _lines(view):
            click.echo(visible(line))


def _as_json(view: "RuntimeView") -> dict[str, object]:
    absent = [
        {
            "type": each.owner.name,
            "field": each.field,
            "file": each.path,
            "line": each.line,
            "optional": each.optional,
            "absent": each.absent,
            "shapes": each.shapes,
            "tests": each.tests,
        }
        for each in view.absences
    ]
    return {"files": list(map(_file_as_json, view.files)), "absent_fields": absent}


def _file_as_json(file: "FileView") -> dict[str, object]:
    compiler = file.compiler
    return {
        "file": file.path,
        "tsconfig": compiler.config,
        "typescript": compiler.version,
        "target": compiler.target,
        "lib": compiler.lib,
        "missing_configs": compiler.missing,
        "declarations": [
            {
                "name": each.name,
                "kind": each.kind,
                "line": each.line,
                "runtime": compiler.settle(each.fate),
                "fields": [
                    {"name": f.name, "optional": f.optional, "runtime": compiler.settle(f.fate)}
                    for f in each.type.fields
                ],
            }
            for each in file.declarations
        ],
    }


def _lines(view: "RuntimeView") -> Iterator[str]:
    for file in view.files:
        compiler = file.compiler
        version = compiler.version or "of unknown version"
        yield f"{file.path} ({compiler.config or 'no tsconfig.json'}, TypeScript {version})"
        yield f"  target {compiler.target}; lib {', '.join(compiler.lib) or 'none'}"
        for each in file.declarations:
            yield f"  {each.kind} {each.name}: {_FATES[compiler.settle(each.fate)]}"
            for field in each.type.fields:
                fate = compiler.settle(field.fate)
                marks = ["optional"] * field.optional
                marks += [_FATES[fate]] * (fate is not compiler.settle(each.fate))
                yield from [f"    {field.name}: {'; '.join(marks)}"] * bool(marks)
    if view.absences:
        yield from ("", "Absent at run time")
    for absence in view.absences:
        need = "optional" if absence.optional else "required"
        yield f"  {absence.name} ({need}, {absence.path}:{absence.line}): in {absence.tally}"
        yield f"    seen by {', '.join(absence.tests)}"
