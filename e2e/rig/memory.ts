import { readFileSync } from 'node:fs';

/** Resident memory in MB: `VmRSS` now, or `VmHWM` at its highest. */
export const memoryOf = ({ pid }, field = 'VmRSS') =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
