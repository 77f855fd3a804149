import type { Agent } from '../core/agent.ts';
import { antigravity } from './antigravity/index.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import { cursor } from './cursor/index.ts';
import { deepseek } from './deepseek/index.ts';
import { gemini } from './gemini/index.ts';
import { grok } from './grok/index.ts';
import { omp } from './omp/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';
import { qwen } from './qwen/index.ts';

export const AGENTS: readonly Agent[] = [
  claude,
  codex,
  opencode,
  gemini,
  cursor,
  copilot,
  qwen,
  grok,
  pi,
  omp,
  antigravity,
  deepseek,
];
