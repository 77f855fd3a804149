import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchd, systemd } from './login-service.ts';
import { findProgram } from './run.ts';
import { scratchFolder } from './testing/scratch.ts';

const COMMAND = ['/home/o\'neil/100% "my" $data/needsyou', 'start', '--title-hostname', 'a<b>&c'];
const VARIABLES = { PATH: '/opt/my tools/50%:/usr/bin' };
const withTool = (name) => test.skipIf(!process.env.CI && !findProgram(name));

withTool('systemd-analyze')('systemd’s own validator takes a unit with awkward paths', () => {
  const path = join(scratchFolder(), 'needsyou.service');
  writeFileSync(path, systemd().describe(COMMAND, VARIABLES));
  expect(spawnSync('systemd-analyze', ['verify', path], { encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
});

withTool('python3')('a property list parser reads back what launchd is to run', () => {
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  const { stdout } = spawnSync('python3', ['-c', script], { input: launchd().describe(COMMAND, VARIABLES) });
  expect(JSON.parse(stdout)).toMatchObject({
    ProgramArguments: COMMAND,
    EnvironmentVariables: VARIABLES,
    KeepAlive: { SuccessfulExit: false },
  });
});
