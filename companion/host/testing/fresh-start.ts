import { afterAll, vi } from 'vitest';

// Files that share a process each get their own copy of our modules, so that their order does not matter.
vi.resetModules();

afterAll(() => {
  vi.useRealTimers().unstubAllEnvs().unstubAllGlobals();
});
