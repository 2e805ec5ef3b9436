// The sidecar words its refusals for agents, in terms of tools and parameters. Here they are put in terms of the forms.

import { type Phrase, t } from './language'

const FIELDS: Record<string, Phrase> = {
  title: 'Title',
  body: 'Text',
  text: 'Text',
  file_text: 'Text',
  path: 'Path',
  query: 'Search',
  about: 'Search',
  files: 'Files',
  symbols: 'Symbols',
  tags: 'Tags',
  steps: 'Steps',
  basis: 'Basis',
  task: 'Task',
  expires_at: 'Expires',
  symptoms: 'Symptoms',
  facts: 'Facts',
  hypotheses: 'Hypotheses',
  attempts: 'Attempts',
  changes: 'Changes',
  constraints: 'Constraints',
  verification: 'Verified by',
  when: 'Trigger',
  ops: 'On operations',
  writes: 'On writes to',
  commands: 'On commands',
  intents: 'On phrases',
  paths: 'Only in paths',
  not_paths: 'Not in paths',
  hosts: 'Only for hosts',
  'guard.tags': 'Only with project tags',
  prevents: 'Prevents',
  match_weight: 'Match',
  recency_weight: 'Recency',
  reads_weight: 'Reads',
  weight: 'Weight of meaning',
  floor: 'Minimum similarity',
}

/** A pattern's groups fill the phrase. */
const SENTENCES: [RegExp, Phrase][] = [
  [
    /(?<field>`\S+`) must be (?:non-empty )?text of at most (?<count>[\d,]+) characters\./g,
    '{field} is too long. The limit is {count} characters.',
  ],
  [
    /(?<field>`\S+`) must be a JSON list of at most (?<count>[\d,]+) items, .*?\.(?= |$)/g,
    '{field} can have at most {count} items.',
  ],
  [/Expected `float` [<>]=? \S+ - at (?<field>`\S+`)\./g, '{field} is outside its range.'],
  [/^['"](?<path>.*)['"] exists already\. .*/g, 'There is a page or folder named {path} already. Choose another name.'],
  [
    /^Say how it was checked in .*/g,
    'A verified note needs “Verified by”, under Evidence. Fill that in, or choose another basis.',
  ],
  [/^This command needs (?<field>`\S+`)\./g, '{field} is empty.'],
]
const METHOD_NAME = /^(?:\w+[_/]\w+|remember|The settings): /
/** Advice that a person at the panel cannot follow. */
const ADVICE = / (?:Correct that and try again|Make one with `create`|(?:query_memory|manage_task|add_rule) [a-z ]+)\.$/

export function forPeople(message: string) {
  let text = message.replace(METHOD_NAME, '').replace(ADVICE, '')
  for (const [pattern, phrase] of SENTENCES) {
    text = text.replace(pattern, (...match) => t(phrase, typeof match.at(-1) === 'object' ? match.at(-1) : {}))
  }
  return withFieldNames(text)
}

/** Puts the form's label for a parameter such as `change.evidence.attempts[0].why`. */
export function withFieldNames(text: string) {
  return text.replace(/`([\w.[\]]+)`/g, (quoted, path: string) => {
    const names = path.includes('guard.tags') ? ['guard.tags'] : path.split(/[.[]/)
    const label = FIELDS[names.findLast((name) => Object.hasOwn(FIELDS, name)) ?? '']
    return label ? `“${t(label)}”` : quoted
  })
}
