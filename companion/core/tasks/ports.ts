import type { Outcome } from '../../../shared/model.ts';
import type { SettableMode } from '../../../shared/modes.ts';
import type { StartOutcome } from '../../../shared/tasks.ts';
import type { Host } from '../host.ts';
import type { SessionRecord } from '../records.ts';
import type { Pane, ProcessRef } from '../signals.ts';

/** What a starter is told of the session that is to open. */
export interface Opening {
  /** The person's words. */
  text: string;
  folder: string;
  /** Unset, these are as the agent's own config says. */
  mode?: SettableMode;
  model?: string;
  env: Environment;
  /** The ended session to go on with, and the agent's own id for its conversation. */
  resumes?: { session: SessionRecord; conversation: string };
  /** A configuration file's text, or nothing. */
  read(path: string): Promise<string>;
  /** What its program says to `--help`, for a flag that only some versions have. */
  help(): Promise<string>;
}

export interface Invocation {
  args: string[];
  /** The text as the agent is given it, which is how its first prompt is known. */
  prompt: string;
  /** What is typed, where that is more than `prompt`. */
  typed?: string;
  /** Laid over the login shell's. One that is `undefined` is taken out. */
  env?: Environment;
}

/** A terminal that the companion opened, and the program in it. */
export interface OwnTerminal {
  pane: Pane;
  tty: string;
  process?: ProcessRef;
}

/** Types a first prompt into an agent that has just opened. */
interface Typist {
  /** Whether its input box is empty and at rest. It is asked again and again. */
  isReady(): Promise<boolean>;
  /** After `not-answerable` nothing was sent, and it may be tried again. */
  type(prompt: string, arrived: () => boolean): Promise<Outcome>;
}

/** The part of an agent that opens a session on a task, in a mode that skips no prompt. */
export interface Starter {
  /** The names that its program goes by, the usual one first. */
  programs: string[];
  /** The modes that it can be started in. */
  modes?: SettableMode[];
  /** Set if it can be told a model: the names that always work. */
  models?: string[];
  /** Throws a `Refusal` where the agent might skip its prompts and cannot be made to ask. */
  invoke(opening: Opening): Promise<Invocation>;
  /** With this, the arguments do not carry the text, where `ps` would show it. */
  typist?: (host: Host, terminal: OwnTerminal, resumes: boolean) => Typist;
  /** The same for an agent whose plugin takes a reply from the start: the text goes as one, once its session is there. */
  byReply?: boolean;
  /** Where a conversation's id is not simply its session's key. */
  conversationOf?(session: SessionRecord): string;
  /** Where a conversation goes on once its own folder has been removed, for an agent that removes its folders. */
  folderInPlaceOf?(removed: string): string;
  /** For an agent that can run detached by itself, where there is no tmux. It then reads the text from its standard input. */
  background?: {
    flags: string[];
    /** From what it printed: how its session's key begins, and the command that attaches to it. */
    read(printed: string): { keyStart: string; attachCommand: string } | undefined;
  };
}

export type Environment = Record<string, string | undefined>;

export interface Command {
  /** The program's whole path. */
  program: string;
  args: string[];
  folder: string;
  env: Environment;
}

interface FoundFolder {
  folder: string;
  isRepository: boolean;
  isTop: boolean;
  branch?: string;
  /** For a folder in a linked worktree: the same folder in the checkout that this was made from. */
  inMainCheckout?: string;
}

interface Worktree {
  /** Where the agent is to work. */
  folder: string;
  /** Where it starts from, and what it does not have. */
  about: Pick<StartOutcome, 'message' | 'lacks'>;
  /** Takes it away again, while it is untouched. */
  undo(): Promise<void>;
}

/** Starts programs that outlive the companion. What cannot be done is a `Refusal` that names what is missing. */
export interface Launcher {
  /** The login shell's variables. `caveats` say what may be missing from them, a sentence each. */
  loginEnvironment(): Promise<{ env: Environment; caveats: string[] }>;
  findProgram(name: string, env: Environment): Promise<string | undefined>;
  helpOf(program: string, env: Environment): Promise<string>;
  /** A folder's real path and its place in a repository. Nothing if there is no such folder. */
  lookAt(folder: string): Promise<FoundFolder | undefined>;
  foldersIn(folder: string): Promise<string[]>;
  /** A file's last 4 MiB, or nothing. */
  read(path: string): Promise<string>;
  addWorktree(folder: string, name: string, env: Environment): Promise<Worktree>;
  /** The pane outlasts the program until `releasePane`, so that the program's last words can be read. */
  inTmux(command: Command, name: string): Promise<OwnTerminal & { attachCommand: string }>;
  look(pane: Pane): Promise<{ hasExited: boolean; screen: string }>;
  releasePane(pane: Pane): Promise<void>;
  /** Says that what has been read at this terminal so far was no person's input. */
  forgetInput(tty: string): void;
  /** Runs a program that detaches by itself, and gives what it printed. */
  runUntilDetached(command: Command, input: string): Promise<string>;
}
