"""Reading what SQL creates, from its tokens.

No grammar knows every dialect, and dbt's files are templates. But the head of a `CREATE` is much the same in all.
"""

import re
from collections.abc import Iterator

from postil.extractors.declarative.lexer import end_of, hashed_tokens, match_brackets, outermost
from postil.extractors.declarative.outline import (
    MAX_NAME,
    DeclarativeOutline,
    DeclaredSymbol,
    clip_source,
    read_block_above,
)
from postil.extractors.declarative.readers.sql_tokens import (
    STANDARD,
    is_dollar_quote,
    lex_sql,
    normalize_jinja,
    normalize_sql,
)
from postil.protocol.extracted.entries import SymbolKind

_KINDS: dict[bytes, SymbolKind] = {
    b"TABLE": "table", b"VIEW": "table", b"TYPE": "type", b"DOMAIN": "type", b"FUNCTION": "function",
    b"PROCEDURE": "function", b"PROC": "function", b"TRIGGER": "function", b"AGGREGATE": "function",
}  # fmt: skip
_MODIFIERS = frozenset(
    b"OR REPLACE ALTER TEMP TEMPORARY GLOBAL LOCAL UNLOGGED EXTERNAL FOREIGN VIRTUAL MATERIALIZED RECURSIVE SECURE "
    b"TRANSIENT DYNAMIC SNAPSHOT CONSTRAINT EVENT NO FORCE EDITIONABLE NONEDITIONABLE SQL SECURITY INVOKER DEFINER "
    b"ALGORITHM = UNDEFINED MERGE TEMPTABLE @ CURRENT_USER ( )".split()
)
_BEFORE_NAME = frozenset({b"IF", b"NOT", b"EXISTS", b"ONLY", b"COLUMN"})
_NOT_A_STATEMENT = frozenset({b"SHOW", b"GRANT", b"REVOKE", b"DENY", b",", b".", b"OR"})
_STATEMENTS = frozenset({b"CREATE", b"ALTER", b"DROP", b"INSERT", b"GO"})
_CONSTRAINTS = frozenset({b"CONSTRAINT", b"PRIMARY", b"FOREIGN", b"UNIQUE", b"CHECK", b"LIKE"})
_INDEXES = frozenset(b"KEY INDEX FULLTEXT SPATIAL EXCLUDE PERIOD PARTITION DEFAULT".split())
_COLUMN_TYPE = re.compile(
    rb"N?(?:VAR)?(?:CHAR|BINARY)\w*+|CHARACTER|STRING|\w*TEXT|\w*INT\w*|UUID|NUM\w++|DECIMAL|DATE\w*+"
    rb"|TIME(?:STAMP)?(?:TZ)?|(?:TS|TSTZ)RANGE|(?:BIG|SMALL)?SERIAL|BOOL(?:EAN)?|JSONB?|BYTEA|BLOB|REAL|FLOAT|DOUBLE"
)
_OTHER_ACTIONS = frozenset(
    b"DROP MODIFY CHANGE ALTER RENAME SET RESET ENABLE DISABLE OWNER VALIDATE CONVERT COMMENT ORDER CHARACTER".split()
)
_BODY_OPENERS = frozenset({b"AS", b"IS", b"BEGIN", b"RETURN", b";"})
_TRANSACTION = frozenset({b"TRAN", b"TRANSACTION", b";"})
_MACRO_TAGS = frozenset({b"MACRO", b"TEST", b"SNAPSHOT", b"MATERIALIZATION"})
_NAME = re.compile(rb"""[\w\x80-\xff]++(?<!\A\d)|"[^"]++"|`[^`]++`|\[[^\]]++\]""")
_BATCH_END = re.compile(rb"^[ \t]*+(?:GO|/)[ \t;]*+$", re.MULTILINE | re.IGNORECASE)
_DELIMITER = re.compile(rb"DELIMITER[ \t]++(\S++)", re.IGNORECASE)
_MAX_LOOKAHEAD = 30


def read_sql(path: str, source: bytes) -> DeclarativeOutline:
    """Read the tables, columns, routines and types that a script creates, and a template's macros."""
    script = _Script(source)
    return DeclarativeOutline(
        [*script.read_statements(), *script.read_macros()],
        lambda found: hashed_tokens(script.tokens, found, normalize_jinja if found.kind == "macro" else normalize_sql),
        STANDARD,
    )


class _Script:
    """The tokens of one file. Positions here are indexes of tokens, and a range stops before its `stop`."""

    def __init__(self, source: bytes) -> None:
        self.tokens = lex_sql(source)
        self._source = source
        # The padding lets a reader look ahead without checking for the end.
        self._words = [text.upper() for _, text in self.tokens] + [b""] * _MAX_LOOKAHEAD * 2
        self._closers = match_brackets(self.tokens)
        self._batch_ends = self._find_batch_ends()
        self._delimiter = b";"

    def read_statements(self) -> Iterator[DeclaredSymbol]:
        """Yield what each `CREATE` and `ALTER TABLE` declares. What a routine creates when it runs is left out."""
        words, at = self._words, 0
        while at < len(self.tokens):
            stop = at + 1
            if words[at] == b"DELIMITER" and self._starts_line(at):
                if found := _DELIMITER.match(self._source, self.tokens[at][0]):
                    self._delimiter = found[1]
            elif words[at] == b"ALTER" and words[at + 1] == b"TABLE":
                stop = self._statement_stop(at)
                yield from self._read_alter(at, stop)
            elif created := self._created_at(at):
                kind = _KINDS[words[created]]
                stop = self._routine_stop(created) if kind == "function" else self._statement_stop(created)
                yield from self._read_create(kind, at, created, stop)
            at = stop

    def read_macros(self) -> Iterator[DeclaredSymbol]:
        """Yield dbt's macros, generic tests and snapshots. One that is not closed has only its opening tag."""
        words = self._words
        macro: DeclaredSymbol | None = None
        for at in range(len(self.tokens)):
            if words[at] == b"{" and words[at + 1] == b"%":
                tag = at + 3 if words[at + 2] in (b"-", b"+") else at + 2
                close = self._closers.get(at, min(tag + 1, len(self.tokens) - 1))
                if words[tag] in _MACRO_TAGS and _NAME.fullmatch(words[tag + 1]):
                    offset, name = self.tokens[tag + 1]
                    head, end = self.tokens[tag][0], end_of(self.tokens[close])
                    signature = clip_source(self._source, head, end).removesuffix("%}").rstrip("-+ ")
                    macro = DeclaredSymbol("macro", name.decode(), offset, self.tokens[at][0], end, signature)
                    macro.doc, macro.doc_lines = read_block_above(self._source, macro.start, b"{#", b"#}")
                    yield macro
                elif macro and words[tag].startswith(b"END") and words[tag][3:] in _MACRO_TAGS:
                    macro.end, macro = end_of(self.tokens[close]), None

    def _find_batch_ends(self) -> set[int]:
        """Return the offset of each `GO` or `/` that has a line to itself, and is no division."""
        alone = {found.end() - len(found[0].lstrip()) for found in _BATCH_END.finditer(self._source)}
        return {offset for at, (offset, _) in enumerate(self.tokens) if offset in alone and not self._divides(at)}

    def _divides(self, at: int) -> bool:
        """Tell whether a lone `/` stands between operands. Before a word, only its indentation shows that."""
        before, word, after = self._words[at - 1], self._words[at], self._words[at + 1]
        if word != b"/" or before == b";" or not after or after in _STATEMENTS:
            return False
        return after == b"(" or after[:1].isdigit() or not self._source.startswith(b"\n", self.tokens[at][0] - 1)

    def _created_at(self, at: int) -> int | None:
        """If a `CREATE` that declares something starts here, return the position of the word that says what."""
        words = self._words
        if words[at] != b"CREATE" or (words[at - 1] in _NOT_A_STATEMENT and not self._starts_line(at)):
            return None
        for index in range(at + 1, at + _MAX_LOOKAHEAD):
            if words[index] in _KINDS and words[index + 1] != b"FUNCTION":
                return index
            if words[index] not in _MODIFIERS and words[index] not in _KINDS and words[index - 1] not in (b"=", b"@"):
                break
        return None

    def _read_create(self, kind: SymbolKind, start: int, created: int, stop: int) -> Iterator[DeclaredSymbol]:
        words = self._words
        owner, name, offset, after = self._read_name(created + 1, stop)
        if not name:
            return
        columns = after + 1 if kind == "type" and words[after] == b"AS" else after
        has_columns = words[columns] == b"(" and words[created] != b"VIEW" and kind != "function" and columns < stop
        head_stop = stop
        if has_columns:
            head_stop = after
        elif kind != "type":
            openers = (at for at in outermost(self._closers, after, stop) if words[at] in _BODY_OPENERS)
            head_stop = next(openers, stop)
        found = self._declare(kind, name, offset, start, stop, owner)
        found.signature = self._format(start, head_stop)
        yield found
        if has_columns:
            table = f"{owner}.{name}" if owner else name
            for first, last in self._split_at_commas(columns + 1, min(self._closers.get(columns, stop), stop)):
                yield from self._read_column(table, first, first, last)

    def _read_alter(self, start: int, stop: int) -> Iterator[DeclaredSymbol]:
        """Yield the columns that an `ALTER TABLE` adds."""
        words = self._words
        owner, name, _, after = self._read_name(start + 2, stop)
        if not name:
            return
        table = f"{owner}.{name}" if owner else name
        actions = list(self._split_at_commas(after, stop))
        is_adding = False
        for first, last in actions:
            if words[first] == b"ADD":
                is_adding = True
                if words[first + 1] == b"(":
                    for column, end in self._split_at_commas(first + 2, min(self._closers.get(first + 1, last), last)):
                        yield from self._read_column(table, column, column, end)
                else:
                    yield from self._read_column(table, start if len(actions) == 1 else first, first + 1, last)
            elif is_adding and words[first] not in _OTHER_ACTIONS and words[first + 1] != b"=":
                yield from self._read_column(table, first, first, last)  # SQL Server says `ADD` only once.

    def _read_column(self, table: str, start: int, at: int, stop: int) -> Iterator[DeclaredSymbol]:
        """Yield the column that is defined at `at`, unless a constraint or an index is."""
        words = self._words
        while at < stop and words[at] in _BEFORE_NAME:
            at += 1
        if at >= stop or words[at] in _CONSTRAINTS or not _NAME.fullmatch(words[at]) or words[at + 1] == b"=":
            return
        if words[at] in _INDEXES and not self._is_column_type(at + 1):
            return
        _, name, offset, _ = self._read_name(at, at + 1)
        if name:
            column = self._declare("field", name, offset, start, stop, table)
            column.signature, column.depth = self._format(at, stop), 1
            yield column

    def _is_column_type(self, at: int) -> bool:
        """Tell `key varchar(20)`, which is a column, from `KEY by_name (name)`, which is an index."""
        words = self._words
        if words[at + 1] == b"(":
            return words[at + 2].isdigit() or words[at + 2] == b"MAX"
        return bool(_COLUMN_TYPE.fullmatch(words[at])) and words[at + 1] != b"USING"

    def _read_name(self, at: int, stop: int) -> tuple[str, str, int, int]:
        """Read a dotted name. Return its qualifier, its last part, that part's offset, and the position after it.

        A part that a template computes is left out. If it is the last, the name is empty.
        """
        words = self._words
        while at < stop and words[at] in _BEFORE_NAME:
            at += 1
        parts: list[str] = []
        name, offset = "", 0
        while at < stop:
            first = at
            while at + 1 < stop and words[at] != b"{" and self._joins_next(at):
                at += 1
            if words[at] == b"{":
                name, at = "", self._closers.get(at, at)
                while at + 1 < stop and self._joins_next(at):
                    at += 1
            elif _NAME.fullmatch(words[first]) and words[first] not in (b"AS", b"ON", b"TO"):
                end = end_of(self.tokens[at])
                written = self._source[self.tokens[first][0] : end].decode()
                parts += written.strip('"`[]').split(".")
                name = parts[-1]
                offset = self._source.rfind(name.encode(), 0, end)
            else:
                return "", "", 0, at
            at += 1
            if words[at] != b".":
                break
            at += 1
        if "{" in name or sum(map(len, parts)) > MAX_NAME:
            name = ""
        return ".".join([part for part in parts[:-1] if "{" not in part]), name, offset, at

    def _joins_next(self, at: int) -> bool:
        """Tell whether the next token goes on with a name, as in `my-project`, `a$b` or `log_{{ day }}`."""
        word, following = self._words[at], self._words[at + 1]
        if end_of(self.tokens[at]) != self.tokens[at + 1][0]:
            return False
        return following in (b"-", b"$", b"{") or (word in (b"-", b"$", b"}") and bool(_NAME.fullmatch(following)))

    def _statement_stop(self, start: int) -> int:
        """Find the end of a statement that holds no others. The next may begin without a semicolon."""
        words = self._words
        for at in range(start + 1, len(self.tokens)):
            word = words[at]
            if word == b";" or self._ends_macro(at):
                return at
            if word in _STATEMENTS and self._starts_line(at):
                # `ALTER` and `DROP` also begin the actions of an `ALTER TABLE`.
                if word not in (b"ALTER", b"DROP") or words[at + 1] in _KINDS:
                    return at
            elif self._is_delimiter(at):
                return at
        return len(self.tokens)

    def _routine_stop(self, start: int) -> int:
        """Find the end of a function, procedure or trigger, whose body may hold semicolons."""
        words = self._words
        depth, quote = 0, b""
        for at in range(start + 1, len(self.tokens)):
            word = words[at]
            if self._ends_macro(at) or (self._is_delimiter(at) and not quote):
                return at
            if (created := self._created_at(at)) and _KINDS[words[created]] == "function" and self._starts_line(at):
                return at
            if quote:
                quote = b"" if word == quote else quote
            elif is_dollar_quote(word):
                quote = word
            elif word in (b"BEGIN", b"CASE") and words[at - 1] != b"END" and words[at + 1] not in _TRANSACTION:
                depth += 1
            elif word == b"END" and words[at + 1] not in (b"IF", b"LOOP", b"WHILE", b"REPEAT", b"FOR"):
                depth -= 1
            elif word == b";" and depth <= 0 and self._delimiter == b";" and not self._batch_ends:
                return at
        return len(self.tokens)

    def _is_delimiter(self, at: int) -> bool:
        """Tell whether a client's own mark ends the statement here: `GO`, `/`, or what `DELIMITER` has chosen."""
        offset = self.tokens[at][0]
        return offset in self._batch_ends or (
            self._delimiter != b";" and self._source.startswith(self._delimiter, offset)
        )

    def _ends_macro(self, at: int) -> bool:
        return self._words[at] == b"{" and self._words[at + 1] == b"%" and b"ENDMACRO" in self._words[at + 2 : at + 4]

    def _starts_line(self, at: int) -> bool:
        return at == 0 or b"\n" in self._source[end_of(self.tokens[at - 1]) : self.tokens[at][0]]

    def _split_at_commas(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """Yield the ranges between the outermost commas. Those in BigQuery's `STRUCT<a INT64, b STRING>` are inner."""
        words, angles = self._words, 0
        for at in outermost(self._closers, start, stop):
            if words[at] == b"<" and words[at - 1] in (b"STRUCT", b"ARRAY", b"MAP", b"RANGE", b"FROZEN", b"TUPLE"):
                angles += 1
            elif words[at] == b">" and angles:
                angles -= 1
            elif words[at] == b"," and not angles:
                yield start, at
                start = at + 1
        if start < stop:
            yield start, stop

    def _declare(self, kind: SymbolKind, name: str, offset: int, start: int, stop: int, owner: str) -> DeclaredSymbol:
        return DeclaredSymbol(kind, name, offset, self.tokens[start][0], end_of(self.tokens[stop - 1]), "", owner)

    def _format(self, start: int, stop: int) -> str:
        text = clip_source(self._source, self.tokens[start][0], end_of(self.tokens[stop - 1]), syntax=STANDARD)
        return text.replace(" */", "")  # It closes one of MySQL's version marks.
