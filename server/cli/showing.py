"""`postil show`, which prints what `read_code` gives."""

import os
import re
import sys
from argparse import Namespace

from postil.protocol.errors import NotFound, OutsideProject
from postil.protocol.methods.code import READ_CODE
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import print_result, progress_bar
from postil.server.cli.wording import reword_advice

_PATH_END = re.compile(r"[:#\s]|$")
_PLACE = re.compile(r"/|:\d")
_LINE_SUFFIX = re.compile(r":[\d-]+$")
_PAGES = re.compile(r".+ (?:page|paragraph) [\d-]+")
_SOURCE_LINE = re.compile(r"\d+\t")
_PARAMETERS = {
    re.compile(r'ask with show=\["(\w+)"\] '): r"ask with --show \1 ",
    re.compile(r"(ask with (?:--show \w+ )?)offset="): r"\1--offset ",
    re.compile(r'^\(Cut here; go on with ref=(".*")\.\)$'): r"(Cut here; go on with postil show \1.)",
}


def show(arguments: Namespace) -> int:
    """Print each symbol, range of lines, file's outline or folder's map. Exit 1 if a name means no one symbol."""
    with CliContext(arguments) as context:
        refs = _group_words(context, arguments.ref)
        if len(refs) == 1:
            return _show_one(context, arguments, refs[0])
        status = 0
        for ref in refs:
            try:
                status |= _show_one(context, arguments, ref)
            except (NotFound, OutsideProject) as error:
                print(f"postil: {reword_advice(str(error))}", file=sys.stderr)
                status = 1
        return status


def _group_words(context: CliContext, words: list[str]) -> list[str]:
    """Take each word for a `ref`, unless they make one, as `cart.py total` and `manual.pdf page 3` do."""

    def is_path(text: str) -> bool:
        return os.path.lexists(context.absolute_path(text))

    whole = " ".join(words)
    is_name_in_path = len(words) == 2 and is_path(words[0]) and not (is_path(words[1]) or _PLACE.search(words[1]))
    is_one = is_name_in_path or is_path(_LINE_SUFFIX.sub("", whole)) or _PAGES.fullmatch(whole)
    return [whole] if is_one else words


def _show_one(context: CliContext, arguments: Namespace, typed: str) -> int:
    parts = [part for listed in arguments.show for part in listed.split(",")]
    with progress_bar() as job:
        ref = _resolve_against_folder(context, typed)
        reading = context.perform(READ_CODE, job, ref=ref, show=parts, limit=arguments.limit, offset=arguments.offset)
    if not arguments.json:
        reading.text = "\n".join(map(_reword, reading.text.split("\n")))
    print_result(reading, arguments.json)
    if not arguments.json:
        context.say_where_paths_start()
    return 1 if reading.found in ("several", "nothing") else 0


def _resolve_against_folder(context: CliContext, ref: str) -> str:
    """Make a `ref` absolute if it starts with a path that exists from where the command was typed."""
    if context.folder == context.root:
        return ref
    heads = (ref[: end.start()] for end in _PATH_END.finditer(ref))
    if any(head and os.path.lexists(context.absolute_path(head)) for head in heads):
        return context.absolute_path(ref)
    return ref


def _reword(line: str) -> str:
    """Name flags and commands in the place of parameters and tools. The source stays as it is."""
    if _SOURCE_LINE.match(line):
        return line
    for pattern, replacement in _PARAMETERS.items():
        line = pattern.sub(replacement, line)
    return reword_advice(line)
