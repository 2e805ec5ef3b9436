// A note on the wire, as protocol/stored declares it.

export const KINDS = ['lesson', 'decision', 'procedure', 'fact', 'goal'] as const
export const SCOPES = ['task', 'project', 'global'] as const
export const STATUSES = ['active', 'draft', 'archived', 'superseded', 'invalidated', 'expired'] as const
export const ANCHOR_STATES = ['current', 'changed', 'missing', 'unknown'] as const
export const BASES = ['observed', 'inferred', 'verified'] as const
export const RULE_KINDS = ['must', 'never'] as const
export const HYPOTHESIS_STATES = ['open', 'rejected', 'confirmed'] as const
export const OUTCOMES = ['failed', 'partial', 'succeeded'] as const

export type Author = 'user' | 'agent' | 'subagent' | 'reflection' | 'teammate'
export type RuleKind = (typeof RULE_KINDS)[number]

export interface Anchor {
  path: string | null
  line: number | null
  symbol: string | null
  state: (typeof ANCHOR_STATES)[number]
  change: string | null
}

export interface Evidence {
  symptoms?: string[]
  facts?: { statement: string; source?: string }[]
  hypotheses?: { statement: string; status?: (typeof HYPOTHESIS_STATES)[number] }[]
  attempts?: { action: string; outcome: (typeof OUTCOMES)[number]; why?: string }[]
  changes?: string[]
  constraints?: string[]
  verification?: string
}

export interface Trigger {
  when?: { ops?: string[]; writes?: string[]; intents?: string[] }
  guard?: { paths?: string[]; not_paths?: string[]; hosts?: string[]; tags?: string[] }
  prevents?: string
}

/** What a search gives of a note. */
export interface NoteHit {
  id: string
  title: string
  body: string
  kind: (typeof KINDS)[number] | 'rule'
  rule: RuleKind | null
  status: Exclude<(typeof STATUSES)[number], 'expired'>
  expired: boolean
  scope: (typeof SCOPES)[number]
  basis: (typeof BASES)[number]
  author: Author
  editors: Author[]
  proposed_global: boolean
  sharing: 'accepted' | 'pending' | null
  tags: string[]
  updated_at: string
  anchors: Anchor[]
}

export interface Note extends NoteHit {
  priority: number
  steps: string[]
  evidence: Evidence
  trigger: Trigger | null
  tasks: string[]
  related: string[]
  supersedes: string[]
  superseded_by: string | null
  expires_at: string | null
  reads: number
}

export interface NoteEvent {
  at: string
  action: string
  subject: string
  author: Author
  session: string | null
  reason: string
  before: { title: string; body: string } | null
  detail: { step?: number; chars?: number }
}

export interface CodeLine {
  text: string
  differs: boolean
}

export interface NoteDetail {
  note: Note
  version: string
  comparisons: { anchor: Anchor; before: CodeLine[]; now: CodeLine[] }[]
  history: NoteEvent[]
  earlier_events: number
}

export interface NoteFields {
  title?: string
  body?: string
  kind?: string
  rule?: string
  basis?: string
  priority?: number
  expires_at?: string
  tags?: string[]
  files?: string[]
  symbols?: string[]
  steps?: string[]
  evidence?: Evidence
  trigger?: Trigger
}

export type Action = 'edit' | 'confirm' | 'promote' | 'demote' | 'archive' | 'restore' | 'undo' | 'accept'
