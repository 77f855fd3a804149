import { companion } from '../client.ts';
import { type JsonFlag, reportOutcome } from '../output.ts';
import { requirePerson } from '../person.ts';

export async function reply(id: string, words: string[], options: JsonFlag): Promise<void> {
  requirePerson('reply to a session');
  reportOutcome(await companion.session.reply.mutate({ id, text: words.join(' ') }), 'reply', options);
}
