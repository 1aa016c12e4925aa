/** Runs on the audio thread, and posts the microphone to the page as s16 chunks. */

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  port: MessagePort;
}
declare function registerProcessor(name: string, processor: unknown): void;

const CHUNK_S = 0.02;

class Chunker extends AudioWorkletProcessor {
  private readonly chunk = new Int16Array(Math.round(sampleRate * CHUNK_S));
  private filled = 0;

  process(inputs: Float32Array[][]): boolean {
    for (const sample of inputs[0]?.[0] ?? []) {
      this.chunk[this.filled++] = 32767 * Math.max(-1, Math.min(1, sample));
      if (this.filled === this.chunk.length) {
        this.port.postMessage(this.chunk);
        this.filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("microphone", Chunker);

export {};
