"""A day at a running kiosk: queues, bystanders, take-overs and killed processes (Linux).

Each visitor has a number of their own, which a skill reads back. The check fails, with status 1, if
anyone is shown or told another's number or a bystander's words, if a request gets no reply or two,
or if the report differs from what the visitors counted.
"""

import argparse
import asyncio
import json
import random
import shutil
import signal
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx

from avatar.kiosk.folder import CONFIGS, open_kiosk
from avatar.kiosk.phrases import kiosk_phrases
from scripts.benchmarks.questions import facing_frames, questions
from tests.clients import connect
from tests.live.engine import Engine
from tests.visitor import speak

SKILL = '''
from avatar.api import skill

@skill(examples=["My booking number is 123456", "I have the booking number 987654"])
def booking(number: int) -> str:
    """Reads a booking number back."""
    return f"Booking {number}."
'''
CLIPS = ("bbaf2n", "brbk7n", "id2_vcd_swwp2s", "swiz3n")
VICTIMS = ("voice", "nlp", "arbitrator", "speaker", "vision", "broker")
BYSTANDER = "My secret password is purple elephant."
REPLY_S = 40
PHRASES = kiosk_phrases(open_kiosk())
DOCUMENTS = " ".join(" ".join(map(Path.read_text, CONFIGS.glob("museum/documents/*"))).split())
APOLOGIES = [PHRASES[name] for name in ("missed", "unavailable", "cannot_hear", "fallback")]


class Day:
    def __init__(self, engine, data, console):
        self.engine, self.console = engine, console
        self.faces = [facing_frames(data, f"vision/talking/{clip}.mpg") for clip in CLIPS]
        self.empty = [(data / "vision/empty/room_000.0s.jpg").read_bytes()]
        self.questions = questions(20)
        self.again, self.bystander = speak("Could you say that again?"), speak(BYSTANDER)
        self.endings, self.scenes, self.faults = Counter(), Counter(), []
        self.harming = asyncio.Lock()

    async def queue(self, numbers):
        frames = list(self.empty)
        async with connect(self.engine.url, frames=frames) as client:
            for number in numbers:
                await Visitor(self, client, frames, number).visit()

    async def harm(self, chance):
        """One fault at a time, and the kiosk is whole again before the next."""
        async with self.harming:
            await asyncio.sleep(chance.random() * 2)
            name = chance.choice(VICTIMS)
            self.engine.child(name).send_signal(chance.choice((signal.SIGKILL, signal.SIGSTOP)))
            self.scenes[f"{name} harmed"] += 1
            await asyncio.sleep(15)


class Visitor:
    def __init__(self, day, client, frames, number):
        self.day, self.client, self.frames, self.number = day, client, frames, number
        self.chance = random.Random(number)
        self.secret = 700_000 + number

    async def visit(self):
        day, client, chance = self.day, self.client, self.chance
        spoken = (at for at, each in enumerate(client.messages) if each["type"] == "speech.start")
        last_words = max(spoken, default=None)
        scene = chance.choices(("queue", "pause", "bystander"), (14, 4, 1))[0]
        day.scenes[scene] += 1
        self.frames[:] = day.empty
        await asyncio.sleep({"queue": 2, "pause": 5, "bystander": 15}[scene])
        if scene == "bystander":
            await self.overhear()
        self.frames[:] = chance.choice(day.faces)
        await asyncio.sleep(1.5)
        arrived = len(client.messages)
        await self.request("Say that again", chance.random() < 0.3 and day.again)
        if last_words is not None and not self.is_cleared(last_words):
            self.fault("the last visitor's words were left on the screen")
        harm = chance.random() < 0.12 and not day.harming.locked()
        harming = asyncio.create_task(day.harm(chance)) if harm else None
        if harm or chance.random() < 0.4:
            question = chance.choice(day.questions)
            await self.request(question.text, chance.random() < 0.8 and question.pcm)
        if chance.random() < 0.2:
            await self.request("What is the capital of Peru?")
        await self.request(f"My booking number is {self.secret}")
        if harming:
            await harming
        elif chance.random() < 0.15 and not day.harming.locked():
            async with day.harming:
                await self.be_taken_over()
        shown = " ".join(str(message.get("text")) for message in client.messages[arrived:])
        if leaked := {word for word in shown.split() if word[:3] == "700"} - self.own_words:
            self.fault(f"was shown {leaked}")

    @property
    def own_words(self):
        return {f"{self.secret}", f"{self.secret}."}

    def of(self, kind, since):
        return [message for message in self.client.messages[since:] if message["type"] == kind]

    def is_cleared(self, since):
        """By either of the messages on which the page removes a visitor's words."""
        down = {agent for status in self.of("status", since) for agent in status["down"]}
        return bool(self.of("visit.end", since) or down & {"vision", "arbitrator"})

    def replies(self, since):
        """A greeting is one only if it is said again on request."""
        replies, heard = [], False
        for message in self.client.messages[since:]:
            if message["type"] == "speech.start":
                replies += [message] * (heard or message["text"] != PHRASES["greeting"])
                heard = False
            heard |= message["type"] == "transcript" and message["final"] and bool(message["text"])
        return replies

    def fault(self, what):
        self.day.faults.append(f"Visitor {self.number}: {what}.")
        print(self.day.faults[-1], flush=True)

    async def request(self, text, sound=False):
        since = len(self.client.messages)
        await (self.client.send("text", text=text) if sound is False else self.client.say(sound))
        with suppress(TimeoutError):
            await self.client.until(lambda: self.replies(since), REPLY_S)
        await asyncio.sleep(0.3 if sound is False else 2)  # For a second reply to show itself.
        replies = self.replies(since)
        if len(replies) != 1:
            self.fault(f"{text!r} got {[reply['text'] for reply in replies]}")
        self.day.scenes["typed" if sound is False else "spoken"] += 1
        self.day.endings.update(filter(None, map(ending, replies)))

    async def overhear(self):
        since, camera = len(self.client.messages), self.of("status", 0)[-1]["camera"]
        async with self.day.harming:  # While vision is down, every voice is rightly answered.
            await asyncio.sleep(0 if camera and not self.of("status", since - 50) else 11)
            await self.client.say(self.day.bystander)
            await asyncio.sleep(3)
        live = (await self.day.console.get("live")).text
        if "elephant" in json.dumps(self.client.messages[since:]) + live:
            self.fault("a bystander's words were shown")

    async def be_taken_over(self):
        """Staff take over and speak, and never give back."""
        day, path = self.day, f"sessions/{self.client.session}"
        sessions = (await day.console.get("live")).json()["sessions"]
        (visit,) = (each["visit"] for each in sessions if each["id"] == self.client.session)
        await day.console.post(path, json={"command": "take_over", "visit": visit})
        await asyncio.sleep(0.5)
        since = len(self.client.messages)
        await self.client.send("text", text="Where are the toilets?")
        await asyncio.sleep(1)
        for _ in range(2):
            say = {"command": "say", "visit": visit, "text": f"I am coming about {self.secret}."}
            await day.console.post(path, json=say)
        with suppress(TimeoutError):
            await self.client.until(lambda: self.replies(since), REPLY_S)
        await asyncio.sleep(1)
        if [reply["text"] for reply in self.replies(since)] != [say["text"]]:
            self.fault(f"heard {self.replies(since)} during a take-over")
        day.endings["operator"] += 1
        day.scenes["take-over"] += 1


def ending(start):
    """As a visitor would tell it from the reply. None if they had asked no question."""
    if start["text"] in APOLOGIES:
        return "failed"
    if start["text"] == PHRASES["handoff"]:
        return "handoff"
    if start.get("asks"):
        return "unclear"
    return "answered" if start["answers"] or start["text"][:20] in DOCUMENTS else None


async def run(engine, options):
    headers = {"Authorization": f"Bearer {engine.console_token}"}
    address = f"{engine.url}/console/api/"
    async with httpx.AsyncClient(base_url=address, headers=headers, trust_env=False) as console:
        day = Day(engine, options.data, console)
        queues = [range(first, options.visitors, options.queues) for first in range(options.queues)]
        await asyncio.gather(*map(day.queue, queues))
        await asyncio.sleep(2)
        report = (await console.get("report", timeout=60)).json()
    levels = {level["name"]: level["count"] for level in report["levels"]}
    reported = Counter({name: levels.get(name, 0) for name in day.endings})
    reported["answered"] = report["answered"]
    print(f"Scenes: {dict(day.scenes)}")
    print(f"Visitors counted {day.endings.total()}: {dict(day.endings)}")
    print(f"The report has {report['asked']}: {levels}")
    print(f"{len(day.faults)} faults.")
    return not day.faults and reported == day.endings and report["asked"] == day.endings.total()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--visitors", type=int, default=200)
    parser.add_argument("--queues", type=int, default=4, help="Screens that are in use at once.")
    parser.add_argument("--record", type=Path, help="Keep the visits' recordings in this folder.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(CONFIGS / "museum", Path(scratch, "museum")))
        (folder / "skills").mkdir(exist_ok=True)
        (folder / "skills/booking.py").write_text(SKILL)
        recording = ("--record", options.record) if options.record else ()
        with Engine(folder, *recording, env={"AVATAR_LOG": "critical"}) as engine:
            return 0 if asyncio.run(run(engine, options)) else 1


if __name__ == "__main__":
    sys.exit(main())
