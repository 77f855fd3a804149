import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { useIsWide } from './viewport.ts';

/** Longer than it takes a finger that is already on its way to land. */
const SETTLE_MS = 600;
const MOVED_PX = 8;

const watched = new Map<HTMLButtonElement, { top: number; timer?: ReturnType<typeof setTimeout> }>();

/** Its place in its pane's content, which scrolling does not change. */
function topOf(button: HTMLElement): number {
  return button.getBoundingClientRect().top + (button.closest('.pane, .footer')?.scrollTop ?? 0);
}

function unsettle(button: HTMLButtonElement, top: number): void {
  clearTimeout(watched.get(button)?.timer);
  button.setAttribute('aria-disabled', 'true');
  watched.set(button, { top, timer: setTimeout(() => button.removeAttribute('aria-disabled'), SETTLE_MS) });
}

new MutationObserver(() => {
  const places = [...watched].map(([button, { top }]) => ({ button, before: top, top: topOf(button) }));
  for (const { button, before, top } of places) if (Math.abs(top - before) > MOVED_PX) unsettle(button, top);
}).observe(document.body, { childList: true, subtree: true });

interface Props {
  onPress: () => void;
  disabled?: boolean;
  className?: string;
  /** The key that presses it on a desktop. */
  shortcut?: string;
  children: ReactNode;
}

/** A button that answers an ask. Having just appeared or moved, it ignores taps: they were meant for something else. */
export function AnswerButton({ onPress, disabled, className, shortcut, children }: Props): ReactNode {
  const ref = useRef<HTMLButtonElement>(null);
  const wide = useIsWide();
  useLayoutEffect(() => {
    const button = ref.current;
    if (!button) return undefined;
    unsettle(button, topOf(button));
    return () => {
      clearTimeout(watched.get(button)?.timer);
      watched.delete(button);
    };
  }, []);
  return (
    <button
      ref={ref}
      type="button"
      className={className}
      disabled={disabled}
      aria-keyshortcuts={shortcut}
      onClick={({ currentTarget }) => currentTarget.hasAttribute('aria-disabled') || onPress()}
    >
      {children}
      {wide && shortcut && <kbd aria-hidden>{shortcut.toUpperCase()}</kbd>}
    </button>
  );
}
