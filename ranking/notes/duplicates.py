"""Decide whether one text can replace another with nothing lost.

A wrong yes destroys what somebody wrote, and a wrong no leaves a duplicate. So the texts must match piece by piece, in
order, and each difference that is let through is named here. A stemmer would conflate different words.
"""

import re
import textwrap
import unicodedata

from postil.ranking.notes.pieces import Piece, split_pieces


def is_duplicate_text(first: str, second: str) -> bool:
    """Tell whether two texts differ only in case, spacing, sentence punctuation, plain inflection or filler."""
    sides = (_analyze(first), _analyze(second))
    cursors = [0, 0]
    more_punctuated: set[int] = set()
    while True:
        left, right = pair = (sides[0][cursors[0]], sides[1][cursors[1]])
        if left.kind == right.kind == "end":
            # If each has a break that the other lacks, one has moved, and a clause may have changed sentences.
            return len(more_punctuated) < 2
        if _pieces_match(left, right):
            if left.strength != right.strength:
                more_punctuated.add(int(left.strength < right.strength))
            cursors = [cursors[0] + 1, cursors[1] + 1]
            continue
        optional = [side for side in (0, 1) if pair[side].is_optional]
        if not optional or {left.text, right.text} == {"的", "了"}:
            return False
        side = min(optional, key=lambda side: pair[side].kind == "break")
        if pair[side].kind == "break":
            more_punctuated.add(side)
        cursors[side] += 1


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ARTICLES = _word_set("a an the")
_NEGATIONS = _word_set("no not never none nothing nor neither without stop avoid except only yes always")
_CLAUSE_OPENERS = _word_set(
    """if when whenever unless until while before after once because since on in at for to with without by from during
    as under except only"""
)
_JOINERS = _word_set("and or but so then nor not never otherwise it they we you this is are was were than of")
_AFTER_MEANINGFUL_ARTICLE = _word_set(
    "few little number lot couple most least second third quarter last next only bit while"
)
_BEFORE_LABEL = _word_set("plan option type class grade group case step phase team mode column variable drive from to")
_BEFORE_GERUND = _word_set("before after when while by without avoid")
_AGREEMENT = {"are": "is", "have": "has", "does": "do", "were": "was", "goes": "go"}
# These look inflected, but mean something else than their stem.
_UNINFLECTED = _word_set(
    """news means goods windows rails requests pandas https its his hers ours yours theirs lens canvas alias bias basis
    actions teams pages sheets docs hooks customs arms glasses odds terms premises minutes seconds physics economics
    analytics graphics ethics statistics securities futures savings credits contents bases axes cis ios sass less ones
    staging billing string setting routing heading meaning building rating pricing accounting booking listing mapping
    padding banking marketing training engineering timing spacing housing shipping warning being thing spring evening
    morning ceiling binding encoding landing funding trading clearing tooling casing wording pending missing during"""
)
# Capitals make other words of these: a month, a language, a constant.
_CASED_WORDS = _word_set("may march august polish turkey china go rust swift true false none null nil")
_UNIT = re.compile("(?i)[kmgtp]i?(?:b|bit|bps|w|hz)|m[sv]")
# Other words in capitals may be variables, methods or keywords: PATH, GET, HEAD.
_ANY_CASE = _word_set(
    """always never not no do must only all before after every the and or important note should first is are use run
    api json yaml toml xml html css csv pdf sql url uri http https ssh ssl tls dns tcp udp utc cpu gpu ci cli ui jwt
    aws sdk ide bom uuid npm db orm cdn vpn grpc oauth github gitlab postgresql mysql sqlite mongodb rabbitmq graphql
    javascript typescript macos ios openapi fastapi pypi numpy"""
)
_COMMANDS = _word_set(
    """git npm pnpm yarn npx pip uv cargo docker kubectl helm make cd rm mv cp ls mkdir cat chmod pytest import def
    terraform systemctl brew apt"""
)
_NAMING_VERBS = _word_set("named called call invoke")
_NAMED_THINGS = _word_set(
    """table column field branch folder directory dir package module class function method variable key flag label tag
    bucket queue topic schema namespace collection endpoint header parameter argument property attribute command
    target struct type model"""
)
_CHINESE_NEGATION = re.compile("(?:[不没别未无非否勿莫]|[不没][要用行能是有对可会]|禁止|停止|不可以)$")
_CHINESE_WORD = re.compile(
    "[目有别标真似是中]的|的[确士话哥]|[不没得为除罢算明终末未极少多]了|了[解结却如不得然事断]|[\\d一二三四五六七八九十两][的了][\\d一二三四五六七八九十两]"
    # 删除的文件 are the deleted files; 删除文件 is an order.
    "|(?:删除|修改|生成|创建|添加|更新|提交|上传|下载|使用|安装|导出|导入|发送|保存|运行|执行|关闭|打开|禁用|启用|调用|依赖|[删改写读用做加过])的"
)

# Ways to give the same instruction.
_EQUIVALENT_WORDINGS = (
    (re.compile(r"(?i)(?:^|(?<=\. ))(?:do not|don['’]t)(?= [a-z])(?! (?:always|ever|only|just|never)\b)"), "never"),
    (re.compile("(?:^|(?<=[。，；]))(?:禁止|请勿|切勿)(?![的了])"), "不要"),
    (re.compile("(?<=[前后时])要(?=先)"), ""),
)

_END = Piece("", "end")


def _pieces_match(left: Piece, right: Piece) -> bool:
    if left.kind == right.kind == "break":
        # A list's commas are not a label's colon.
        return left.is_optional or right.is_optional or (left.text == ":") == (right.text == ":")
    return left.text == right.text or not left.forms.isdisjoint(right.forms)


def _analyze(text: str) -> list[Piece]:
    """Split a text into pieces, and mark which forms each may take and which may be left out."""
    pieces: list[Piece] = []
    plain = textwrap.dedent(unicodedata.normalize("NFC", text).replace("\r\n", "\n")).strip()
    for wording, usual in _EQUIVALENT_WORDINGS:
        plain = wording.sub(usual, plain)
    for piece in split_pieces(plain):
        follows_break = not pieces or pieces[-1].kind == "break" or pieces[-1].text == "?"
        if piece.kind != "break" or not follows_break:
            pieces.append(piece)
    _mark_names(pieces)
    if pieces and pieces[-1].kind == "break":
        pieces.pop()
    is_shouted = text.isupper() and len(pieces) > 2
    opener = ""
    for index, piece in enumerate(pieces):
        before = pieces[index - 1] if index else _END
        after = [*pieces[index + 1 : index + 4], _END]
        if _starts_clause(before):
            opener = piece.text.lower()
        if piece.is_name:
            continue
        if piece.kind == "word":
            piece.forms = _word_forms(piece.text.lower() if is_shouted and len(piece.text) > 1 else piece.text, before)
            piece.is_optional = _is_filler(piece.text, before, after[0])
        elif piece.kind == "break":
            piece.is_optional = _is_optional_break(piece, pieces[max(index - 3, 0) : index], after, opener)
        elif re.fullmatch("[A-Z]?[a-z]+(?:-[a-z]+)+", piece.text) and _starts_clause(before):
            piece.forms = frozenset([piece.text.lower()])
        elif piece.text in ("的", "了"):
            piece.is_optional = _is_filler_particle(piece.text, pieces[max(index - 2, 0) : index], after[0])
    return [*pieces, _END]


def _mark_names(pieces: list[Piece]) -> None:
    """Mark the names that are not in backticks, as in: make tests, the users table, count > 0."""
    in_command = False
    for index, piece in enumerate(pieces):
        before = pieces[index - 1] if index else _END
        after = pieces[index + 1] if index + 1 < len(pieces) else _END
        lower = piece.text.lower()
        if piece.text == "!" and before.is_name and before.text.islower() and _follows_naming_verb(pieces, index - 1):
            piece.kind = "literal"
        if piece.kind in ("break", "character") or lower in _CLAUSE_OPENERS | _JOINERS | _ARTICLES:
            in_command = False
        if piece.kind != "word":
            continue
        is_operand = _is_operator(before.text) or (_is_operator(after.text) and not after.text[-1].isalpha())
        is_labelled = after.text.lower() in _NAMED_THINGS or before.text.lower() in _NAMED_THINGS
        is_argument = in_command or _follows_naming_verb(pieces, index) or (is_labelled and not _starts_clause(before))
        is_grammar = lower in _ARTICLES or lower in _AGREEMENT or lower in _AGREEMENT.values()
        is_labelled_in_chinese = after.text in ("表", "类", "列")
        piece.is_name |= is_operand or is_labelled_in_chinese or (is_argument and not is_grammar)
        in_command |= lower in _COMMANDS and after.text != "sure"


def _follows_naming_verb(pieces: list[Piece], index: int) -> bool:
    return index > 0 and pieces[index - 1].text.lower() in _NAMING_VERBS


def _is_operator(text: str) -> bool:
    return re.fullmatch(r"[=<>!+/%&|^~]{1,3}|--?[A-Za-z][\w-]*", text) is not None and text != "!"


def _starts_clause(before: Piece) -> bool:
    return before.kind in ("break", "end") or before.text in ("?", "-", "*")


def _word_forms(word: str, before: Piece) -> frozenset[str]:
    """Return the spellings that a word matches besides its own. There are none if its case matters."""
    lower = word.lower()
    is_first = _starts_clause(before)
    if len(word) == 1:
        return frozenset([lower] if lower == "i" or (lower == "a" and is_first) else [word])
    is_capitalised = word == word.capitalize()
    keeps_case = not is_capitalised or (lower in _CASED_WORDS and not is_first)
    if _UNIT.fullmatch(word) or (word != lower and keeps_case and lower not in _ANY_CASE):
        return frozenset()
    # A capital within a sentence marks a name, and names do not inflect.
    if lower in _UNINFLECTED or (word != lower and not is_first) or not lower.isascii():
        return frozenset([lower])
    return frozenset([lower, *_stems(lower, may_be_gerund=is_first or before.text.lower() in _BEFORE_GERUND)])


def _stems(word: str, *, may_be_gerund: bool) -> list[str]:
    """Undo number and -ing, but no past tense: that says what was so or is done, which the present does not."""
    if word in _AGREEMENT:
        return [_AGREEMENT[word]]
    if word.endswith("ies"):
        stems = [word[:-3] + "y", word[:-1]]
    elif word.endswith(("sses", "xes", "ches", "shes")):
        stems = [word[:-2], word[:-1]]
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")):
        stems = [word[:-1]]
    elif word.endswith("ing") and may_be_gerund:
        stem = word[:-3]
        if re.search(r"([bgmnprt])\1$", stem):
            stems = [stem[:-1]]
        else:
            # One short syllable would have doubled its last letter: `stripping` is from strip, `striping` from stripe.
            stems = [stem + "e"] if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", stem) else [stem, stem + "e"]
    else:
        return []
    return [stem for stem in stems if len(stem) > 2 and re.search("[aeiouy]", stem) and stem not in _JOINERS]


def _is_filler(word: str, before: Piece, after: Piece) -> bool:
    """Tell whether a word is an article or a "please" that adds no meaning."""
    lower, following = word.lower(), after.text.lower()
    if lower == "please":
        return _starts_clause(before) or after.kind in ("break", "end")
    if lower not in _ARTICLES or after.kind in ("break", "end", "character") or following in _AFTER_MEANINGFUL_ARTICLE:
        return False
    if lower != "a":
        return True
    is_label = before.text.lower() in _BEFORE_LABEL - _CLAUSE_OPENERS or (word == "A" and not _starts_clause(before))
    return not (is_label or len(following) == 1 or following in _JOINERS or following in _CLAUSE_OPENERS)


def _is_optional_break(mark: Piece, before: list[Piece], after: list[Piece], opener: str) -> bool:
    """Tell whether the words read the same without this punctuation. "No, retry" does not."""
    last, following = before[-1].text.lower(), after[0].text.lower()
    if last in _NEGATIONS or _CHINESE_NEGATION.search("".join(piece.text for piece in before)) or mark.text == "、":
        return False
    if following in ("which", "who") or (last[-1:].isdigit() and following[:1].isdigit()):
        return False
    # Without its break, "Never commit. Push to main" forbids the push too.
    if opener in ("never", "do", "no", "avoid") and mark.text != "\n" and following not in _JOINERS | _CLAUSE_OPENERS:
        return False
    if mark.text == "\n":
        return not (after[0].text.istitle() and following in _CLAUSE_OPENERS)
    if mark.strength == 2:
        return following not in _CLAUSE_OPENERS
    if "character" in (before[-1].kind, after[0].kind) or mark.text == ":" or opener in _CLAUSE_OPENERS:
        return True
    if following in _CLAUSE_OPENERS | _JOINERS | _ARTICLES or opener == last:
        return True
    # "Delete user, data and logs" is a list.
    return not any(piece.kind in ("break", "end") or piece.text in ("and", "or") for piece in after[1:3])


def _is_filler_particle(character: str, before: list[Piece], after: Piece) -> bool:
    """Tell whether 的 or 了 is filler. It is, unless it is part of a word or 的 stands for an omitted noun."""
    if not before or before[-1].kind == "break" or (character == "的" and after.kind in ("break", "end")):
        return False
    lead = "".join(piece.text for piece in before)
    matches = _CHINESE_WORD.finditer(lead + character + after.text)
    return not any(match.start() <= len(lead) < match.end() for match in matches)
