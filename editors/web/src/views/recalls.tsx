// What reached a prompt and why, and what did not and why.

import { useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { formatTime, type Phrase, t, translated } from '../core/language'
import type { Params } from '../core/methods'
import type { NoteEvent } from '../core/notes'
import { usePanel } from '../core/panel'
import { Badge, Button, Choice, type Tone } from '../parts/controls'
import { Empty, Loaded } from '../parts/states'

type Outcome = NonNullable<Params<'panel/recalls'>['outcome']>

const BATCH = 100
const KEPT = 5000
const OUTCOMES: Record<string, [Phrase, Tone?]> = {
  recall: ['injected', 'good'],
  show: ['injected', 'good'],
  hold: ['held a call', 'warn'],
  margin: ['title only', 'info'],
}
const BLOCKS: Record<string, [title: Phrase, why: Phrase]> = {
  briefing: ['Briefing', 'A session began, or its history was compacted.'],
  pages: ['Pages', 'They were new to the session, or had changed.'],
  sessions: ['Earlier sessions', 'One was asked the like, or last changed the code that was read.'],
  'task card': ['Task card', 'The task was new to the session, or had changed.'],
}

export function Recalls() {
  const [outcome, setOutcome] = useState<Outcome>('all')
  const [limit, setLimit] = useState(BATCH)
  const query = useQuery('panel/recalls', { outcome, limit })
  return (
    <>
      <div class="row filters">
        <Choice<Outcome>
          label="Outcome"
          value={outcome}
          options={[
            ['all', t('any')],
            ['shown', t('injected')],
            ['withheld', t('withheld')],
          ]}
          onChange={setOutcome}
        />
      </div>
      <Loaded query={query}>
        {({ events, titles, learned }) =>
          events.length === 0 ? (
            <Empty
              title="Nothing is logged"
              hint="When a note is put in a prompt, or loses its place there, the reason appears here."
            />
          ) : (
            <>
              <ul class="entries">
                {events.map((event, index) => (
                  <Entry key={index} event={event} title={titles[event.subject]} learned={learned[event.subject]} />
                ))}
              </ul>
              {events.length === limit && limit < KEPT && (
                <Button label="Show more" onClick={() => setLimit(limit + BATCH)} />
              )}
            </>
          )
        }
      </Loaded>
    </>
  )
}

function Entry({ event, title, learned }: { event: NoteEvent; title?: string; learned?: string }) {
  const { showNote } = usePanel()
  const [outcome, tone] = OUTCOMES[event.action] ?? ['withheld']
  const [name, why] = BLOCKS[event.subject] ?? [event.subject, event.reason]
  const { step, chars, channel } = event.detail
  return (
    <li class="stack tight">
      <div class="row">
        <Badge tone={tone}>{t(outcome)}</Badge>
        {channel === 'pitfall' && <Badge>{t('pitfall')}</Badge>}
        {title ? (
          <button type="button" class="link" onClick={() => showNote(event.subject)}>
            {title}
          </button>
        ) : (
          <strong>{learned ?? translated(name)}</strong>
        )}
      </div>
      <p>{t('Why: {reason}', { reason: translated(why) })}</p>
      <small class="row">
        <span>{formatTime(event.at)}</span>
        {typeof step === 'number' && <span>{t('Step {step}', { step })}</span>}
        {typeof chars === 'number' && <span>{t('{count} characters', { count: chars })}</span>}
        <code>{event.session}</code>
      </small>
    </li>
  )
}
