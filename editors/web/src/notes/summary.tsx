// A note at a glance: its badges, and its row in a list.

import { formatTime, t } from '../core/language'
import type { Anchor, Note, NoteHit } from '../core/notes'
import { Badge, chooseByKey, type Tone } from '../parts/controls'

export const STATE_TONES: Record<Anchor['state'], Tone | undefined> = {
  current: 'good',
  changed: 'warn',
  missing: 'bad',
  unknown: undefined,
}
const AUTHORS = {
  agent: 'by an agent',
  subagent: 'by an agent',
  reflection: 'by reflection',
  teammate: 'by a teammate',
} as const

export function Badges({ note }: { note: Note | NoteHit }) {
  const has = (state: Anchor['state']) => note.anchors.some((anchor) => anchor.state === state)
  const isEditedByAgent = note.author === 'user' && note.editors.some((editor) => editor !== 'user')
  return (
    <span class="badges">
      <Badge tone={note.rule ? (note.rule === 'must' ? 'good' : 'bad') : undefined}>{t(note.rule ?? note.kind)}</Badge>
      {note.status !== 'active' && <Badge tone="warn">{t(note.status)}</Badge>}
      {note.expired && <Badge tone="warn">{t('expired')}</Badge>}
      {note.scope !== 'project' && <Badge tone="info">{t(note.scope)}</Badge>}
      {note.basis === 'verified' && <Badge tone="good">{t('verified')}</Badge>}
      {has('changed') && <Badge tone="warn">{t('code changed')}</Badge>}
      {has('missing') && <Badge tone="bad">{t('code not found')}</Badge>}
      {note.author !== 'user' && <Badge tone="info">{t(AUTHORS[note.author])}</Badge>}
      {isEditedByAgent && <Badge tone="info">{t('edited by an agent')}</Badge>}
      {note.sharing === 'accepted' && <Badge>{t('shared')}</Badge>}
      {note.sharing === 'pending' && <Badge tone="warn">{t('awaits acceptance')}</Badge>}
      {note.unmerged_branch && (
        <Badge tone="warn">{t('from unmerged branch {name}', { name: note.unmerged_branch })}</Badge>
      )}
      {note.proposed_global && <Badge tone="warn">{t('proposed as global')}</Badge>}
    </span>
  )
}

interface ListProps {
  label: string
  notes: NoteHit[]
  chosen?: string
  onChoose(id: string, isClick: boolean): void
}

/** Tab passes over it in one step, and the arrows move within it. */
export function NoteList({ label, notes, chosen, onChoose }: ListProps) {
  const entry = notes.find((note) => note.id === chosen) ?? notes[0]
  return (
    <ul class="list" aria-label={label} onKeyDown={(event) => chooseByKey(event, 'ArrowUp', 'ArrowDown')}>
      {notes.map((note) => (
        <li key={note.id}>
          <button
            type="button"
            aria-current={note.id === chosen}
            tabIndex={note === entry ? 0 : -1}
            onClick={(event) => onChoose(note.id, event.isTrusted)}
          >
            <strong>{note.title}</strong>
            <span class="row spread">
              <Badges note={note} />
              <small>{formatTime(note.updated_at)}</small>
            </span>
          </button>
        </li>
      ))}
    </ul>
  )
}
