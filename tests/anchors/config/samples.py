"""Sample files of each format. Beside each, NAME.entries lists what it must give."""

from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLES = sorted(
    path.relative_to(FIXTURES).as_posix().removesuffix(".entries")
    for path in FIXTURES.rglob("*.entries")
)


def listed(entries):
    rows = []
    for entry in entries:
        row = f"{entry.line} {entry.key} {entry.kind}"
        row += f" {entry.value!r}" * bool(entry.value)
        row += f" of {entry.ecosystem}:{entry.package}" * bool(entry.package)
        row += f" in {entry.owner}" * bool(entry.owner)
        rows.append(row + f" # {entry.comment}" * bool(entry.comment))
    return rows
