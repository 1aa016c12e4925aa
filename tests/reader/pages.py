"""Printed pages as a camera sees them: held close, a little tilted and blurred."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf"
QUESTION = "Can you check my lease and also tell me if the deposit is legal?"


def lease(rent="850", deposit="1,700", kind="unfurnished"):
    return [
        "RESIDENTIAL LEASE",
        f"The landlord lets an {kind} flat of 42 m2 in Lyon.",
        "The lease begins on 1 March 2027.",
        f"Monthly rent, excluding charges: {rent} EUR",
        "Monthly charges: 60 EUR",
        f"Security deposit: {deposit} EUR",
        "No pets are allowed in the flat.",
    ]


def photograph(lines, letter_px=28, tilt_deg=3, blur_px=1.0, seed=0):
    """A JPEG of 1280x720."""
    if not Path(FONT).exists():
        pytest.skip(f"{FONT} is missing (on Debian: fonts-dejavu-core)")
    page = Image.new("RGB", (1040, 760), "#f0eee8")
    font = ImageFont.truetype(FONT, letter_px)
    ImageDraw.Draw(page).text((60, 110), "\n".join(lines), "#222", font, spacing=letter_px * 0.7)
    return _held_up(page, tilt_deg, blur_px, seed)


def photograph_code(text):
    code = cv2.resize(cv2.QRCodeEncoder.create().encode(text), (400, 400), None, 0, 0, 0)
    page = Image.new("RGB", (600, 600), "white")
    page.paste(Image.fromarray(code), (100, 100))
    return _held_up(page, tilt_deg=5, blur_px=1, seed=0)


def _held_up(page, tilt_deg, blur_px, seed):
    room = Image.new("RGB", (1280, 720), "#5a5248")
    room.paste(page, ((1280 - page.width) // 2, 30))
    room = room.rotate(tilt_deg, Image.BICUBIC, fillcolor="#5a5248")
    picture = np.asarray(room.filter(ImageFilter.GaussianBlur(blur_px)), float)[..., ::-1]
    picture = picture + np.random.default_rng(seed).normal(0, 3, (720, 1280, 1))
    return cv2.imencode(".jpg", picture.clip(0, 255).astype(np.uint8))[1].tobytes()
