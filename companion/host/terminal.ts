import { terminalOf, variableOf } from './processes.ts';
import { locatePane, paneFrom, type TmuxPane } from './tmux.ts';

export interface Terminal {
  tty?: string;
  pane: TmuxPane | null;
  /** In words: "tmux work:2.0", "iTerm.app, ttys003". */
  terminal?: string;
}

export async function findTerminal(pid: number): Promise<Terminal> {
  const tty = terminalOf(pid);
  if (!tty) return { pane: null };
  const pane = paneFrom(variableOf(pid, 'TMUX'), variableOf(pid, 'TMUX_PANE'));
  const located = pane && (await locatePane(pane));
  // An editor started from tmux hands these variables down to terminals of its own.
  if (pane && located?.tty === tty) return { tty, pane, terminal: `tmux ${located.place}` };
  const program = variableOf(pid, 'TERM_PROGRAM');
  return {
    tty,
    pane: null,
    terminal: [program !== 'tmux' && program, tty.replace('/dev/', '')].filter(Boolean).join(', '),
  };
}
