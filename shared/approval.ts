import type { Ask } from './model.ts';
import { withoutMarkup } from './text.ts';

/** How much a surface can show without cutting anything. */
export interface Room {
  characters: number;
  lines: number;
}

export const STRIP_ROOM: Room = { characters: 400, lines: 10 };
export const NOTIFICATION_ROOM: Room = { characters: 160, lines: 4 };

/** The text a small surface shows for an ask. A change to a file is meaningless without the file's name. */
export function headlineOf(ask: Ask): string {
  if (!ask.path) return ask.format === 'markdown' ? withoutMarkup(ask.detail) : ask.detail;
  return `${shortPath(ask)}\n${ask.detail}`;
}

export function shortPath({ path = '', folder }: Pick<Ask, 'path' | 'folder'>): string {
  return folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/** Whether a person who sees only this much has seen everything that Approve would allow. */
export function isApprovableAtAGlance(ask: Ask, room: Room): boolean {
  const text = headlineOf(ask).trimEnd();
  return (
    ask.kind === 'permission' &&
    ask.risks.length === 0 &&
    !ask.notes?.length &&
    !ask.truncated &&
    !ask.fromScreen &&
    text.length <= room.characters &&
    text.split('\n').length <= room.lines
  );
}
