// The methods that the panel calls, as protocol/methods declares them.

import type { Action, NoteDetail, NoteEvent, NoteFields, NoteHit } from './notes'

export type Queue = { total: number; first: string[] }
export type PageName = { path: string; scope: 'project' | 'global' }
export type Step = { content: string; status: 'pending' | 'in_progress' | 'completed' }
export type Task = { id: string; title: string; steps: Step[]; files: { path: string; written: boolean }[] }
export type SettingValue = string | number | boolean
export type Imported = { notes: number; rules: number; known: number; skipped: string[] }
type Saved = { id: string; action: 'created' | 'merged' | 'reinforced'; archived: string[] }

export interface Overview {
  root: string
  store: string | null
  notes: number
  rules: number
  doubtful: Queue
  undecided: Queue
  rules_text: string
  tasks: Record<string, string>
  problems: Record<string, string>
  stamp: string
}

export interface Layer {
  name: 'embeddings' | 'typescript' | 'expansion' | 'reflection'
  state: 'off' | 'ready' | 'working' | 'failed'
  using: string
  done: number
  left: number
  problem: string
}

export interface Status {
  index_folder: string
  totals: { files: number; symbols: number; sections: number; skipped: number }
  last_indexed_at: string | null
  partial: boolean
  skipped: { path: string; reason: string }[]
  layers: Layer[]
}

/** In a PDF, only `page` means anything to a reader. */
export type Place = { path: string; line: number; page?: number }

export interface FileHit extends Place {
  type: 'symbol' | 'doc' | 'code'
  title: string
  signature?: string
  doc?: string
  summary?: string
  docs?: (Place & { title: string })[]
  symbols?: (Place & { name: string })[]
  notes?: { id: string; title: string }[]
}

interface Session {
  id: string
  started_at: string
  ended_at: string | null
  summary: string | null
  task: string | null
  reads: number
  writes: number
}

export interface TaskChange {
  action?: 'select' | 'rename' | 'archive' | 'unbind' | 'steps'
  id?: string
  title?: string
  steps?: Step[]
  was?: Step[]
}

interface Methods {
  query_memory: [
    Record<string, string | number | undefined>,
    { hits: ((NoteHit & { type: 'note' }) | FileHit)[]; total: number | null; partial: boolean },
  ]
  remember: [NoteFields & { scope: string; task?: string }, Saved]
  add_rule: [{ kind: string; text: string }, Saved]
  forget: [{ ids: string[]; purge: true }, { backups: string[] }]
  edit_memory_page: [
    PageName & { command: 'view' | 'create' | 'delete'; file_text?: string },
    { page: { file: string; text: string } | null; paths: string[] },
  ]
  index_path: [{ path: '.' }, { indexed: number }]
  memory_status: [{ limit: number }, Status]
  'embeddings/fill': [{ rebuild: true }, { embedded: number; problem: string }]
  'session/list': [object, { sessions: Session[] }]
  'panel/overview': [object, Overview]
  'panel/note': [{ id: string }, NoteDetail]
  'panel/revise': [
    {
      version: string
      change: NoteFields & { id: string; action: Action; task?: string }
      dropped_anchors?: number[]
      confirms?: boolean
    },
    NoteDetail,
  ]
  'panel/save_page': [PageName & { was: string; text: string }, object]
  'panel/recalls': [{ outcome: string; limit: number }, { events: NoteEvent[]; titles: Record<string, string> }]
  'panel/import': [{ name: string; content: string; dry_run: boolean }, Imported]
  'panel/export': [{ format: 'json' | 'markdown'; with_global: boolean }, { text: string }]
  'panel/settings': [
    { changes?: Record<string, SettingValue> },
    { values: Record<string, SettingValue>; file: string; home: string; fixed_toolset?: string },
  ]
  'panel/tasks': [TaskChange, { bound: string | null; tasks: Task[]; more: number }]
  /** The harness plugin answers this one itself. */
  summons: [object, { all: number; last: number }]
}

export type Method = keyof Methods
export type Params<M extends Method> = Methods[M][0]
export type Result<M extends Method> = Methods[M][1]
