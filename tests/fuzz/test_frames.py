import json

from hypothesis import given
from hypothesis import strategies as st

from postil.server.rpc.frames import BadFrame, read_frames
from support.fuzzing import joined, json_values, seeded, texts

JUNK = [
    b"Content-Length:", b"content-length: 3", b" ", b"\r\n", b"\n", b"\r\n\r\n", b"7", b"9" * 30, b"-", b'{"id"', b"}",
    b"\xff", b"\0", b"Content-Type: a",
]  # fmt: skip
BODIES = json_values(texts(["Content-Length: 2\r\n\r\n"])).map(lambda value: json.dumps({"id": value}).encode())
SIZES = st.sampled_from([7, 64, 1000, 1 << 16])


def frame(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def read(data, size):
    pieces = (data[start : start + size] for start in range(0, len(data), size))
    return list(read_frames(lambda _: next(pieces, b"")))


@seeded(100)
@given(st.lists(BODIES, max_size=4), st.sampled_from([b"", b"\n", b"\r\n\r\n"]), SIZES)
def test_frames_come_back_as_they_were_sent(bodies, gap, size):
    assert read(gap.join(map(frame, bodies)), size) == bodies


@seeded(200)
@given(joined(JUNK, 12), BODIES, SIZES)
def test_after_any_junk_at_most_one_frame_is_lost(junk, body, size):
    assert read(junk + frame(b"{}") + frame(body), size)[-1] == body


def test_a_long_message_without_a_header_is_answered():
    line = json.dumps({"id": 1, "params": "a" * 200_000}).encode() + b"\n"
    refused, after = read(line + frame(b"{}"), 1 << 16)
    assert isinstance(refused, BadFrame)
    assert (refused.start[:9], after) == (b'{"id": 1,', b"{}")
