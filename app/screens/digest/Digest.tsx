import type { ReactNode } from 'react';

export function Digest(): ReactNode {
  return null;
}
