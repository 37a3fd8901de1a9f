"""`transformers serve` with a real model. It is too weak to be right, so this tests the protocol."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture
def model(tmp_path):
    """The published model, set to see a photo as one tile instead of up to 17, and to draw no lots."""
    changes = {
        "preprocessor_config.json": {"do_image_splitting": False},
        "generation_config.json": {"do_sample": True, "top_k": 1},
    }
    files = ["*.json", "*.txt", "*.safetensors"]
    snapshot = Path(snapshot_download(MODEL, allow_patterns=files))
    folder = tmp_path / "model"
    folder.mkdir()
    for file in snapshot.iterdir():
        if file.name in changes:
            (folder / file.name).write_text(json.dumps(json.loads(file.read_text()) | changes[file.name]))
        else:
            (folder / file.name).symlink_to(file.resolve())
    return folder


@pytest.fixture
def real_server(model, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{address[1]}/v1")
    # The model's own bfloat16 takes minutes a call on a CPU that lacks it.
    options = ["--host", "127.0.0.1", "--port", str(address[1]), "--device", "cpu", "--dtype", "float32"]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(model), *options]
    log = tmp_path / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + 300
        while not _listening(address):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield
    finally:
        # The model runs in a child of the server.
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def test_a_muddled_answer_from_a_real_server_is_unknown(real_server, model, cli, photo):
    options = "--model", model, "--max-tokens", "12", "--samples", "2", "--no-regions", "--format", "jsonl"
    done = cli("check", photo, "--rules", "breakfast_box", *options)
    result = json.loads(done.out)
    assert (done.code, result["verdict"]) == (3, "unknown"), result
    first, second = (each["text"] for each in result["descriptions"])
    assert first and second == first
    assert result["tokens"]["calls"] >= 3
    assert result["tokens"]["prompt"] > 1000
