/** The page's own words, as page.toml of each language pack has them. */

export interface Words {
  welcome: string;
  idle: string;
  listening: string;
  waiting: string;
  thinking: string;
  lookingUp: string;
  speaking: string;
  asking: string;
  connecting: string;
  unavailable: string;
  startOver: string;
  notSent: string;
  askAgain: string;
  hintSpeak: string;
  hintHold: string;
  hintType: string;
  question: string;
  send: string;
  talk: string;
  suggestions: string;
  language: string;
  youSaid: string;
  answer: string;
  code: string;
  cameraOn: string;
  microphoneOn: string;
  recording: string;
  inspect: string;
  retry: string;
  soundOn: string;
  soundBlocked: string;
  microphoneBlocked: string;
  cameraBlocked: string;
  bothBlocked: string;
  deviceBusy: string;
  insecure: string;
  noVoice: string;
  noSpeaker: string;
  noAnswers: string;
  offline: string;
  busy: string;
  unauthorised: string;
}
