import { CAMERA, MICROPHONE } from "./frames";
import type { Tracks } from "./link";

const FRAMES_PER_S = 12;
const JPEG_QUALITY = 0.8;

/** Turns a browser's microphone and camera into the WebSocket's frames. */
export class Capture {
  private readonly context = new AudioContext();
  private readonly video = Object.assign(document.createElement("video"), {
    muted: true,
    playsInline: true,
  });
  private readonly canvas = new OffscreenCanvas(1, 1);
  private readonly timer = setInterval(() => void this.sendPicture(), 1000 / FRAMES_PER_S);
  private chunker?: Promise<AudioWorkletNode>;
  private source?: MediaStreamAudioSourceNode;
  private encoding = false;

  constructor(
    private readonly worklet: URL,
    private readonly send: (kind: number, payload: ArrayBufferView) => void,
  ) {}

  get rate(): number {
    return this.context.sampleRate;
  }

  async setTracks({ microphone, camera }: Tracks): Promise<void> {
    this.video.srcObject = camera ? new MediaStream([camera]) : null;
    // Only a later change of camera can refuse this, since the element is muted.
    if (camera) this.video.play().catch(() => {});
    this.source?.disconnect();
    if (!microphone) return;
    const source = this.context.createMediaStreamSource(new MediaStream([microphone]));
    this.source = source;
    this.chunker ??= this.loadChunker();
    const chunker = await this.chunker;
    if (this.source === source) source.connect(chunker);
    void this.context.resume();
  }

  close(): void {
    clearInterval(this.timer);
    this.video.srcObject = null;
    void this.context.close();
  }

  private async loadChunker(): Promise<AudioWorkletNode> {
    await this.context.audioWorklet.addModule(this.worklet);
    const node = new AudioWorkletNode(this.context, "microphone", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    node.port.onmessage = ({ data }) => this.send(MICROPHONE, data);
    return node;
  }

  private async sendPicture(): Promise<void> {
    const { video, canvas } = this;
    if (this.encoding || video.readyState < video.HAVE_CURRENT_DATA) return;
    this.encoding = true;
    try {
      canvas.width = video.videoWidth;
      canvas.height = video.videoHeight;
      canvas.getContext("2d", { willReadFrequently: true })?.drawImage(video, 0, 0);
      const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
      this.send(CAMERA, new Uint8Array(await jpeg.arrayBuffer()));
    } finally {
      this.encoding = false;
    }
  }
}
