import type { ReactNode } from 'react';
import type { Ask } from '../../../shared/model.ts';
import { useDraft } from '../../client/drafts.ts';
import { Action } from './Decision.tsx';

/** The footer of a request to close. */
export function Close({ ask }: { ask: Ask }): ReactNode {
  const [message, setMessage] = useDraft(`reason ${ask.id}`, '');
  const placeholder = 'Say what is left to do';
  return (
    <>
      <textarea
        rows={1}
        dir="auto"
        aria-label={placeholder}
        aria-keyshortcuts="r"
        placeholder={placeholder}
        value={message}
        onChange={({ target }) => setMessage(target.value)}
      />
      <div className="buttons">
        <Action ask={ask} answer={{ type: 'keep', message }} shortcut="d" onDelivered={() => setMessage(undefined)}>
          Keep open
        </Action>
        <Action ask={ask} answer={{ type: 'close' }} className="primary">
          Close
        </Action>
      </div>
    </>
  );
}
