import { createHash } from 'node:crypto';
import type { AskRecord } from '../../core/records.ts';

/** What the adapter keeps with a prompt. */
export interface PromptMemo {
  from: 'PermissionRequest' | 'Elicitation' | 'screen';
  /** Names the tool call, since a permission request carries no id of its own. */
  call?: string;
  /** For questions and plans, whose answer has to repeat it. */
  input?: Record<string, unknown>;
  /** What "always" sends. */
  suggestions?: unknown[];
  /** Since when its dialog may have been showing. Unset while our hold hides it. */
  shownAt?: number;
  /** The registry's `statusUpdatedAt` while this dialog shows. Any other value means that it has gone. */
  stamp?: number;
  /** How to know its dialog on the screen: by the whole body, or failing that by these pieces. */
  onScreen?: { body?: string; pieces?: string[]; signature?: string };
  /** The question on its sandbox card. Only the screen can say when that has gone. */
  card?: string;
}

export const memoOf = (ask: AskRecord): PromptMemo => ask.memo as PromptMemo;

/** The events before and after a call spell its input a little differently. */
export function nameOfCall(tool: string, input: Record<string, unknown> = {}): string {
  if (tool === 'AskUserQuestion' || tool === 'ExitPlanMode') return tool;
  const essentials = Object.entries(input)
    .filter(([key, value]) => key !== 'description' && value !== false)
    .sort(([a], [b]) => a.localeCompare(b));
  return createHash('sha256')
    .update(JSON.stringify([tool, essentials]))
    .digest('base64url');
}
