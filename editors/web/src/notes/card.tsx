// One note in full, with all that can be done to it.

import { useRef, useState } from 'preact/hooks'
import { type Call, useAction, useQuery } from '../core/backend'
import { formatTime, type Phrase, t } from '../core/language'
import { type Action, isInUse, type Note, type NoteDetail } from '../core/notes'
import { usePanel } from '../core/panel'
import { withFieldNames } from '../core/wording'
import { Button, Choice, Copyable } from '../parts/controls'
import { FormDialog } from '../parts/dialogs'
import { Loaded, Problem } from '../parts/states'
import { Anchors, Content } from './content'
import { NoteEditor } from './editor'
import { History } from './history'
import { FileProblem, isSameCode, isSameNote } from './obstacles'
import { Deletion, SharedArchiving } from './removal'
import { Badges } from './summary'

const DONE = {
  confirm: 'Confirmed.',
  promote: 'Promoted.',
  demote: 'Demoted.',
  archive: 'Archived. Notes with the status “archived” can be restored.',
  restore: 'Restored.',
  undo: 'Undone.',
  accept: 'Accepted. It applies from the next request.',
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
    const isRewritten = detail.file && name !== 'accept'
    announce(
      `${t(DONE[name])} ${isRewritten ? t('Its shared file has changed. Commit it to share the change.') : ''}`.trim(),
    )
  }
  const decline = async (call: Call) => {
    await call('panel/decline', { id: note.id, version: detail.version })
    announce(t('Declined, for you alone. Its shared file is unchanged.'))
  }
  const retie = (at: number, citation: string) =>
    action.run(async (call) => {
      const change = { id: note.id, action: 'edit' as const, files: [citation] }
      await call('panel/revise', { version: detail.version, change, dropped_anchors: [at] })
      announce(t('It is now tied to {place}.', { place: citation }))
    })
  const button = (label: Phrase, name: keyof typeof DONE, tone?: 'primary') => (
    <Button label={label} tone={tone} onClick={() => action.run((call) => revise(call, name))} />
  )

  const isLive = isInUse(note)
  const isPending = isLive && note.sharing === 'pending'
  const isInDoubt = isLive && detail.comparisons.length > 0
  const isMissing = note.anchors.some((anchor) => anchor.state === 'missing')
  const awaitsConfirming = note.status === 'draft' || note.anchors.some((anchor) => anchor.state === 'changed')
  const canMove = isLive && !note.rule && !note.sharing
  const canRise = note.scope === 'task' || (note.scope === 'project' && note.anchors.length === 0)
  const canJoinTask = note.scope === 'project' && !note.proposed_global && Object.keys(overview.tasks).length > 0
  const edit = () => showDialog(<NoteEditor detail={detail} confirms={isInDoubt && note.status === 'active'} />)
  const archive = (call: Call) => revise(call, 'archive')
  const askToArchive = () => showDialog(<SharedArchiving detail={detail} onArchive={archive} />)
  const demote = () => showDialog(<TaskPicker note={note} onPick={(call, task) => revise(call, 'demote', task)} />)

  return (
    <article class="card stack" aria-label={note.title}>
      <header class="stack tight">
        <h2>{note.title}</h2>
        <Badges note={note} />
      </header>
      <Problem failure={action.failure} />
      <Warnings detail={detail} />
      <div class="row">
        {isPending && button('Accept', 'accept', 'primary')}
        {isPending && !detail.is_declined && <Button label="Decline" onClick={() => action.run(decline)} />}
        {isLive && awaitsConfirming && button('Confirm', 'confirm', 'primary')}
        <Button label={isInDoubt ? 'Correct' : 'Edit'} onClick={edit} />
        {canMove && canRise && button('Promote', 'promote')}
        {canMove && note.proposed_global && button('Keep in this project', 'demote')}
        {canMove && note.scope === 'global' && button('Demote', 'demote')}
        {canMove && canJoinTask && <Button label="Demote" onClick={demote} />}
        {isLive ? (
          <Button label="Archive" onClick={note.sharing ? askToArchive : () => action.run(archive)} />
        ) : (
          button('Restore', 'restore')
        )}
        <Button
          label="Delete"
          tone="danger"
          onClick={() => showDialog(<Deletion detail={detail} onDeleted={onDeleted} />)}
        />
      </div>
      <Content note={note} />
      <Anchors detail={detail} onRetie={isLive ? retie : undefined} />
      {isLive && isMissing && (
        <small>{t('Its code was not found. Correct its files and symbols, or archive it.')}</small>
      )}
      <Relations note={note} />
      <details>
        <summary>{t('History')}</summary>
        <div class="stack tight">
          <History detail={detail} />
          <div class="row">
            {detail.history.some((event) => event.action !== 'decline') && button('Undo the last change', 'undo')}
          </div>
        </div>
      </details>
    </article>
  )
}

function Warnings({ detail }: { detail: NoteDetail }) {
  const { showDialog } = usePanel()
  const { hidden_edit: hidden, trigger_faults } = detail
  // The card keeps itself up to date, so code that has been read may give way to other code unnoticed.
  const first = useRef(detail)
  if (!isSameNote(first.current, detail) || first.current.comparisons.length === 0) first.current = detail
  const hasChangedAgain = detail.comparisons.length > 0 && !isSameCode(first.current, detail)
  return (
    <>
      {detail.file_problem && (
        <p class="notice warn">
          <FileProblem detail={detail} />
        </p>
      )}
      {hasChangedAgain && (
        <p class="notice warn">
          {t('Its code has changed again while this was open. Read it again before you confirm.')}
        </p>
      )}
      {detail.is_declined && <p class="notice">{t('You declined it, so it does not apply to you.')}</p>}
      {trigger_faults.map((why) => (
        <p key={why} class="notice warn">
          {t('Its trigger may never fire: {why}.', { why: withFieldNames(why) })}
        </p>
      ))}
      {hidden && (
        <div class="notice warn">
          <strong>{t('This was written here, and its shared file does not have it:')}</strong>
          <div class="scrolls stack tight">
            <b>{hidden.title}</b>
            <Content note={hidden} />
          </div>
          <Button
            label="Edit from this text"
            tone="link"
            onClick={() => showDialog(<NoteEditor detail={detail} from={hidden} />)}
          />
        </div>
      )}
    </>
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
