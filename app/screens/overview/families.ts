import type { Session } from '../../../shared/model.ts';

export interface Member {
  session: Session;
  depth: number;
  /** What is wrong further down its family. */
  mark?: string;
}

/** The CURRENT list: sessions with no ask, and whole families, each child under its parent. */
export function currentList(sessions: Session[], asking: Set<string>): Member[] {
  const open = sessions
    .filter(({ state }) => state !== 'ended')
    .sort((a, b) => a.project.localeCompare(b.project) || a.id.localeCompare(b.id));
  const ids = new Set(open.map(({ id }) => id));
  const withChildren = (session: Session, depth: number): Member[] => {
    const below = open
      .filter(({ parentId }) => parentId === session.id)
      .flatMap((child) => withChildren(child, depth + 1));
    const trouble = ['blocked', 'failed'].find((state) => below.some((member) => member.session.state === state));
    return [{ session, depth, mark: trouble && `Child ${trouble}` }, ...below];
  };
  return open
    .filter(({ parentId = '' }) => !ids.has(parentId))
    .map((root) => withChildren(root, 0))
    .filter(([root, child]) => child || !asking.has(root?.session.id ?? ''))
    .flat();
}
