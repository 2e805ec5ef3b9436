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
    backfill: Annotated[bool, Meta(description="Index the whole project when `serve` first uses it.")] = False
    exclude: Annotated[
        tuple[str, ...], Meta(description="Paths that are not indexed, written as the lines of a `.gitignore` are.")
    ] = ()
    max_data_kb: Annotated[
        int, Meta(ge=1, le=1_000_000, description="A larger file that holds only data, such as a CSV, is not searched.")
    ] = 64
    max_file_mb: Annotated[float, Meta(gt=0, le=1024, description="Larger files are skipped.")] = 50
    max_pdf_pages: Annotated[int, Meta(ge=1, le=1_000_000, description="Longer PDFs are skipped.")] = 1000
    chunk_chars: Annotated[int, Meta(ge=200, le=100_000, description="The size of a document's chunks.")] = 3000
    parse_seconds: Annotated[
        float, Meta(gt=0, le=3600, description="The time that one file may take, and as much again for each 5 MB.")
    ] = 10
    parse_memory_mb: Annotated[
        int, Meta(ge=128, le=1_000_000, description="The memory that a parser process may take.")
    ] = 768
    encodings: Annotated[
        tuple[str, ...],
        Meta(
            description="The encodings that a file may have if it is not Unicode. Name only yours, and the guess is "
            "surer. `gb18030` includes GBK, and `cp932` is Shift-JIS."
        ),
    ] = DEFAULT_ENCODINGS

    def __post_init__(self) -> None:
        for name in self.encodings:
            if name not in KNOWN_ENCODINGS:
                raise ValueError(f"unknown encoding {name!r} in `encodings` (use {', '.join(KNOWN_ENCODINGS)})")


class WatchSettings(SettingsTable, frozen=True):
    """The `[watch]` table: how changed files are noticed."""

    enabled: Annotated[bool, Meta(description="Keep indexed files fresh in the background.")] = True
    polling: Annotated[bool, Meta(description="Poll instead of listening, as on a network disk.")] = False
    poll_seconds: Annotated[float, Meta(ge=0.05, description="The least time between two polls.")] = 2
    reconcile_seconds: Annotated[
        float, Meta(ge=0.05, description="The least time between two checks for changes that raised no event.")
    ] = 15


class SearchSettings(SettingsTable, frozen=True):
    """The `[search]` table: synonyms, and the length of an answer."""

    max_text_chars: Annotated[int, Meta(ge=500, description="The cap on the text that a model reads.")] = 8000
    synonyms: Annotated[
        tuple[tuple[str, ...], ...],
        Meta(description='Groups of words or phrases that find each other: `[["DB pool", "连接池"]]`.'),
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
        Meta(description="Days by tag or kind, over the preset; 0 is never."),
    ] = {}
    max_active: Annotated[
        int, Meta(ge=0, description="Past this many active notes, the least used are archived. 0 is no cap.")
    ] = 0
    auto_global: Annotated[
        bool, Meta(description="Let agents and promotion make a note global without asking you.")
    ] = False
    match_weight: Annotated[float, Meta(gt=0, le=1, description="In ranking notes: how well the words match.")] = 0.7
    recency_weight: Annotated[float, Meta(ge=0, le=1, description="How lately the note was changed.")] = 0.15
    reads_weight: Annotated[float, Meta(ge=0, le=1, description="How often it has been read.")] = 0.15


class PageSettings(SettingsTable, frozen=True):
    """The `[pages]` table: where pages are kept."""

    global_folder: Annotated[
        str,
        Meta(description="Where global pages are, such as a git repository of yours. Empty is `global/pages`."),
    ] = ""


class AgentSettings(SettingsTable, frozen=True):
    """The `[agent]` table: an agent's tools, reminders and tasks."""

    toolset: Annotated[
        Literal["core", "full"],
        Meta(description="`full` shows a model every parameter, and adds `memory_status` and `memory_audit`."),
    ] = "core"
    remind: Annotated[
        Literal["never", "once", "always"],
        Meta(description="When an agent that has changed files or kept a todo list is asked for a summary."),
    ] = "once"
    tasks: Annotated[bool, Meta(description="Keep todo lists and touched files as tasks.")] = True
    push_todos: Annotated[bool, Meta(description="Selecting a task replaces the host's todo list.")] = True


class PromptSettings(SettingsTable, frozen=True):
    """The `[prompt]` table: what is added to an agent's prompt, and the budget of each part."""

    rules: Annotated[bool, Meta(description="Put the rules in every request.")] = True
    briefing: Annotated[
        bool, Meta(description="Start a session with the last summary, recent work, goals and decisions.")
    ] = True
    places: Annotated[bool, Meta(description="Name the likely places when a session opens with a bug report.")] = True
    pages: Annotated[bool, Meta(description="Show the global `MEMORY.md` and the project's top-level pages.")] = True
    task_card: Annotated[bool, Meta(description="Show the session's task when it has changed.")] = True
    recall: Annotated[bool, Meta(description="Recall notes by trigger, anchor and words.")] = True
    margin: Annotated[bool, Meta(description="List the notes anchored in a file that was just read.")] = True
    hold: Annotated[bool, Meta(description="Stop a call once when it fires the trigger of a note not yet shown.")] = (
        True
    )
    step_notes: Annotated[int, Meta(ge=1, description="The most notes recalled in one step.")] = 3
    step_chars: Annotated[int, Meta(ge=600, description="Their most characters, frame included.")] = 2600
    cooldown_steps: Annotated[int, Meta(ge=0, description="Steps after a recall before words alone recall again.")] = 2
    session_notes: Annotated[int, Meta(ge=0, description="The most notes that words alone recall in a session.")] = 12
    session_chars: Annotated[int, Meta(ge=0, description="Their most characters.")] = 4000
    word_floor: Annotated[
        float, Meta(gt=0, description="The evidence that words need; a rare word in a title is about 1.")
    ] = 2.4
    pages_bytes: Annotated[int, Meta(ge=600, description="The budget of the project's pages.")] = 16384
    facts_bytes: Annotated[int, Meta(ge=600, description="The budget of the global `MEMORY.md`.")] = 4096
    facts_lines: Annotated[int, Meta(ge=10, description="Its most lines.")] = 60


class LearningSettings(SettingsTable, frozen=True):
    """The `[learning]` table: what Postil keeps without being asked."""

    enabled: Annotated[
        bool, Meta(description="Keep pitfalls and session records, and tell agents of them. Off deletes nothing.")
    ] = True
    days: Annotated[int, Meta(ge=1, le=36500, description="How long one is kept after it was last seen.")] = 90


class EditorSettings(SettingsTable, frozen=True):
    """The `[editor]` table: what an editor shows."""

    inlay_hints: Annotated[bool, Meta(description="Show a note's title at the end of its symbol's line.")] = True
    code_lenses: Annotated[bool, Meta(description="Show it above the symbol.")] = False
    diagnostics: Annotated[
        bool, Meta(description="Show it as a hint diagnostic, where it is in doubt or there are no inlay hints.")
    ] = True
    drift: Annotated[bool, Meta(description="Warn of what a document mentions that was renamed or removed.")] = True


class EmbeddingSettings(SettingsTable, frozen=True):
    """The `[embeddings]` table: the model for semantic search, and its weight."""

    provider: Annotated[
        Literal["off", "local", "openai"],
        Meta(description="`local` runs a model here. `openai` sends texts to any OpenAI-compatible endpoint."),
    ] = "off"
    model: Annotated[
        str,
        Meta(description="For `local`, a name on the model hub or a folder. Empty is the provider's default."),
    ] = ""
    weight: Annotated[float, Meta(ge=0, le=1, description="The share of meaning in a score; words have the rest.")] = (
        0.6
    )
    floor: Annotated[
        float, Meta(ge=0, lt=1, description="The similarity that finds a text with no word in common; 0 is unrelated.")
    ] = 0.25
    wait_seconds: Annotated[
        float, Meta(gt=0, le=60, description="How long a search or a prompt waits for its query's vector.")
    ] = 1.0
    base_url: Annotated[str, Meta(pattern="^https?://", description="`/embeddings` is added to it.")] = (
        "https://api.openai.com/v1"
    )
    api_key_env: Annotated[
        str, Meta(description="The name of the environment variable that holds the key. Empty sends no key.")
    ] = ""
    timeout_seconds: Annotated[float, Meta(gt=0, le=600, description="For one request to the endpoint.")] = 30
    batch_size: Annotated[int, Meta(ge=1, le=2048, description="The most texts in one request.")] = 64
    dimensions: Annotated[int, Meta(ge=0, description="Ask the endpoint for shorter vectors. 0 does not.")] = 0


class TypeScriptSettings(SettingsTable, frozen=True):
    """The `[typescript]` table: the compiler that infers types."""

    enabled: Annotated[
        bool, Meta(description="Add inferred types to signatures. This runs the project's own `typescript`.")
    ] = False
    path: Annotated[str, Meta(description="The folder of a `typescript` package to use in its place.")] = ""
    node: Annotated[str, Meta(min_length=1, description="The Node.js program.")] = "node"


class HostModelSettings(SettingsTable, frozen=True):
    """The `[host_model]` table: what Postil may ask of the host's language model."""

    expansion: Annotated[bool, Meta(description="Have the host's model reword each search of an agent.")] = False
    expansion_variants: Annotated[int, Meta(ge=1, le=6, description="The most rewordings.")] = 6
    reflection: Annotated[
        bool, Meta(description="Have it draft lessons and decisions when a task is left or archived.")
    ] = False
    reflection_minutes: Annotated[
        float, Meta(ge=0, description="The least time between two reflections on a task.")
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
