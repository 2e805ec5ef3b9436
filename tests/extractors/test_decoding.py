import random

import pytest

from postil.extractors.decoding import decode
from postil.protocol.errors import Unreadable

SOURCE = "def add(a, b):\n    return a + b\n"
COMMENTS = {
    "gbk": ["订单", "计算关税", "获取当前的配置文件路径，如果不存在则创建。", "调用compute_tariff即可"],
    "gb18030": ["这个字𠮷很少见"],
    "shift_jis": ["表示", "テスト", "関税を計算する"],
    "euc_jp": ["ユーザー名を返す"],
    "latin-1": ["café", "Größe ändern", "ação não", "© 2020 José", "5 °C ± 2 µs"],
    "cp1252": ["it’s “quoted” — ok", "5 €"],
    "big5": ["傳回使用者名稱"],
    "euc_kr": ["사용자 이름을 반환합니다"],
    "cp1251": ["Привет мир"],
}


@pytest.mark.parametrize(("encoding", "comment"), [(name, text) for name, texts in COMMENTS.items() for text in texts])
def test_one_short_comment_is_enough_to_tell_the_encoding(encoding, comment):
    for text in (comment, f"{SOURCE * 500}# {comment}\n{SOURCE}"):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("text", [SOURCE, "部署说明\n重启服务之前必须先清空一下连接池。\n", "x = '😀'\n" * 2000])
def test_unicode_reads_with_or_without_a_mark(encoding, mark, text):
    assert decode((mark + text).encode(encoding)) == text


def test_a_long_text_in_a_rarer_encoding_is_recognised():
    text = "Перед перезапуском службы нужно очистить пул соединений, иначе старые соединения займут порт.\n" * 5
    assert decode(text.encode("cp866")) == text


def test_only_cr_and_lf_end_lines():
    assert decode("a\r\nb\rc\fd\u2028e\x85f\n".encode()) == "a\nb\nc\fd\u2028e\x85f\n"


@pytest.mark.parametrize("text", ["café", "计算关税", "a — b"])
def test_a_stray_byte_leaves_the_rest_in_utf8(text):
    assert decode(text.encode() + b" \xff end") == f"{text} \ufffd end"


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
        SOURCE.encode() * 1000 + bytes(100),
        random.Random(0).randbytes(4000),
        random.Random(0).randbytes(4000).replace(b"\0", b""),
    ],
    ids=["png", "elf", "zeros", "late zeros", "random", "random without zeros"],
)
def test_binary_data_is_refused(data):
    with pytest.raises(Unreadable, match="binary content"):
        decode(data)
