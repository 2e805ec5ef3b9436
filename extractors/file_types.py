"""What can be read from a file, going by its name. Nothing here loads a parser."""

from postil.extractors.code.languages import language_of, may_be_script


def has_symbols(path: str, data: bytes = b"") -> bool:
    """Tell whether a file's type has symbols, by its name or by the shebang that starts `data`."""
    return language_of(path, data) is not None


def may_have_symbols(path: str) -> bool:
    """Tell whether a file can have symbols, by its name alone."""
    return has_symbols(path) or may_be_script(path)
