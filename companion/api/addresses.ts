/** The origins that the app is served from. */
export class Addresses {
  readonly port: number;
  /** Where a phone reaches it: through Tailscale, or the person's own proxy. */
  https?: string;

  constructor(port: number, https?: string) {
    this.port = port;
    this.https = https;
  }

  get loopback(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get best(): string {
    return this.https ?? this.loopback;
  }

  get own(): string[] {
    const origins = [this.loopback, `http://localhost:${this.port}`, ...(this.https ? [this.https] : [])];
    return origins.map((origin) => new URL(origin).origin);
  }
}
