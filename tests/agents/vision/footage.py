"""Plays pictures to the real agent on the virtual clock. The evaluation uses this too."""

import av
import cv2
import numpy as np
from msgspec.structs import replace

from agents.vision.head import measure_turn
from agents.vision.head_gestures import HeadGestures
from avatar.drivers.virtual import VirtualDriver
from bus.events import Gesture, Media, Video


def frame(picture, at_ms):
    height, width = picture.shape[:2]
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
    return Video(jpeg=jpeg, width=width, height=height, start_ms=at_ms, end_ms=at_ms)


def still(picture, duration_ms, start_ms=0, step_ms=100):
    first = frame(picture, start_ms)
    for at_ms in range(start_ms, start_ms + duration_ms, step_ms):
        yield replace(first, start_ms=at_ms, end_ms=at_ms)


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
