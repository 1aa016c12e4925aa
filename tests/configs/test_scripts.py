"""The shell scripts, with stand-ins for the programs that they call."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def program(file, body):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)


def run(script, folder, **variables):
    variables["PATH"] = f"{folder / 'bin'}:{os.defpath}"
    return subprocess.run([script], env=variables, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("end", ["", "/", "/#token=a/b", "#token=a", "/?inspect#token=a"])
def test_the_browser_waits_for_the_engine_however_its_address_ends(tmp_path, end):
    program(tmp_path / "bin/curl", 'echo "$@" >>asked; [ -f slept ] || { echo refused; exit 7; }')
    program(tmp_path / "bin/sleep", "touch slept")
    program(tmp_path / "bin/chromium", 'echo "$@"')
    url = f"http://127.0.0.1:8000/desk{end}"
    result = run(ROOT / "configs/deploy/kiosk-browser", tmp_path, AVATAR_URL=url)
    assert (tmp_path / "asked").read_text().endswith(" http://127.0.0.1:8000/desk/healthz\n")
    assert result.stdout.endswith(f" {url}\n")
    assert result.stderr == "Waiting for http://127.0.0.1:8000/desk: refused\n"


@pytest.fixture
def checkout(tmp_path):
    """Installed, with a pip that keeps the build in a file, and fails at the words in $FAIL."""
    for name in ("scripts/environment", "scripts/install-cuda", "constraints-cuda.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    for name in ("src", "dist"):
        (tmp_path / "avatar/web" / name).mkdir(parents=True)
    pip = """case "$*" in
        *${FAIL:-never}*) exit 1;;
        *uninstall*) rm -f build;;
        *--no-index*onnxruntime-gpu) echo cuda >build;;
        *--no-index*onnxruntime|*" -e "*) echo cpu >build;;
    esac"""
    for name in (".venv/bin/python", ".venv/bin/pip", "bin/uv"):
        program(tmp_path / name, pip)
    program(tmp_path / "bin/nvidia-smi", 'echo "${GPU:-580.65.06, 12.0}"')
    assert run("scripts/environment", tmp_path).returncode == 0
    return tmp_path


def state(checkout):
    marks = {file.name for file in (checkout / ".venv").iterdir() if file.is_file()}
    return (checkout / "build").read_text().strip(), marks


@pytest.mark.parametrize(
    ("variables", "status", "build", "marks"),
    [
        ({}, 0, "cuda", {"cuda", "installed"}),
        ({"FAIL": "download"}, 1, "cpu", {"installed"}),
        ({"FAIL": "--no-index*-gpu"}, 1, "cpu", set()),
        ({"GPU": "575.57.08, 8.6"}, 2, "cpu", {"installed"}),
        ({"GPU": "580.65.06, 6.1"}, 2, "cpu", {"installed"}),
    ],
)
def test_installing_cuda_always_leaves_an_onnxruntime(checkout, variables, status, build, marks):
    assert run("scripts/install-cuda", checkout, **variables).returncode == status
    assert state(checkout) == (build, marks)


def test_an_upgrade_that_loses_cuda_is_tried_again(checkout):
    run("scripts/install-cuda", checkout)
    (checkout / "constraints.txt").write_text("newer")
    assert run("scripts/environment", checkout, FAIL="download").returncode == 1
    assert state(checkout) == ("cpu", {"cuda"})
    run("scripts/environment", checkout)
    assert state(checkout) == ("cuda", {"cuda", "installed"})


def test_cuda_is_pinned_to_the_tested_onnxruntime():
    cpu, cuda = ((ROOT / f"constraints{kind}.txt").read_text() for kind in ("", "-cuda"))
    pins = dict(line.split("==") for line in cuda.splitlines())
    assert pins["onnxruntime-gpu"] == re.search(r"^onnxruntime==(\S+)", cpu, re.MULTILINE)[1]
