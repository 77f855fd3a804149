import { join } from 'node:path';
import { attempt, readLastLines } from '../../host/files.ts';
import { hookedAgent } from '../hook-adapter.ts';
import { CALL_DONE, CALLED, ENDED, FAILED, type HookTable, NOTIFIED, PROMPTED, STARTED } from '../hook-table.ts';
import { text } from '../lenient.ts';
import { configFolder, hookCommand, mcpInJson, ownJson } from '../wiring-parts.ts';

const inConfig = (path: string): string => join(configFolder('COPILOT_HOME', '.copilot'), path);

function lastMessageIn(transcript = ''): string | undefined {
  const line = attempt(() => readLastLines(transcript, 256 * 1024))?.findLast((entry) =>
    entry.includes('"type":"assistant.message"'),
  );
  return text.parse(attempt(() => JSON.parse(line ?? '').data.content));
}

export const COPILOT: HookTable = {
  name: 'copilot',
  label: 'Copilot',
  command: 'copilot',
  resume: 'copilot --resume',
  variables: ['COPILOT_CLI'],
  configPaths: ['/.copilot/', '/.github/hooks/'],
  screen: {
    program: /(^|\/)copilot$/,
    trust: /Do you trust the files in this folder\?.*esc to cancel$/,
    working: /esc (to )?(interrupt|stop)/,
    idle: /^❯/m,
    emptyInput: /^❯$/m,
    dialog: {
      approve: /^Yes$/,
      deny: /^No\b/,
      command: /^│ ╭─+╮ │\n((?:│ │.*\n)+)│ ╰─+╯ │\n(?:│ +│\n)*│ Do you want to run this/m,
    },
  },
  events: {
    sessionStart: STARTED,
    userPromptSubmitted: PROMPTED,
    permissionRequest: CALLED,
    notification: NOTIFIED,
    postToolUse: CALL_DONE,
    agentStop: ({ transcript_path }) => ({ type: 'turn-ended', message: lastMessageIn(transcript_path) }),
    errorOccurred: FAILED,
    sessionEnd: ENDED,
  },
  edits(installed, events) {
    const hooks = events.map((event) => [
      event,
      [{ type: 'command', bash: hookCommand(installed, 'copilot', event), timeoutSec: 5 }],
    ]);
    return [
      ownJson(inConfig('hooks/needsyou.json'), { version: 1, hooks: Object.fromEntries(hooks) }),
      mcpInJson(inConfig('mcp-config.json'), installed, { type: 'local', tools: ['*'] }),
    ];
  },
};

export const copilot = hookedAgent(COPILOT);
