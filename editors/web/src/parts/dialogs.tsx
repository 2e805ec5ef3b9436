// Modal forms. None closes over what was typed without asking.

import type { ComponentChildren } from 'preact'
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { type Call, useAction } from '../core/backend'
import { type Phrase, t } from '../core/language'
import { usePanel } from '../core/panel'
import { Button } from './controls'
import { Problem } from './states'

interface Props {
  title: Phrase
  submit: Phrase
  onSubmit(call: Call): Promise<unknown>
  children: ComponentChildren
  isDirty?: boolean
  isDestructive?: boolean
  /** What is stored now, once a save has been refused because of it. */
  newer?: ComponentChildren
}

export function FormDialog({ title, submit, onSubmit, children, isDirty, isDestructive, newer }: Props) {
  const { showDialog } = usePanel()
  const action = useAction()
  const dialog = useRef<HTMLDialogElement>(null)
  const askedFrom = useRef<HTMLElement | null>(null)
  const heading = useId()
  const [isAsking, setAsking] = useState(false)

  useLayoutEffect(() => dialog.current?.showModal(), [])
  useEffect(() => {
    const warn = (event: Event) => isDirty && event.preventDefault()
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  }, [isDirty])

  // The question takes the focus, so that it can be answered by key, and then gives it back.
  useLayoutEffect(() => {
    if (!isAsking) return
    dialog.current?.querySelector<HTMLElement>('footer button')?.focus()
    return () => askedFrom.current?.focus()
  }, [isAsking])

  const close = () => {
    dialog.current?.close() // This returns the focus to where it was.
    showDialog(null)
  }
  const leave = (event?: Event) => {
    event?.preventDefault()
    if (!isDirty) return close()
    if (!isAsking) askedFrom.current = dialog.current?.querySelector('.scrolls :focus') ?? dialog.current
    setAsking(true)
  }
  // With the focus nowhere, a second Esc closes the dialog whatever we say.
  const reopen = () => dialog.current?.isConnected && dialog.current.showModal()
  const save = async (event: Event) => {
    event.preventDefault()
    setAsking(false)
    // Long work may end after this dialog was left, and another is open.
    if ((await action.run(onSubmit)) && dialog.current?.isConnected) close()
  }
  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation()
    if (event.isComposing) return
    // A browser lets `cancel` be refused only once in a row.
    if (event.key === 'Escape') leave(event)
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey))
      dialog.current?.querySelector('form')?.requestSubmit()
  }

  return (
    <dialog ref={dialog} aria-labelledby={heading} onCancel={leave} onClose={reopen} onKeyDown={onKeyDown}>
      <form onSubmit={save}>
        <h2 id={heading}>{t(title)}</h2>
        <div class="stack scrolls">{children}</div>
        {newer && action.failure?.code === 'CONFLICT' ? (
          <div class="notice warn" role="alert">
            <strong>{t('It changed while you were editing, so your edit was not saved. It now reads:')}</strong>
            <div class="scrolls">{newer}</div>
          </div>
        ) : (
          <Problem failure={action.failure} />
        )}
        {isAsking ? (
          <footer class="row">
            <span role="alert">{t('Discard what you typed?')}</span>
            <Button label="Keep editing" onClick={() => setAsking(false)} />
            <Button label="Discard" tone="danger" onClick={close} />
          </footer>
        ) : (
          <footer class="row">
            <Button label="Cancel" onClick={leave} />
            <button type="submit" class={isDestructive ? 'danger' : 'primary'} aria-busy={action.isBusy}>
              {t(newer ? 'Save mine over it' : submit)}
            </button>
          </footer>
        )}
      </form>
    </dialog>
  )
}
