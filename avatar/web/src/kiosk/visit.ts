import type { AvatarClient } from "../client";
import { byId } from "../shared/dom";

const TOUCH_EVERY_MS = 500;

/** Tells the engine that someone is here, and the page when what it shows may be someone else's. */
export class Visit {
  private readonly listeners: (() => void)[] = [];

  constructor(client: AvatarClient) {
    const startOver = byId("start-over");
    startOver.onclick = () => {
      client.send({ type: "start_over" });
      this.end();
    };
    client.on("visit.end", () => this.end());
    let previous = client.connection;
    client.on("connection", (connection) => {
      const lost = previous.state === "connected";
      const regained = connection.state === "connected" && "reason" in previous;
      previous = connection;
      if (lost || regained) this.end();
    });

    let touchedMs = -Infinity;
    const touch = ({ target, timeStamp }: Event) => {
      if (startOver.contains(target as Node) || timeStamp - touchedMs < TOUCH_EVERY_MS) return;
      if (client.responsive && client.send({ type: "touch" })) touchedMs = timeStamp;
    };
    addEventListener("pointerdown", touch, { capture: true });
    for (const type of ["focus", "input"]) byId("question").addEventListener(type, touch);
  }

  /** The engine ended the visit, the visitor started over, or the connection went or came back. */
  onEnd(listener: () => void): void {
    this.listeners.push(listener);
  }

  private end(): void {
    for (const listener of this.listeners) listener();
  }
}
