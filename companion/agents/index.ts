import type { Agent } from '../core/agent.ts';
import { claude } from './claude/index.ts';

export const AGENTS: readonly Agent[] = [claude];
