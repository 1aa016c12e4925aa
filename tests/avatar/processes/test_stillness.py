import psutil
import pytest

from avatar.processes.stillness import Stillness
from tests.live.engine import wait_until


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_busy_process_is_not_frozen_and_a_stopped_one_is(is_stopped):
    with psutil.Popen(["sh", "-c", "while :; do :; done"]) as process:
        try:
            if is_stopped:
                process.suspend()
            wanted = psutil.STATUS_STOPPED if is_stopped else psutil.STATUS_RUNNING
            wait_until(lambda: process.status() == wanted, wanted)
            stillness = Stillness(process.pid)
            assert [stillness.is_frozen(at_s) for at_s in (5, 5.1, 6)] == [False, False, is_stopped]
        finally:
            process.kill()
