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
