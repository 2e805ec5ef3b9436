// One task. Only the session's own can be edited.

import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { useAction } from '../core/backend'
import { useKept } from '../core/kept'
import { type Phrase, t } from '../core/language'
import type { Step, Task, TaskChange } from '../core/methods'
import { Badge, Button, Copyable } from '../parts/controls'
import { Problem } from '../parts/states'
import { tooltip, tooltips } from './looks'

const STATES = {
  pending: { label: 'to do', next: 'in_progress' },
  in_progress: { label: 'in progress', next: 'completed' },
  completed: { label: 'done', next: 'pending' },
} as const

export function progressOf({ steps }: Task) {
  return `${steps.filter((step) => step.status === 'completed').length}/${steps.length}`
}

/** Of the title, of a new step, or of the step at an index. `start` is the text that it began from. */
type Edit = { at: 'title' | 'new' | number; start: string; text: string }

export function TaskCard({ task: polled, isBound }: { task: Task; isBound: boolean }) {
  const action = useAction()
  const [isOpen, setOpen] = useState<boolean>()
  const [edit, setEdit] = useKept<Edit | undefined>(`edit of ${polled.id}`, undefined)
  // A change's own answer stands until the next poll, so that a second click builds on the first.
  const [answer, setAnswer] = useState<{ over: Task; task?: Task }>()
  const task = (answer?.over === polled && answer.task) || polled
  const change = (params: TaskChange) =>
    action.run(async (call) => {
      const { tasks } = await call('panel/tasks', { id: task.id, ...params })
      setAnswer({ over: polled, task: tasks.find(({ id }) => id === task.id) })
    })

  // The model may rewrite the list meanwhile. An edit follows its step's text, and is a new step if that has gone.
  const placeOf = ({ at, start }: Edit) => {
    if (typeof at !== 'number' || task.steps[at]?.content === start) return at
    const index = task.steps.findIndex((step) => step.content === start)
    return index < 0 ? 'new' : index
  }
  const at = edit && placeOf(edit)
  const commit = async (content: string) => {
    const index = typeof at === 'number' ? at : task.steps.length
    const edited: Step[] = content ? [{ status: 'pending', ...task.steps[index], content }] : []
    const steps = task.steps.toSpliced(index, 1, ...edited)
    const params: TaskChange =
      at === 'title' ? { action: 'rename', title: content } : { action: 'steps', was: task.steps, steps }
    if (await change(params)) setEdit(undefined)
  }
  const editor = edit && <InlineEditor edit={edit} onChange={setEdit} onCommit={commit} />
  const text = (content: string, place: Edit['at']) => {
    if (at === place) return editor
    if (!isBound || (edit && edit.text !== edit.start)) return <span class="text">{content}</span>
    return (
      <button
        type="button"
        class="text"
        title={tooltip('Click to edit')}
        onClick={() => setEdit({ at: place, start: content, text: content })}
      >
        {content}
      </button>
    )
  }
  const cycle = (step: Step, index: number) =>
    change({
      action: 'steps',
      was: task.steps,
      steps: task.steps.with(index, { ...step, status: STATES[step.status].next }),
    })
  const button = (label: Phrase, name: TaskChange['action']) => (
    <Button label={label} onClick={() => change({ action: name })} />
  )
  const isUnfolded = isOpen ?? isBound

  return (
    <article class={`task stack tight ${isBound ? 'bound' : ''}`} aria-label={task.title}>
      <header>
        <button
          type="button"
          class="tool"
          aria-label={t('Steps and files')}
          aria-expanded={isUnfolded}
          onClick={() => setOpen(!isUnfolded)}
        >
          {isUnfolded ? '▾' : '▸'}
        </button>
        {text(task.title, 'title')}
        <Badge tone={isBound ? 'info' : undefined}>{progressOf(task)}</Badge>
      </header>
      {isUnfolded && (
        <>
          <ol>
            {task.steps.map((step, index) => (
              <li key={index} class={step.status}>
                <button
                  type="button"
                  class="state"
                  disabled={!isBound}
                  aria-label={`${step.content}: ${t(STATES[step.status].label)}`}
                  title={isBound ? tooltip('Click for the next state') : undefined}
                  onClick={() => cycle(step, index)}
                />
                {text(step.content, index)}
              </li>
            ))}
            {at === 'new' && <li>{editor}</li>}
          </ol>
          {task.files.length > 0 && (
            <ul class="scrolls" aria-label={t('Files')}>
              {task.files.map(({ path, written }) => (
                <li key={path} class="row spread">
                  <Copyable text={path} tooltip={tooltips.get() === 'on'} />
                  {written && <small>{t('written')}</small>}
                </li>
              ))}
            </ul>
          )}
        </>
      )}
      <Problem failure={action.failure} />
      <footer class="row">
        {isBound && isUnfolded && !edit && (
          <Button label="Add a step" onClick={() => setEdit({ at: 'new', start: '', text: '' })} />
        )}
        {isBound ? button('Leave task', 'unbind') : button('Switch to it', 'select')}
        {button('Archive', 'archive')}
      </footer>
    </article>
  )
}

function InlineEditor({
  edit,
  onChange,
  onCommit,
}: {
  edit: Edit
  onChange(edit?: Edit): void
  onCommit(text: string): void
}) {
  const field = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => field.current?.focus(), [])
  const finish = () => (edit.text === edit.start ? onChange(undefined) : onCommit(edit.text.trim()))
  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation()
    if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return
    event.preventDefault()
    field.current?.closest('article')?.querySelector('button')?.focus()
    if (event.key === 'Escape') onChange(undefined)
    else finish()
  }
  return (
    <div class="text editing">
      <textarea
        ref={field}
        rows={1}
        aria-label={t(edit.at === 'title' ? 'Title' : 'Step')}
        value={edit.text}
        onInput={(event) => onChange({ ...edit, text: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <div class="row">
        <Button label="Save" tone="link" onClick={finish} />
        <Button label="Cancel" tone="link" onClick={() => onChange(undefined)} />
      </div>
    </div>
  )
}
