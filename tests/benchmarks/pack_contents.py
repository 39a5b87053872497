"""What a pack holds beside its order of files: its size, and the signatures that the work needs."""

import re
from statistics import mean, median

from anchors.pack.shards import collect, text_of
from bot.services.code.context import CodeScope, open_scope
from tests.anchors.pack.qwen import stock_count
from tests.benchmarks.pack_baselines import BUDGET, co_change_signatures
from tests.benchmarks.pack_cases import called_definitions

_MODIFIERS = r"(?:(?:public|private|protected|static|readonly|async|get|set) )*"
_raw_tokens = {}


def declares(text, name):
    """Whether a line of the text opens the name's definition. One test for every method."""
    name = re.escape(name)
    kinds = r"def|class|record|function\*?|func(?: \([^)]*\))?|const|let|var|type"
    member = rf"^[│+-]? *{_MODIFIERS}{name}\??(?:: | = |<.*>\(|\(.*\)(?::| {{|$)|\($)"
    after_its_type = (
        rf"^[│+-]? *(?!return |new |throw |await |go |defer )[\w<][\w<>\[\],.? ]* {name}\("
    )
    pattern = rf"\b(?:{kinds}) {name}\b|{member}|{after_its_type}"
    return bool(re.search(pattern, text, re.MULTILINE))


def raw_tokens(code, paths):
    for path in paths:
        if code.index.blob(path) not in _raw_tokens:
            _raw_tokens[code.index.blob(path)] = stock_count(text_of(code, path))
    return sum(_raw_tokens[code.index.blob(path)] for path in paths)


def contents(clone, case, result, aider):
    """Yield (measure, value) for the named file's pack, with the clone at the commit's parent."""
    signatures = (line for anchor in result.pack.structure_anchors for line in anchor.signatures)
    with open_scope(CodeScope(clone, files=(case.given,))) as (code, focus, _):
        called = called_definitions(clone, case, code.index)
        raw = raw_tokens(code, collect(code, focus).paths)
        texts = {"pack": "\n".join(signatures), "co-change": co_change_signatures(code, case)}
    yield "compression", 1 - stock_count(result.text) / max(raw, 1)
    if aider:
        texts["aider"] = aider["text"]
    # Aider leaves out the given file, which the agent has open.
    elsewhere = [n for n, places in called.items() if all(p != case.given for p, _ in places)]
    for method, text in texts.items() if elsewhere else ():
        yield f"signatures, {method}", mean(declares(text, name) for name in elsewhere)


def report_contents(title, measures):
    """Takes each measure's values."""
    sizes = measures["tokens"]
    cells = [
        f"{sum(size > BUDGET for size in sizes)} of {len(sizes)} packs over budget",
        f"median compression {median(measures['compression']):.1%}",
        *(
            f"{name} {mean(values):.3f} of {len(values)}"
            for name, values in measures.items()
            if name.startswith("signatures")
        ),
    ]
    print(f"{title}: {'; '.join(cells)}")
