"""A patient checks in at the example reception, by voice and gesture, in a real browser."""

import base64
import runpy
import subprocess
import threading

import cv2
import pytest
from playwright.sync_api import expect

from avatar.kiosk.folder import CONFIGS
from tests.agents.vision.footage import frame, swaying
from tests.live.engine import AVATAR, Engine, trusting_copy, wait_until
from tests.live.test_gestures import masked, only_the_face
from tests.web.test_visits import MOUTH, say

# The camera loops the pictures that the test last gave it.
CAMERA = """
let pictures = [], shown = 0;
const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
setInterval(() => {
  if (pictures.length) canvas.getContext("2d").drawImage(pictures[shown++ % pictures.length], 0, 0);
}, 100);
window.film = async (jpegs) => {
  const blobs = jpegs.map((jpeg) => new Blob([Uint8Array.from(atob(jpeg), (c) => c.charCodeAt())]));
  pictures = await Promise.all(blobs.map((blob) => createImageBitmap(blob)));
  Object.assign(canvas, { width: pictures[0].width, height: pictures[0].height });
};
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (wanted) => open(wanted).then(() => canvas.captureStream(10));
"""


def film(page, picture):
    jpegs = [base64.b64encode(frame(each, 0).jpeg).decode() for each in swaying(picture)]
    page.evaluate("(jpegs) => film(jpegs)", jpegs)


@pytest.mark.long
def test_a_spoken_check_in_with_a_corrected_date_is_sent_once_though_nlp_dies(page, data, tmp_path):
    thumb_up = masked(cv2.imread(data / "vision/standing/up_06dc2d88.jpg"))
    stand_in = runpy.run_path(str(CONFIGS / "reception/stand_in.py"))["StandIn"](0, delay_s=3)
    threading.Thread(target=stand_in.serve_forever, daemon=True).start()
    system = {"RECEPTION_URL": f"http://127.0.0.1:{stand_in.server_port}"}
    page.add_init_script(f"{{{CAMERA}}}{MOUTH}")
    caption = page.locator("#caption")

    kiosk = trusting_copy(CONFIGS / "reception", tmp_path)
    with stand_in, Engine(kiosk, "--record", tmp_path, env=system) as engine:
        page.goto(engine.url)
        film(page, only_the_face(thumb_up))
        expect(caption).to_contain_text("welcome")
        for words, reply in (
            ("I would like to check in.", "your name?"),
            ("My name is Mary Sample.", "date of birth?"),
            ("The fourth of May, nineteen eighty.", "4 May 1980"),
            ("No, the third of May, nineteen eighty.", "3 May 1980"),
        ):
            expect(page.locator("#activity")).not_to_have_text("Speaking")
            say(page, words)
            expect(caption).to_contain_text(reply)
        expect(caption).to_contain_text("Shall I go ahead?")
        assert stand_in.check_ins == []
        film(page, thumb_up)
        wait_until(lambda: stand_in.check_ins, "the check-in")
        engine.child("nlp").kill()
        expect(caption).to_contain_text("You are checked in, with the number 1.")
        staff = {"Authorization": f"Bearer {engine.console_token}"}
        console = page.request.get(f"{engine.url}/console/api/live", headers=staff).text()
        assert "(private)" in console and "Mary" not in console + engine.output
        stand_in.shutdown()

    assert stand_in.check_ins == [{"name": "Mary Sample", "date_of_birth": "1980-05-03"}]
    assert subprocess.run([*AVATAR, "replay", *tmp_path.glob("*.mcap"), "--verify"]).returncode == 0
