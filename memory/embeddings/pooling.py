"""Reducing the vectors of a text's tokens to one, as a model's sentence-transformers configuration asks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from postil.memory.embeddings.model import Vectors

_MODES: dict[str, tuple[str, Callable[[Vectors, int], Any]]] = {
    "cls": ("cls_token", lambda states, first: states[first]),
    "max": ("max_tokens", lambda states, first: states[first:].max(axis=0)),
    "mean": ("mean_tokens", lambda states, first: states[first:].mean(axis=0)),
    "mean_sqrt_len_tokens": (
        "mean_sqrt_len_tokens",
        lambda states, first: states[first:].sum(axis=0) / np.sqrt(len(states) - first),
    ),
    "weightedmean": (
        "weightedmean_tokens",
        lambda states, first: np.average(states[first:], axis=0, weights=np.arange(first, len(states)) + 1),
    ),
    "lasttoken": ("lasttoken", lambda states, first: states[-1]),
}
"""For each mode, the end of its flag's name before sentence-transformers 5.4, and its function."""


def read_modes(config: dict[str, Any]) -> list[str]:
    """Return the modes that a pooling file names, in either of its forms. Raise `ValueError` for an unknown one."""
    flagged = [mode for mode, (flag, _) in _MODES.items() if config.get(f"pooling_mode_{flag}")]
    named = config.get("pooling_mode") or flagged or "mean"
    modes = named if isinstance(named, list) else [named]
    if unknown := [mode for mode in modes if mode not in _MODES]:
        raise ValueError(f"its pooling_mode {unknown[0]!r} is none of {', '.join(_MODES)}")
    return modes


def pool(states: Vectors, modes: list[str], first: int) -> Vectors:
    """Pool the tokens from position `first` on. The results of several modes are joined end to end."""
    return np.concatenate([_MODES[mode][1](states, first) for mode in modes])
