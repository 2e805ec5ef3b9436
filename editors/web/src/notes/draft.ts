// A note as a form holds it, and the fields that saving it sends.

import type { Anchor, Evidence, Note, NoteFields } from '../core/notes'

export type Draft = ReturnType<typeof draftOf>

/** The fields that hold a list, one entry a line. */
const LINE_LISTS: (keyof Draft)[] = [
  'tags',
  'ops',
  'writes',
  'commands',
  'intents',
  'paths',
  'notPaths',
  'hosts',
  'projectTags',
]

export function draftOf(note?: Note) {
  const { evidence = {}, trigger } = note ?? {}
  return {
    title: note?.title ?? '',
    body: note?.body ?? '',
    kind: note?.kind ?? 'lesson',
    rule: note?.rule ?? 'must',
    basis: note?.basis ?? 'inferred',
    priority: String(note?.priority ?? 0),
    expiry: note?.expires_at ? localDate(note.expires_at) : '',
    tags: note?.tags.join('\n') ?? '',
    // These two add anchors to those that the note has.
    files: '',
    symbols: '',
    steps: rowsOf(note?.steps),
    symptoms: rowsOf(evidence.symptoms),
    facts: evidence.facts ?? [],
    hypotheses: evidence.hypotheses ?? [],
    attempts: evidence.attempts ?? [],
    changes: rowsOf(evidence.changes),
    constraints: rowsOf(evidence.constraints),
    verification: evidence.verification ?? '',
    ops: trigger?.when?.ops?.join('\n') ?? '',
    writes: trigger?.when?.writes?.join('\n') ?? '',
    commands: trigger?.when?.commands?.join('\n') ?? '',
    intents: trigger?.when?.intents?.join('\n') ?? '',
    paths: trigger?.guard?.paths?.join('\n') ?? '',
    notPaths: trigger?.guard?.not_paths?.join('\n') ?? '',
    hosts: trigger?.guard?.hosts?.join('\n') ?? '',
    projectTags: trigger?.guard?.tags?.join('\n') ?? '',
    prevents: trigger?.prevents ?? '',
  }
}

/** The fields that make `stored` say what the user changed since `start`. The rest keeps another writer's changes. */
export function changedFields(start: Draft, draft: Draft, stored = start): NoteFields {
  const changed = Object.keys(differences(start, draft)) as (keyof Draft)[]
  const merged = changed.map((name) => [name, mergeField(name, start[name], draft[name], stored[name])])
  return differences(fieldsOf(stored), fieldsOf({ ...stored, ...Object.fromEntries(merged) }))
}

/** Of a list that both writers changed, each one's additions and removals hold. Any other field is the user's. */
function mergeField<T extends Draft[keyof Draft]>(name: keyof Draft, start: T, mine: T, theirs: T) {
  if (Array.isArray(mine)) return mergeLists<unknown>(start as unknown[], mine, theirs as unknown[])
  if (!LINE_LISTS.includes(name)) return mine
  return mergeLists(lines(start as string), lines(mine as string), lines(theirs as string)).join('\n')
}

function mergeLists<T>(start: T[], mine: T[], theirs: T[]) {
  const find = (list: T[], item?: T) => list.findIndex((other) => JSON.stringify(other) === JSON.stringify(item))
  const merged = mine.filter((item) => find(start, item) < 0 || find(theirs, item) >= 0)
  let next = merged.length
  // From the end, so that each of their additions goes before what follows it in their list.
  for (const item of theirs.toReversed()) {
    if (find(merged, item) >= 0) next = find(merged, item)
    else if (find(start, item) < 0) merged.splice(next, 0, item)
  }
  return merged
}

/** All that a draft says, for a new note. It is tied to those of `anchors` that can still be found. */
export function newNoteFields(draft: Draft, anchors: Anchor[]) {
  const fields = changedFields(draftOf(), draft)
  const found = anchors.filter(({ state }) => state === 'current' || state === 'changed')
  const paths = found.flatMap(({ path, line, symbol }) => (path && line && !symbol ? `${path}:${line}` : (path ?? [])))
  const symbols = found.flatMap(({ symbol }) => symbol ?? [])
  const places = {
    files: [...new Set([...paths, ...(fields.files ?? [])])],
    symbols: [...new Set([...symbols, ...(fields.symbols ?? [])])],
  }
  return { ...fields, ...places, title: draft.title, body: draft.body }
}

/** Where the anchors at the positions `dropped` of `start` are in `stored`, which another writer may have reordered. */
export function positionsIn(stored: Anchor[], start: Anchor[], dropped: number[]) {
  // Overloads share a name, so each is told by its turn among its namesakes.
  const keysOf = (anchors: Anchor[]) => {
    const names = anchors.map(({ path, symbol }) => JSON.stringify([path, symbol]))
    return names.map((name, at) => name + names.slice(0, at).filter((other) => other === name).length)
  }
  const gone = keysOf(start).filter((_, at) => dropped.includes(at))
  return keysOf(stored).flatMap((key, at) => (gone.includes(key) ? at : []))
}

function differences<T extends object>(before: T, after: T) {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(before[name as keyof T]) !== JSON.stringify(value)
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>
}

function fieldsOf(draft: Draft): NoteFields {
  const evidence: Evidence = {
    symptoms: textsOf(draft.symptoms),
    facts: draft.facts.filter((fact) => fact.statement || fact.source),
    hypotheses: draft.hypotheses.filter((guess) => guess.statement),
    attempts: draft.attempts.filter((attempt) => attempt.action || attempt.why),
    changes: textsOf(draft.changes),
    constraints: textsOf(draft.constraints),
    verification: draft.verification,
  }
  return {
    title: draft.title,
    body: draft.body,
    kind: draft.kind,
    rule: draft.rule,
    basis: draft.basis,
    priority: Number(draft.priority),
    expires_at: draft.expiry ? new Date(`${draft.expiry}T00:00`).toISOString() : 'never',
    tags: lines(draft.tags),
    files: lines(draft.files),
    symbols: lines(draft.symbols),
    steps: textsOf(draft.steps),
    evidence,
    trigger: {
      when: {
        ops: lines(draft.ops),
        writes: lines(draft.writes),
        intents: lines(draft.intents),
        commands: lines(draft.commands),
      },
      guard: {
        paths: lines(draft.paths),
        not_paths: lines(draft.notPaths),
        hosts: lines(draft.hosts),
        tags: lines(draft.projectTags),
      },
      prevents: draft.prevents,
    },
  }
}

/** A card gives the time in the browser's zone, so the form gives the day in it too. */
function localDate(iso: string) {
  const time = new Date(iso)
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
}

/** A step or a sentence may run to several lines, so each has a row of its own. */
function rowsOf(texts: string[] = []) {
  return texts.map((text) => ({ text }))
}

function textsOf(rows: { text: string }[]) {
  return rows.map((row) => row.text).filter((text) => text.trim())
}

function lines(text: string) {
  return text.split('\n').flatMap((line) => line.trim() || [])
}
