"""Visits that go wrong, on the page and the console, against a real engine."""

import signal

from playwright.sync_api import expect

from tests.live.engine import Engine
from tests.visitor import speak

SESSION = ".session:last-child"  # Those of earlier tests may linger.
_RATE = 48_000
_ALONE_MS = 10_000  # From then on the matrix ignores unattended speech.
# The microphone says what the test tells it, when it tells it. The camera's picture has no face.
MOUTH = f"""
const mouth = new AudioContext({{ sampleRate: {_RATE} }});
const microphone = mouth.createMediaStreamDestination();
const hush = new ConstantSourceNode(mouth, {{ offset: 0 }});
hush.connect(microphone);
hush.start();
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {{
  const devices = await open(wanted);
  await mouth.resume();
  return new MediaStream([...microphone.stream.getTracks(), ...devices.getVideoTracks()]);
}};
window.say = (samples) => {{
  const buffer = mouth.createBuffer(1, samples.length, mouth.sampleRate);
  buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
  const source = new AudioBufferSourceNode(mouth, {{ buffer }});
  source.connect(microphone);
  source.start();
}};
window.everShown = "";
new MutationObserver(() => (everShown += document.querySelector(".exchange")?.textContent))
  .observe(document, {{ subtree: true, childList: true }});
"""


def say(page, words):
    page.evaluate("(samples) => say(JSON.parse(samples))", str(speak(words, _RATE).tolist()))


def open_both(page, engine):
    """Returns the console, once it shows the page's session."""
    page.goto(engine.url)
    expect(page.locator("#activity")).to_have_text("Ready")
    console = page.context.new_page()
    console.goto(f"{engine.url}/console#token={engine.console_token}")
    console.wait_for_selector(".session")
    return console


def start_over(page, console):
    page.get_by_role("button", name="Start over").click()
    assert page.is_hidden("#caption")
    expect(console.locator(f"{SESSION} .line")).to_have_count(0)
    page.evaluate("everShown = ''")


def test_with_no_face_in_view_a_cry_alerts_staff_and_other_speech_needs_a_touch(page, engine):
    page.add_init_script(MOUTH)
    console = open_both(page, engine)
    expect(console.locator(SESSION)).to_contain_text("0 people in view")
    page.wait_for_timeout(_ALONE_MS)

    say(page, "Help, my husband has collapsed!")
    expect(console.locator(".alert h3")).to_contain_text("my husband", ignore_case=True)
    expect(page.locator("#caption")).to_contain_text("first aider")
    assert console.title().startswith("URGENT")
    console.locator(".alert").get_by_role("button", name="Reply").click()
    console.keyboard.type("We are coming.\n")
    expect(page.locator("#caption")).to_have_text("We are coming.")
    start_over(page, console)
    console.locator(".alert").get_by_role("button", name="Dismiss").click()

    say(page, "Do you accept debit cards?")
    expect(page.locator(".hint-card")).to_contain_text("Touch the screen")
    assert "debit" not in page.evaluate("everShown")
    page.click(".hint-card")
    expect(page.locator(".hint-card")).to_be_hidden()
    say(page, "Where are the toilets?")
    expect(page.locator("#caption")).to_contain_text("cloakroom")
    expect(console.locator(SESSION)).to_contain_text("cloakroom")
    assert "debit" not in console.inner_text(SESSION)

    start_over(page, console)
    page.type("#question", "Say that again\n")
    expect(console.locator(f"{SESSION} .visitor + .avatar")).to_be_visible()
    expect(page.locator("#caption")).to_be_visible()
    assert "cloakroom" not in page.evaluate("everShown") + console.inner_text(SESSION)


def test_staff_speak_twice_to_an_empty_kiosk_and_their_take_over_ends_with_the_visit(page, engine):
    page.context.clear_permissions()
    console = open_both(page, engine)
    console.route("**/api/live", lambda route: route.abort())  # It has yet to see the visit begin.
    for words in ("Good morning.", "We open soon."):
        console.type(f"{SESSION} input", f"{words}\n")
        expect(page.locator("#caption")).to_have_text(words)
    console.unroute("**/api/live")
    console.locator(SESSION).get_by_role("button", name="Take over").click()
    expect(console.locator(SESSION)).to_contain_text("you have taken over")
    start_over(page, console)
    expect(console.locator(SESSION)).not_to_contain_text("you have taken over")
    page.get_by_text("Where are the toilets?").click()
    expect(page.locator("#caption")).to_contain_text("cloakroom")


def test_a_freeze_and_a_crash_show_on_both_transports_and_lose_no_question_silently(page, tmp_path):
    (tmp_path / "answers.csv").write_text("id,questions,answer\nhours,When do you close?,At five.")
    page.context.clear_permissions()
    pages = {"webrtc": page, "websocket": page.context.new_page()}

    def all_show(place, text):
        for each in pages.values():
            expect(each.locator(place)).to_contain_text(text)

    with Engine(tmp_path) as engine:
        for transport, each in pages.items():
            each.clock.install()
            each.goto(f"{engine.url}/?transport={transport}")
        all_show("#activity", "Ready")
        engine.process.send_signal(signal.SIGSTOP)
        try:
            all_show("#activity", "Connecting")
        finally:
            engine.process.send_signal(signal.SIGCONT)
        all_show("#activity", "Ready")

        for each in pages.values():
            each.clock.pause_at(each.evaluate("Date.now()") / 1000 + 60)
        engine.process.send_signal(signal.SIGSTOP)
        try:
            for each in pages.values():
                each.get_by_text("When do you close?").click()
        finally:
            engine.process.kill()
        for each in pages.values():
            each.clock.run_for(2000)
            assert each.inner_text("#activity") == "Connecting"
            each.clock.run_for(7000)
        all_show("#notices", "your question was lost. Please ask again")
