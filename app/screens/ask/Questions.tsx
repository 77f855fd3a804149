import type { ReactNode } from 'react';
import type { Answer } from '../../../shared/answer.ts';
import type { Ask, Question } from '../../../shared/model.ts';
import { useDraft } from '../../client/drafts.ts';

interface Given {
  labels: string[];
  words: string;
}

const NOTHING: Given = { labels: [], words: '' };

/** An ask's questions, and the answer they make once each has one. */
export function useQuestions(ask: Ask): { view?: ReactNode; answer?: Answer } {
  const [given, setGiven] = useDraft<Record<number, Given>>(`questions ${ask.id}`, {});
  if (!ask.questions) return {};
  const choices = ask.questions.map((_, index) => {
    const { labels, words } = given[index] ?? NOTHING;
    return words.trim() ? [...labels, words.trim()] : labels;
  });
  const disabled = ask.closed !== undefined || !ask.answers.includes('choose');
  return {
    answer: choices.every((chosen) => chosen.length > 0) ? { type: 'choose', choices } : undefined,
    view: ask.questions.map((question, index) => (
      <OneQuestion
        key={question.text}
        question={question}
        given={given[index] ?? NOTHING}
        disabled={disabled}
        onChange={(next) => setGiven({ ...given, [index]: next })}
      />
    )),
  };
}

function OneQuestion({
  question,
  given,
  disabled,
  onChange,
}: {
  question: Question;
  given: Given;
  disabled: boolean;
  onChange: (next: Given) => void;
}): ReactNode {
  const { text, options, multiple, freeText } = question;
  const toggle = (label: string): void => {
    const others = given.labels.filter((other) => other !== label);
    onChange(
      multiple
        ? { ...given, labels: given.labels.includes(label) ? others : [...others, label] }
        : { labels: [label], words: '' },
    );
  };
  return (
    <fieldset className="stack" disabled={disabled}>
      <legend dir="auto">
        {text} {multiple && <span className="dim">Choose any</span>}
      </legend>
      {options.map(({ label, description }) => (
        <button
          key={label}
          type="button"
          className="choice"
          aria-pressed={given.labels.includes(label)}
          onClick={() => toggle(label)}
        >
          <bdi>{label}</bdi> <bdi className="dim">{description}</bdi>
        </button>
      ))}
      {freeText && (
        <textarea
          rows={1}
          dir="auto"
          aria-label={`Your own answer to: ${text}`}
          placeholder={options.length > 0 ? 'Something else' : 'Your answer'}
          value={given.words}
          onChange={({ target }) => onChange({ labels: multiple ? given.labels : [], words: target.value })}
        />
      )}
    </fieldset>
  );
}
