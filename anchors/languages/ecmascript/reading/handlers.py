"""Request handlers of Express, Next.js and the like."""

from anchors.languages.ecmascript.reading.scopes import FUNCTIONS
from anchors.languages.shared.handlers import HandlerSyntax

HANDLERS = HandlerSyntax(
    functions=FUNCTIONS,
    statements=frozenset({"throw_statement", "return_statement", "expression_statement"}),
    raises=frozenset({"throw_statement"}),
    parameters=r"\(\s*_?(?:req|request)\b",
    built_in_error="(?:Type|Range)?Error",
    error_status=r"HTTP_[45]\d\d",
    closure=r"=>|\bfunction\b",
    reporters={"next": "passing them to `next`"},
)
