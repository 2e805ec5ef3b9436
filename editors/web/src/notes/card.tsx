// One note in full, with all that can be done to it.

import { useState } from 'preact/hooks'
import { type Call, useAction, useQuery } from '../core/backend'
import { formatTime, type Phrase, t, translated } from '../core/language'
import type { Action, Note, NoteDetail } from '../core/notes'
import { usePanel } from '../core/panel'
import { Button, Choice, Copyable } from '../parts/controls'
import { FormDialog } from '../parts/dialogs'
import { Loaded, Problem } from '../parts/states'
import { Anchors, Content } from './content'
import { NoteEditor } from './editor'
import { Badges } from './summary'

const DONE = {
  confirm: 'Confirmed.',
  promote: 'Promoted.',
  demote: 'Demoted.',
  archive: 'Archived. Notes with the status “archived” can be restored.',
  restore: 'Restored.',
  undo: 'Undone.',
  accept: 'Accepted. It binds from the next request.',
} satisfies Partial<Record<Action, Phrase>>

interface Props {
  id: string
  onDeleted?(): void
}

export function NoteCard({ id, onDeleted }: Props) {
  const { overview } = usePanel()
  const query = useQuery('panel/note', { id }, overview.stamp)
  return <Loaded query={query}>{(detail) => <Card detail={detail} onDeleted={onDeleted} />}</Loaded>
}

function Card({ detail, onDeleted }: { detail: NoteDetail; onDeleted?(): void }) {
  const { overview, showDialog, announce } = usePanel()
  const action = useAction()
  const { note } = detail
  const revise = async (call: Call, name: keyof typeof DONE, task?: string) => {
    await call('panel/revise', { version: detail.version, change: { id: note.id, action: name, task } })
    announce(t(DONE[name]))
  }
  const button = (label: Phrase, name: keyof typeof DONE, tone?: 'primary') => (
    <Button label={label} tone={tone} onClick={() => action.run((call) => revise(call, name))} />
  )

  const isInUse = (note.status === 'active' || note.status === 'draft') && !note.expired
  const isInDoubt = isInUse && detail.comparisons.length > 0
  const isMissing = note.anchors.some((anchor) => anchor.state === 'missing')
  const awaitsConfirming = note.status === 'draft' || note.anchors.some((anchor) => anchor.state === 'changed')
  const canMove = isInUse && !note.rule && !note.sharing
  const canRise = note.scope === 'task' || (note.scope === 'project' && note.anchors.length === 0)
  const canJoinTask = note.scope === 'project' && !note.proposed_global && Object.keys(overview.tasks).length > 0
  const edit = () => showDialog(<NoteEditor detail={detail} confirms={isInDoubt && note.status === 'active'} />)
  const demote = () => showDialog(<TaskPicker note={note} onPick={(call, task) => revise(call, 'demote', task)} />)

  return (
    <article class="card stack" aria-label={note.title}>
      <header class="stack tight">
        <h2>{note.title}</h2>
        <Badges note={note} />
      </header>
      <Problem failure={action.failure} />
      <div class="row">
        {isInUse && note.sharing === 'pending' && button('Accept', 'accept', 'primary')}
        {isInUse && awaitsConfirming && button('Confirm', 'confirm', 'primary')}
        <Button label={isInDoubt ? 'Correct' : 'Edit'} onClick={edit} />
        {canMove && canRise && button('Promote', 'promote')}
        {canMove && note.proposed_global && button('Keep in this project', 'demote')}
        {canMove && note.scope === 'global' && button('Demote', 'demote')}
        {canMove && canJoinTask && <Button label="Demote" onClick={demote} />}
        {isInUse ? button('Archive', 'archive') : button('Restore', 'restore')}
        <Button
          label="Delete"
          tone="danger"
          onClick={() => showDialog(<Deletion note={note} onDeleted={onDeleted} />)}
        />
      </div>
      <Content note={note} />
      <Anchors detail={detail} />
      {isInUse && isMissing && (
        <small>{t('Its code was not found. Correct its files and symbols, or archive it.')}</small>
      )}
      <Relations note={note} />
      <details>
        <summary>{t('History')}</summary>
        <div class="stack tight">
          <History detail={detail} />
          <div class="row">{detail.history.length > 0 && button('Undo the last change', 'undo')}</div>
        </div>
      </details>
    </article>
  )
}

function Relations({ note }: { note: Note }) {
  const { overview, showNote } = usePanel()
  const task = note.scope === 'task' && overview.tasks[note.tasks[0] ?? '']
  const links = (label: Phrase, ids: string[]) =>
    ids.map((id) => (
      <button key={id} type="button" class="link" onClick={() => showNote(id)}>
        {t(label)} {id}
      </button>
    ))
  return (
    <small class="row">
      <Copyable text={note.id} />
      <span>{formatTime(note.updated_at)}</span>
      <span>{t('Reads: {count}', { count: note.reads })}</span>
      {note.expires_at && <span>{t('Expires: {time}', { time: formatTime(note.expires_at) ?? '' })}</span>}
      {task && <span>{t('Task: {title}', { title: task })}</span>}
      {links('Replaced by', note.superseded_by ? [note.superseded_by] : [])}
      {links('Replaces', note.supersedes)}
      {links('Related to', note.related)}
    </small>
  )
}

function History({ detail: { note, history, earlier_events } }: { detail: NoteDetail }) {
  // In a note's history, what an event replaced is a note.
  const replaced = (index: number) => history[index]?.before as Pick<Note, 'title' | 'body'> | null | undefined
  return (
    <ol class="history">
      {history.map(({ at, action, author, reason }, index) => {
        const before = replaced(index)
        const after = replaced(index - 1) ?? note
        const isReworded = before && (before.title !== after.title || before.body !== after.body)
        return (
          <li key={index}>
            <strong>{translated(action)}</strong> <small>{`${t(author)} · ${formatTime(at)}`}</small> {reason}
            {isReworded && <blockquote>{t('Was: {text}', { text: `${before.title}\n${before.body}` })}</blockquote>}
          </li>
        )
      })}
      {earlier_events > 0 && <li>{t('And {count} more', { count: earlier_events })}</li>}
    </ol>
  )
}

function Deletion({ note, onDeleted }: { note: Note; onDeleted?(): void }) {
  const { announce } = usePanel()
  const erase = async (call: Call) => {
    const { backups } = await call('forget', { ids: [note.id], purge: true })
    announce(
      backups.length ? t('Deleted. These backups still hold it: {list}', { list: backups.join(', ') }) : t('Deleted.'),
    )
    onDeleted?.()
  }
  return (
    <FormDialog title="Delete for good?" submit="Delete" isDestructive onSubmit={erase}>
      <blockquote>{note.title}</blockquote>
      <p>{t('Its history goes too, and this cannot be undone. Archiving keeps it.')}</p>
      {note.sharing && <p>{t('Its shared file is removed from the work tree.')}</p>}
    </FormDialog>
  )
}

function TaskPicker({ note, onPick }: { note: Note; onPick(call: Call, task: string): Promise<void> }) {
  const { tasks } = usePanel().overview
  const [task, setTask] = useState(note.tasks.find((id) => id in tasks) ?? Object.keys(tasks).at(-1) ?? '')
  return (
    <FormDialog title="Move to a task" submit="Demote" onSubmit={(call) => onPick(call, task)}>
      <Choice label="Task" value={task} options={Object.entries(tasks)} onChange={setTask} />
      <small>{t('Only agents on that task will see it.')}</small>
    </FormDialog>
  )
}
