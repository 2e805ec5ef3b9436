// What the user can do with a pitfall or a session record: make a note of it, dismiss it or delete it.

import { useState } from 'preact/hooks'
import { type Call, useAction } from '../core/backend'
import { t } from '../core/language'
import type { Result } from '../core/methods'
import { usePanel } from '../core/panel'
import { Button } from './controls'
import { FormDialog, obstructed } from './dialogs'
import { Problem } from './states'

interface Item {
  id: string
  /** What a question about it quotes. */
  label: string
}

export function LearnedActions(item: Item) {
  const { showDialog, showNote, announce } = usePanel()
  const action = useAction()
  const keep = async (call: Call) => {
    const { note } = await call('panel/remove_learned', { action: 'keep', id: item.id })
    announce(t('It is your note now, and only the note is recalled.'))
    if (note) showNote(note)
  }
  return (
    <>
      <Problem failure={action.failure} />
      <div class="row">
        <Button label="Make a note" onClick={() => action.run(keep)} />
        <Button label="Dismiss" onClick={() => showDialog(<Removal action="dismiss" item={item} />)} />
        <Button label="Delete" tone="danger" onClick={() => showDialog(<Removal action="delete" item={item} />)} />
      </div>
    </>
  )
}

interface RemovalProps {
  action: 'dismiss' | 'delete'
  /** Without one, it is about all of them. */
  item?: Item
  /** What was listed when all were to go. */
  listed?: Result<'panel/learned'>
}

export function Removal({ action, item, listed }: RemovalProps) {
  const [hasGrown, setGrown] = useState(false)
  const { announce } = usePanel()
  const isDismissal = action === 'dismiss'
  const remove = async (call: Call) => {
    await call('panel/remove_learned', { action, id: item?.id, all: !item })
    announce(t(isDismissal ? 'Dismissed.' : 'Deleted.'))
  }
  const removeIfSeen = async (call: Call) => {
    const now = listed && (await call('panel/learned', {}))
    const seen = listed?.pitfalls.map(({ id }) => id)
    if (!now || (now.record_count <= listed.record_count && now.pitfalls.every(({ id }) => seen?.includes(id))))
      return remove(call)
    setGrown(true)
    throw obstructed()
  }
  const obstacle = {
    notice: <strong>{t('More has been learned since you asked, so nothing was deleted.')}</strong>,
    ways: [['Delete all', remove] as const],
  }
  return (
    <FormDialog
      title={isDismissal ? 'Dismiss permanently?' : 'Delete what was learned?'}
      submit={isDismissal ? 'Dismiss' : 'Delete'}
      isDestructive
      onSubmit={removeIfSeen}
      obstacle={hasGrown && obstacle}
    >
      {item ? <blockquote>{item.label}</blockquote> : <p>{t('Every pitfall and session record of this project.')}</p>}
      <p>
        {t(
          isDismissal
            ? 'It is erased, and never learned again.'
            : 'It is erased, but may be learned again. Notes, tasks and summaries stay.',
        )}
      </p>
    </FormDialog>
  )
}
