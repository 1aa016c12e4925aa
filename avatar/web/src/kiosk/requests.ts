import type { AvatarClient, ClientMessage } from "../client";
import type { Mishap } from "./situation";

const NOTICE_MS = 15_000; // Counted from when asking again can work.

/** Sends what the visitor asks for, now or never, and says so if it cannot have been answered. */
export class Requests {
  private waiting = false;
  private expiry?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly client: AvatarClient,
    private readonly show: (mishap: Mishap) => void,
  ) {
    client.on("transcript", ({ text }) => this.expect(text !== ""));
    client.on("speech.start", () => {
      this.waiting = false;
    });
    client.on("visit.end", () => this.expect(false));
    client.on("error", ({ code }) => {
      if (this.waiting && (code === "too_fast" || code === "too_large")) this.fail("notSent");
    });
    client.on("connection", () => (this.waiting ? this.fail("askAgain") : this.expireLater()));
    client.on("responsive", () => this.expireLater());
  }

  /** A frozen engine would get it on waking, when someone else may be standing here. */
  send(message: Extract<ClientMessage, { type: "text" | "select" }>): boolean {
    const sent = this.client.responsive && this.client.send(message);
    if (sent) this.expect(true);
    else this.fail("notSent");
    return sent;
  }

  /** Whether a reply is now due. Either way, an earlier mishap is past. */
  expect(reply: boolean): void {
    this.waiting = reply;
    this.show(null);
  }

  private fail(mishap: Mishap): void {
    this.waiting = false;
    this.show(mishap);
    this.expireLater();
  }

  private expireLater(): void {
    clearTimeout(this.expiry);
    if (this.client.responsive) this.expiry = setTimeout(() => this.show(null), NOTICE_MS);
  }
}
