"""These tests need the package installed, and `flitwise` and `calibrate` on PATH."""

import json
import subprocess

import pytest

import flitwise


@pytest.fixture(scope="session")
def h100():
    return flitwise.System("dgx-h100")


@pytest.fixture
def run(tmp_path):
    """Runs a command in an empty folder, and checks its exit status."""

    def run_command(*words, status=0, stdin=""):
        done = subprocess.run(
            [str(word) for word in words], cwd=tmp_path, input=stdin, text=True, capture_output=True
        )
        assert done.returncode == status, done.stderr
        return done

    return run_command


@pytest.fixture
def json_of(run):
    return lambda *words: json.loads(run(*words, "--format", "json").stdout)


@pytest.fixture
def config_path(tmp_path):
    config = {
        "model_type": "llama",
        "hidden_size": 4096,
        "intermediate_size": 14336,
        "num_hidden_layers": 32,
        "num_attention_heads": 32,
        "num_key_value_heads": 8,
        "vocab_size": 128256,
    }
    path = tmp_path / "config.json"
    path.write_text(json.dumps(config))
    return path
