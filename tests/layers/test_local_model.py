"""A real model, from the model hub. It knows only English, and is a twentieth of the default's size."""

import gc
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import huggingface_hub
import pytest

from postil.memory.embeddings.local import LocalModel
from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed
from support.endpoint import Endpoint, real_vector
from support.scene import eventually
from support.sidecar import TIMEOUT

MODEL = "Xenova/all-MiniLM-L6-v2"
NOTES = {
    "Parked vehicles accumulate mileage": "GPS jitter adds distance to stationary trucks overnight.",
    "VAT is rounded per line": "Rounding the total leaves invoices one cent off.",
    "Staging never delivers real email": "Outgoing mail is caught by a local trap.",
}
PARAPHRASE = "odometer grows although the car never moved"


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    try:
        LocalModel(MODEL)
    except LayerFailed as failure:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(failure))


def with_notes(scene, model):
    client = scene.local({})
    for title, body in NOTES.items():
        client.request("remember", title=title, body=body)
    assert client.hits(PARAPHRASE) == []
    scene.configure(f'[embeddings]\nprovider = "local"\nmodel = {json.dumps(str(model))}\n')
    return client


def check_meaning(client):
    assert client.request("embeddings/fill")["problem"] == ""
    assert [hit["title"] for hit in client.hits(PARAPHRASE)] == ["Parked vehicles accumulate mileage"]
    assert client.hits("recipe for tomato soup") == []


def test_by_name_and_without_the_hub_once_it_is_downloaded(scene):
    check_meaning(with_notes(scene, MODEL))
    answer = scene.run("query", PARAPHRASE, env={"HF_HUB_OFFLINE": "1"})
    assert (answer.returncode, answer.stderr) == (0, "")
    assert "Parked vehicles" in answer.stdout


def test_a_process_may_end_while_the_model_runs():
    program = f"""
import threading
from postil.memory.embeddings.local import LocalModel
from postil.protocol.calls import Job

model, started = LocalModel({MODEL!r}), threading.Event()
def run():
    try:
        while True:
            model.embed(["word " * 20], Job())
            started.set()
    except Exception:
        pass
for _ in range(3):
    threading.Thread(target=run, daemon=True).start()
started.wait()
"""
    done = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, timeout=TIMEOUT, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_switching_it_off_lets_go_of_the_model(scene):
    def held():
        return sum(type(each) is LocalModel for each in gc.get_objects())

    client = with_notes(scene, MODEL)
    gc.collect()
    others = held()
    check_meaning(client)
    assert held() == others + 1
    scene.configure("")
    assert client.hits(PARAPHRASE) == []
    eventually(held, others)


def test_only_the_first_256_tokens_count():
    texts = [f"{'word ' * count}{last}" for count in (253, 254) for last in ("car", "soup " * 100_000)]
    within, other_within, past, other_past = LocalModel(MODEL).embed(texts, Job()).tolist()
    assert (within == other_within, past == other_past) == (False, True)


def test_from_a_folder(scene):
    cached = huggingface_hub.snapshot_download(MODEL, local_files_only=True)
    client = with_notes(scene, shutil.copytree(cached, scene.base / "model"))
    client.request("remember", title="Long", body="字 word \x00 " * 9000)
    check_meaning(client)


def test_behind_an_endpoint(scene):
    client = with_notes(scene, MODEL)
    with closing(Endpoint(real_vector(MODEL))) as endpoint:
        scene.configure(endpoint.settings())
        check_meaning(client)


@pytest.mark.parametrize(
    ("files", "problem"),
    [({}, "needs tokenizer.json"), ({"tokenizer.json": "{", "model.onnx": "no graph"}, "does not load")],
)
def test_a_folder_that_holds_no_model(scene, files, problem):
    scene.put(files, scene.base / "model")
    client = with_notes(scene, scene.base / "model")
    assert problem in client.request("embeddings/fill")["problem"]
    assert len(client.hits("mileage")) == 1


@pytest.fixture
def configured(tmp_path):
    """Return a function that embeds a text with the model, under other sentence-transformers files."""
    folder = shutil.copytree(huggingface_hub.snapshot_download(MODEL, local_files_only=True), tmp_path / "model")
    (folder / "1_Pooling").mkdir(exist_ok=True)

    def embed(pooling, text=PARAPHRASE, **prompts):
        (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
        (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
        return tuple(LocalModel(str(folder)).embed([text], Job())[0].tolist())

    return embed


def test_pooling_is_read_in_its_old_and_new_forms(configured):
    flags = {
        "cls": "cls_token", "max": "max_tokens", "mean": "mean_tokens", "weightedmean": "weightedmean_tokens",
        "lasttoken": "lasttoken",
    }  # fmt: skip
    vectors = {mode: configured({"pooling_mode": mode}) for mode in flags}
    assert vectors == {mode: configured({f"pooling_mode_{flag}": True}) for mode, flag in flags.items()}
    assert len(set(vectors.values())) == len(flags)
    assert configured({}) == vectors["mean"]
    assert len(configured({"pooling_mode": ["cls", "mean_sqrt_len_tokens"]})) == 2 * len(vectors["cls"])
    with pytest.raises(LayerFailed, match="pooling_mode 'median'"):
        configured({"pooling_mode": "median"})


def test_a_prompt_may_be_named_passage_and_left_out_of_pooling(configured):
    prompted = configured({}, passage="passage: ")
    assert prompted == configured({}, f"passage: {PARAPHRASE}")
    assert configured({"include_prompt": False}, passage="passage: ") not in (prompted, configured({}))
