import type { Agent } from '../core/agent.ts';

const folders = import.meta.glob<Record<string, Agent>>('./*/index.ts', { eager: true });

export const AGENTS: readonly Agent[] = Object.values(folders).flatMap((folder) => Object.values(folder));
