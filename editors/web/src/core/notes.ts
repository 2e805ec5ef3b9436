// The types of a note on the wire, and the choices that forms offer for its fields.

import type { Hit, Params, Result, Search } from './methods'

export type NoteDetail = Result<'panel/note'>
export type Note = NoteDetail['note']
export type Anchor = Note['anchors'][number]
export type Evidence = Note['evidence']
export type NoteEvent = NoteDetail['history'][number]
export type Comparison = NoteDetail['comparisons'][number]
export type CodeLine = Comparison['now'][number]
/** What a search gives of a note. */
export type NoteHit = Extract<Hit, { type: 'note' }>

type Change = Params<'panel/revise'>['change']
export type Action = Change['action']
/** What the note editor can set. */
export type NoteFields = Omit<Change, 'id' | 'action'>

type Hypothesis = NonNullable<Evidence['hypotheses']>[number]
type Attempt = NonNullable<Evidence['attempts']>[number]

export function isInUse(note: Note) {
  return (note.status === 'active' || note.status === 'draft') && !note.expired
}

export const KINDS = ['lesson', 'decision', 'procedure', 'fact', 'goal'] as const satisfies Note['kind'][]
export const SCOPES = ['task', 'project', 'global'] as const satisfies Note['scope'][]
export const STATUSES = [
  'active',
  'draft',
  'archived',
  'superseded',
  'invalidated',
  'expired',
] as const satisfies Search['status'][]
export const ANCHOR_STATES = ['current', 'changed', 'missing', 'unknown'] as const satisfies Anchor['state'][]
export const BASES = ['observed', 'inferred', 'verified'] as const satisfies Note['basis'][]
export const RULE_KINDS = ['must', 'never'] as const satisfies Note['rule'][]
export const HYPOTHESIS_STATES = ['open', 'rejected', 'confirmed'] as const satisfies Hypothesis['status'][]
export const OUTCOMES = ['failed', 'partial', 'succeeded'] as const satisfies Attempt['outcome'][]
