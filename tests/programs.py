"""The system programs that tests use. Without one, a test skips and says what to install."""

import os
import shutil
import subprocess

import pytest

DEBIAN_PACKAGES = {
    "chromium": "chromium",
    "ffmpeg": "ffmpeg",
    "ffprobe": "ffmpeg",
    "ip": "iproute2",
    "mosquitto": "mosquitto",
    "mosquitto_passwd": "mosquitto",
    "mosquitto_pub": "mosquitto-clients",
    "mosquitto_sub": "mosquitto-clients",
    "node": "nodejs",
    "openssl": "openssl",
    "strace": "strace",
    "unshare": "util-linux",
}


def need(name, also_in=()):
    """The program's path."""
    found = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *also_in]))
    return found or pytest.skip(f"{name} is not on PATH (on Debian: {DEBIAN_PACKAGES[name]})")


def need_a_network_namespace():
    command = [need("unshare"), "--net", "--map-root-user", need("ip"), "link", "set", "lo", "up"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"this user may not make a network namespace: {done.stderr.strip()}")
