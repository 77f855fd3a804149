import type { Answer, AnswerType } from '../../shared/answer.ts';
import type { Ask, AskKind, Outcome } from '../../shared/model.ts';
import { outcomeText } from '../../shared/outcomes.ts';
import { api, companionSaid } from './api.ts';
import { connection } from './connection.ts';
import { useValue, Value } from './value.ts';

const KEPT_ATTEMPTS = 50;

export interface Attempt {
  state: 'sending' | 'delivered' | 'refused';
  text: string;
  detail?: string;
}

/** By ask or session id, so that a strip and a screen tell the same story. */
const attempts = new Value<Record<string, Attempt>>({});

export const useAttempt = (id: string): Attempt | undefined => useValue(attempts, (all) => all[id]);

/** Whether an answer can be sent now. What was listed before the connection went may be long gone. */
export function useCanSend(id: string): boolean {
  const isLive = useValue(connection, ({ state }) => state === 'live');
  return useAttempt(id)?.state !== 'sending' && isLive;
}

async function attempt(
  id: string,
  type: AnswerType,
  kind: AskKind | undefined,
  send: () => Promise<Outcome>,
): Promise<boolean> {
  if (attempts.current[id]?.state === 'sending') return false;
  const note = (latest: Attempt): void =>
    attempts.set({ ...Object.fromEntries(Object.entries(attempts.current).slice(-KEPT_ATTEMPTS)), [id]: latest });
  note({ state: 'sending', text: 'Sending…' });
  try {
    const outcome = await send();
    const delivered = outcome.outcome === 'delivered';
    note({
      state: delivered ? 'delivered' : 'refused',
      text: outcomeText(outcome, type, kind),
      detail: outcome.message,
    });
    return delivered;
  } catch (error) {
    const said = companionSaid(error);
    const unknown = {
      text: 'Not confirmed',
      detail: 'The machine did not reply. If this is still open once it is back, answer again.',
    };
    note({ state: 'refused', ...(said ? { text: 'Not sent', detail: said } : unknown) });
    return false;
  }
}

/** Resolves to whether it was delivered. */
export function sendAnswer({ id, kind }: Ask, answer: Answer): Promise<boolean> {
  return attempt(id, answer.type, kind, () => api.ask.answer.mutate({ id, answer }));
}

export function sendReply(sessionId: string, text: string): Promise<boolean> {
  return attempt(sessionId, 'reply', undefined, () => api.session.reply.mutate({ id: sessionId, text }));
}
