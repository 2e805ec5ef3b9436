"""Separating a command's options from its operands."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

_Value = TypeVar("_Value")


def expand_keys(table: dict[str, _Value]) -> dict[str, _Value]:
    """Give each of the names in a key such as `npm|pnpm` its own row."""
    return {name: row for names, row in table.items() for name in names.split("|")}


_ALIASES = {
    "python": "pypy|py", "sed": "gsed", "make": "gmake", "kubectl": "oc", "docker": "podman|nerdctl",
    "docker-compose": "podman-compose", "terraform": "tofu|terragrunt", "fly": "flyctl", "gradle": "gradlew",
    "mvn": "mvnw", "serverless": "sls", "django-admin": "manage.py|django", "sequelize": "sequelize-cli",
}  # fmt: skip
_PROGRAMS = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split("|")}
_WINDOWS_ENDING = re.compile(r"(?<=.)\.(?:exe|cmd|bat|ps1)$")
_VERSION = re.compile(r"(?<=^python)[\d.]+$|(?<=.)@[\w.^~-]+$")

# The options that take a value, where that value could be mistaken for a subcommand or a path.
_VALUE_OPTIONS = {name: frozenset(options.split()) for name, options in expand_keys({
    "git": "-C -c --git-dir --work-tree --namespace -m --message -F --file -b -B --source -e --exclude --sort --format",
    "kubectl": "-n --namespace --context --kubeconfig --cluster --user -s --server --as -f -l -o -c --container",
    "helm|helmfile": "-n --namespace --kube-context --kubeconfig -f --values --set -e --environment",
    "docker|docker-compose": "-H --host --context -f --file -p --project-name --profile --env-file -t --tag",
    "npm|pnpm|yarn|bun": "--prefix -C --dir --cwd -w --workspace --filter -F --registry --tag --otp --loglevel",
    "make|just|task|rake": "-C --directory -f --file --justfile -d --dir -I -o -W",
    "cargo": "-p --package --manifest-path --config -Z -C", "go": "-C -run", "gh|glab": "-R --repo",
    "uv|poetry|pdm|hatch": "--directory --project -C -P", "alembic": "-c --config -n --name -x",
    "flask": "--app -A -e --env-file", "migrate": "-path -database -source", "goose": "-dir -table",
    "dbmate": "-u --url -e --env -d --migrations-dir", "knex": "--knexfile --env", "typeorm": "-d --dataSource",
    "systemctl": "-H --host -M", "aws": "--profile --region --endpoint-url --output", "fly": "-a --app -c --config",
    "gcloud": "--project --account --configuration", "vercel": "-t --token -S --scope --cwd -e --env --target",
    "pulumi": "-C --cwd -s --stack", "mvn": "-f -pl -P -s", "gradle": "-p -x", "pytest": "-k -m -n -p -c --ignore",
    "sed": "-e --expression -f --file -l", "perl|ruby": "-e -E -I -M -r", "head|tail": "-n -c --lines --bytes",
    "cp|mv|ln": "-t --target-directory -S --suffix", "install": "-t --target-directory -m --mode -o -g -S",
    "rsync": "-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --chmod --chown",
    "scp": "-i -P -o -F -J -l -c", "touch": "-d --date -r --reference -t", "truncate": "-s --size -r --reference",
    "shred": "-n --iterations -s --size", "sort": "-o --output -k -t", "pandoc": "-o --output",
    "curl": "-o --output --output-dir -H --header -d --data -X --request -u -A -e -b -c -F -T -w -m -x",
    "wget": "-O --output-document -P --directory-prefix -o -U", "bat": "-l -r --line-range",
}).items()}  # fmt: skip
_SINGLE_DASH = {"go", "migrate", "goose", "terraform", "mvn", "flyway", "find"}
"""Programs whose long options have one dash, and so are not clusters of one-letter options."""


@dataclass(slots=True)
class Command:
    """One run of a program, with its arguments parsed."""

    program: str
    """The program's best known name, in lower case and without its folder, its version or an ending like `.exe`."""
    path: str
    """The program as it was given, with `/` between folders."""
    words: list[str]
    operands: list[str]
    options: dict[str, list[str]]
    stdin: str | None

    @classmethod
    def parse(cls, words: list[str], stdin: str | None = None) -> "Command":
        """Parse a command's words, the first of which names the program."""
        path = words[0].replace("\\", "/")
        name = _VERSION.sub("", _WINDOWS_ENDING.sub("", path.rpartition("/")[2].lower()))
        program = _PROGRAMS.get(name, name)
        options, operands = split_options(
            words[1:], _VALUE_OPTIONS.get(program, ()), clusters=program not in _SINGLE_DASH
        )
        return cls(program, path, words[1:], operands, options, stdin)

    def has(self, *names: str) -> bool:
        """Tell whether any of these options is given."""
        return any(name in self.options for name in names)

    def values(self, *names: str) -> list[str]:
        """Return the values given to these options."""
        return [value for name in names for value in self.options.get(name, ())]


def split_options(
    words: list[str], value_options: Collection[str], *, clusters: bool = True, leading: bool = False
) -> tuple[dict[str, list[str]], list[str]]:
    """Split words into the options with their values, and the operands.

    With `clusters`, `-ab` is two options. With `leading`, the first operand ends the options.
    """
    options: dict[str, list[str]] = {}
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif not word.startswith("-") or word == "-":
            operands.append(word)
            if leading:
                operands += rest
        elif word.startswith("--") or not clusters:
            name, equals, value = word.partition("=")
            values = options.setdefault(name, [])
            if equals or name in value_options:
                values.append(value if equals else next(rest, ""))
        else:
            for end, letter in enumerate(word[1:], 2):
                values = options.setdefault("-" + letter, [])
                if "-" + letter in value_options:
                    values.append(word[end:] or next(rest, ""))
                    break
                if not letter.isalnum():
                    break
    return options, operands
