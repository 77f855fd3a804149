import { companion } from '../client.ts';
import { print } from '../output.ts';
import { requirePerson } from '../person.ts';

const OVERRIDES = { on: 'away', off: 'desk', auto: 'auto' } as const;

export async function away(mode: keyof typeof OVERRIDES): Promise<void> {
  requirePerson('change presence');
  const presence = await companion.presence.override.mutate(OVERRIDES[mode]);
  const where = presence === 'desk' ? 'at the desk' : 'away';
  print(
    mode === 'auto'
      ? `Presence follows your input again. You are ${where}.`
      : `You count as ${where} until you run: needsyou away auto`,
  );
}
