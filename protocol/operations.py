"""Every operation, by name. Routing, tool schemas, the reference page and the TypeScript types derive from this.

Each is declared in `methods/`, beside its parameters, so that a hook can import one without the others.
"""

from typing import Any

from postil.protocol.calls import Operation
from postil.protocol.methods import (
    code,
    host_model,
    hosts,
    indexing,
    layers,
    learned,
    notes,
    pages,
    panel,
    search,
    sessions,
    tasks,
)

# Models and the reference page get them in this order.
_DECLARED: tuple[Operation[Any, Any], ...] = (
    search.QUERY_MEMORY,
    notes.READ_MEMORY,
    code.READ_CODE,
    notes.REMEMBER,
    notes.REVISE_MEMORY,
    notes.FORGET,
    notes.ADD_RULE,
    pages.EDIT_MEMORY_PAGE,
    indexing.INDEX_PATH,
    tasks.MANAGE_TASK,
    sessions.END_SESSION,
    indexing.MEMORY_STATUS,
    notes.MEMORY_AUDIT,
    indexing.FS_OBSERVED,
    sessions.SESSION_START,
    sessions.SESSION_CONTEXT,
    sessions.SESSION_COMPACTED,
    sessions.SESSION_TODOS,
    sessions.SESSION_TURN_ENDED,
    sessions.SESSION_CLOSED,
    sessions.SESSION_LIST,
    layers.EMBEDDINGS_FILL,
    hosts.HOST_TOOLS,
    host_model.HOST_PROMPTS,
    host_model.HOST_COMPLETION,
    hosts.HOST_COMMAND,
    panel.PANEL_OVERVIEW,
    panel.PANEL_NOTE,
    panel.PANEL_REVISE,
    panel.PANEL_DELETE,
    panel.PANEL_DECLINE,
    panel.PANEL_SEARCH,
    panel.PANEL_SAVE_PAGE,
    panel.PANEL_RECALLS,
    panel.PANEL_IMPORT,
    panel.PANEL_UNDO_IMPORT,
    panel.PANEL_EXPORT,
    panel.PANEL_SETTINGS,
    panel.PANEL_TASKS,
    learned.PANEL_LEARNED,
    learned.PANEL_SESSIONS,
    learned.PANEL_REMOVE_LEARNED,
)
OPERATIONS = {operation.name: operation for operation in _DECLARED}
