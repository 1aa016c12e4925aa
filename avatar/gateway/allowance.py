"""A rate limit that lets a burst through."""


class Allowance:
    def __init__(self, per_s: float, burst: float) -> None:
        self._per_ms = per_s / 1000
        self._burst = burst
        self._left = burst
        self._at_ms = 0

    def take(self, now_ms: int, amount: float = 1) -> bool:
        self._left = min(self._burst, self._left + (now_ms - self._at_ms) * self._per_ms)
        self._at_ms = now_ms
        if amount > self._left:
            return False
        self._left -= amount
        return True
