import { Value } from './value.ts';

const TOAST_MS = 6000;
const MAX_TOASTS = 3;

export interface Toast {
  tag: string;
  title: string;
  body: string;
  path: string;
}

export const toasts = new Value<Toast[]>([]);

export function dismissToast(toast: Toast): void {
  toasts.set(toasts.current.filter((other) => other !== toast));
}

export function showToast(toast: Toast): void {
  toasts.set([...toasts.current.filter(({ tag }) => tag !== toast.tag), toast].slice(-MAX_TOASTS));
  setTimeout(() => dismissToast(toast), TOAST_MS);
}
