import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.clients import connect
from tests.live.engine import AVATAR, Engine, english_museum, free_port, wait_until
from tests.visitor import speak


def refusal(*args, **env):
    result = subprocess.run(
        [*AVATAR, *map(str, args)], capture_output=True, text=True, env=os.environ | env, timeout=90
    )
    assert result.returncode == 2, result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr.strip()


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert re.search(f"{port}.*in use.*--port", refusal("run", "--port", port))


def test_a_wrong_kiosk_folder_is_named(tmp_path):
    assert "avatar init" in refusal("run", tmp_path / "nowhere")
    assert "answers.csv" in refusal("run", tmp_path)


def test_a_missing_model_is_named(tmp_path):
    offline = {"AVATAR_MODELS": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    assert re.search("whisper.*avatar fetch", refusal("run", "--port", 0, **offline))


def test_a_broker_that_is_not_there_is_named_without_its_password():
    line = refusal("run", "--broker", f"mqtt://kiosk:secret@127.0.0.1:{free_port()}")
    assert "mqtt://kiosk@127.0.0.1" in line
    assert "secret" not in line


def test_cuda_is_refused_with_the_cause():
    assert "CUDA was asked for" in refusal(
        "run", "--port", 0, "--device", "cuda", CUDA_VISIBLE_DEVICES=""
    )


def test_the_doctor_runs_every_model(engine):
    result = subprocess.run([*AVATAR, "doctor"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count(" nodes on ") == 13
    lengths = re.search(r"synthesis: .* for (.*) characters", result.stdout)[1].split(", ")
    assert len(set(lengths)) == 3


def test_the_doctor_fails_without_models(tmp_path):
    env = os.environ | {"AVATAR_MODELS": str(tmp_path)}
    result = subprocess.run([*AVATAR, "doctor"], capture_output=True, text=True, env=env)
    assert (result.returncode, "avatar fetch" in result.stdout) == (1, True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_no_process_is_left_behind(blow, status):
    with Engine(english_museum()) as engine:
        processes = engine.processes
        assert len(processes) >= 7  # The gateway, the broker and five agents, and then the skills'.
        engine.process.send_signal(blow)
        assert engine.process.wait() == status
        wait_until(lambda: not any(map(is_alive, processes)), "the children to exit", 20)
        assert "Traceback" not in engine.output


async def test_a_conversation_contacts_nobody_and_leaves_no_words(engine, tmp_path):
    """`engine` has fetched the models, so this start is a warm one."""
    trace = tmp_path / "trace"
    calls = "trace=connect,sendto,sendmsg,openat"
    strace = ["strace", "-D", "-f", "--seccomp-bpf", "-s0", "-e", calls, "-o", trace]
    with Engine(prefix=strace) as traced:
        async with connect(traced.url, "webrtc") as client:
            await client.say(speak("Where can I park my giraffe?"))
            await client.reply()
            assert any("giraffe" in m.get("text", "").lower() for m in client.messages)
        traced.process.send_signal(signal.SIGINT)
        traced.process.wait()
        log = trace.read_text()
        addresses = set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', log))
        interfaces = psutil.net_if_addrs().values()
        assert {"127.0.0.1"} <= addresses <= {each.address for own in interfaces for each in own}
        written = set(re.findall(r'openat\(\w+, "([^"]+)", O_(?:WRONLY|RDWR)', log))
        for file in [*traced.folder.rglob("*"), *map(Path, written)]:
            assert not file.is_file() or b"giraffe" not in file.read_bytes().lower(), file
