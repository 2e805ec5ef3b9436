"""Runs an ONNX embedding model in this process. Its files must be in the layout of sentence-transformers."""

import ctypes
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from postil.memory.embeddings.model import Vectors, normalise
from postil.memory.embeddings.pooling import pool, read_modes
from postil.memory.scheduler import run_to_completion
from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed
from postil.protocol.text import one_line
from postil.store.files import read_if_present

_GRAPH_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""The first of these that a model has is used."""
_TOKENIZER_FILE = "tokenizer.json"
_POOLING_FILE = "1_Pooling/config.json"
_LIMITS_FILE = "sentence_bert_config.json"
_PROMPTS_FILE = "config_sentence_transformers.json"
_MAX_TOKENS = 256
"""Texts are cut here, since the time grows faster than the length and a text's opening says most about it."""
_MAX_CHARS = 4000
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


class LocalModel:
    """An embedding model that runs on the CPU."""

    batch_size = 4

    def __init__(self, name: str) -> None:
        """Load the model. `name` is its name on the Hugging Face hub, or an absolute folder."""
        for package in ("onnxruntime", "tokenizers", "huggingface_hub"):
            if not find_spec(package):
                raise LayerFailed(f"{package} is missing. Install Postil with its extra: `pip install '.[local]'`.")
        folder = _find_or_download(name)
        if not (graph := _find_graph(folder)):
            graphs = ", ".join(_GRAPH_FILES)
            raise LayerFailed(f"{folder} needs {_TOKENIZER_FILE} and one of {graphs}. Check embeddings.model.")
        run_to_completion(self._load, folder, graph)

    def __del__(self) -> None:
        """Return the model's memory to the system. Unless it is asked, glibc keeps about half of it."""
        vars(self).clear()
        if _malloc_trim:
            _malloc_trim(0)

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        """Return a unit vector for each text.

        They are embedded one at a time: on a CPU a batch is no quicker, and its padding would shift a quantised vector.
        """
        prompt = self._query_prompt if is_query else self._document_prompt
        rows = []
        for text in texts:
            job.stop_if_cancelled()
            valid_text = text[:_MAX_CHARS].encode(errors="replace").decode()
            rows.append(run_to_completion(self._embed_text, prompt, valid_text))
        return normalise(np.array(rows, np.float32))

    def _load(self, folder: Path, graph: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A backfill should leave the other cores to the user.
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(folder / _TOKENIZER_FILE).compile()
            model_limit = _read_config(folder / _LIMITS_FILE).get("max_seq_length") or _MAX_TOKENS
            self._truncation = Truncation(min(model_limit, _MAX_TOKENS))
            pooling, prompts = _read_config(folder / _POOLING_FILE), _read_config(folder / _PROMPTS_FILE)
            self._modes = read_modes(pooling)
            self._pools_prompt = pooling.get("include_prompt", True)
            self._query_prompt = _choose_prompt(prompts, "query")
            self._document_prompt = _choose_prompt(prompts, "document", "passage", "corpus")
        except Exception as error:  # Neither library has a base class for its errors.
            raise LayerFailed(f"The model in {folder} does not load: {one_line(str(error), 200)}") from None

    def _embed_text(self, prompt: str, text: str) -> Any:
        ids = np.array([self._tokenizer.encode(prompt + text, padding=None, truncation=self._truncation).ids], np.int64)
        available_inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        output_names = [output.name for output in self._session.get_outputs()]
        output_name = "sentence_embedding" if "sentence_embedding" in output_names else output_names[0]
        try:
            inputs = {node.name: available_inputs[node.name] for node in self._session.get_inputs()}
            states = self._session.run([output_name], inputs)[0][0]
        except Exception as error:
            raise LayerFailed(f"The model does not run as a text encoder: {one_line(str(error), 200)}") from None
        if states.ndim == 1:  # The graph has pooled them already.
            return states
        return pool(states, self._modes, min(self._count_skipped_tokens(prompt), len(states) - 1))

    def _count_skipped_tokens(self, prompt: str) -> int:
        """Count the first tokens that pooling leaves out: the prompt's if the model says so, less its closing one."""
        if self._pools_prompt or not prompt:
            return 0
        return len(self._tokenizer.encode(prompt, padding=None, truncation=self._truncation).ids) - 1


def _choose_prompt(config: dict[str, Any], *names: str) -> str:
    """Return the first of these prompts that a model has, or else its default one."""
    prompts = config.get("prompts") or {}
    return next(filter(None, map(prompts.get, [*names, config.get("default_prompt_name")])), "")


def _find_or_download(name: str) -> Path:
    """Return a model's folder. The hub is contacted only for a model that has not been downloaded yet."""
    if os.path.isabs(path := os.path.expanduser(name)):
        return Path(path)
    import huggingface_hub as hub

    with suppress(OSError, ValueError):
        cached = Path(hub.snapshot_download(name, local_files_only=True))
        if _find_graph(cached):
            return cached
    try:
        files = hub.list_repo_files(name)
        if graph := next((graph for graph in _GRAPH_FILES if graph in files), None):
            for file in (_TOKENIZER_FILE, _POOLING_FILE, _LIMITS_FILE, _PROMPTS_FILE, f"{graph}_data"):
                if file in files:
                    hub.hf_hub_download(name, file)
            # The graph comes last, since its presence shows that the download is complete.
            return Path(hub.hf_hub_download(name, graph)).parents[graph.count("/")]
    except Exception as error:  # The hub's own errors, its HTTP client's and the disk's.
        problem = one_line(str(error), 200)
        raise LayerFailed(f"{name} cannot be downloaded ({problem}). Give a hub name or an absolute folder.") from None
    raise LayerFailed(
        f"{name} has none of {', '.join(_GRAPH_FILES)}. Set embeddings.model to one with an ONNX export, "
        "such as Xenova/all-MiniLM-L6-v2."
    )


def _find_graph(folder: Path) -> Path | None:
    """Return the ONNX file in a model's folder, or None if that or the tokenizer is missing."""
    if not (folder / _TOKENIZER_FILE).is_file():
        return None
    return next((folder / graph for graph in _GRAPH_FILES if (folder / graph).is_file()), None)


def _read_config(file: Path) -> dict[str, Any]:
    """Read an optional JSON file. A missing one is empty."""
    return dict(json.loads(read_if_present(file) or b"{}"))
