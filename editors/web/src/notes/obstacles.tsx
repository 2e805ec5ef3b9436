// What stopped a change to a note, in words, with the note as it now is.

import { type Call, Failure } from '../core/backend'
import { t } from '../core/language'
import { isInUse, type NoteDetail } from '../core/notes'
import { Anchors, WholeNote } from './content'

/** The note as it is now, or null if it is gone. */
export async function reread(call: Call, id: string) {
  return call('panel/note', { id }).catch((error) => {
    if (Failure.of(error).code === 'NOT_FOUND') return null
    throw error
  })
}

export function isSameNote(one: NoteDetail, other: NoteDetail) {
  return one.version.split(':')[0] === other.version.split(':')[0]
}

export function isSameCode(one: NoteDetail, other: NoteDetail) {
  return one.version.split(':')[1] === other.version.split(':')[1]
}

export function FileProblem({ detail }: { detail: NoteDetail }) {
  return t('Its shared file {path} cannot be read: {why}. Fix that file first, or your changes will not show.', {
    path: detail.file ?? '',
    why: detail.file_problem ?? '',
  })
}

/** `start` is the note as the form first showed it. */
export function EditObstacle({ start, now }: { start: NoteDetail; now: NoteDetail | null }) {
  if (!now) {
    return (
      <strong>
        {t(
          start.file
            ? 'Its shared file is gone or cannot be read, so your edit was not saved. Fix the file and save again, or save your text as a new note.'
            : 'It was deleted while you were editing. Your text is still here, and can be saved as a new one.',
        )}
      </strong>
    )
  }
  if (now.file_problem) {
    return (
      <strong>
        {t('Your edit was not saved.')} <FileProblem detail={now} />
      </strong>
    )
  }
  const hasLeftUse = isInUse(start.note) && !isInUse(now.note)
  const isCodeOnly = isSameNote(start, now) && !hasLeftUse
  const hasNewCode = now.comparisons.length > 0 && !isSameCode(start, now)
  const status = t(now.note.expired ? 'expired' : now.note.status)
  return (
    <>
      <strong>
        {hasLeftUse
          ? t('It became {status} while you were editing. If you save, it stays that way.', { status })
          : isCodeOnly
            ? t('Its code changed again while you were editing, so nothing was saved or confirmed. The code is now:')
            : t('It changed while you were editing, so your edit was not saved. It now reads:')}
      </strong>
      {!isCodeOnly && (
        <div class="scrolls stack tight">
          <WholeNote note={now.note} />
          {!hasNewCode && <Anchors detail={now} />}
        </div>
      )}
      {!isCodeOnly && hasNewCode && <strong>{t('Its code has changed too, and is now:')}</strong>}
      {(isCodeOnly || hasNewCode) && (
        <div class="scrolls stack tight">
          <Anchors detail={now} />
        </div>
      )}
    </>
  )
}
