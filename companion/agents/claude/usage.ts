import type { UsageSource } from '../../core/usage.ts';

export const claudeUsage: UsageSource = { files: ({ memo }) => (memo?.transcript ? [memo.transcript] : []) };
