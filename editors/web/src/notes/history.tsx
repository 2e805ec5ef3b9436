// A note's changes, each with whatever it replaced.

import { formatTime, type Phrase, t, translated } from '../core/language'
import type { Note, NoteDetail } from '../core/notes'
import { type Part, Parts, partsOf } from './content'

/** The history leaves out the fields that had these values. */
const DEFAULTS = { kind: 'lesson', basis: 'inferred', priority: 0, tags: [], steps: [], evidence: {}, anchors: [] }

export function History({ detail: { note, history, earlier_events } }: { detail: NoteDetail }) {
  // In a note's history, what an event replaced is a note.
  const versions = history.map(({ before }) => (before ? ({ ...DEFAULTS, ...before } as unknown as Note) : undefined))
  return (
    <ol class="history">
      {history.map(({ at, action, author, reason, detail }, index) => {
        const before = versions[index]
        const after = versions.slice(0, index).findLast(Boolean) ?? note
        const replaced = before ? replacedParts(before, after) : []
        // Git can take back what an event wrote into a shared file.
        const lost = detail.wrote ? replacedParts({ ...after, ...detail.wrote }, after) : []
        return (
          <li key={index}>
            <strong>{translated(action)}</strong> <small>{`${t(author)} · ${formatTime(at)}`}</small> {reason}
            {replaced.length > 0 && (
              <blockquote>
                {t('Was:')}
                <Parts parts={replaced} />
              </blockquote>
            )}
            {lost.length > 0 && (
              <blockquote>
                {t('Written here, but no longer in the shared file:')}
                <Parts parts={lost} />
              </blockquote>
            )}
            {typeof detail.body === 'string' && (
              <blockquote>{t('Worded as: {text}', { text: `${detail.title}\n${detail.body}` })}</blockquote>
            )}
          </li>
        )
      })}
      {earlier_events > 0 && <li>{t('And {count} more', { count: earlier_events })}</li>}
    </ol>
  )
}

function replacedParts(before: Note, after: Note) {
  const now = new Map<Phrase, unknown>(everyPartOf(after))
  return everyPartOf(before).filter(([label, items]) => JSON.stringify(items) !== JSON.stringify(now.get(label)))
}

function everyPartOf(note: Note): Part[] {
  return [
    ['Title', [note.title]],
    ['Text', [note.body]],
    ['Steps', note.steps],
    ['Kind', [t(note.rule ?? note.kind)]],
    ['Basis', [t(note.basis)]],
    ['Priority', [String(note.priority)]],
    ['Expires', [note.expires_at ? formatTime(note.expires_at) : t('not at all')]],
    ...partsOf(note),
  ]
}
