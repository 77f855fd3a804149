import type { Agent } from '../core/agent.ts';
import type { Log } from '../host/log.ts';
import type { Store } from '../store/store.ts';
import type { Devices } from './devices.ts';
import type { PresenceWatch } from './presence.ts';
import type { Sessions } from './sessions.ts';
import type { Views } from './views.ts';
import type { Windows } from './windows.ts';

interface Needs {
  machine: string;
  store: Store;
  agents: readonly Agent[];
  sessions: Sessions;
  presence: PresenceWatch;
  devices: Devices;
  windows: Windows;
  views: Views;
  log: Log;
}

export class Digests {
  readonly needs: Needs;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  start(): void {}

  tick(): void {}

  stop(): void {}
}
