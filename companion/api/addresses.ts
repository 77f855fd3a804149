/** The origins that the app is served from. */
export class Addresses {
  readonly port: number;
  /** Where a phone reaches it: through Tailscale, or the person's own proxy. */
  https?: string;

  /** What is meant to put HTTPS in front. */
  readonly front: 'tailscale' | 'proxy' | 'none';

  constructor(port: number, https: string | undefined, tailscale: boolean) {
    this.front = https ? 'proxy' : tailscale ? 'tailscale' : 'none';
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
