"""The checks behind `postil doctor`. Each gives a state, and a message that says what to do about it."""

import os
from collections.abc import Callable, Iterator

from postil.extractors.code.languages import LANGUAGES
from postil.extractors.declarative.formats import DECLARATIVE_FORMATS
from postil.memory.features.recall.blocks.briefing import is_due_in_briefing
from postil.memory.features.status.cuts import describe_cuts
from postil.memory.features.status.layers import check_layers, describe_layer
from postil.memory.features.status.learned import describe_learned
from postil.memory.notebook.stranded import find_stranded_stores
from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.memory.workspace.git import Git
from postil.memory.workspace.manifests import project_tags
from postil.protocol.doctor import Finding, State
from postil.protocol.errors import PostilError
from postil.protocol.extracted import unread
from postil.protocol.text import format_count, one_line
from postil.ranking.notes.triggers import find_trigger_faults
from postil.store.files import check_writable, writing
from postil.store.index.index import Index
from postil.store.notes import identity
from postil.store.notes.merging import has_content


def run_health_checks(request: Request) -> Iterator[Finding]:
    """Run every check, and yield what each finds. A check that raises an error does not stop the others."""
    for name, check in _CHECKS.items():
        try:
            yield Finding(name, *check(request))
        except PostilError as error:
            yield Finding(name, "error", str(error))
    try:
        yield from _probe_layers(request)
    except PostilError as error:
        yield Finding("layers", "error", str(error))


def _probe_layers(request: Request) -> Iterator[Finding]:
    """Try each optional layer. One that fails is only a warning, since all else works without it."""
    for layer in check_layers(request, probe=True):
        yield Finding(layer.name, "warning" if layer.state == "failed" else "ok", one_line(describe_layer(layer)))


def _check_home(request: Request) -> tuple[State, str]:
    home = request.home
    home.make_folder(home.path)
    with writing(home.path):
        check_writable(home.path)
    if os.name == "posix" and home.path.stat().st_mode & 0o077:
        return "warning", f"Other users have access to {home.path}. Run `chmod 700` on it."
    return "ok", f"{home.path} is writable."


def _check_project(request: Request) -> tuple[State, str]:
    root = request.root
    if roots.is_too_wide(root):
        return "warning", f"{root} is too broad a folder to index. Change to a project's folder."
    if roots.is_git_root(root) and not Git(root).is_usable():
        return "warning", f"git is missing or refuses {root}, so only ignore files are followed. Try `git status`."
    return "ok", root


def _check_parsers(request: Request) -> tuple[State, str]:
    """Check that every grammar loads, by parsing an empty file with it."""
    pool, settings = request.project.pool, request.settings.index
    problems = {
        language.title: pool.record(f"probe{language.extensions[0]}", b"\n", settings)[1] for language in LANGUAGES
    }
    problems |= {
        each.title: pool.record(f"probe{each.extensions[0]}", b"\n", settings)[1]
        for each in DECLARATIVE_FORMATS
        if each.extensions
    }
    if broken := [title for title, problem in problems.items() if problem]:
        return "error", f"These grammars do not load: {', '.join(broken)}. Install Postil again."
    return "ok", f"{format_count(len(problems), 'parser')} load."


def _check_index(request: Request) -> tuple[State, str]:
    """Check the index, and remove it if it is damaged."""
    indexer = request.project.indexer
    if not indexer.exists:
        return "ok", "None yet. `postil index` builds it."
    if not indexer.use(Index.is_intact):
        indexer.use(indexer.discard)
        return "warning", "It was damaged and has been removed. The next query builds it again."
    summary = indexer.use(lambda index: index.summary(0))
    message = f"{format_count(summary.files, 'file')} in {indexer.folder}."
    if skipped := sum(reason not in unread.BY_DESIGN for _, reason in summary.unread):
        message += f" `postil status` names {format_count(skipped, 'skipped file')}."
    return "ok", message


def _check_notes(request: Request) -> tuple[State, str]:
    """Check both note stores, and look for notes that await a decision or a relink."""
    notebook = request.notebook
    notebook.global_store.check()
    if stores := notebook.open_existing():
        stores.notes.check()
    notes = notebook.notes().values()
    store_count = list(identity.known_projects(request.home).values()).count(request.root)
    if stranded := find_stranded_stores(request.home, request.root):
        option = " --merge" if len(stranded) > 1 or (stores and has_content(request.home, stores.folder)) else ""
        commands = " and ".join(f"`postil relink {id}{option}`" for id in stranded)
        advice = f" To go on without them, relink to the current notes, {stores.id}." if stores else ""
        return "warning", f"Notes written here earlier are no longer linked. To get them back, run {commands}.{advice}"
    if proposed := [note.id for note in notes if note.proposed_global and note.is_live(request.now)]:
        return "warning", f"Proposed as global: {', '.join(proposed)}. Run `postil note promote` or `demote` on each."
    location = f"; notes and pages are in {stores.folder}" if stores else ""
    message = f"{format_count(len(notes), 'note')}{location}."
    if store_count > 1:
        message += " This path has had other notes too; `postil relink` lists them."
    return "ok", message


def _check_learned(request: Request) -> tuple[State, str]:
    """Read what was learned, which replaces its file if that is damaged. A failure costs no note, so it only warns."""
    try:
        message = describe_learned(request)
        if stores := request.notebook.open_existing():
            stores.removals.check_writable()
    except PostilError as error:
        return "warning", f"Nothing is being learned. {error}"
    return "ok", f"{message}."


def _check_triggers(request: Request) -> tuple[State, str]:
    notes = request.recall_index.triggered
    tags = project_tags(request.root)
    problems = [
        f"{note.id}: {fault}" for note in notes if note.trigger for fault in find_trigger_faults(note.trigger, tags)
    ]
    if problems:
        return "warning", _format_list("These can never fire. Fix each with `postil note edit ID --trigger`.", problems)
    return "ok", f"{format_count(len(notes), 'trigger')} can fire."


def _check_shared(request: Request) -> tuple[State, str]:
    notebook = request.notebook
    if problems := notebook.files_left_out():
        return "error", _format_list("These are left out:", [f"{path}: {why}" for path, why in problems.items()])
    shared = [note for note in notebook.notes().values() if note.sharing and note.is_live(request.now)]
    effective = (note for note in shared if note.rule or note.trigger or is_due_in_briefing(request, note))
    if pending := [note.id for note in effective if note.sharing == "pending"]:
        return "warning", f"Read these, then `postil note accept` those that should take effect: {', '.join(pending)}"
    return "ok", f"{format_count(len(shared), 'note')}."


def _check_prompt(request: Request) -> tuple[State, str]:
    if cuts := describe_cuts(request):
        return "warning", "\n  ".join(cuts)
    return "ok", "The rules and pages fit."


def _format_list(heading: str, items: list[str]) -> str:
    return "\n  ".join([heading, *map(one_line, items)])


_CHECKS: dict[str, Callable[[Request], tuple[State, str]]] = {
    "home": _check_home,
    "project": _check_project,
    "parsers": _check_parsers,
    "index": _check_index,
    "notes": _check_notes,
    "learned": _check_learned,
    "triggers": _check_triggers,
    "shared": _check_shared,
    "prompt": _check_prompt,
}
