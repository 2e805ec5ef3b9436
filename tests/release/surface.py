"""List the public surface of the Postil that this Python imports.

Each entry maps a name, such as `method remember params.kind`, to the types and values that it takes. A name that a
caller must give also has the word `required`.
"""

import argparse
import json
import os
import subprocess

from msgspec import inspect

from postil.protocol import errors
from postil.protocol.operations import OPERATIONS
from postil.protocol.settings import Settings
from postil.server.cli.parsing.arguments import build_parser
from support.sidecar import POSTIL, Sidecar

REQUIRED = "required"


def list_surface(folder):
    """Return the surface as a dictionary of sets. The servers that are asked for their part run in `folder`."""
    home = folder / "home"
    home.mkdir(parents=True)
    (home / "config.toml").write_text('[agent]\ntoolset = "full"\n')
    entries = [
        *_list_commands(build_parser()),
        *_list_methods(),
        *_list_fields("setting", inspect.type_info(Settings), is_input=True, separator=" "),
        *(
            (f"error {kind.code}", [])
            for kind in vars(errors).values()
            if isinstance(kind, type) and "code" in vars(kind)
        ),
        *_list_editor_commands(home),
        *_list_mcp_tools(folder, home),
    ]
    surface = {}
    for name, words in entries:
        surface.setdefault(name, set()).update(words)
    return surface


def format_surface(surface):
    """Write one entry to a line, sorted, so that two releases can be compared with `diff`."""
    return "".join(" ".join([f"{name}:", *sorted(words)]) + "\n" for name, words in sorted(surface.items()))


def parse_surface(text):
    """Read what `format_surface` wrote."""
    return {name: set(words.split()) for name, words in (line.split(":", 1) for line in text.splitlines())}


def _list_commands(parser):
    yield f"command {parser.prog}", []
    positionals = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _list_commands(command)
            continue
        words = ["flag" if action.nargs == 0 else "value", *(action.choices or ())]
        if action.required and action.nargs != "*":
            words.append(REQUIRED)
        names = action.option_strings
        if not names:
            positionals += 1
            names = [f"argument-{positionals}"]
        yield from ((f"command {parser.prog} {name}", words) for name in names)


def _list_methods():
    for name, operation in OPERATIONS.items():
        if not name.startswith("panel/"):  # These change with the panel, and are not public.
            yield from _list_fields(f"method {name} params", inspect.type_info(operation.params), is_input=True)
            yield from _list_fields(f"method {name} result", inspect.type_info(operation.result), is_input=False)


def _list_fields(name, kind, *, is_input, separator="."):
    match kind:
        case inspect.Metadata():
            yield from _list_fields(name, kind.type, is_input=is_input)
        case inspect.UnionType():
            for member in kind.types:
                yield from _list_fields(name, member, is_input=is_input)
        case inspect.StructType():
            if kind.tag:
                name += f"({kind.tag_field}={kind.tag})"
            yield name, ["object"]
            for field in kind.fields:
                field_name = f"{name}{separator}{field.encode_name}"
                yield from _list_fields(field_name, field.type, is_input=is_input)
                if is_input and field.required:
                    yield field_name, [REQUIRED]
        case inspect.CollectionType():
            yield name, ["list"]
            if isinstance(kind.item_type, inspect.StrType):
                yield name, ["of-str"]
            else:
                yield from _list_fields(f"{name}[]", kind.item_type, is_input=is_input)
        case inspect.LiteralType():
            yield name, map(repr, kind.values)
        case _:
            yield name, [type(kind).__name__.removesuffix("Type").lower()]


def _list_editor_commands(home):
    sidecar = Sidecar(None, home, initialize=False)
    try:
        capabilities = sidecar.request("initialize", processId=None, rootUri=None, capabilities={})["capabilities"]
        slash_commands = sidecar.request("host/tools")["commands"]
    finally:
        sidecar.close()
    yield from ((f"editor command {name}", []) for name in capabilities["executeCommandProvider"]["commands"])
    yield from ((f"slash command {command['name']}", []) for command in slash_commands)


def _list_mcp_tools(folder, home):
    for tool in ask_mcp_server([*POSTIL, "mcp"], folder, {"POSTIL_HOME": str(home)}, "tools/list")["tools"]:
        schema = tool["inputSchema"]
        yield f"tool {tool['name']}", []
        for name, parameter in schema["properties"].items():
            yield f"tool {tool['name']} {name}", [parameter["type"], *map(repr, parameter.get("enum", ()))]
        yield from ((f"tool {tool['name']} {name}", [REQUIRED]) for name in schema.get("required", ()))


def ask_mcp_server(command, folder, environment, method, **params):
    """Start an MCP server in `folder`, and return its result for one request."""
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, env={**os.environ, **environment}, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def receive(id):
            return next(message["result"] for message in map(json.loads, server.stdout) if message.get("id") == id)

        send(id=1, method="initialize", params=hello)
        receive(1)
        send(method="notifications/initialized")
        send(id=2, method=method, params=params)
        return receive(2)
