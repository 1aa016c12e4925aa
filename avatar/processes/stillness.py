"""Tells a frozen process from one that is silent because it is busy, or short of the CPU."""

import psutil

from avatar.drivers.live import HEARTBEAT_S

_FROZEN_S = 1.2 * HEARTBEAT_S  # A sound process wakes at least once a heartbeat.
_WANTS_TO_RUN = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Stillness:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._activity: object = None
        self._since_s = 0.0

    def is_frozen(self, now_s: float) -> bool:
        """Whether it has neither run nor waited to run, in all the looks of the last while."""
        activity = self._look()
        if activity is None or activity != self._activity:
            self._activity, self._since_s = activity, now_s
        return now_s - self._since_s >= _FROZEN_S

    def _look(self) -> object:
        try:
            process = psutil.Process(self._pid)
            with process.oneshot():
                if process.status() in _WANTS_TO_RUN:
                    return None
                return process.cpu_times(), process.num_ctx_switches()
        except psutil.Error:
            return None
