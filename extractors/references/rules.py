"""The table of how each language finds what a name means. It is plain data, so importing it loads no grammar."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from postil.extractors.code.languages import Language, language_of, may_be_script


def rules_of(language: Language | None) -> "Rules | None":
    """Return a language's rules, or None if its references are not read."""
    return RULES.get(language.name) if language else None


def rules_for_path(path: str, read_start: Callable[[], bytes] = bytes) -> "Rules | None":
    """Return the rules that a file's name implies, or else its shebang."""
    return rules_of(language_of(path, read_start() if may_be_script(path) else b""))


class Rules(Struct, frozen=True, eq=False):
    """What the resolver must know about a language, beyond what its query captures."""

    family: str
    """Languages of one family can use each other's symbols."""
    queries: tuple[str, ...]
    """The names of its files in `queries`. Where two patterns capture one node, the earlier wins."""
    imports: Literal["file", "folder", "namespace"]
    """What an import names. A namespace is a file's `@package` followed by the names of its `module` symbols."""
    visibility: Literal["file", "folder", "namespace", "project"]
    """Whose top-level names a file sees without importing them."""
    separator: str = "/"
    """What joins the parts of an imported module's name."""
    extensions: tuple[str, ...] = ()
    """What an import may leave off a file's name, the likeliest first."""
    index_files: tuple[str, ...] = ()
    """The files that stand for their folder, without their extensions."""
    root_prefixes: tuple[str, ...] = ()
    """The starts of an import that stand for some folder of the project, as `@/` does."""
    binds_first_part: bool = False
    """Whether importing `a.b` binds `a`, and not `b`."""
    has_scripts: bool = False
    """Whether a file that imports nothing may see the top-level names of any other."""
    merges_objects: bool = False
    """Whether the methods of a file's nameless objects are all members of one `this`, as in Vue's options."""
    implicit_self: bool = False
    """Whether a bare name can mean a member of the type around it."""
    separate_methods: bool = False
    """Whether a call never means a variable or a field, so that one may share a method's name."""
    overloads: bool = False
    """Whether functions of one name are different functions, which the arguments choose among."""
    checks_arity: bool = False
    """Whether a call with the wrong number of arguments cannot be compiled."""
    open_types: bool = False
    """Whether a type's members may be declared in other files. With `folder` visibility, those of its folder."""
    structural: bool = False
    """Whether a type can satisfy an interface without naming it."""
    embeds_bases: bool = False
    """Whether a base is also a field, with its type's name."""
    inherits_constructors: bool = False
    """Whether a type with no constructor of its own has its base's."""
    constructor_calls: tuple[str, ...] = ()
    """The methods that construct the type on which they are called, as Ruby's `new` does."""
    top_types: tuple[str, ...] = ()
    """The types that any value may have."""
    null_types: tuple[str, ...] = ("null",)
    self_types: tuple[str, ...] = ()
    """The names that mean the type around them."""
    wrapper_types: tuple[str, ...] = ()
    """Generic types from outside the project that are taken for their first argument, as `Optional[T]` is."""
    union_types: tuple[str, ...] = ()
    """Those that are taken for any of their arguments."""
    element_methods: tuple[str, ...] = ()
    """The methods of a container from outside the project that return one of its elements."""
    container_methods: tuple[str, ...] = ()
    """Those that return a container of the same elements."""
    callback_methods: tuple[str, ...] = ()
    """Those that pass each element to the function that they are given."""
    conversions: dict[str, tuple[str, ...]] = {}
    """For a built-in type, all the others that accept it as an argument, the closest first."""


_PYTHON = Rules(
    "python", ("python",), "file", "file", separator=".", extensions=(".py", ".pyi"), index_files=("__init__",),
    binds_first_part=True, inherits_constructors=True,
    top_types=("Any", "object"), null_types=("null", "None"), self_types=("Self",),
    wrapper_types=("Optional", "Annotated", "Final", "ClassVar", "Awaitable", "type", "Type"), union_types=("Union",),
    element_methods=("get", "pop", "popleft", "setdefault"), container_methods=("values", "copy"),
)  # fmt: skip
_JAVASCRIPT = Rules(
    "ecmascript", ("javascript", "ecmascript"), "file", "file",
    extensions=(".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".vue", ".svelte"),
    index_files=("index",), root_prefixes=("@/", "~/", "#/", "$", "#", "~"), has_scripts=True, structural=True,
    inherits_constructors=True, top_types=("any", "unknown", "object"), null_types=("null", "undefined", "void"),
    wrapper_types=("Promise", "Readonly", "Partial", "Required", "NonNullable", "Awaited", "Omit", "Pick"),
    element_methods=("get", "pop", "shift", "at", "find"), container_methods=("values", "filter", "slice", "sort"),
    callback_methods=("forEach", "map", "flatMap", "filter", "find", "some", "every", "sort"),
)  # fmt: skip
_TYPESCRIPT = replace(_JAVASCRIPT, queries=("typescript", "ecmascript"))
_JAVA_NUMBERS = ("long", "float", "double")

RULES: dict[str, Rules] = {
    "python": _PYTHON,
    "notebook": _PYTHON,
    "javascript": replace(_JAVASCRIPT, queries=("jsx", *_JAVASCRIPT.queries)),
    "typescript": _TYPESCRIPT,
    "tsx": replace(_TYPESCRIPT, queries=("jsx", *_TYPESCRIPT.queries)),
    "component": replace(_TYPESCRIPT, merges_objects=True),
    "go": Rules(
        "go", ("go",), "folder", "folder", extensions=(".go",), open_types=True, structural=True, embeds_bases=True,
        checks_arity=True, top_types=("any",),
    ),
    "java": Rules(
        "jvm", ("java",), "namespace", "namespace", separator=".", implicit_self=True, separate_methods=True,
        overloads=True, checks_arity=True, top_types=("Object",),
        element_methods=("get", "next", "poll", "pop", "peek", "getValue", "orElse", "orElseThrow", "getFirst"),
        container_methods=("values", "iterator", "stream", "filter", "sorted", "findFirst", "entrySet"),
        callback_methods=("forEach", "map", "flatMap", "filter", "anyMatch", "allMatch", "ifPresent", "removeIf"),
        conversions={
            "byte": ("short", "int", *_JAVA_NUMBERS, "Byte", "Number"),
            "short": ("int", *_JAVA_NUMBERS, "Short", "Number"),
            "char": ("int", *_JAVA_NUMBERS, "Character"),
            "int": (*_JAVA_NUMBERS, "Integer", "Number"),
            "long": ("float", "double", "Long", "Number"),
            "float": ("double", "Float", "Number"),
            "double": ("Double", "Number"),
            "boolean": ("Boolean",),
            "Integer": ("Number", "Object", "int", *_JAVA_NUMBERS),
            "Long": ("Number", "Object", *_JAVA_NUMBERS),
            "Float": ("Number", "Object", "float", "double"),
            "Double": ("Number", "Object", "double"),
            "Boolean": ("Object", "boolean"),
            "Character": ("Object", "char", "int"),
            "String": ("CharSequence", "Comparable", "Serializable"),
            "Class": ("Type", "AnnotatedElement"),
            "array": (),
        },
    ),
}  # fmt: skip
"""The rules by the name of a row in `extractors.code.languages`."""
