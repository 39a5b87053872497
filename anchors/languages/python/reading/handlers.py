"""Request handlers of Flask, Django, FastAPI and the like."""

from anchors.languages.shared.handlers import THROWS, HandlerSyntax

HANDLERS = HandlerSyntax(
    functions=frozenset({"function_definition"}),
    statements=frozenset({"raise_statement", "return_statement", "expression_statement"}),
    raises=frozenset({"raise_statement"}),
    parameters=r"\(\s*(?:self,\s*)?_?(?:req|request)\b",
    route=r"@\w+\.(?:route|get|post|put|patch|delete)\(",
    wrappers=frozenset({"decorated_definition"}),
    built_in_error="(?:Type|Value|Runtime|Key)Error|Exception",
    error_status=r"HTTP_[45]\d\d",
    reporters={"abort": THROWS},
)
