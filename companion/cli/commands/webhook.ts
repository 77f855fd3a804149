import { text } from 'node:stream/consumers';
import type { WebhookKind } from '../../../shared/alerts.ts';
import { companion } from '../client.ts';
import { EXIT, Stop } from '../exit.ts';
import { clockTime, print } from '../output.ts';
import { requirePerson } from '../person.ts';

export async function showWebhook(): Promise<void> {
  const [{ webhook, status }, { webhookEnabled }] = await Promise.all([
    companion.webhook.get.query(),
    companion.settings.get.query(),
  ]);
  if (!webhook) return print('No webhook is set. Set one with: needsyou webhook set KIND URL');
  print(`The ${webhook.kind} webhook at ${webhook.origin} is ${webhookEnabled ? 'on' : 'off'}.`);
  if (!webhook.fullText) print('Its messages leave out the details. For those, run: needsyou config webhookText full');
  if (status) print(`Last delivery, ${clockTime(status.at)}: ${status.text}`);
}

export async function setWebhook(kind: WebhookKind, url: string): Promise<void> {
  requirePerson('set the webhook');
  await companion.webhook.set.mutate({ kind, url: url === '-' ? await text(process.stdin) : url });
  await showWebhook();
}

export async function testWebhook(): Promise<void> {
  const result = await companion.webhook.test.mutate();
  if (!result.ok) throw new Stop(EXIT.failed, `The test was not delivered: ${result.text}`);
  print(`The test was ${result.text}`);
}

export async function removeWebhook(): Promise<void> {
  requirePerson('remove the webhook');
  await companion.webhook.remove.mutate();
  print('The webhook is removed.');
}
