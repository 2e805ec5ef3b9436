"""Taking the scripts out of a Vue, Svelte or Astro component."""

import re
from functools import cache

from msgspec.structs import replace

from postil.extractors.code.languages import Language
from postil.extractors.code.syntax import blank_out

# A comment is matched too, so that a script inside one is passed over. An attribute may hold `>`, as `generic` does.
_SCRIPT = re.compile(
    rb"""(?is)<!--.*?(?:-->|\Z)|<script(?P<attributes>(?:\s(?:[^>"']|"[^"]*+"|'[^']*+'){0,2000}+)?)"""
    rb"(?<!/)>(?P<code>.*?)(?:</script\s*>|\Z)"
)
_FRONT_MATTER = re.compile(rb"(?s)\A\s*+---[ \t]*+\n(?P<code>.*?)(?:^---|\Z)", re.MULTILINE)
_NOT_CODE = re.compile(rb"""(?i)\btype=["']?(?!module|(?:text|application)/(?:javascript|typescript|babel))\w""")
_JSX = re.compile(rb"""(?i)\blang=["']?[jt]sx""")


def extract_scripts(component: Language, source: bytes) -> tuple[Language, bytes]:
    """Return the scripts' language, and the source with all else blanked. Every offset stays where it was."""
    code = bytearray(blank_out(source))
    language, position = component, 0
    if front_matter := _FRONT_MATTER.match(source):
        code[slice(*front_matter.span("code"))] = front_matter["code"]
        position = front_matter.end()
    for script in _SCRIPT.finditer(source, position):
        if script["code"] and not _NOT_CODE.search(script["attributes"]):
            code[slice(*script.span("code"))] = script["code"]
            if _JSX.search(script["attributes"]):
                language = _with_jsx(component)
    return language, bytes(code)


@cache
def _with_jsx(component: Language) -> Language:
    return replace(component, grammar="tree_sitter_typescript:language_tsx")
