import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { findProgram, type Ran, run } from './run.ts';

export interface LoginService {
  name: 'systemd' | 'launchd';
  path: string;
  describe(command: string[], variables: Record<string, string>): string;
  /** With `now` it is also started; else it waits for the next login. */
  enable(now: boolean): Promise<Ran>;
  disable(): Promise<Ran>;
}

const UNIT = 'needsyou.service';
const LABEL = 'local.needsyou';
/** A service starts with next to none of the variables that say where things are. */
const KEPT_VARIABLES =
  /^(TMUX_TMPDIR|XDG_CONFIG_HOME|WSL_DISTRO_NAME|NODE_EXTRA_CA_CERTS|(CLAUDE|CURSOR|OPENCODE)_CONFIG_DIR|(CODEX|COPILOT|GROK|QWEN|GEMINI_CLI)_HOME|PI_CODING_AGENT_DIR)$/;

export function serviceVariables(): Record<string, string> {
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => folder.startsWith('/') && !/\/node_modules\/\.bin$|node-gyp-bin$/.test(folder));
  const kept = Object.entries(process.env).filter(([name, value]) => value && KEPT_VARIABLES.test(name));
  return Object.fromEntries([
    ['PATH', [...new Set(folders)].join(delimiter)],
    ...kept.map(([name, value = '']) => [name, value]).sort(([a = ''], [b = '']) => a.localeCompare(b)),
  ]);
}

const unitWord = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');
const systemctl = (...args: string[]): Promise<Ran> => run('systemctl', ['--user', ...args], { timeoutMs: 20_000 });

export function systemd(): LoginService {
  return {
    name: 'systemd',
    path: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', UNIT),
    // Through sh, since systemd refuses a program whose path has quotes in it.
    describe: (command, variables) => `[Unit]
Description=needsyou: know which coding agent needs you
StartLimitIntervalSec=300
StartLimitBurst=20

[Service]
ExecStart=/bin/sh ${command.map((word) => unitWord(word).replaceAll('$', '$$$$')).join(' ')}
${Object.entries(variables)
  .map((pair) => `Environment=${unitWord(pair.join('='))}`)
  .join('\n')}
Restart=on-failure
RestartSec=3

[Install]
WantedBy=default.target
`,
    async enable(now) {
      await systemctl('daemon-reload');
      return systemctl('enable', ...(now ? ['--now'] : []), UNIT);
    },
    disable: () => systemctl('disable', '--now', UNIT),
  };
}

const plistString = (text: string): string =>
  `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;

export function launchd(): LoginService {
  const path = join(homedir(), 'Library/LaunchAgents', `${LABEL}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const disable = (): Promise<Ran> => run('launchctl', ['bootout', `${domain}/${LABEL}`]);
  return {
    name: 'launchd',
    path,
    describe: (command, variables) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(LABEL)}
  <key>ProgramArguments</key><array>${command.map(plistString).join('')}</array>
  <key>EnvironmentVariables</key><dict>${Object.entries(variables)
    .map(([name, value]) => `<key>${name}</key>${plistString(value)}`)
    .join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`,
    async enable(now) {
      if (!now) return { ok: true, stdout: '', stderr: '' };
      await disable();
      return run('launchctl', ['bootstrap', domain, path]);
    },
    disable,
  };
}

/** Nothing where neither runs, as in a container or in WSL without systemd. */
export async function findLoginService(): Promise<LoginService | undefined> {
  if (process.platform === 'darwin') return launchd();
  return findProgram('systemctl') && (await systemctl('show-environment')).ok ? systemd() : undefined;
}
