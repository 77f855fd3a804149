import { openInBrowser } from '../../host/browser.ts';
import { companion } from '../client.ts';
import { print } from '../output.ts';
import { requirePerson } from '../person.ts';

export async function open(): Promise<void> {
  requirePerson('open a paired browser');
  const { url } = await companion.pair.issue.mutate({ loopback: true });
  print(
    (await openInBrowser(url))
      ? `Opening ${url}`
      : `No browser could be opened from here. Open this one yourself: ${url}`,
  );
}
