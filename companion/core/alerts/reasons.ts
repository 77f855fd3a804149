/** Every reason the policy gives, in the words that the person sees. */
export const REASONS = {
  due: 'It was due.',
  reminder: 'A reminder: it is still unanswered.',
  'storm-silent': 'Sent without sound, because many alerts came at once.',
  summary: 'Part of a summary.',
  announced: 'Already announced.',
  closed: 'It closed before it was due.',
  'route-off': 'This kind of alert is turned off.',
  'route-in-app': 'This kind of alert stays in the app.',
  'not-set-up': 'Nothing is set up on this channel.',
  'below-minimum': 'It is below the minimum urgency.',
  seen: 'You had already seen it.',
  watching: 'The session is still watching its own work.',
  'with-parent': 'Its parent is being told.',
  'told-parent': 'Its parent was told in your place.',
  'crash-loop': 'The same agent crashed here a moment ago, and that was announced.',
  'will-resume': 'The session will go on by itself when the limit resets.',
  'has-ask': 'The session’s own ask already says so.',
  muted: 'The session is muted.',
  snoozed: 'The session is snoozed.',
  'quiet-hours': 'It is quiet hours.',
  'at-desk': 'You are at the desk.',
  settling: 'Waiting a few seconds in case it closes.',
  repeat: 'The same event went out for this session under 3 seconds ago.',
  storm: 'Many alerts came at once, so it waits for a summary.',
} as const;

export type Reason = keyof typeof REASONS;
