// All that a note says, and the code that it is tied to.

import type { ComponentChildren } from 'preact'
import { type Phrase, t } from '../core/language'
import type { Anchor, CodeLine, Note, NoteDetail } from '../core/notes'
import { Badge, Button, Copyable } from '../parts/controls'
import { STATE_TONES } from './summary'

export function Content({ note }: { note: Note }) {
  const { evidence, trigger } = note
  const remarked = (text: string, ...remarks: (string | undefined)[]) =>
    remarks.some(Boolean) ? `${text} (${remarks.filter(Boolean).join(': ')})` : text
  const parts: [Phrase, (string | undefined)[] | undefined][] = [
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
  const given = parts.filter(([, items]) => items?.some(Boolean))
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
      {given.length > 0 && (
        <dl>
          {given.map(([label, items]) => (
            <div key={label}>
              <dt>{t(label)}</dt>
              {items?.map((item, index) => (
                <dd key={index}>{item}</dd>
              ))}
            </div>
          ))}
        </dl>
      )}
    </>
  )
}

interface AnchorsProps {
  detail: NoteDetail
  /** In a form, the positions of those that saving will remove. */
  dropped?: number[]
  onDropped?(dropped: number[]): void
}

export function Anchors({ detail: { note, comparisons }, dropped = [], onDropped }: AnchorsProps) {
  const doubtful = note.anchors.filter(({ state }) => state === 'changed' || state === 'missing')
  return (
    <>
      {note.anchors.map((anchor, at) => {
        const { before = [], now = [] } = comparisons[doubtful.indexOf(anchor)] ?? {}
        const isDropped = dropped.includes(at)
        const toggle = () => onDropped?.(isDropped ? dropped.filter((other) => other !== at) : [...dropped, at])
        return (
          <div key={at} class={`anchor stack tight ${isDropped ? 'dropped' : ''}`}>
            <AnchorLine anchor={anchor}>
              {onDropped && <Button label={isDropped ? 'Restore' : 'Remove'} tone="link" onClick={toggle} />}
            </AnchorLine>
            {before.length > 0 && !isDropped && (
              <div class="comparison">
                <Code label="Before" lines={before} Mark="del" />
                <Code label="Now" lines={now} Mark="ins" />
              </div>
            )}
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

function Code({ label, lines, Mark }: { label: Phrase; lines: CodeLine[]; Mark: 'del' | 'ins' }) {
  return (
    <figure aria-label={t(label)}>
      <figcaption>{t(label)}</figcaption>
      <pre>
        {lines.map(({ text, differs }, index) =>
          differs ? <Mark key={index}>{`${text}\n`}</Mark> : <span key={index}>{`${text}\n`}</span>,
        )}
        {lines.length === 0 && <small>{t('code not found')}</small>}
      </pre>
    </figure>
  )
}
