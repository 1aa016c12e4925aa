"""Checks a patient in, through the clinic's appointment system. stand_in.py plays that part."""

import json
import os
import urllib.request
from datetime import date

from avatar.api import skill

SYSTEM = os.environ.get("RECEPTION_URL", "http://127.0.0.1:8901")


@skill(
    examples=[
        "I would like to check in",
        "I have an appointment",
        "I'm here for my appointment",
        "Can I sign in?",
        "Check me in, please",
    ],
    acts=True,
)
def check_in(name: str, date_of_birth: date) -> str:
    """Check-in"""
    patient = json.dumps({"name": name, "date_of_birth": date_of_birth.isoformat()}).encode()
    request = urllib.request.Request(
        f"{SYSTEM}/check-ins", patient, {"Content-Type": "application/json"}
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request) as response:
        number = json.load(response)["number"]
    return f"You are checked in, with the number {number}. Please take a seat."
