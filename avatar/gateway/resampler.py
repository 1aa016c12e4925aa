"""Changes the rate of a stream of sound, holding back only a millisecond or two."""

import av


class Resampler:
    """To mono s16le. The input's rate and layout must not change."""

    def __init__(self, rate: int) -> None:
        # By default each would start a thread for every core, and keep them until it is collected.
        self._resampler = av.AudioResampler(format="s16", layout="mono", rate=rate, threads=1)

    def convert(self, pcm: bytes, rate: int) -> bytes:
        if len(pcm) < 2:
            return b""
        frame = av.AudioFrame(format="s16", layout="mono", samples=len(pcm) // 2, align=1)
        frame.planes[0].update(pcm[: 2 * frame.samples])
        frame.sample_rate = rate
        return self.convert_frame(frame)

    def convert_frame(self, frame: av.AudioFrame) -> bytes:
        frame.pts = None
        frames = self._resampler.resample(frame)
        return b"".join(bytes(out.planes[0])[: 2 * out.samples] for out in frames)
