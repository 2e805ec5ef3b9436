// What the user can do with a pitfall or a session record: make a note of it, dismiss it or delete it.

import { type Call, useAction } from '../core/backend'
import { t } from '../core/language'
import { usePanel } from '../core/panel'
import { Button } from './controls'
import { FormDialog } from './dialogs'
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

/** Without an item, it is about all of them. */
export function Removal({ action, item }: { action: 'dismiss' | 'delete'; item?: Item }) {
  const { announce } = usePanel()
  const isDismissal = action === 'dismiss'
  const remove = async (call: Call) => {
    await call('panel/remove_learned', { action, id: item?.id, all: !item })
    announce(t(isDismissal ? 'Dismissed.' : 'Deleted.'))
  }
  return (
    <FormDialog
      title={isDismissal ? 'Dismiss for good?' : 'Delete what was learned?'}
      submit={isDismissal ? 'Dismiss' : 'Delete'}
      isDestructive
      onSubmit={remove}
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
