import type { KeyboardEvent, ReactNode } from 'react';
import type { Ask, Session } from '../../../shared/model.ts';
import { sendAnswer, sendReply, useCanSend } from '../../client/answers.ts';
import { useDraft } from '../../client/drafts.ts';
import { live } from '../../client/live.ts';
import { useValue } from '../../client/value.ts';
import { AnswerButton } from '../../ui/AnswerButton.tsx';
import { Action } from './Decision.tsx';

/** Text for a session: as the answer to its ask, where it has one. */
export function Reply({ session, ask }: { session: Session; ask?: Ask }): ReactNode {
  const [text, setText] = useDraft(`reply ${session.id}`, '');
  const quickReplies = useValue(live, ({ settings }) => settings.quickReplies);
  const canSend = useCanSend((ask ?? session).id) && text.trim() !== '';
  const takesText = ask ? ask.answers.includes('reply') : session.replyAs !== undefined;

  const send = async (): Promise<void> => {
    if (canSend && (await (ask ? sendAnswer(ask, { type: 'reply', text }) : sendReply(session.id, text))))
      setText(undefined);
  };
  const onKeyDown = ({ key, ctrlKey, metaKey, repeat }: KeyboardEvent): void => {
    if (key === 'Enter' && (ctrlKey || metaKey) && !repeat) void send();
  };
  return (
    <>
      {takesText && !text && quickReplies.length > 0 && (
        <div className="chips">
          {quickReplies.map((words) => (
            <button key={words} type="button" className="chip" onClick={() => setText(words)}>
              {words}
            </button>
          ))}
        </div>
      )}
      {takesText && session.replyAs === 'peer' && (
        <p className="dim">
          {session.agentLabel} will be told that another session sent this, not you. In tmux a reply arrives as your
          own.
        </p>
      )}
      {takesText && (
        <textarea
          rows={1}
          dir="auto"
          aria-label="Your reply"
          aria-keyshortcuts="r"
          placeholder="Reply"
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={onKeyDown}
        />
      )}
      <div className="buttons">
        {ask && (
          <Action ask={ask} answer={{ type: 'dismiss' }} shortcut="d">
            Dismiss
          </Action>
        )}
        {takesText && (
          <AnswerButton className="primary" disabled={!canSend} onPress={() => void send()}>
            Send{' '}
          </AnswerButton>
        )}
        {ask && (
          <Action ask={ask} answer={{ type: 'resume' }} className="whole-row">
            Continue when the limit resets
          </Action>
        )}
      </div>
    </>
  );
}
