import type { Absence } from '../../shared/digest.ts';
import { MINUTE, SECOND } from '../../shared/limits.ts';
import type { Span } from '../core/digest.ts';
import type { Store } from '../store/store.ts';
import type { PresenceWatch } from './presence.ts';
import type { Windows } from './windows.ts';

const SAVE_EVERY = MINUTE;
/** Ticks that are this far apart mean that the machine slept. */
const ASLEEP = 30 * SECOND;
/** A shorter break does not move the start of the digest. */
const SHORTEST_ABSENCE = 10 * MINUTE;

interface Needs {
  store: Store;
  presence: PresenceWatch;
  windows: Windows;
}

/** Notes when the companion was running, and when the person was last at the desk. */
export class Chronicle {
  run: Span = { from: Date.now(), to: Date.now() };
  private savedAt = 0;
  private presentAt: number;
  private lastAbsence?: Absence;

  constructor(private readonly needs: Needs) {
    needs.store.history.closeLastRun();
    const kept = needs.store.get('attendance');
    this.presentAt = kept?.presentAt ?? Date.now();
    this.lastAbsence = kept?.lastAbsence;
  }

  get absence(): Absence | undefined {
    return Date.now() - this.presentAt >= SHORTEST_ABSENCE ? { from: this.presentAt } : this.lastAbsence;
  }

  tick(): void {
    const now = Date.now();
    if (now - this.run.to > ASLEEP) {
      this.save();
      this.run = { from: now, to: now };
    }
    this.run.to = now;
    if (this.needs.presence.current === 'desk') {
      if (now - this.presentAt >= SHORTEST_ABSENCE) {
        this.lastAbsence = { from: this.presentAt, to: now };
        this.needs.windows.broadcast({ absence: this.lastAbsence });
      }
      this.presentAt = now;
    }
    if (now - this.savedAt >= SAVE_EVERY || this.savedAt < this.run.from) this.save();
  }

  save(): void {
    const { store } = this.needs;
    this.savedAt = Math.min(Date.now(), this.run.to);
    store.transaction(() => {
      store.history.saveRun(this.run);
      store.set('attendance', { presentAt: this.presentAt, lastAbsence: this.lastAbsence });
    });
  }
}
