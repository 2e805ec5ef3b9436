"""The settings file, as types. The reference page is generated from the descriptions."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

DEFAULT_ENCODINGS = ("gb18030", "cp1252", "cp932", "euc_jp", "big5", "cp949", "cp1251")
KNOWN_ENCODINGS = (
    "gb18030", "gbk", "big5", "cp932", "euc_jp", "cp949", "euc_kr", "cp874", "cp1250", "cp1251", "cp1252", "cp1253",
    "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp437", "cp850", "cp866", "koi8-r", "koi8-u", "latin-1",
    "iso8859-2", "iso8859-5", "iso8859-7", "iso8859-9", "iso8859-15", "mac-roman", "utf-8", "utf-16", "utf-32",
)  # fmt: skip
"""The names that `index.encodings` takes. They are listed here so that reading the settings need not import chardet."""


class SettingsTable(Struct, frozen=True, forbid_unknown_fields=True):
    """One table of the settings file."""


class ProjectSettings(SettingsTable, frozen=True):
    """The `[project]` table: how a project's root is found."""

    markers: Annotated[
        tuple[str, ...], Meta(description="Files or folders that mark a project's root where there is no `.git`.")
    ] = (
        "package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", "build.gradle",
        "build.gradle.kts", "composer.json", "Gemfile", "Package.swift", ".hg", ".svn",
    )  # fmt: skip


class IndexSettings(SettingsTable, frozen=True):
    """The `[index]` table: when files are indexed, how they are read, and the limits on them."""

    lazy: Annotated[bool, Meta(description="Index a file when an agent reads it or an editor opens it.")] = True
    backfill: Annotated[bool, Meta(description="Index the whole project when `postil serve` first opens it.")] = False
    exclude: Annotated[
        tuple[str, ...], Meta(description="Paths to leave out of the index, as `.gitignore` patterns.")
    ] = ()
    max_data_kb: Annotated[
        int, Meta(ge=1, le=1_000_000, description="Larger data files, such as CSV files, are not searched.")
    ] = 64
    max_file_mb: Annotated[float, Meta(gt=0, le=1024, description="Larger files are skipped.")] = 50
    max_pdf_pages: Annotated[int, Meta(ge=1, le=1_000_000, description="Longer PDFs are skipped.")] = 1000
    chunk_chars: Annotated[
        int, Meta(ge=200, le=100_000, description="The size of the pieces that documents are split into.")
    ] = 3000
    parse_seconds: Annotated[
        float, Meta(gt=0, le=3600, description="The time limit for parsing a file. Each 5 MB adds as much again.")
    ] = 10
    parse_memory_mb: Annotated[
        int, Meta(ge=128, le=1_000_000, description="The memory limit of each parser process.")
    ] = 768
    encodings: Annotated[
        tuple[str, ...],
        Meta(
            description="The encodings to try for a file that is not Unicode. A shorter list makes the guess more "
            "reliable. `gb18030` includes GBK, and `cp932` is Shift-JIS."
        ),
    ] = DEFAULT_ENCODINGS

    def __post_init__(self) -> None:
        for name in self.encodings:
            if name not in KNOWN_ENCODINGS:
                raise ValueError(f"unknown encoding {name!r} in `encodings` (use {', '.join(KNOWN_ENCODINGS)})")


class WatchSettings(SettingsTable, frozen=True):
    """The `[watch]` table: how changed files are noticed."""

    enabled: Annotated[bool, Meta(description="Index changed files again in the background.")] = True
    polling: Annotated[bool, Meta(description="Poll for changes, as a network disk may need.")] = False
    poll_seconds: Annotated[float, Meta(ge=0.05, description="The minimum time between polls.")] = 2
    reconcile_seconds: Annotated[
        float, Meta(ge=0.05, description="The minimum time between scans for changes that the system did not report.")
    ] = 15


class SearchSettings(SettingsTable, frozen=True):
    """The `[search]` table: synonyms, and the length of an answer."""

    max_text_chars: Annotated[int, Meta(ge=500, description="The maximum length of an answer to an agent.")] = 8000
    synonyms: Annotated[
        tuple[tuple[str, ...], ...],
        Meta(description='Groups of words or phrases that mean the same: `[["DB pool", "连接池"]]`.'),
    ] = ()


class HistorySettings(SettingsTable, frozen=True):
    """The `[history]` table: how much of git's history is indexed."""

    max_commits: Annotated[
        int, Meta(ge=0, le=1_000_000, description="How many of the latest commits are indexed. 0 turns history off.")
    ] = 10_000


class NoteSettings(SettingsTable, frozen=True):
    """The `[notes]` table: when notes expire, and how they are ranked."""

    retention: Annotated[
        Literal["light", "full"],
        Meta(
            description="When new notes expire. `light`: goals after 90 days and notes tagged `session` after 30. "
            "`full`: also those tagged `sprint` or `feedback` after 90, `devops` or `developer_docs` after 180, "
            "and `project_plan` and all else after 365."
        ),
    ] = "light"
    retention_days: Annotated[
        dict[str, Annotated[int, Meta(ge=0, le=100_000)]],
        Meta(description="Days until a note expires, by tag or kind; 0 is never. Overrides `retention`."),
    ] = {}
    max_active: Annotated[
        int, Meta(ge=0, description="Above this many active notes, the least used are archived. 0 is no limit.")
    ] = 0
    auto_global: Annotated[bool, Meta(description="Let a note become global without your approval.")] = False
    match_weight: Annotated[float, Meta(gt=0, le=1, description="How much matching words count in a note's rank.")] = (
        0.7
    )
    recency_weight: Annotated[
        float, Meta(ge=0, le=1, description="How much a recent change counts in a note's rank.")
    ] = 0.15
    reads_weight: Annotated[
        float, Meta(ge=0, le=1, description="How much frequent reading counts in a note's rank.")
    ] = 0.15


class PageSettings(SettingsTable, frozen=True):
    """The `[pages]` table: where pages are kept."""

    global_folder: Annotated[
        str,
        Meta(description="The folder of global pages, such as a git repository. By default, `global/pages`."),
    ] = ""


class AgentSettings(SettingsTable, frozen=True):
    """The `[agent]` table: an agent's tools, reminders and tasks."""

    toolset: Annotated[
        Literal["core", "full"],
        Meta(description="`full` shows a model every parameter, and adds `memory_status` and `memory_audit`."),
    ] = "core"
    remind: Annotated[
        Literal["never", "once", "always"],
        Meta(description="How often to ask an agent for a summary, once it has changed files or kept a todo list."),
    ] = "once"
    tasks: Annotated[bool, Meta(description="Save an agent's todo list and the files it uses as a task.")] = True
    push_todos: Annotated[bool, Meta(description="Selecting a task replaces the agent's todo list.")] = True


class PromptSettings(SettingsTable, frozen=True):
    """The `[prompt]` table: what is added to an agent's prompt, and the budget of each part."""

    rules: Annotated[bool, Meta(description="Put the rules in every request.")] = True
    briefing: Annotated[
        bool, Meta(description="Start a session with the last summary, recent work, goals and decisions.")
    ] = True
    places: Annotated[bool, Meta(description="Point to the likely code when a session starts with a bug report.")] = (
        True
    )
    pages: Annotated[bool, Meta(description="Show the global `MEMORY.md` and the project's top-level pages.")] = True
    task_card: Annotated[bool, Meta(description="Show the session's task when it has changed.")] = True
    recall: Annotated[bool, Meta(description="Show a note when its trigger, its code or its words come up.")] = True
    margin: Annotated[bool, Meta(description="List the notes anchored in a file that was just read.")] = True
    hold: Annotated[bool, Meta(description="Stop a tool call once, to show an unseen note that it triggers.")] = True
    step_notes: Annotated[int, Meta(ge=1, description="The most notes recalled in one step.")] = 3
    step_chars: Annotated[
        int, Meta(ge=600, description="The most characters recalled in one step, headings included.")
    ] = 2600
    cooldown_steps: Annotated[
        int, Meta(ge=0, description="Steps to wait after a recall before recalling by words alone.")
    ] = 2
    session_notes: Annotated[int, Meta(ge=0, description="The most notes recalled by words alone in a session.")] = 12
    session_chars: Annotated[
        int, Meta(ge=0, description="The most characters recalled by words alone in a session.")
    ] = 4000
    word_floor: Annotated[
        float,
        Meta(gt=0, description="The score needed to recall by words alone. A rare word in a title scores about 1."),
    ] = 2.4
    pages_bytes: Annotated[int, Meta(ge=600, description="The most bytes of the project's pages to show.")] = 16384
    facts_bytes: Annotated[int, Meta(ge=600, description="The most bytes of the global `MEMORY.md` to show.")] = 4096
    facts_lines: Annotated[int, Meta(ge=10, description="The most lines of the global `MEMORY.md` to show.")] = 60


class LearningSettings(SettingsTable, frozen=True):
    """The `[learning]` table: what Postil keeps without being asked."""

    enabled: Annotated[
        bool, Meta(description="Record pitfalls and sessions, and show them to agents. Turning it off deletes nothing.")
    ] = True
    days: Annotated[
        int, Meta(ge=1, le=36500, description="Days to keep a pitfall or session record after it was last seen.")
    ] = 90


class EditorSettings(SettingsTable, frozen=True):
    """The `[editor]` table: what an editor shows."""

    inlay_hints: Annotated[bool, Meta(description="Show a note's title at the end of its symbol's line.")] = True
    code_lenses: Annotated[bool, Meta(description="Show a note's title above its symbol.")] = False
    diagnostics: Annotated[
        bool, Meta(description="Show a note as a diagnostic if it may be out of date, or if there are no inlay hints.")
    ] = True
    drift: Annotated[bool, Meta(description="Warn when a document names code that was renamed or removed.")] = True


class EmbeddingSettings(SettingsTable, frozen=True):
    """The `[embeddings]` table: the model for semantic search, and its weight."""

    provider: Annotated[
        Literal["off", "local", "openai"],
        Meta(
            description="`local` runs a model on this computer. `openai` sends text to an OpenAI-compatible endpoint."
        ),
    ] = "off"
    model: Annotated[
        str,
        Meta(description="For `local`, a name on the model hub or a folder. Empty is the provider's default."),
    ] = ""
    weight: Annotated[
        float, Meta(ge=0, le=1, description="How much of a score comes from meaning. The rest comes from words.")
    ] = 0.6
    floor: Annotated[
        float, Meta(ge=0, lt=1, description="How similar a text must be to match a query with no word in common.")
    ] = 0.25
    wait_seconds: Annotated[
        float, Meta(gt=0, le=60, description="How long a search or a prompt waits for the query's embedding.")
    ] = 1.0
    base_url: Annotated[str, Meta(pattern="^https?://", description="The endpoint's URL, without `/embeddings`.")] = (
        "https://api.openai.com/v1"
    )
    api_key_env: Annotated[
        str, Meta(description="The name of the environment variable that has the API key. If empty, no key is sent.")
    ] = ""
    timeout_seconds: Annotated[
        float, Meta(gt=0, le=600, description="The time limit for one request to the endpoint.")
    ] = 30
    batch_size: Annotated[int, Meta(ge=1, le=2048, description="The most texts in one request.")] = 64
    dimensions: Annotated[
        int, Meta(ge=0, description="The vector length to ask the endpoint for. 0 is its default.")
    ] = 0


class TypeScriptSettings(SettingsTable, frozen=True):
    """The `[typescript]` table: the compiler that infers types."""

    enabled: Annotated[
        bool, Meta(description="Add inferred types to signatures. This runs the project's own `typescript`.")
    ] = False
    path: Annotated[str, Meta(description="The folder of a `typescript` package to use instead of the project's.")] = ""
    node: Annotated[str, Meta(min_length=1, description="The Node.js program.")] = "node"


class HostModelSettings(SettingsTable, frozen=True):
    """The `[host_model]` table: what Postil may ask of the host's language model."""

    expansion: Annotated[bool, Meta(description="Ask the agent's model for other wordings of each search.")] = False
    expansion_variants: Annotated[int, Meta(ge=1, le=6, description="The most wordings to ask for.")] = 6
    reflection: Annotated[
        bool, Meta(description="Ask the agent's model to draft notes when a task is left or archived.")
    ] = False
    reflection_minutes: Annotated[
        float, Meta(ge=0, description="The minimum time between two such requests for one task.")
    ] = 30


class Settings(SettingsTable, frozen=True):
    """The whole settings file."""

    project: ProjectSettings = field(default_factory=ProjectSettings)
    index: IndexSettings = field(default_factory=IndexSettings)
    watch: WatchSettings = field(default_factory=WatchSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
    notes: NoteSettings = field(default_factory=NoteSettings)
    pages: PageSettings = field(default_factory=PageSettings)
    agent: AgentSettings = field(default_factory=AgentSettings)
    prompt: PromptSettings = field(default_factory=PromptSettings)
    learning: LearningSettings = field(default_factory=LearningSettings)
    editor: EditorSettings = field(default_factory=EditorSettings)
    embeddings: EmbeddingSettings = field(default_factory=EmbeddingSettings)
    typescript: TypeScriptSettings = field(default_factory=TypeScriptSettings)
    host_model: HostModelSettings = field(default_factory=HostModelSettings)
