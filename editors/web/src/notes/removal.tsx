// The questions before a note is deleted, or archived for the whole team.

import { useState } from 'preact/hooks'
import type { Call } from '../core/backend'
import { t } from '../core/language'
import type { NoteDetail } from '../core/notes'
import { usePanel } from '../core/panel'
import { FormDialog, obstructed } from '../parts/dialogs'
import { Content } from './content'
import { isSameNote, reread } from './obstacles'

export function Deletion({ detail, onDeleted }: { detail: NoteDetail; onDeleted?(): void }) {
  const { announce } = usePanel()
  const [shown, setShown] = useState(detail)
  const { note, version, file } = shown
  const erase = async (call: Call) => {
    const { backups, busy_files } = await call('panel/delete', { id: note.id, version }).catch(async (error) => {
      const now = await reread(call, note.id)
      if (!now) return { backups: [], busy_files: [] }
      if (isSameNote(now, shown)) throw error
      setShown(now)
      throw obstructed()
    })
    const remarks = [
      backups.length
        ? t('Deleted. These backups still contain it: {list}', { list: backups.join(', ') })
        : t('Deleted.'),
      ...busy_files.map((path) =>
        t('Another program is reading {path}, so the text stays there until a later change to a note.', { path }),
      ),
    ]
    announce(remarks.join(' '))
    onDeleted?.()
  }
  const obstacle = {
    notice: <strong>{t('It has just changed, so it was not deleted. Its new text is above.')}</strong>,
    ways: [['Delete it anyway', erase] as const],
  }
  return (
    <FormDialog
      title="Delete permanently?"
      submit="Delete"
      isDestructive
      onSubmit={erase}
      obstacle={shown !== detail && obstacle}
    >
      <blockquote class="stack tight">
        <b>{note.title}</b>
        <Content note={note} />
        {shown.hidden_edit && <Content note={shown.hidden_edit} />}
      </blockquote>
      <p>{t('Its history goes too, and this cannot be undone. Archiving keeps it.')}</p>
      {file && <p>{t('Its shared file is deleted from the project.')}</p>}
    </FormDialog>
  )
}

export function SharedArchiving({ detail, onArchive }: { detail: NoteDetail; onArchive(call: Call): Promise<void> }) {
  return (
    <FormDialog title="Archive it for the whole team?" submit="Archive" isDestructive onSubmit={onArchive}>
      <blockquote>{detail.note.title}</blockquote>
      <p>
        {t('This rewrites its shared file {path}. Once you commit that, it is archived for your teammates too.', {
          path: detail.file ?? '',
        })}
      </p>
      {detail.note.sharing === 'pending' && <p>{t('To turn it down only for yourself, cancel and use Decline.')}</p>}
    </FormDialog>
  )
}
