// What reached a prompt and why, and what did not and why.

import { useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { useKept } from '../core/kept'
import { formatTime, type Phrase, t, translated } from '../core/language'
import type { Params } from '../core/methods'
import type { NoteEvent } from '../core/notes'
import { usePanel } from '../core/panel'
import { Badge, Button, Choice, SearchBox, type Tone } from '../parts/controls'
import { Empty, Loaded } from '../parts/states'

type Outcome = NonNullable<Params<'panel/recalls'>['outcome']>

const UNFILTERED = { outcome: 'all' as Outcome, about: '', session: '' }
const BATCH = 100
const KEPT = 5000
const OUTCOMES: Record<string, [Phrase, Tone?]> = {
  recall: ['shown', 'good'],
  show: ['shown', 'good'],
  hold: ['stopped a call', 'warn'],
  margin: ['title only', 'info'],
}
const BLOCKS: Record<string, [title: Phrase, why: Phrase]> = {
  briefing: ['Briefing', 'A session began, or its history was compacted.'],
  pages: ['Pages', 'They were new to the session, or had changed.'],
  places: ['Likely places', 'The session opened with a bug report.'],
  sessions: ['Earlier sessions', 'An earlier session had a similar request, or last changed the code that was read.'],
  'task card': ['Task card', 'The task was new to the session, or had changed.'],
}

export function Recalls() {
  const [filters, setFilters] = useKept(`recalls of ${usePanel().overview.root}`, UNFILTERED)
  const bind = <Name extends keyof typeof filters>(name: Name) => ({
    value: filters[name],
    onChange: (value: (typeof filters)[Name]) => setFilters((old) => ({ ...old, [name]: value })),
  })
  const [limit, setLimit] = useState(BATCH)
  const query = useQuery('panel/recalls', { ...filters, limit })
  const sessions = new Set([filters.session, ...(query.data?.sessions ?? [])].filter(Boolean))
  return (
    <>
      <div class="row filters">
        <SearchBox label="Filter by note" {...bind('about')} />
        <Choice<string>
          label="Session"
          options={[['', t('any')], ...[...sessions].map((id) => [id, id] as const)]}
          {...bind('session')}
        />
        <Choice<Outcome>
          label="Outcome"
          options={[
            ['all', t('any')],
            ['shown', t('shown')],
            ['withheld', t('not shown')],
          ]}
          {...bind('outcome')}
        />
      </div>
      <Loaded query={query}>
        {({ events, titles, learned }) =>
          events.length === 0 && sessions.size > 0 ? (
            <Empty title="Nothing found" hint="Try fewer words, or set a filter to “any”." />
          ) : events.length === 0 ? (
            <Empty
              title="Nothing is logged"
              hint="When a note is shown to an agent, or left out, the reason appears here."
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
  const [outcome, tone] = OUTCOMES[event.action] ?? ['not shown']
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
