// A note as a form holds it, and the fields that saving it sends.

import type { Anchor, Evidence, Note, NoteFields } from '../core/notes'

export type Draft = ReturnType<typeof draftOf>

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
  return differences(fieldsOf(stored), fieldsOf({ ...stored, ...differences(start, draft) }))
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
