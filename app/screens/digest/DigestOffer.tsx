import type { ReactNode } from 'react';

export function DigestOffer(): ReactNode {
  return null;
}
