/** The binary frames of the WebSocket. */

export const MICROPHONE = 0x01;
export const CAMERA = 0x02;
const SPEECH = 0x01;
const SPEECH_HEADER_BYTES = 9;

export interface SpeechChunk {
  utterance: number;
  firstSample: number;
  pcm: Int16Array;
}

export function frame(kind: number, payload: ArrayBufferView): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(1 + payload.byteLength);
  bytes[0] = kind;
  bytes.set(new Uint8Array(payload.buffer, payload.byteOffset, payload.byteLength), 1);
  return bytes;
}

/** Null for a kind of frame that this client does not know. */
export function readSpeech(data: ArrayBuffer): SpeechChunk | null {
  const view = new DataView(data);
  if (data.byteLength < SPEECH_HEADER_BYTES || view.getUint8(0) !== SPEECH) return null;
  return {
    utterance: view.getUint32(1, true),
    firstSample: view.getUint32(5, true),
    pcm: new Int16Array(data.slice(SPEECH_HEADER_BYTES)),
  };
}
