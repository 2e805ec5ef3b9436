"""Vectors from an ONNX model in this process. Its files are laid out as sentence-transformers lays them out."""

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

from postil.memory.embeddings.model import Vectors, normalised
from postil.memory.scheduler import run_to_completion
from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed
from postil.protocol.text import one_line
from postil.store.files import read_if_present

_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_POOLING, _LIMITS, _PROMPTS = "1_Pooling/config.json", "sentence_bert_config.json", "config_sentence_transformers.json"
_MAX_TOKENS = 256
"""The time grows faster than the length, and a text's opening says most about it."""
_MAX_CHARS = 4000
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


class LocalModel:
    batch_size = 4

    def __init__(self, name: str) -> None:
        for package in ("onnxruntime", "tokenizers", "huggingface_hub"):
            if not find_spec(package):
                raise LayerFailed(f"{package} is missing. Install Postil with its extra: `pip install '.[local]'`.")
        folder = _folder_of(name)
        if not (graph := _graph_in(folder)):
            raise LayerFailed(f"{folder} needs tokenizer.json and one of {', '.join(_GRAPHS)}. Check embeddings.model.")
        run_to_completion(self._load, folder, graph)

    def __del__(self) -> None:
        """Unless it is asked, glibc keeps about half of what a model frees."""
        vars(self).clear()
        if _malloc_trim:
            _malloc_trim(0)

    def _load(self, folder: Path, graph: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A backfill should leave the other cores to the user.
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
            self._truncation = Truncation(min(_read(folder / _LIMITS).get("max_seq_length", 512), _MAX_TOKENS))
            self._pooling = _read(folder / _POOLING)
            self._prompts = _read(folder / _PROMPTS).get("prompts") or {}
        except Exception as error:  # Neither library has a base class for its errors.
            raise LayerFailed(f"The model in {folder} does not load: {one_line(str(error), 200)}") from None

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        """One at a time: on a processor a batch is no quicker, and its padding would shift a quantised vector."""
        prompt = self._prompts.get("query" if is_query else "document", "")
        rows = []
        for text in texts:
            job.stop_if_cancelled()
            rows.append(run_to_completion(self._vector, prompt + text[:_MAX_CHARS].encode(errors="replace").decode()))
        return normalised(np.array(rows, np.float32))

    def _vector(self, text: str) -> Any:
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        offered["position_ids"] = np.arange(ids.size)[None]
        outputs = [output.name for output in self._session.get_outputs()]
        wanted = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        try:
            inputs = {given.name: offered[given.name] for given in self._session.get_inputs()}
            states = self._session.run([wanted], inputs)[0][0]
        except Exception as error:
            raise LayerFailed(f"The model does not run as a text encoder: {one_line(str(error), 200)}") from None
        if states.ndim == 1:
            return states
        if self._pooling.get("pooling_mode_cls_token"):
            return states[0]
        return states[-1] if self._pooling.get("pooling_mode_lasttoken") else states.mean(axis=0)


def _folder_of(name: str) -> Path:
    """The hub is asked only for a model that has not been downloaded yet."""
    if os.path.isabs(path := os.path.expanduser(name)):
        return Path(path)
    import huggingface_hub as hub

    with suppress(OSError, ValueError):
        if _graph_in(cached := Path(hub.snapshot_download(name, local_files_only=True))):
            return cached
    try:
        files = hub.list_repo_files(name)
        if graph := next((graph for graph in _GRAPHS if graph in files), None):
            # The graph comes last, since its presence says that the download is whole.
            for file in ("tokenizer.json", _POOLING, _LIMITS, _PROMPTS, f"{graph}_data", graph):
                if file in files:
                    downloaded = Path(hub.hf_hub_download(name, file))
            return downloaded.parents[graph.count("/")]
    except Exception as error:  # The hub's own errors, its HTTP client's and the disk's.
        problem = one_line(str(error), 200)
        raise LayerFailed(f"{name} cannot be downloaded ({problem}). Give a hub name or an absolute folder.") from None
    raise LayerFailed(f"{name} has none of {', '.join(_GRAPHS)}. Choose a model that has an ONNX export.")


def _graph_in(folder: Path) -> Path | None:
    graphs = (folder / graph for graph in _GRAPHS if (folder / graph).is_file())
    return next(graphs, None) if (folder / "tokenizer.json").is_file() else None


def _read(file: Path) -> dict[str, Any]:
    return dict(json.loads(read_if_present(file) or b"{}"))
