"""Finds symbols with plain patterns, for source that defeats its grammar."""

from postil.extractors.code.languages import Language
from postil.protocol.entries import Symbol


def scan_symbols(language: Language, source: bytes) -> list[Symbol]:
    return []
