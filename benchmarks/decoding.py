"""Save real files in other encodings, and count how many of them each decoder reads back exactly.

python benchmarks/decoding.py CLONE... [--manuals /usr/share/man] [--baseline OTHER/extractors/decoding.py]
"""

import argparse
import gzip
import io
import random
import re
import runpy
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import charset_normalizer

from postil.extractors.code.languages import language_of
from postil.extractors.decoding import decode
from postil.extractors.documents.formats import document_format_of
from postil.protocol.errors import Unreadable
from postil.protocol.settings import DEFAULT_ENCODINGS

Decoder = Callable[[bytes], str]
Samples = list[tuple[bytes, str]]
"""Each is a file's bytes, and the text that they should give."""

MAX_SAMPLES = 300
MANUAL_ENCODINGS = {
    "de": "cp1252",
    "fr": "cp1252",
    "zh_CN": "gbk",
    "zh_TW": "cp950",
    "ja": "cp932",
    "ko": "cp949",
    "ru": "cp1251",
}
UNICODE = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]


def main() -> None:
    """Print a Markdown table with a row for each kind of file and a column for each decoder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+", help="git repositories; their HEAD is read")
    parser.add_argument("--manuals", type=Path, help="a folder of translated manual pages, for more languages")
    parser.add_argument("--baseline", type=Path, help="a Python file with another `decode(data)` to compare with")
    arguments = parser.parse_args()
    decoders: dict[str, Decoder] = {
        "Default": decode,
        '`["gb18030"]`': partial(decode, encodings=("gb18030",)),
        "charset-normalizer": decode_with_normalizer,
    }
    if arguments.baseline:
        decoders["Baseline"] = runpy.run_path(str(arguments.baseline))["decode"]
    texts = [text for clone in arguments.clones for text in read_clone(clone)]
    every_file = encode_all(texts, "utf-8")
    groups = {"UTF-8, every file": every_file, **resave_files(texts)}
    if arguments.manuals:
        for language, encoding in MANUAL_ENCODINGS.items():
            groups[f"Manual pages, {language}, {encoding}"] = sample(
                read_manuals(arguments.manuals / language), encoding
            )
    print_row("Saved as", "Files", *decoders)
    print_row(*["---"] * (len(decoders) + 2))
    for name, samples in groups.items():
        print_row(name, len(samples), *(count_right(decoder, samples) for decoder in decoders.values()))
    print_row(
        "Milliseconds for a UTF-8 file", "", *(time_per_file(decoder, every_file) for decoder in decoders.values())
    )


def resave_files(texts: list[str]) -> dict[str, Samples]:
    """Build the samples of each kind from the clones' files."""
    non_ascii = [text for text in texts if not text.isascii()]
    chinese = [text for text in non_ascii if re.search("[一-龥]", text)]
    lines = [line for text in non_ascii for line in text.split("\n") if not line.isascii()]
    padding = "# padding\n" * 30_000
    return {
        "UTF-8, one line that is not ASCII": sample(lines, "utf-8"),
        "UTF-8, after 300 kB of ASCII": sample([padding + text for text in non_ascii[::5]], "utf-8"),
        "UTF-8, under `coding: cp1252`": sample([f"# coding: cp1252\n{text}" for text in non_ascii], "utf-8"),
        "UTF-8, with two escape characters": sample([f"{text}\x1b[1mbold\x1b[0m\n" for text in texts], "utf-8"),
        "UTF-8, with a NUL": sample([f"{text}\0\n" for text in texts], "utf-8"),
        "UTF-16 with a BOM": sample(non_ascii, "utf-16"),
        "UTF-16 without": sample(non_ascii, "utf-16-le"),
        "cp1252": sample(non_ascii, "cp1252"),
        "GBK": sample(chinese, "gbk"),
    }


def read_clone(clone: Path) -> Iterator[str]:
    """Yield the text of each UTF-8 file at HEAD that is of a type that Postil indexes."""
    listing = subprocess.check_output(["git", "ls-tree", "-rz", "--name-only", "HEAD"], cwd=clone).decode()
    paths = [path for path in listing.split("\0") if language_of(path) or document_format_of(path)]
    request = "".join(f"HEAD:{path}\n" for path in paths).encode()
    blobs = io.BytesIO(subprocess.check_output(["git", "cat-file", "--batch"], cwd=clone, input=request))
    while header := blobs.readline().split():
        if header[-1] != b"missing":
            data = blobs.read(int(header[-1]) + 1)[:-1]
            with suppress(UnicodeDecodeError):
                yield data.decode("utf-8-sig")


def read_manuals(folder: Path) -> list[str]:
    """Return the text of the gzipped manual pages under `folder`."""
    texts = []
    for path in sorted(folder.glob("*/*.gz")):
        with suppress(OSError, UnicodeDecodeError):
            texts.append(gzip.decompress(path.read_bytes()).decode())
    return texts


def encode_all(texts: list[str], encoding: str) -> Samples:
    """Save each text in `encoding`, and leave out those that it cannot hold."""
    samples = []
    for text in texts:
        with suppress(UnicodeEncodeError):
            samples.append((text.encode(encoding), normalise(text)))
    return samples


def sample(texts: list[str], encoding: str) -> Samples:
    """Save the distinct texts in `encoding`, and pick the same `MAX_SAMPLES` of them on every run."""
    samples = encode_all(sorted(set(texts)), encoding)
    return random.Random(0).sample(samples, min(len(samples), MAX_SAMPLES))


def decode_with_normalizer(data: bytes) -> str:
    """Decode with the other common library, given the same encodings."""
    candidates = [*UNICODE, *DEFAULT_ENCODINGS]
    match = charset_normalizer.from_bytes(data, cp_isolation=candidates, preemptive_behaviour=False).best()
    if match is None:
        raise Unreadable("binary content")
    return normalise(str(match))


def normalise(text: str) -> str:
    """Treat line ends, a byte order mark and NUL as `decode` does."""
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).replace("\0", " ")


def count_right(decoder: Decoder, samples: Samples) -> int:
    """Count the samples that come back with every character right."""
    count = 0
    for data, text in samples:
        with suppress(Unreadable):
            if decoder(data) == text:
                count += 1
    return count


def time_per_file(decoder: Decoder, samples: Samples) -> str:
    """Measure the mean processor time for one sample, in milliseconds."""
    started = time.process_time()
    count_right(decoder, samples)
    return f"{(time.process_time() - started) * 1000 / len(samples):.2f}"


def print_row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
