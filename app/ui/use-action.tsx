import { type ReactNode, useState } from 'react';
import { errorText } from '../client/api.ts';

export function Problem({ text }: { text: string | undefined }): ReactNode {
  return (
    text && (
      <p className="risk" role="alert">
        {text}
      </p>
    )
  );
}

/** Runs a call to the companion, and gives a line that says so if it failed. */
export function useAction(): { run: (call: () => Promise<unknown>) => void; busy: boolean; problem: ReactNode } {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const run = (call: () => Promise<unknown>): void => {
    setState({ busy: true });
    call().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error: errorText(error) }),
    );
  };
  return { run, busy: state.busy, problem: <Problem text={state.error} /> };
}
