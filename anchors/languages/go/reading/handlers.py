"""Request handlers of net/http, Gin, Echo and Fiber."""

from anchors.languages.shared.handlers import HandlerSyntax

HANDLERS = HandlerSyntax(
    functions=frozenset({"function_declaration", "method_declaration", "func_literal"}),
    statements=frozenset({"return_statement", "expression_statement"}),
    parameters=r"\(\s*_?(?:req|request)\b|http\.ResponseWriter|\b(?:gin|echo)\.Context|fiber\.Ctx",
    error_status=r"\bStatus(?:BadRe|Unauth|Forbid|NotFound|Conflict|Internal|Unproc|TooMany"
    "|ServiceUn|MethodNot)",
    closure=r"\bfunc\b",
    reporters={"panic": "panicking"},
)
