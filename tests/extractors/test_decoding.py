import random

import msgspec
import pytest

from postil.extractors.decoding import decode, decode_with_encoding
from postil.extractors.recording import build_record
from postil.protocol.errors import BadSettings, Unreadable
from postil.protocol.settings import KNOWN_ENCODINGS, IndexSettings
from postil.store.home import Home
from postil.store.index.index import Index, Version

SOURCE = "def add(a, b):\n    return a + b\n"
PAGES = {
    "gb18030": "# 部署\n\n- 重启服务之前必须先清空连接池。\n",
    "cp1252": "# Déploiement\n\n- Il faut vider le “pool” avant de redémarrer — sinon ça bloque.\n",
    "cp932": "# 配備\n\n- サービスを再起動する前に、接続プールを空にしてください。\n",
    "euc_jp": "# 配備\n\n- サービスを再起動する前に、接続プールを空にしてください。\n",
    "big5": "# 部署\n\n- 重新啟動服務之前必須先清空連線池。\n",
    "cp949": "# 배포\n\n- 서비스를 다시 시작하기 전에 연결 풀을 비워야 합니다.\n",
    "cp1251": "# Выпуск\n\n- Перед перезапуском службы нужно очистить пул соединений.\n",
}


@pytest.mark.parametrize(("encoding", "text"), PAGES.items())
def test_a_short_page_reads_in_each_default_encoding(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("text", [SOURCE, PAGES["gb18030"], "x = '😀'\n" * 2000], ids=["ascii", "chinese", "emoji"])
def test_unicode_reads_with_or_without_a_mark_and_can_be_written_back(encoding, mark, text):
    assert decode_with_encoding((mark + text).encode(encoding), ()) == (text, encoding)


@pytest.mark.parametrize(
    "text",
    [
        f"{SOURCE * 10_000}# café\n",
        "# coding: cp1252\n# café\n",
        "# \x1b[1mcafé\x1b[0m\n",
        f"{SOURCE * 9}# \x1b[0m\f\n",
    ],
    ids=["late accent", "false declaration", "escapes", "escape in ASCII"],
)
def test_valid_utf8_is_read_as_utf8(text):
    decoded = decode_with_encoding(text.encode())
    assert (decoded.text, decoded.legacy_encoding) == (text, None)


def test_ascii_that_is_dense_with_escape_characters_is_taken_for_binary():
    # A known defect: chardet allows control characters in one byte of a hundred.
    with pytest.raises(Unreadable, match="binary content"):
        decode(b"echo '\x1b[1mbold\x1b[0m'\n")


def test_the_setting_chooses_among_legacy_encodings():
    text = f"{SOURCE * 50}# 计算关税的总额\n"
    assert decode_with_encoding(text.encode("gbk"), ("gbk",)) == (text, "gb18030")
    assert decode("Łódź i żółć".encode("cp1250"), ("cp1250",)) == "Łódź i żółć"


def test_bytes_that_fit_no_listed_encoding_are_replaced():
    assert decode("café".encode() + b" \xff end", ()) == "café \ufffd end"


@pytest.mark.parametrize("encoding", KNOWN_ENCODINGS)
def test_every_known_encoding_can_be_set(encoding):
    settings = msgspec.convert({"encodings": [encoding]}, IndexSettings)
    assert decode(SOURCE.encode(), settings.encodings) == SOURCE


def test_an_unknown_encoding_is_refused_with_the_known_ones(tmp_path):
    home = Home(tmp_path)
    home.settings_file.write_text('[index]\nencodings = ["klingon"]\n')
    with pytest.raises(BadSettings, match=r"unknown encoding 'klingon' in `encodings`.*gb18030.*`index`"):
        home.settings()


def test_the_index_names_the_files_that_were_not_read_as_unicode(tmp_path):
    files = {
        "c.md": PAGES["gb18030"].encode("gbk"),
        "b.py": f"# {PAGES['cp1252']}".encode("cp1252"),
        "a.md": PAGES["gb18030"].encode("utf-16"),
        "a.py": f"# coding: cp1252\n{SOURCE}".encode(),
    }
    index = Index(tmp_path)
    index.save([Version(path, None, record=build_record(path, data, IndexSettings())) for path, data in files.items()])
    summary = index.summary(1)
    index.close()
    assert (summary.legacy_count, summary.legacy_files) == (2, [("b.py", "cp1252")])


def test_only_cr_and_lf_end_lines():
    assert decode("a\r\nb\rc\fd\u2028e\x85f\n".encode()) == "a\nb\nc\fd\u2028e\x85f\n"


def test_a_stray_zero_byte_reads_as_a_space():
    assert decode(f"{SOURCE}#\0café".encode()) == f"{SOURCE}# café"


def test_an_empty_file_is_empty_text():
    assert decode(b"") == ""


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10",
        b"\x7fELF\x02\x01\x01" + bytes(57),
        bytes(100),
        random.Random(0).randbytes(4000),
        random.Random(0).randbytes(4000).replace(b"\0", b""),
    ],
    ids=["png", "elf", "zeros", "random", "random without zeros"],
)
def test_binary_data_is_refused(data):
    with pytest.raises(Unreadable, match="binary content"):
        decode(data)
