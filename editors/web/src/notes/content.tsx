// All that a note says, and the code that it is tied to.

import type { ComponentChildren } from 'preact'
import { type Phrase, t } from '../core/language'
import type { Anchor, Note, NoteDetail } from '../core/notes'
import { Badge, Button, Copyable } from '../parts/controls'
import { CodeComparison } from './comparison'
import { Badges, STATE_TONES } from './summary'

export type Part = [label: Phrase, items: (string | undefined)[] | undefined]

const CODE_PARTS: Phrase[] = ['On writes to', 'On commands', 'Only in paths', 'Not in paths']

export function WholeNote({ note }: { note: Note }) {
  return (
    <>
      <b>{note.title}</b>
      <Badges note={note} />
      <Content note={note} />
    </>
  )
}

/** What a note says besides its title, text and steps. */
export function partsOf(note: Note): Part[] {
  const { evidence, trigger } = note
  const remarked = (text: string, ...remarks: (string | undefined)[]) =>
    remarks.some(Boolean) ? `${text} (${remarks.filter(Boolean).join(': ')})` : text
  return [
    ['Symptoms', evidence.symptoms],
    ['Facts', evidence.facts?.map((fact) => remarked(fact.statement, fact.source))],
    ['Hypotheses', evidence.hypotheses?.map((guess) => remarked(guess.statement, t(guess.status ?? 'open')))],
    ['Attempts', evidence.attempts?.map((attempt) => remarked(attempt.action, t(attempt.outcome), attempt.why))],
    ['Changes', evidence.changes],
    ['Constraints', evidence.constraints],
    ['Verified by', [evidence.verification]],
    ['On operations', trigger?.when?.ops],
    ['On writes to', trigger?.when?.writes],
    ['On commands', trigger?.when?.commands],
    ['On phrases', trigger?.when?.intents],
    ['Only in paths', trigger?.guard?.paths],
    ['Not in paths', trigger?.guard?.not_paths],
    ['Only for hosts', trigger?.guard?.hosts],
    ['Only with project tags', trigger?.guard?.tags],
    ['Prevents', [trigger?.prevents]],
    ['Tags', [note.tags.join(', ')]],
  ]
}

export function Content({ note }: { note: Note }) {
  const given = partsOf(note).filter(([, items]) => items?.some(Boolean))
  return (
    <>
      {note.body !== note.title && <p class="prose">{note.body}</p>}
      {note.steps.length > 0 && (
        <ol class="prose">
          {note.steps.map((step, index) => (
            <li key={index}>{step}</li>
          ))}
        </ol>
      )}
      {given.length > 0 && <Parts parts={given} />}
    </>
  )
}

export function Parts({ parts }: { parts: Part[] }) {
  return (
    <dl>
      {parts.map(([label, items]) => (
        <div key={label}>
          <dt>{t(label)}</dt>
          {(items?.some(Boolean) ? items : ['–']).map((item, index) => (
            <dd key={index} class={CODE_PARTS.includes(label) ? 'code' : undefined}>
              {item}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  )
}

interface AnchorsProps {
  detail: NoteDetail
  /** In a form, the positions of those that saving will remove. */
  dropped?: number[]
  onDropped?(dropped: number[]): void
  /** Replaces the anchor at a position with one of its candidates. */
  onRetie?(at: number, citation: string): void
}

export function Anchors({ detail: { note, comparisons }, dropped = [], onDropped, onRetie }: AnchorsProps) {
  const doubtful = note.anchors.filter(({ state }) => state === 'changed' || state === 'missing')
  return (
    <>
      {note.anchors.map((anchor, at) => {
        const comparison = comparisons[doubtful.indexOf(anchor)]
        const isDropped = dropped.includes(at)
        const toggle = () => onDropped?.(isDropped ? dropped.filter((other) => other !== at) : [...dropped, at])
        return (
          <div key={at} class={`anchor stack tight ${isDropped ? 'dropped' : ''}`}>
            <AnchorLine anchor={anchor}>
              {onDropped && <Button label={isDropped ? 'Restore' : 'Remove'} tone="link" onClick={toggle} />}
            </AnchorLine>
            {onRetie &&
              !isDropped &&
              anchor.candidates.map((citation) => (
                <div key={citation} class="row candidate">
                  <Copyable text={citation} />
                  <Button label="Tie it here" tone="link" onClick={() => onRetie(at, citation)} />
                </div>
              ))}
            {comparison?.before.length && !isDropped ? <CodeComparison comparison={comparison} /> : null}
          </div>
        )
      })}
    </>
  )
}

function AnchorLine({ anchor, children }: { anchor: Anchor; children: ComponentChildren }) {
  const { path, line, symbol, state, change } = anchor
  return (
    <div class="row">
      <Badge tone={STATE_TONES[state]}>{t(state)}</Badge>
      {symbol && <code>{symbol}</code>}
      {path && <Copyable text={line ? `${path}:${line}` : path} />}
      {change && <small>{change}</small>}
      {children}
    </div>
  )
}
