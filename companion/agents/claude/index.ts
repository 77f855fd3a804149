import type { Agent } from '../../core/agent.ts';
import { ClaudeAdapter } from './adapter.ts';
import { claudeUsage } from './usage.ts';
import { claudeWiring } from './wiring.ts';

export const claude: Agent = {
  name: 'claude',
  label: 'Claude',
  variables: ['CLAUDECODE'],
  configPaths: ['/.claude/', '/.claude.json/', '/.mcp.json/', '/CLAUDE.md/'],
  usage: claudeUsage,
  wiring: claudeWiring,
  start: (context) => new ClaudeAdapter(context),
};
