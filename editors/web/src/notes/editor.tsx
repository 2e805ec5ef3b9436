// The form for a new note or rule, and for an edit.

import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { type Call, Failure } from '../core/backend'
import { formatTime, type Phrase, t } from '../core/language'
import {
  BASES,
  HYPOTHESIS_STATES,
  isInUse,
  KINDS,
  type Note,
  type NoteDetail,
  OUTCOMES,
  RULE_KINDS,
  SCOPES,
} from '../core/notes'
import { usePanel } from '../core/panel'
import { Choice, named, TextField } from '../parts/controls'
import { FormDialog, type Obstacle, obstructed } from '../parts/dialogs'
import { Anchors } from './content'
import { changedFields, type Draft, draftOf, newNoteFields, positionsIn } from './draft'
import { EditObstacle, isSameNote, reread } from './obstacles'
import { Rows } from './rows'

type Scope = (typeof SCOPES)[number]

interface Props {
  /** As it was when the form opened. With none, the note is new. */
  detail?: NoteDetail
  /** What the form starts with, if not the note. */
  from?: Note
  isRule?: boolean
  /** Saving also says that the note holds for the code as it is now. */
  confirms?: boolean
  onCreated?(id: string): void
}

export function NoteEditor({ detail, from, isRule = Boolean(detail?.note.rule), confirms, onCreated }: Props) {
  const { overview, announce, showNote } = usePanel()
  const [start] = useState(() => draftOf(detail?.note))
  const [draft, setDraft] = useState(from ? draftOf(from) : start)
  const [scope, setScope] = useState<Scope>(detail?.note.scope ?? 'project')
  const [task, setTask] = useState(detail?.note.tasks[0] ?? Object.keys(overview.tasks).at(-1) ?? '')
  /** The note as it was found when a save was refused, or null if it was gone. */
  const [newer, setNewer] = useState<NoteDetail | null>()
  const [dropped, setDropped] = useState<number[]>([])
  const isDirty = Object.keys(changedFields(start, draft)).length + dropped.length > 0
  const bind: Bind = (name) => ({
    value: draft[name],
    onChange: (value) => setDraft((old) => ({ ...old, [name]: value })),
  })

  const create = async (call: Call) => {
    const place = { scope, task: scope === 'task' ? task : undefined }
    const anchors = detail?.note.anchors.filter((_, at) => !dropped.includes(at)) ?? []
    // A note that expired during the edit must not pass that on.
    const fields = newNoteFields(
      newer?.note.expired && draft.expiry === start.expiry ? { ...draft, expiry: '' } : draft,
      anchors,
    )
    const saved = await (isRule
      ? call('add_rule', { kind: draft.rule, text: draft.body })
      : call('remember', { ...fields, ...place }))
    const remarks = [t(saved.action === 'created' ? 'Saved.' : 'A note already said this, so that one was updated.')]
    const expiry = !draft.expiry && (await reread(call, saved.id))?.note.expires_at
    if (expiry)
      remarks.push(
        t('Because of its kind or tags, it expires on {time}. Edit it to change that.', {
          time: formatTime(expiry) ?? '',
        }),
      )
    if (saved.archived.length)
      remarks.push(t('Archived to stay within your limit: {list}', { list: saved.archived.join(', ') }))
    announce(remarks.join(' '))
    if (detail) showNote(saved.id)
    onCreated?.(saved.id)
  }
  const edit = async (call: Call, seen: NoteDetail) => {
    const { note, version } = seen
    const { id } = note
    const fields = changedFields(start, draft, draftOf(note))
    const dropped_anchors = positionsIn(note.anchors, detail?.note.anchors ?? [], dropped)
    const confirming = confirms && isInUse(note)
    try {
      if (Object.keys(fields).length + dropped_anchors.length > 0) {
        const change = { ...fields, id, action: 'edit' } as const
        await call('panel/revise', { version, change, dropped_anchors, confirms: confirming })
      } else if (confirming) {
        await call('panel/revise', { version, change: { id, action: 'confirm' } })
      }
      announce(t(isInUse(note) ? 'Saved.' : 'Saved. It stays out of use until it is restored.'))
    } catch (error) {
      if (!['CONFLICT', 'NOT_FOUND'].includes(Failure.of(error).code)) throw error
      const now = await reread(call, id)
      if (now?.version === version && !now.file_problem && isInUse(now.note) === isInUse(note)) throw error
      setNewer(now)
      throw obstructed()
    }
  }
  const waysPast = (first: NoteDetail, now: NoteDetail | null): Obstacle['ways'] => {
    const asNew = [isRule ? 'Save as a new rule' : 'Save as a new note', create] as const
    const again = ['Save again', (call: Call) => edit(call, first)] as const
    if (!now) return first.file ? [asNew, again] : [asNew]
    if (now.file_problem) return [asNew, again]
    const over = (call: Call) => edit(call, now)
    if (!isInUse(now.note)) return [['Overwrite with mine', over], asNew]
    return [[isSameNote(first, now) ? 'Save and confirm' : 'Overwrite with mine', over]]
  }

  return (
    <FormDialog
      title={isRule ? (detail ? 'Edit the rule' : 'New rule') : detail ? 'Edit the note' : 'New note'}
      submit={confirms ? 'Save and confirm' : 'Save'}
      isDirty={isDirty}
      onSubmit={(call) => (detail ? edit(call, detail) : create(call))}
      obstacle={
        detail &&
        newer !== undefined && { notice: <EditObstacle start={detail} now={newer} />, ways: waysPast(detail, newer) }
      }
    >
      {detail?.file && <small>{t('Saving rewrites its shared file {path}.', { path: detail.file })}</small>}
      {isRule ? (
        <>
          <TextField label="Rule" rows={4} required {...bind('body')} />
          <Choice label="Kind" options={named(RULE_KINDS)} {...bind('rule')} />
        </>
      ) : (
        <>
          <TextField label="Title" required {...bind('title')} />
          <TextField label="Text" rows={5} required={draft.steps.length === 0} {...bind('body')} />
          <div class="columns narrow">
            <Choice label="Kind" options={named(KINDS)} {...bind('kind')} />
            <Choice label="Basis" options={named(BASES)} {...bind('basis')} />
            <Choice label="Priority" options={['0', '1', '2', '3'].map((n) => [n, n])} {...bind('priority')} />
            <TextField label="Expires" date {...bind('expiry')} />
            {!detail && (
              <Choice<Scope>
                label="Scope"
                value={scope}
                options={named(SCOPES.slice(task ? 0 : 1))}
                onChange={setScope}
              />
            )}
          </div>
          {!detail && scope === 'task' && (
            <Choice label="Task" value={task} options={Object.entries(overview.tasks)} onChange={setTask} />
          )}
          <Particulars
            bind={bind}
            anchors={
              detail?.note.anchors.length ? (
                <Anchors detail={detail} dropped={dropped} onDropped={setDropped} />
              ) : undefined
            }
          />
        </>
      )}
    </FormDialog>
  )
}

type Bind = <Name extends keyof Draft>(name: Name) => { value: Draft[Name]; onChange(value: Draft[Name]): void }

function Particulars({ bind, anchors }: { bind: Bind; anchors?: ComponentChildren }) {
  const rows = <Name extends keyof Draft>(name: Name) => ({ rows: bind(name).value, onChange: bind(name).onChange })
  const sentences = (label: Phrase, name: 'steps' | 'symptoms' | 'changes' | 'constraints') => (
    <Rows label={label} blank={{ text: '' }} columns={[['text', 'Wording']]} {...rows(name)} />
  )
  return (
    <>
      {anchors}
      <div class="columns">
        <TextField
          label={anchors ? 'More files' : 'Files'}
          rows={2}
          code
          hint="One a line: a.py, or a.py:42 for the symbol there."
          {...bind('files')}
        />
        <TextField label={anchors ? 'More symbols' : 'Symbols'} rows={2} code hint="One a line." {...bind('symbols')} />
        <TextField label="Tags" rows={2} hint="One a line." {...bind('tags')} />
      </div>
      {sentences('Steps', 'steps')}
      <details>
        <summary>{t('Evidence')}</summary>
        <div class="stack">
          {sentences('Symptoms', 'symptoms')}
          <Rows
            label="Facts"
            blank={{ statement: '' }}
            columns={[
              ['statement', 'Statement'],
              ['source', 'Source'],
            ]}
            {...rows('facts')}
          />
          <Rows
            label="Hypotheses"
            blank={{ statement: '' }}
            columns={[
              ['statement', 'Statement'],
              ['status', 'Status', HYPOTHESIS_STATES],
            ]}
            {...rows('hypotheses')}
          />
          <Rows
            label="Attempts"
            blank={{ action: '', outcome: 'failed' }}
            columns={[
              ['action', 'What was tried'],
              ['outcome', 'Outcome', OUTCOMES],
              ['why', 'Why'],
            ]}
            {...rows('attempts')}
          />
          {sentences('Changes', 'changes')}
          {sentences('Constraints', 'constraints')}
          <TextField label="Verified by" rows={1} hint="A verified note needs this." {...bind('verification')} />
        </div>
      </details>
      <details>
        <summary>{t('Trigger')}</summary>
        <div class="stack">
          <small>
            {t('The note is shown when any “On” field matches and all the limits below are met. One item per line.')}
          </small>
          <div class="columns">
            <TextField label="On operations" rows={2} code hint="Such as git-push or deploy." {...bind('ops')} />
            <TextField label="On writes to" rows={2} code hint="Such as migrations/**." {...bind('writes')} />
            <TextField label="On commands" rows={2} code hint="Such as npm run build." {...bind('commands')} />
            <TextField label="On phrases" rows={2} hint="In your own words." {...bind('intents')} />
          </div>
          <div class="columns narrow">
            <TextField label="Only in paths" rows={1} code {...bind('paths')} />
            <TextField label="Not in paths" rows={1} code {...bind('notPaths')} />
            <TextField label="Only for hosts" rows={1} code {...bind('hosts')} />
            <TextField label="Only with project tags" rows={1} code {...bind('projectTags')} />
          </div>
          <TextField label="Prevents" rows={1} {...bind('prevents')} />
        </div>
      </details>
    </>
  )
}
