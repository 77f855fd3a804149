import { defineConfig } from '@playwright/test';

export default defineConfig({ testMatch: 'readme.ts', outputDir: '../.results', reporter: 'dot' });
