import { expect, test } from "vitest";
import { TrackPlayback } from "./track-playback";

test.each([1000, 2 ** 32 - 4800])("the place follows the track through a pause, from %i", (rtp) => {
  let heardMs = -60;
  const at = (ms: number) => (rtp + 48 * ms + 2 ** 32) % 2 ** 32;
  const playback = new TrackPlayback(() => ({ rtp: at(heardMs), agoMs: 0 }), rtp);
  expect(playback.position().playing).toBe(false);

  heardMs = 500;
  playback.pause();
  heardMs = 1000;
  expect(playback.position()).toEqual({ positionMs: 560, playing: false });

  playback.resume({ type: "speech.resume", utterance: 1, from_ms: 560, track_rtp: at(1060) });
  heardMs = 1160;
  expect(playback.position()).toEqual({ positionMs: 660, playing: true });
});
