import { EventEmitter } from 'node:events';
import { SECOND } from '../../shared/limits.ts';
import type { Presence } from '../../shared/model.ts';
import { DESK_WINDOW, presenceFrom } from '../core/presence.ts';
import { desktopIdleMs } from '../host/desktop-idle.ts';
import { lastInputAt } from '../host/terminal-input.ts';
import type { Store } from '../store/store.ts';
import type { Devices } from './devices.ts';
import type { Sessions } from './sessions.ts';
import type { Windows } from './windows.ts';

const DESKTOP_SAMPLE = 10 * SECOND;
const DESKTOP_SAMPLE_IF_SILENT = 300 * SECOND;

interface Needs {
  store: Store;
  sessions: Sessions;
  windows: Windows;
  devices: Devices;
}

/** Gathers the signs that a person is at the machine. */
export class PresenceWatch extends EventEmitter<{ change: [] }> {
  current: Presence = 'away';
  override: Presence | 'auto';
  private readonly needs: Needs;
  private desktopInputAt?: number;
  private nextSampleAt = 0;

  constructor(needs: Needs) {
    super();
    this.needs = needs;
    this.override = needs.store.get('presenceOverride') ?? 'auto';
  }

  setOverride(override: Presence | 'auto'): void {
    this.needs.store.set('presenceOverride', override);
    this.override = override;
    this.current = this.look();
    this.emit('change');
  }

  refresh(): Presence {
    const presence = this.look();
    if (presence !== this.current) {
      this.current = presence;
      this.emit('change');
    }
    return presence;
  }

  /** Asking the desktop costs a child process, so it is not asked again while its last answer still holds. */
  async sampleDesktop(): Promise<void> {
    if (Date.now() < this.nextSampleAt) return;
    this.nextSampleAt = Date.now() + DESKTOP_SAMPLE_IF_SILENT;
    const idle = await desktopIdleMs();
    if (idle === undefined) return;
    this.desktopInputAt = Date.now() - idle;
    this.nextSampleAt = Math.max(Date.now() + DESKTOP_SAMPLE, this.desktopInputAt + DESK_WINDOW - DESKTOP_SAMPLE);
  }

  private look(): Presence {
    const { sessions, windows, devices } = this.needs;
    const atDesktop = windows
      .all()
      .filter(({ focused, deviceId = '' }) => focused && devices.get(deviceId)?.kind === 'desktop');
    const inputs = [
      this.desktopInputAt,
      ...atDesktop.map(({ usedAt }) => usedAt),
      ...sessions.live().map(({ session }) => lastInputAt(session.tty)),
    ];
    return presenceFrom(inputs, this.override, Date.now());
  }
}
