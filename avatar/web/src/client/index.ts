/** The public JavaScript client, for browsers and Node. It holds no renderer. */

export { AvatarClient, type ClientEvents, type ClientOptions, type Connection } from "./client";
export type { SpeechChunk } from "./frames";
export type { Tracks, Transport } from "./link";
export { Loudspeaker } from "./loudspeaker";
export type * from "./messages";
export type { Speech } from "./utterance";
