/** The types of what the extension sends and receives. Those of the methods are generated from protocol/. */

import type { Result } from '../../dsh/wire'

export type { Method, Params, Result } from '../../dsh/wire'

export type Hit = Result<'query_memory'>['hits'][number]
export type Note = Extract<Hit, { type: 'note' }>
export type Anchor = Note['anchors'][number]

/** The argument of the server's editor commands, which docs/editors.md describes. */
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
