import type { Urgency } from '../../../shared/alerts.ts';
import { companion } from '../client.ts';

export async function notify(
  title: string,
  { message, urgency }: { message?: string; urgency: Urgency },
): Promise<void> {
  await companion.alerts.notify.mutate({ title, message, urgency });
}
