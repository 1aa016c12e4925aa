"""Plays pictures to the real agent on the virtual clock. The evaluation uses this too."""

import functools

import av
import cv2
import numpy as np
from msgspec.structs import replace

from agents.vision.crowd import Crowd
from agents.vision.head import measure_turn
from agents.vision.head_gestures import HeadGestures
from agents.vision.sight import Scene, Sight
from avatar.drivers.virtual import VirtualDriver
from bus.events import Gesture, Media, Video
from models.runtime import Runtime


def frame(picture, at_ms):
    height, width = picture.shape[:2]
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
    return Video(jpeg=jpeg, width=width, height=height, start_ms=at_ms, end_ms=at_ms)


def still(picture, duration_ms, start_ms=0, step_ms=100):
    first = frame(picture, start_ms)
    for at_ms in range(start_ms, start_ms + duration_ms, step_ms):
        yield replace(first, start_ms=at_ms, end_ms=at_ms)


def swaying(picture, count=12):
    """A still photo as a living visitor: pictures that loop, in which the head sways a little."""
    faces = _sight().look(frame(picture, 0), Scene(), Crowd()).faces
    scale = max(picture.shape[:2]) / 640
    y, x = np.indices(picture.shape[:2], np.float32)
    pull = np.zeros_like(x)
    for face in faces:
        head = face.region
        away = np.hypot(x / scale - head.x, y / scale - head.y) / head.side
        pull += np.clip(3 - 4 * away, 0, 1) * scale * max(1.5, head.side / 80)
    shifts = (np.float32(np.sin(2 * np.pi * step / count)) * pull for step in range(count))
    return [
        cv2.remap(picture, x + shift, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        for shift in shifts
    ]


def living(picture, duration_ms, start_ms=0, step_ms=100):
    loop = [frame(each, 0) for each in swaying(picture)]
    for at_ms in range(start_ms, start_ms + duration_ms, step_ms):
        yield replace(loop[at_ms // 100 % len(loop)], start_ms=at_ms, end_ms=at_ms)


@functools.cache
def _sight():
    return Sight(Runtime(device="cpu"))


def filmed(pictures, step_ms=100, noise_levels=4):
    noise = np.random.default_rng(0)
    for index, picture in enumerate(pictures):
        noisy = picture + noise_levels * noise.standard_normal((*picture.shape[:2], 1), np.float32)
        yield frame(noisy.clip(0, 255).astype(np.uint8), index * step_ms)


def talking(data, name):
    """A clip's pictures, ten a second."""
    with av.open(data / f"vision/talking/{name}.mpg") as container:
        pictures = [each.to_ndarray(format="bgr24") for each in container.decode(video=0)]
    return [pictures[int(index)] for index in np.arange(0, len(pictures), 2.5)]


def pasted(background, picture, left, top, width):
    height = width * picture.shape[0] // picture.shape[1]
    result = background.copy()
    result[top : top + height, left : left + width] = cv2.resize(picture, (width, height))
    return result


def clip(path):
    with av.open(path) as container:
        for picture in container.decode(video=0):
            yield frame(picture.to_ndarray(format="bgr24"), round(picture.time * 1000))


def play(agent, inputs):
    """What the agent publishes."""
    events = []
    driver = VirtualDriver({"vision": agent}, lambda e: isinstance(e, Media) or events.append(e))
    for item in inputs:
        driver.run_until(item.end_ms)
        driver.publish(item)
    driver.run_until(driver.now_ms + 1000)
    return [event for event in events if event.source == "vision"]


def gestures(events):
    return [event for event in events if isinstance(event, Gesture)]


def head_trace_gestures(rows):
    """Rows of a box, six xs and six ys from a 4:3 webcam, taken to be 30 a second."""
    head = HeadGestures()
    events = []
    for index, row in enumerate(rows[::3]):
        _, _, nose, _, right_ear, left_ear = np.column_stack([row[4:10] * 4, row[10:16] * 3])
        events += head.observe(100 * index, measure_turn(nose, right_ear, left_ear))
    return gestures(events)
