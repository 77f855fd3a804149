import { identify } from '../../host/processes.ts';
import { waitFor } from '../../host/wait.ts';
import { companion } from '../client.ts';
import { EXIT, Stop } from '../exit.ts';
import { print } from '../output.ts';

export async function stop(): Promise<void> {
  const { pid } = await companion.companion.info.query();
  await companion.companion.stop.mutate();
  if (!(await waitFor(() => !identify(pid), 5000)))
    throw new Stop(EXIT.failed, `The companion (pid ${pid}) was asked to stop, and has not yet.`);
  print('Stopped.');
}
