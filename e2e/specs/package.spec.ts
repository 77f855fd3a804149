import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { bash } from '../models/anthropic.ts';
import { tool } from '../models/scripted.ts';
import { pocketedPhone } from '../rig/pocketed-phone.ts';
import { condaTool, REPOSITORY } from '../rig/sandbox.ts';
import { expect, test } from '../rig/test.ts';
import { until } from '../rig/wait.ts';

test.use({ notifies: true });

const NODES = {
  'this Node': () => process.execPath,
  'Node 22': () => condaTool('node'),
  'a current Node': () => condaTool('node', 'current'),
};

for (const [source, node] of [
  ['tarball', 'this Node'],
  ['git', 'this Node'],
  ['git', 'Node 22'],
  ['tarball', 'a current Node'],
]) {
  test(`the ${source} install runs the main job outside the checkout, on ${node}`, async ({
    sandbox,
    needsyou,
    browse,
    pushService,
    tray,
    claude,
  }) => {
    const prefix = sandbox.path('../prefix');
    cpSync(join(REPOSITORY, 'e2e/.tools', source), prefix, { recursive: true, verbatimSymlinks: true });
    Object.assign(needsyou, { node: NODES[node](), program: join(prefix, 'bin/needsyou') });
    sandbox.link('node', needsyou.node);
    expect(await sandbox.run(needsyou.program, ['--version'])).toMatchObject({ code: 0, stderr: '' });

    await pocketedPhone({ sandbox, needsyou, browse, pushService });
    const terminal = await claude.launch();
    await terminal.does(bash('touch approved.txt'), tool('mcp__needsyou__notify_user', { title: 'What next?' }));
    tray.click(await tray.find(/touch approved\.txt/), 'Approve');
    await until('the approved file', () => sandbox.has('my-app/approved.txt'));
    await needsyou.ask({ kind: 'request', detail: 'What next?' });
    expect(needsyou.output).not.toContain('Warning');

    const installed = join(prefix, 'lib/node_modules/needsyou');
    expect(readdirSync(installed).sort()).toEqual([
      'LICENSE',
      'README.md',
      'dist',
      'docs',
      'node_modules',
      'package.json',
    ]);
    expect(sandbox.read(join(installed, 'dist/companion/licenses.md'))).toMatch(/web-push.*MPL-2\.0/);
    expect(sandbox.read(join(installed, 'dist/app/licenses.md'))).toContain('react-dom');
    expect(sandbox.read(join(installed, 'dist/app/licenses-worker.md'))).toContain('idb-keyval');
  });
}
