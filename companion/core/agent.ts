import type { Answer } from '../../shared/answer.ts';
import type { Outcome } from '../../shared/model.ts';
import type { Settings } from '../../shared/settings.ts';
import type { AskRecord, SessionRecord, Tracked } from './records.ts';
import type { Signal } from './signals.ts';
import type { UsageSource } from './usage.ts';

/** One agent CLI. Everything else in the companion knows agents through this alone. */
export interface Agent {
  /** As on the command line. */
  name: string;
  /** As people say it. */
  label: string;
  /** Set in the commands that this agent runs. */
  variables: string[];
  /** Fragments of a path that mark it as this agent's configuration. */
  configPaths: string[];
  /** What it takes to wire this agent; nothing if it is not installed. */
  wiring(installed: Installed): Promise<Wiring | undefined>;
  start(context: AgentContext): Adapter;
  usage?: UsageSource;
}

/** Our own files that wiring may point at. */
export interface Installed {
  hookScript: string;
  socket: string;
  /** Runs the needsyou program, wherever that is by then. */
  launcher: string;
}

export interface Wiring {
  version: string;
  edits: FileEdit[];
}

export interface FileEdit {
  path: string;
  /** "add 10 hooks" */
  purpose: string;
  /** The new text, from the present one (empty if there is no file). Throws where the file is not understood. */
  apply(text: string): string;
  /** Takes our part out again. Needed only where that is neither a JSON entry nor a whole file of ours. */
  remove?(text: string): string;
}

export interface AgentContext {
  /** Commits the signal before it returns. */
  signal(signal: Signal): void;
  find(session: string): Tracked | undefined;
  /** This agent's sessions that have not ended. */
  live(): Tracked[];
  settings(): Settings;
  hasPairedDevice(): boolean;
  warn(message: string): void;
}

export interface Adapter {
  /** Takes one event from the hook script. A returned hold makes the script wait for the answer. */
  onHook?(call: HookCall): Promise<Hold | undefined>;
  /** The script has come to wait on its hold, for the first time or after a restart. */
  onWait?(key: string, waiter: Waiter): void;
  /** Resolves to `delivered` only once the agent is known to have this answer for this prompt. */
  answer(ask: AskRecord, session: SessionRecord, answer: Answer): Promise<Outcome>;
  reply(session: SessionRecord, text: string): Promise<Outcome>;
  /** The ask has closed or may be held no longer: let go of whatever waits on it. */
  release(ask: AskRecord, session: SessionRecord): void;
  isStillWaiting(ask: AskRecord, session: SessionRecord): boolean;
  /** Called every two seconds. */
  tick?(): void;
  stop(): void;
}

export interface HookCall {
  event: string;
  /** Missing when it was over the size limit. */
  body?: string;
  /** The variables that the script passes on. */
  env: Record<string, string>;
}

export interface Hold {
  key: string;
  /** The terminal shows nothing meanwhile, so the script must not wait long for a silent companion. */
  hidesDialog: boolean;
}

/** A hook script that is waiting. */
export interface Waiter {
  /** Gives the script what it is to print. Resolves to whether that was handed over. */
  finish(output: string): Promise<boolean>;
  /** Calls back if the script goes away first. */
  onLost(listener: () => void): void;
}
