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
    exports_imports: bool = True
    """Whether other files can import from a file what that file has imported."""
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
    is_approximate: bool = False
    """Whether it has ways to find a name that the resolver does not follow, so that a failed lookup proves little."""
    overloads_by: Literal["conversion", "count", "label", "arity"] = "conversion"
    """What chooses an overload. With `arity`, those with as many parameters are clauses of one function."""
    nested_namespaces: bool = False
    """Whether a name is sought in each namespace around its use, from the innermost outwards."""
    relative_imports: Literal["never", "known", "always"] = "never"
    """When an imported path starts with a name like any other. With `known`, if the file defines or imports it."""
    layout: Literal["cargo", "pub"] | None = None
    """The package manager whose layout says which file an import names."""
    compiled_files: tuple[str, ...] = ()
    """Where names are linked as in C, the extensions of the files that are no headers."""
    exports_one_value: bool = False
    """Whether other files see only what a module returns."""
    late_bases: bool = False
    """Whether a type can be given an interface or a mixin far from its declaration."""
    implicit_conversions: bool = False
    """Whether a value of any type can take on the members of another."""
    constructor_names: tuple[str, ...] = ()
    """What a constructor is named, if not after its type."""
    primary_constructors: bool = False
    """Whether a type's head is a constructor too, though it is no symbol."""
    standard_modules: tuple[str, ...] = ()
    """The first parts of paths that never lead into the project."""
    name_marks: str = ""
    """The characters around a member's name that are no part of it."""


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
    exports_imports=False, inherits_constructors=True,
    top_types=("any", "unknown", "object"), null_types=("null", "undefined", "void"),
    wrapper_types=("Promise", "Readonly", "Partial", "Required", "NonNullable", "Awaited", "Omit", "Pick"),
    element_methods=("get", "pop", "shift", "at", "find"), container_methods=("values", "filter", "slice", "sort"),
    callback_methods=("forEach", "map", "flatMap", "filter", "find", "some", "every", "sort"),
)  # fmt: skip
_TYPESCRIPT = replace(_JAVASCRIPT, queries=("typescript", "ecmascript"))
_JAVA_NUMBERS = ("long", "float", "double")

_NAMESPACED = Rules(
    "", (), "namespace", "namespace", separator=".", is_approximate=True, implicit_self=True, separate_methods=True,
    overloads=True, overloads_by="count", open_types=True,
)  # fmt: skip
_CPP = replace(
    _NAMESPACED, family="c", queries=("cpp", "c"), visibility="project", separate_methods=False, nested_namespaces=True,
    relative_imports="always", compiled_files=(".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".ino"),
    standard_modules=("std",), wrapper_types=("unique_ptr", "shared_ptr"), element_methods=("at", "front", "back"),
)  # fmt: skip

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
    "rust": Rules(
        "rust", ("rust",), "file", "file", separator="::", extensions=(".rs",), layout="cargo",
        relative_imports="always",
        is_approximate=True, separate_methods=True, overloads=True, overloads_by="count", open_types=True,
        late_bases=True, self_types=("Self",), standard_modules=("std", "core", "alloc"),
        wrapper_types=("Box", "Rc", "Arc"), container_methods=("iter", "iter_mut", "into_iter"),
    ),
    "csharp": replace(
        _NAMESPACED, family="csharp", queries=("csharp",), nested_namespaces=True, standard_modules=("System",),
        top_types=("object", "dynamic", "var"),
    ),
    "c": replace(_CPP, queries=("c",), implicit_self=False, overloads=False, nested_namespaces=False),
    "cpp": _CPP,
    "kotlin": replace(
        _NAMESPACED, family="jvm", queries=("kotlin",), constructor_names=("constructor",), primary_constructors=True,
        top_types=("Any",), standard_modules=("java", "kotlin"), name_marks="`",
    ),
    "scala": replace(
        _NAMESPACED, family="jvm", queries=("scala",), separate_methods=False, relative_imports="known",
        implicit_conversions=True, constructor_names=("this",), primary_constructors=True, top_types=("Any", "AnyRef"),
    ),
    "swift": replace(
        _NAMESPACED, family="swift", queries=("swift",), visibility="project", overloads_by="label", late_bases=True,
        constructor_names=("init",), inherits_constructors=True, self_types=("Self",), top_types=("Any", "AnyObject"),
    ),
    "ruby": replace(
        _NAMESPACED, family="ruby", queries=("ruby",), separate_methods=False, nested_namespaces=True, late_bases=True,
        constructor_calls=("new",), constructor_names=("initialize",), inherits_constructors=True, name_marks=":=@",
    ),
    "php": replace(
        _NAMESPACED, family="php", queries=("php",), implicit_self=False, overloads=False, open_types=False,
        constructor_names=("__construct",), inherits_constructors=True,
    ),
    "dart": Rules(
        "dart", ("dart",), "file", "file", extensions=(".dart",), layout="pub", is_approximate=True, implicit_self=True,
        top_types=("Object", "dynamic"),
    ),
    "lua": Rules(
        "lua", ("lua",), "file", "file", separator=".", extensions=(".lua",), index_files=("init",),
        is_approximate=True, exports_one_value=True, standard_modules=("table", "string", "math", "os", "io"),
    ),
    "elixir": replace(
        _NAMESPACED, family="elixir", queries=("elixir",), implicit_self=False, separate_methods=False,
        overloads_by="arity", open_types=False, late_bases=True, name_marks=": ",
    ),
    "shell": Rules(
        "shell", ("shell",), "file", "file", extensions=(".sh", ".bash"), root_prefixes=("/",), is_approximate=True,
        name_marks="'",
    ),
}  # fmt: skip
"""The rules by the name of a row in `extractors.code.languages`."""
