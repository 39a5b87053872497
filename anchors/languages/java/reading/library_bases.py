"""The methods of the library types that a project's own types most often extend.

A type with any other library base may have any member.
"""

import re

from anchors.languages.shared.values import Outside, Value

# With how many arguments each may take.
OBJECT_METHODS = {"equals": (1,), "wait": (0, 1, 2)} | dict.fromkeys(
    ("clone", "finalize", "getClass", "hashCode", "toString", "notify", "notifyAll"), (0,)
)
IMPLIED_METHODS = {
    "enum_declaration": frozenset(
        {"values", "valueOf", "name", "ordinal", "compareTo", "getDeclaringClass"}
        | {"describeConstable"}
    ),
    "annotation_type_declaration": frozenset({"annotationType"}),
}
# Patterns for the type's full name, and for its methods in all versions.
_KNOWN = {
    r"java\.io\.Serializable|java\.lang\.(?:Object|Cloneable)": "",
    r"org\.springframework\.data\.repository\.Repository": "",
    r"java\.lang\.Comparable": "compareTo",
    r"java\.lang\.Runnable": "run",
    r"java\.lang\.Iterable": "iterator|forEach|spliterator",
    r"java\.lang\.(?:Throwable|Error|(?:Runtime|IllegalArgument|IllegalState)?Exception)": (
        r"get(?:Message|LocalizedMessage|Cause|Suppressed)|(?:get|set|print|fillIn)StackTrace"
        r"|initCause|addSuppressed"
    ),
    r"java\.io\.Closeable|java\.lang\.AutoCloseable": "close",
    r"org\.springframework\.data\.(?:\w+\.)?repository\."
    r"(?:(?:(?:List)?(?:Crud|PagingAndSorting)|Jpa|Mongo)Repository|JpaSpecificationExecutor)": (
        r"save(?:All)?(?:AndFlush)?|find(?:One|By|ById|All|AllById)|exists(?:ById)?|count|flush"
        r"|delete(?:All)?(?:ById)?(?:InBatch)?|get(?:One|ById|ReferenceById)|insert|update"
    ),
    r"com\.baomidou\.mybatisplus\.core\.mapper\.BaseMapper": (
        r"insert(?:OrUpdate)?|(?:delete|update|select)(?:ByIds?|ByMap|BatchIds)?|exists"
        r"|select(?:One|Count|List|Maps|Objs|Page|MapsPage)"
    ),
    r"com\.baomidou\.mybatisplus\.extension\.service\.IService": (
        r"(?:save|saveOrUpdate|remove|update|list)(?:Batch)?(?:ByIds?|ByMap)?|exists|count"
        r"|get(?:ById|OptById|One|OneOpt|Map|Obj|BaseMapper|EntityClass)|list(?:Maps|Objs)"
        r"|page(?:Maps)?|query|(?:lambda|kt)(?:Query|Update)"
    ),
}


def methods_of(base: Value) -> str | None:
    """A pattern; None if they are not known."""
    name = base.module if isinstance(base, Outside) and not base.name else ""
    return next((each for types, each in _KNOWN.items() if re.fullmatch(types, name)), None)
