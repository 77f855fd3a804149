import { companion } from '../client.ts';
import { clockTime, type JsonFlag, oneLine, print, printJson, table } from '../output.ts';
import { requirePerson } from '../person.ts';

export async function listDevices({ json }: JsonFlag): Promise<void> {
  const devices = await companion.devices.list.query();
  if (json) return printJson({ devices });
  if (devices.length === 0) return print('No device is paired. Pair one with: needsyou pair');
  const rows = devices.map(({ id, name, push, lastDelivery }) => [
    id.slice(0, 8),
    oneLine(name),
    push ? 'push on' : 'push off',
    lastDelivery ? `${clockTime(lastDelivery.at)}: ${oneLine(lastDelivery.text)}` : 'nothing sent yet',
  ]);
  print(...table(rows));
}

export async function removeDevice(id: string): Promise<void> {
  requirePerson('remove a device');
  print(`Removed ${oneLine((await companion.devices.remove.mutate({ id })).name)}.`);
}
