"""The museum on Pipecat, run in Pipecat's own environment: pipecat_bot.py SETUP_JSON PORT

Its pipeline is the usual one, with its default turn taking. In place of a language model it takes
the nearest of the benchmark's own questions, which costs no time and forgives mishearing. It speaks
our client protocol, so one client times both engines.
"""

import os

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")
# Whisper would otherwise start four threads, however few cores there are.
os.environ.update(LOGURU_LEVEL="WARNING", OMP_NUM_THREADS=str(len(os.sched_getaffinity(0))))

import difflib
import json
import struct
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, WebSocket
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

MICROPHONE_RATE = 16_000
VOICE_RATE = 22_050
# With the default, Pipecat gives up on a slow transcript and answers half of the question.
TRANSCRIPT_PATIENCE_S = 4.0
SETUP = json.loads(sys.argv[1])

app = FastAPI()


class Answers(FrameProcessor):
    utterance = 0

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMContextFrame):
            await self._answer(str(frame.context.get_messages()[-1]["content"]))
            return
        await self.push_frame(frame, direction)
        if isinstance(frame, frames.BotStoppedSpeakingFrame):
            await self._tell(type="speech.end")

    async def _answer(self, heard: str) -> None:
        nearest = difflib.get_close_matches(heard.strip(), SETUP["answers"], n=1, cutoff=0)
        row, text = SETUP["answers"][nearest[0]]
        self.utterance += 1
        await self._tell(type="speech.start", text=text, answers=[row], rate=VOICE_RATE)
        await self.push_frame(frames.LLMFullResponseStartFrame())
        await self.push_frame(frames.LLMTextFrame(text))
        await self.push_frame(frames.LLMFullResponseEndFrame())

    async def _tell(self, **message: object) -> None:
        message["utterance"] = self.utterance
        await self.push_frame(frames.OutputTransportMessageUrgentFrame(message))


class OurProtocol(FrameSerializer):
    utterance = 0

    async def serialize(self, frame: frames.Frame) -> str | bytes | None:
        match frame:
            case frames.OutputAudioRawFrame():
                return struct.pack("<BII", 1, self.utterance, 0) + frame.audio
            case frames.InterruptionFrame():
                return json.dumps({"type": "speech.stop", "utterance": self.utterance})
            case frames.OutputTransportMessageUrgentFrame() if "utterance" in frame.message:
                self.utterance = frame.message["utterance"]
                return json.dumps(frame.message)
        return None

    async def deserialize(self, data: str | bytes) -> frames.Frame | None:
        if isinstance(data, str):  # The only text that the benchmark types is "Stop."
            return frames.InterruptionFrame() if json.loads(data)["type"] == "text" else None
        return frames.InputAudioRawFrame(data[1:], MICROPHONE_RATE, num_channels=1)


def build_pipeline(transport: FastAPIWebsocketTransport) -> Pipeline:
    recogniser = WhisperSTTService(
        device="cpu",
        compute_type="int8",
        settings=WhisperSTTService.Settings(model=SETUP["whisper"]),
        ttfs_p99_latency=TRANSCRIPT_PATIENCE_S,
    )
    voice = Path(SETUP["voice"])
    speaker = PiperTTSService(
        download_dir=voice.parent, settings=PiperTTSService.Settings(voice=voice.stem)
    )
    visitor, bot = LLMContextAggregatorPair(
        LLMContext(), user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    )
    return Pipeline(
        [transport.input(), recogniser, visitor, Answers(), speaker, transport.output(), bot]
    )


@app.get("/healthz")
async def health() -> None:
    pass


@app.websocket("/v1/ws")
async def session(socket: WebSocket) -> None:
    await socket.accept()
    options = FastAPIWebsocketParams(
        audio_in_enabled=True, audio_out_enabled=True, serializer=OurProtocol()
    )
    transport = FastAPIWebsocketTransport(socket, options)
    rates = PipelineParams(audio_in_sample_rate=MICROPHONE_RATE, audio_out_sample_rate=VOICE_RATE)
    worker = PipelineWorker(build_pipeline(transport), params=rates)

    @worker.event_handler("on_pipeline_started")
    async def started(*_: object) -> None:
        await socket.send_json({"type": "ready", "session": "pipecat"})

    @transport.event_handler("on_client_disconnected")
    async def left(*_: object) -> None:
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), log_level="warning")
