// Modal forms. None closes over what was typed without asking.

import type { ComponentChildren } from 'preact'
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { type Call, Failure, useAction } from '../core/backend'
import { type Phrase, t } from '../core/language'
import { usePanel } from '../core/panel'
import { Button } from './controls'
import { Problem } from './states'

const OBSTRUCTED = 'OBSTRUCTED'

/** For work to throw once it has set the form's obstacle, which then stands in for an error's notice. */
export function obstructed() {
  return new Failure(`[${OBSTRUCTED}] `)
}

type Work = (call: Call) => Promise<unknown>

/** What another writer did that stopped the form's work, and the ways on from there, the likeliest last. */
export interface Obstacle {
  notice: ComponentChildren
  ways: (readonly [Phrase, Work])[]
}

interface Props {
  title: Phrase
  submit: Phrase
  onSubmit: Work
  children: ComponentChildren
  isDirty?: boolean
  isDestructive?: boolean
  obstacle?: Obstacle | false
}

export function FormDialog({ title, submit, onSubmit, children, isDirty, isDestructive, obstacle }: Props) {
  const { showDialog } = usePanel()
  const action = useAction()
  const dialog = useRef<HTMLDialogElement>(null)
  const askedFrom = useRef<HTMLElement | null>(null)
  const notice = useRef<HTMLDivElement>(null)
  const heading = useId()
  const [isAsking, setAsking] = useState(false)
  const isExplained = obstacle && action.failure?.code === OBSTRUCTED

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

  // The key that was pressed to save must not, pressed again, choose a way past a notice that has not been read.
  useLayoutEffect(() => {
    if (isExplained) notice.current?.focus()
  }, [action.failure])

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
  const attempt = async (work: Work) => {
    setAsking(false)
    // Long work may end after this dialog was left, and another is open.
    if ((await action.run(work)) && dialog.current?.isConnected) close()
  }
  const save = (event: Event) => {
    event.preventDefault()
    if (obstacle) notice.current?.focus()
    else attempt(onSubmit)
  }
  const tone = isDestructive ? 'danger' : 'primary'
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
        {obstacle && (
          <div ref={notice} class="notice warn" role="alert" tabIndex={-1}>
            {obstacle.notice}
          </div>
        )}
        {!isExplained && <Problem failure={action.failure} />}
        {isAsking ? (
          <footer class="row">
            <span role="alert">{t('Discard what you typed?')}</span>
            <Button label="Keep editing" onClick={() => setAsking(false)} />
            <Button label="Discard" tone="danger" onClick={close} />
          </footer>
        ) : (
          <footer class="row">
            <Button label="Cancel" onClick={leave} />
            {obstacle ? (
              obstacle.ways.map(([label, work], at, ways) => (
                <Button
                  key={label}
                  label={label}
                  tone={at === ways.length - 1 ? tone : undefined}
                  onClick={() => attempt(work)}
                />
              ))
            ) : (
              <button type="submit" class={tone} aria-busy={action.isBusy}>
                {t(submit)}
              </button>
            )}
          </footer>
        )}
      </form>
    </dialog>
  )
}
