"""Reading Chinese radicals as the characters that they look like.

A font draws a radical and its character with one glyph, so the text of a PDF, and whatever is pasted from one, often
has the radical's code point. NFKC maps only the Kangxi radicals, and each to its oldest form.
"""

import unicodedata

from postil.protocol.patterns import lazy_pattern

RADICALS = "\u2e80-\u2fd5"

_SUPPLEMENT_START = 0x2E80
# The CJK Radicals Supplement in order, as Unicode 15's EquivalentUnifiedIdeograph.txt maps it. Two have no equivalent.
_SUPPLEMENT = (
    "\u2e80厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑𫜹忄心扌攵\u2e9a旡日月歺母"
    "民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹"
    "艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠"
    "饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
# Four Kangxi radicals stand for a character that has a different code point in each writing system. The systems are
# simplified Chinese, traditional Chinese and Japanese, each known by the legacy encoding that holds its characters.
_REGIONAL_RADICALS = "\u2f3e\u2fad\u2fc8\u2fca"
_REGIONAL_FORMS = {"gb2312": "户青黄黑", "big5": "戶青黃黑", "shift_jis": "戸青黄黒"}
_COMMON_FORMS = {"戶": "户", "戸": "户", "靑": "青", "黃": "黄", "黒": "黑"}

_RADICAL = lazy_pattern(f"[{RADICALS}]")
_RADICAL_OR_FORM = lazy_pattern(f"[{RADICALS}{''.join(_COMMON_FORMS)}]")


def replace_radicals(text: str) -> str:
    """Replace each radical with its character, in the form of the writing system that the rest of the text uses."""
    if not _RADICAL.search(text):
        return text
    encoding = max(_REGIONAL_FORMS, key=lambda name: len(text.encode(name, "ignore")))
    forms = dict(zip(_REGIONAL_RADICALS, _REGIONAL_FORMS[encoding], strict=True))
    return _RADICAL.sub(lambda radical: forms.get(radical[0]) or _character_of(radical[0]), text)


def fold_radicals(text: str) -> str:
    """Give a radical, and every character that it may stand for, one form, so that they match each other."""
    return _RADICAL_OR_FORM.sub(lambda match: _common_form(_character_of(match[0])), text)


def _character_of(radical: str) -> str:
    position = ord(radical) - _SUPPLEMENT_START
    return _SUPPLEMENT[position] if position < len(_SUPPLEMENT) else unicodedata.normalize("NFKC", radical)


def _common_form(character: str) -> str:
    return _COMMON_FORMS.get(character, character)
