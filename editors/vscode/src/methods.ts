/** The parts of docs/methods.md and docs/editors.md that the extension uses. */

export interface Anchor {
  path: string | null
  line: number | null
  symbol: string | null
  state: 'changed' | 'current' | 'missing' | 'unknown'
}

export interface Note {
  type: 'note'
  id: string
  title: string
  body: string
  kind: string
  author: string
  anchors: Anchor[]
}

interface Cited {
  title: string
  path: string
  line: number
  citation: string
}

export type Hit =
  | Note
  | (Cited & { type: 'symbol'; qualified_name: string; signature: string })
  | (Cited & { type: 'doc'; summary: string; page?: number })
  | (Cited & { type: 'code' })
  | (Cited & { type: 'page'; summary: string; file: string })

export interface Methods {
  query_memory: [
    { query?: string; type?: 'note'; files?: string[]; limit: number },
    { hits: Hit[]; partial: boolean; total: number | null },
  ]
  read_memory: [{ ref: string }, { text: string }]
  index_path: [{ path: string }, unknown]
  memory_status: [{ limit: number }, { root: string }]
}

export interface CommandArgument {
  uri: string
  id?: string
  line?: number
  title?: string
  body?: string
}

export const isNote = (hit: Hit): hit is Note => hit.type === 'note'

export const doubtOf = (note: Note): Anchor['state'] | undefined =>
  note.anchors.find(({ state }) => state === 'changed' || state === 'missing')?.state
