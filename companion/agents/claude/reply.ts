import { SECOND } from '../../../shared/limits.ts';
import type { Outcome } from '../../../shared/model.ts';
import { cut } from '../../../shared/text.ts';
import type { Host } from '../../core/host.ts';
import { essenceOf } from '../../core/messages/matching.ts';
import { DIALOG_OPEN, messagesOf, STOPPED_FIRST } from '../../core/messages/message.ts';
import { SOUGHT_FOR } from '../../core/messages/rules.ts';
import { DELIVERED, failed, notAnswerable, QUEUED, SUSPENDED, UNCONFIRMED } from '../../core/outcomes.ts';
import type { SessionRecord } from '../../core/records.ts';
import type { AdapterContext } from '../kit/context.ts';
import { asPlainMessage, type InputBox, Terminal } from '../kit/terminal/driver.ts';
import { optionLabelled } from '../kit/terminal/menu.ts';
import { asTyped, type HookEvent, isFromPerson } from './events.ts';
import { sessionMemo } from './memo.ts';
import type { Mods } from './mod/mods.ts';
import type { Result } from './mod/protocol.ts';
import { blocked, receiptFor, type Sought } from './receipts.ts';
import { entryOf, isAtPrompt } from './registry.ts';
import { readInputBox } from './screen.ts';
import { refusesPeers } from './settings.ts';

const CONFIRM = 8 * SECOND;
const POLL = 60;
const HOOK_LAG = 5 * SECOND;
const AS_PEER = 'Claude was told that another session sent it, and may give it less weight than your own words.';
const NO_WAY = notAnswerable('This session cannot take a reply now. Use its terminal.');
const NO_PEERS: Outcome = {
  outcome: 'not-answerable',
  message:
    'It could only go as another session’s message, which your "crossSessionInbound" setting refuses. Use its terminal.',
};
const MOD_IS_BARRED = notAnswerable(
  'After Esc in its terminal, Claude Code takes no reply as yours until you type there.',
);

interface Sending extends Sought {
  opening: string;
  /** Its prompt event, kept back so that a reply that is turned down starts no turn and closes no ask. */
  prompt?: HookEvent;
  isAnnounced?: boolean;
  /** The turn of that prompt has gone on to something else. */
  carriedOn?: boolean;
  /** What the mod has said of it, if it went that way. */
  byMod?: Outcome;
}

/** Sends text to sessions, and reports what their transcripts say of it. */
export class Replies {
  /** By session. */
  private readonly sending = new Map<string, Sending>();

  constructor(
    private readonly context: AdapterContext,
    private readonly mods: Mods,
  ) {}

  onPrompt(session: SessionRecord, event: HookEvent): void {
    const reply = this.sending.get(session.key);
    if (reply && !reply.prompt && essenceOf(asTyped(event.prompt ?? '')).includes(reply.opening)) reply.prompt = event;
    else this.announce(session, event, isFromPerson(event.prompt ?? ''));
  }

  /** Comes before each event is handled. */
  onEvent(session: SessionRecord, { prompt_id: turnId }: HookEvent): void {
    const reply = this.sending.get(session.key);
    if (reply?.prompt && turnId === reply.prompt.prompt_id) {
      reply.carriedOn = true;
      this.release(session, reply);
    }
    this.follow(session);
  }

  /** Typing comes first where it disturbs nothing: auto mode takes only typed words as the person's consent. */
  async send(session: SessionRecord, text: string): Promise<Outcome> {
    const { context } = this;
    const entry = entryOf(context, session);
    if (entry?.status === 'waiting') return DIALOG_OPEN;
    if (context.isSuspended(session.process) && session.can?.length) return SUSPENDED;
    const isWorking = session.turn === 'running' && !isAtPrompt(entry);
    const message = asPlainMessage(text);
    const reply: Sending = { text, sentAt: context.now(), opening: essenceOf(message).slice(0, 40) };
    const hasArrived = (): boolean => !!reply.prompt || !!receiptFor(context.files, session, reply);
    this.sending.set(session.key, reply);
    let isHookDue = false;
    try {
      const box = inputBoxOf(context, session, isWorking);
      const typed = await new Terminal(context, session).type(box, message, hasArrived);
      if (typed.outcome === 'failed') return typed;
      const isTyped = typed.outcome === 'delivered';
      if (!isTyped && entryOf(context, session)?.status === 'waiting') return DIALOG_OPEN;
      const isSent = isTyped || (await this.sendByMod(session, reply, message, isWorking));
      const first = isSent ? await this.receipt(session, reply, isWorking) : undefined;
      const asPeer = !first || first === MOD_IS_BARRED;
      reply.byMod = undefined;
      if (asPeer && !(await sendAsPeer(context, session, message)))
        return first ?? ((await refusesPeers(context.files, session)) ? NO_PEERS : NO_WAY);
      const outcome = asPeer ? await this.receipt(session, reply, isWorking) : first;
      if (outcome.outcome === 'delivered' || outcome.unconfirmed) this.release(session, reply);
      // The user's own hook can turn a prompt down before ours has told of it.
      else isHookDue = !reply.prompt && receiptFor(context.files, session, reply) !== undefined;
      return asPeer && outcome.outcome === 'delivered' ? { ...outcome, message: AS_PEER } : outcome;
    } finally {
      const forget = (): boolean => this.sending.get(session.key) === reply && this.sending.delete(session.key);
      if (isHookDue) context.after(HOOK_LAG, forget);
      else forget();
    }
  }

  /** Reports what the transcript has said since of the messages that were sent. */
  follow(session: SessionRecord): void {
    const { context } = this;
    for (const message of messagesOf(session, 'handed', 'lost', 'taken')) {
      const { id, phase, since, remark } = message;
      const outcome =
        phase === 'lost' && context.now() - since > SOUGHT_FOR
          ? undefined
          : receiptFor(context.files, session, message);
      if (!outcome || (outcome.unconfirmed && outcome.message === remark)) continue;
      // A slow Stop hook keeps Claude Code from its queue after we have heard that the turn ended.
      const isHeldUp = phase === 'handed' && session.turn === 'over' && !isAtPrompt(entryOf(context, session));
      if (!outcome.queued || phase === 'lost' || isHeldUp)
        context.tell(session.key, { type: 'message-seen', id, outcome });
    }
  }

  private sendByMod(session: SessionRecord, reply: Sending, text: string, midTurn: boolean): Promise<boolean> {
    return this.mods.send(session, { kind: 'reply', text, midTurn }, (result) => {
      const outcome = outcomeOfMod(result);
      reply.byMod = outcome;
      if (outcome.outcome === 'delivered' || this.sending.get(session.key) === reply) return;
      const now = this.context.find(session.key)?.session ?? session;
      const id = messagesOf(now, 'handed', 'lost').find((message) => message.text === reply.text)?.id;
      if (id) this.context.tell(session.key, { type: 'message-seen', id, outcome });
    });
  }

  private async receipt(session: SessionRecord, reply: Sending, isWorking: boolean): Promise<Outcome> {
    const { files, waitFor } = this.context;
    const look = async (): Promise<Outcome | undefined> => {
      const receipt = receiptFor(files, session, reply);
      // A peer's message passes through the queue even when there is nothing to wait for.
      if (receipt) return receipt.queued && !isWorking ? undefined : receipt;
      if (reply.byMod && (isWorking || reply.byMod.outcome !== 'delivered')) return reply.byMod;
      if (!isWorking) return reply.carriedOn ? DELIVERED : undefined;
      // One that is turned down in mid-turn leaves no row, and stays in the input box.
      const screen = essenceOf((await new Terminal(this.context, session).read()) ?? '');
      const isLeft =
        screen.includes(`❯${reply.opening}`) && screen.includes(`Originalprompt:${reply.opening.slice(0, 20)}`);
      return isLeft ? blocked() : undefined;
    };
    return (await waitFor(look, CONFIRM, POLL)) ?? receiptFor(files, session, reply) ?? reply.byMod ?? UNCONFIRMED;
  }

  private release(session: SessionRecord, reply: Sending): void {
    if (reply.prompt && !reply.isAnnounced) this.announce(session, reply.prompt, true);
    reply.isAnnounced = true;
  }

  private announce({ key }: SessionRecord, event: HookEvent, byPerson: boolean): void {
    const { prompt = '', prompt_id: turnId, session_title: title } = event;
    this.context.tell(key, { type: 'turn-started', byPerson, prompt: asTyped(prompt), turnId }, { title });
  }
}

/** Even a reply that has gone in is only queued, until the transcript shows that the model has it. */
function outcomeOfMod({ status, reason }: Result): Outcome {
  if (reason?.includes('session was stopped')) return MOD_IS_BARRED;
  // Esc at the desk drops a prompt that is on its way in, just as a hook would.
  if (status === 'refused') return /turn was interrupted/.test(reason ?? '') ? STOPPED_FIRST : blocked(reason);
  if (status === 'failed') return failed(`Claude Code did not take it: ${cut(reason ?? '', 200)}`);
  return status === 'moot' ? STOPPED_FIRST : QUEUED;
}

/** Claude Code takes text in mid-turn too. A dialog that opens over a draft leaves the keyboard to that draft. */
function inputBoxOf(host: Host, session: SessionRecord, isWorking: boolean): InputBox {
  let isFirstLook = true;
  const read: InputBox['read'] = (screen) => {
    const [box, entry] = [readInputBox(screen), entryOf(host, session)];
    if (!box || !entry) return undefined;
    // The mod leaves a draft alone, and can take back a reply that a running turn has not read.
    if (isFirstLook && session.can?.includes('reply') && (box.draft || isWorking)) return undefined;
    isFirstLook = false;
    if (box.offer) return { state: 'dialog', declineKey: optionLabelled(box.offer, /^Not now$/)?.key };
    // The stash has room for one draft, which comes back by itself after the next prompt.
    const [stashKey, mayBeSuggestion] = [box.hasStash ? undefined : 'C-s', !screen.includes('\x1b')];
    if (box.draft) return { state: 'draft', text: box.draft, stashKey, mayBeSuggestion };
    return { state: entry.status === 'waiting' ? 'dialog' : 'empty' };
  };
  return { read, styles: true, echoes: true, piecesOf };
}

/** The most that Claude Code takes as typed: two line breaks, and under 800 characters. */
const PIECE = /(?:[^\n]{0,130}\n){1,2}|[^\n]{1,390}/gu;
const MOST_PIECES = 12;

/** A longer paste reaches the model marked as pasted matter, and not as the person's own words. */
export function piecesOf(text: string): string[] {
  const isShort = text.length < 800 && text.split('\n').length <= 3;
  const pieces = (!isShort && text.match(PIECE)) || [text];
  return pieces.length > MOST_PIECES ? [text] : pieces;
}

export async function sendAsPeer({ sockets, files }: Host, session: SessionRecord, content: string): Promise<boolean> {
  const { messaging } = sessionMemo.of(session);
  const line = `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`;
  return messaging && !(await refusesPeers(files, session)) ? sockets.sendOnce(messaging, line) : false;
}
