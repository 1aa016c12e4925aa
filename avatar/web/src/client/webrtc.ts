import { type Link, type LinkOptions, type Receiver, route, type Tracks } from "./link";
import type { ClientMessage, Message } from "./messages";
import { SourceAge } from "./source-age";
import { type TrackClock, TrackPlayback } from "./track-playback";

const GATHER_MS = 2000; // Then the offer goes with the candidates found, as when STUN is silent.
const CONNECT_MS = 5000; // A firewall that drops UDP would otherwise take 15 s or more to notice.
const RECOVER_MS = 3000; // "disconnected" often passes by itself.
const COAST_MS = 200; // With no packet for this long, the sound has stopped too.

export class WebRtcLink implements Link {
  readonly transport = "webrtc";
  private readonly peer: RTCPeerConnection;
  private readonly channel: RTCDataChannel;
  private readonly audio: RTCRtpTransceiver;
  private readonly video: RTCRtpTransceiver;
  private readonly sourceAge = new SourceAge();
  private recovery?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly options: LinkOptions,
    private readonly receiver: Receiver,
  ) {
    const { iceServers = [] } = options;
    this.peer = new RTCPeerConnection({ iceServers, bundlePolicy: "max-bundle" });
    this.audio = this.peer.addTransceiver("audio");
    this.video = this.peer.addTransceiver("video", { direction: "sendonly" });
    this.channel = this.peer.createDataChannel("events");
    this.channel.onmessage = ({ data }) => receiver.message(JSON.parse(data));
  }

  async open(): Promise<void> {
    const answer = await this.exchange(await this.offer());
    const opened = new Promise((resolve, reject) => {
      this.channel.onopen = resolve;
      setTimeout(() => reject(new Error("WebRTC did not connect")), CONNECT_MS);
    });
    await Promise.all([opened, this.peer.setRemoteDescription({ type: "answer", sdp: answer })]);
    this.channel.onclose = () => this.receiver.lost();
    this.peer.onconnectionstatechange = () => this.watchConnection();
    this.options.loudspeaker?.playTrack(this.audio.receiver.track);
    this.send({ ...this.options.hello, type: "hello", token: this.options.token });
  }

  send(message: ClientMessage): void {
    if (this.channel.readyState === "open") this.channel.send(JSON.stringify(message));
  }

  async setTracks({ microphone, camera }: Tracks): Promise<void> {
    const { sender } = this.video;
    await this.audio.sender.replaceTrack(microphone ?? null);
    await sender.replaceTrack(camera ?? null);
    // Under load it is better to lose frames than the pixels of a distant hand or a held page.
    const degradationPreference = "maintain-resolution";
    await sender.setParameters({ ...sender.getParameters(), degradationPreference });
  }

  play({ track_rtp }: Message<"speech.start">): TrackPlayback | undefined {
    return track_rtp === undefined ? undefined : new TrackPlayback(this.clock, track_rtp);
  }

  close(): void {
    clearTimeout(this.recovery);
    this.channel.onclose = this.channel.onmessage = this.peer.onconnectionstatechange = null;
    this.peer.close();
  }

  private readonly clock: TrackClock = () => {
    const [source] = this.audio.receiver.getSynchronizationSources();
    if (!source) return undefined;
    const ageMs = this.sourceAge.ageMs(source.timestamp);
    const latencyMs = this.options.loudspeaker?.latencyMs ?? 0;
    return { rtp: source.rtpTimestamp, agoMs: Math.min(ageMs, COAST_MS) - latencyMs };
  };

  private async offer(): Promise<string> {
    const gathered = new Promise<void>((resolve) => {
      this.peer.onicecandidate = ({ candidate }) => candidate ?? resolve();
      setTimeout(resolve, GATHER_MS);
    });
    await this.peer.setLocalDescription();
    await gathered;
    const sdp = this.peer.localDescription?.sdp ?? "";
    if (!sdp.includes("a=candidate")) throw new Error("WebRTC found no network");
    return sdp;
  }

  private async exchange(offer: string): Promise<string> {
    const { url, token } = this.options;
    const response = await fetch(route(url, "v1/webrtc"), {
      method: "POST",
      headers: {
        "Content-Type": "application/sdp",
        ...(token ? { Authorization: `Bearer ${token}` } : {}),
      },
      body: offer,
    });
    if (!response.ok) throw new Error(`The offer was refused: ${await response.text()}`);
    return response.text();
  }

  private watchConnection(): void {
    clearTimeout(this.recovery);
    const state = this.peer.connectionState;
    if (state === "disconnected")
      this.recovery = setTimeout(() => this.receiver.lost(), RECOVER_MS);
    if (state === "failed" || state === "closed") this.receiver.lost();
  }
}
