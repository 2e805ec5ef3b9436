// A note as a form holds it, and the fields that saving it sends.

import type { Evidence, Note, NoteFields } from '../core/notes'

export type Draft = ReturnType<typeof draftOf>

export function draftOf(note?: Note) {
  const { evidence = {}, trigger, anchors = [] } = note ?? {}
  const distinct = (items: (string | null)[]) => [...new Set(items)].filter(Boolean).join('\n')
  return {
    title: note?.title ?? '',
    body: note?.body ?? '',
    kind: note?.kind ?? 'lesson',
    rule: note?.rule ?? 'must',
    basis: note?.basis ?? 'inferred',
    priority: String(note?.priority ?? 0),
    expiry: note?.expires_at?.slice(0, 10) ?? '',
    tags: note?.tags.join('\n') ?? '',
    files: distinct(anchors.map((anchor) => anchor.path)),
    symbols: distinct(anchors.map((anchor) => anchor.symbol)),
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
    intents: trigger?.when?.intents?.join('\n') ?? '',
    paths: trigger?.guard?.paths?.join('\n') ?? '',
    notPaths: trigger?.guard?.not_paths?.join('\n') ?? '',
    hosts: trigger?.guard?.hosts?.join('\n') ?? '',
    projectTags: trigger?.guard?.tags?.join('\n') ?? '',
    prevents: trigger?.prevents ?? '',
  }
}

/** Only what the user changed is sent, so the rest keeps whatever another writer has made of it. */
export function changedFields(start: Draft, draft: Draft): NoteFields {
  const [before, after] = [fieldsOf(start), fieldsOf(draft)]
  const names = Object.keys(after) as (keyof NoteFields)[]
  const changed = names.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]))
  // Anchors are replaced as a whole.
  if (changed.includes('files') || changed.includes('symbols')) changed.push('files', 'symbols')
  return Object.fromEntries(changed.map((name) => [name, after[name]]))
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
    expires_at: draft.expiry || 'never',
    tags: lines(draft.tags),
    files: lines(draft.files),
    symbols: lines(draft.symbols),
    steps: textsOf(draft.steps),
    evidence,
    trigger: {
      when: { ops: lines(draft.ops), writes: lines(draft.writes), intents: lines(draft.intents) },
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
