import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Installed, Wiring } from '../../core/agent.ts';
import { isObject, JsonText } from '../../host/json-text.ts';
import { findProgram, run } from '../../host/run.ts';
import { hookCommand, isOurHookCommand } from '../hook-script.ts';
import { defaultConfigFolder } from './registry.ts';

/**
 * `since` is a version known to have the event: an older one may refuse a file that names it.
 * `hold` waits for an answer. `async` runs beside the agent, so that a tool call waits on nothing of ours.
 */
const HOOKS: { event: string; since: string; mode?: 'hold' | 'async' }[] = [
  { event: 'SessionStart', since: '2.0.0' },
  { event: 'UserPromptSubmit', since: '2.0.0' },
  { event: 'PermissionRequest', since: '2.0.45', mode: 'hold' },
  { event: 'Elicitation', since: '2.1.76', mode: 'hold' },
  { event: 'Notification', since: '2.0.0' },
  { event: 'PostToolUse', since: '2.1.78', mode: 'async' },
  { event: 'PostToolUseFailure', since: '2.1.78', mode: 'async' },
  { event: 'PostToolBatch', since: '2.1.145', mode: 'async' },
  { event: 'SubagentStop', since: '2.0.0' },
  { event: 'Interrupt', since: '2.1.358' },
  { event: 'Stop', since: '2.0.0' },
  { event: 'StopFailure', since: '2.1.78' },
  { event: 'SessionEnd', since: '2.0.0' },
];

const HOLD_SECONDS = 86_400;
/** A prompt can be megabytes of file content, so it gets longer to be acknowledged than other events do. */
const ACKNOWLEDGE_SECONDS = '3';

export async function claudeWiring({ hookScript }: Installed): Promise<Wiring | undefined> {
  const program = findProgram('claude');
  if (!program) return undefined;
  const ran = await run(program, ['--version'], { timeoutMs: 20_000 });
  const version = /\d+\.\d+\.\d+/.exec(ran.stdout)?.[0];
  if (!version) throw new Error(`${program} --version did not give a version. ${ran.stderr.trim()}`);
  const path = join(defaultConfigFolder(), 'settings.json');
  return {
    version,
    edits: [{ path, purpose: 'add hooks beside your own', apply: (text) => addHooks(text, hookScript, version) }],
  };
}

export function addHooks(text: string, script: string, version: string): string {
  const file = new JsonText(text, { lenient: false });
  if (!isObject(file.get(['hooks']) ?? {})) throw new Error('its "hooks" is not an object');
  if (file.get(['hooks']) === null) file.set(['hooks'], {});
  for (const { event, since, mode } of HOOKS) {
    if (version.localeCompare(since, 'en', { numeric: true }) < 0) continue;
    const hook = {
      type: 'command',
      command: hookCommand(script, 'claude', event, ...(mode === 'hold' ? [ACKNOWLEDGE_SECONDS] : [])),
      timeout: mode === 'hold' ? HOLD_SECONDS : 5,
      ...(mode === 'async' && { async: true }),
    };
    const groups = file.get(['hooks', event]);
    if (groups === undefined) file.set(['hooks', event], [{ hooks: [hook] }]);
    else if (!Array.isArray(groups)) throw new Error(`its "hooks.${event}" is not a list`);
    else {
      const place = findOurs(groups);
      if (!place) file.set(['hooks', event, -1], { hooks: [hook] });
      else if (!isDeepStrictEqual(file.get(['hooks', event, ...place]), hook))
        file.set(['hooks', event, ...place], hook);
    }
  }
  return file.toString();
}

function findOurs(groups: unknown[]): [number, 'hooks', number] | undefined {
  for (const [groupIndex, group] of groups.entries()) {
    const hooks: unknown[] = isObject(group) && Array.isArray(group.hooks) ? group.hooks : [];
    const index = hooks.findIndex((hook) => isObject(hook) && isOurHookCommand(hook.command));
    if (index >= 0) return [groupIndex, 'hooks', index];
  }
  return undefined;
}
