import { setFlagsFromString } from 'node:v8';
import { defineConfig } from '@playwright/test';

// Each worker loads this file. They mostly wait, so optimising their code costs more CPU than it saves.
setFlagsFromString('--no-opt');

export default defineConfig({
  testDir: 'specs',
  outputDir: '.results',
  fullyParallel: true,
  // Tests spend most of their time waiting on real CLIs, so more workers than cores pays.
  workers: 4,
  retries: 0,
  forbidOnly: true,
  timeout: 150_000,
  expect: { timeout: 20_000 },
  // With no GPU, the dots' pulse takes nearly a third of a browser test's CPU. A test that needs motion or notifications asks for them.
  use: { contextOptions: { reducedMotion: 'reduce' }, notifies: false },
  reporter: 'list',
});
