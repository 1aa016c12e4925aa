// Holds a conversation with nothing but the WebSocket that docs/protocol.md describes, and prints
// each message as a JSON line. On Node 20, add --experimental-websocket before the file's name.
//
//   node examples/node/converse.mjs ws://localhost:8000/v1/ws "What should I see?" "#2"
//
// Each step is a question to type, or #N to touch the Nth card. It follows the answer before it.

const [url, ...steps] = process.argv.slice(2);
const socket = new WebSocket(url);
socket.binaryType = "arraybuffer";
let cards = [];
let speech = null;

function send(message) {
  console.log(JSON.stringify({ sent: message }));
  socket.send(JSON.stringify(message));
}

function nextStep() {
  const step = steps.shift();
  if (step === undefined) socket.close();
  else if (/^#\d+$/.test(step)) send({ type: "select", id: cards[step.slice(1) - 1].id });
  else send({ type: "text", text: step });
}

function onMessage(message) {
  console.log(JSON.stringify({ received: message }));
  switch (message.type) {
    case "ready":
      return nextStep();
    case "show":
      cards = message.cards;
      return;
    case "speech.start":
      speech = { utterance: message.utterance, rate: message.rate, samples: 0 };
      return;
    case "speech.end": {
      const ms = (1000 * speech.samples) / speech.rate;
      send({ type: "played", utterance: speech.utterance, ms });
      return nextStep();
    }
    case "error":
      process.exitCode = 1;
      return socket.close();
  }
}

function onAudio(frame) {
  const header = new DataView(frame);
  if (header.getUint8(0) !== 0x01 || header.getUint32(1, true) !== speech?.utterance) return;
  const pcm = new Int16Array(frame.slice(9)); // A real client would play this.
  speech.samples = header.getUint32(5, true) + pcm.length;
}

socket.onopen = () => send({ type: "hello", rate: 16000, token: process.env.AVATAR_TOKEN });
socket.onmessage = ({ data }) =>
  typeof data === "string" ? onMessage(JSON.parse(data)) : onAudio(data);
socket.onerror = () => {
  console.error(`Cannot reach ${url}. Is \`avatar run\` running?`);
  process.exitCode = 1;
};
