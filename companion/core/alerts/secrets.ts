const MASK = '•••';

/** Each pattern's first group is kept, and the rest of the match is masked. */
const LIKELY_SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*/g,
  /()\b(?:sk|pk|rk|xai|glpat|npm|hf|xox[a-z]|gh[pousr]|github_pat|tk)[-_][\w-]{16,}/g,
  /()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,})/g,
  /()\beyJ[\w-]{8,}\.[\w.-]{8,}/g,
  /(\b(?:Bearer|Basic|Authorization: *token) +)[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  /((?:secret|token|passw(?:or)?d|api[-_]?key|access[-_]?key|private[-_]?key)\w{0,20}["']? *[=:] *)(?:"[^"]*"?|'[^']*'?|[^\s&;,]+)/gi,
  /(--(?:secret|token|password|api-key) +|\s(?:-u|--user) +[^\s:]+:)(?:"[^"]*"?|'[^']*'?|\S+)/gi,
];

export function maskSecrets(text: string): string {
  return LIKELY_SECRETS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}
