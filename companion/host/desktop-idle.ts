import { findProgram, run } from './run.ts';

interface Probe {
  program: string;
  args: string[];
  pattern: RegExp;
  unitsPerMs: number;
}

const GNOME_IDLE = [
  '--dest=org.gnome.Mutter.IdleMonitor',
  '/org/gnome/Mutter/IdleMonitor/Core',
  'org.gnome.Mutter.IdleMonitor.GetIdletime',
];

function probesHere(): Probe[] {
  if (process.platform === 'darwin') {
    return [
      { program: 'ioreg', args: ['-c', 'IOHIDSystem', '-d', '4'], pattern: /"HIDIdleTime" = (\d+)/, unitsPerMs: 1e6 },
    ];
  }
  const { DBUS_SESSION_BUS_ADDRESS, DISPLAY, WAYLAND_DISPLAY } = process.env;
  const gnome = {
    program: 'dbus-send',
    args: ['--print-reply', ...GNOME_IDLE],
    pattern: /uint64 (\d+)/,
    unitsPerMs: 1,
  };
  const x11 = { program: 'xprintidle', args: [], pattern: /^(\d+)/, unitsPerMs: 1 };
  // Under Wayland, X sees only the input that goes to X windows.
  return [...(DBUS_SESSION_BUS_ADDRESS ? [gnome] : []), ...(DISPLAY && !WAYLAND_DISPLAY ? [x11] : [])];
}

/** Milliseconds since this machine's keyboard or mouse was used; nothing where the system does not say. */
export async function desktopIdleMs(): Promise<number | undefined> {
  for (const { program, args, pattern, unitsPerMs } of probesHere()) {
    const idle = findProgram(program) && pattern.exec((await run(program, args)).stdout)?.[1];
    if (idle) return Number(idle) / unitsPerMs;
  }
  return undefined;
}
