// The pitfalls that were learned unasked, each with the commands and errors that it was learned from.

import { useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { formatTime, type Phrase, t } from '../core/language'
import type { Pitfall } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, Button, Copyable, type Tone } from '../parts/controls'
import { LearnedActions, Removal } from '../parts/removal'
import { Empty, Loaded } from '../parts/states'

const BATCH = 50
const STANDINGS: Record<Pitfall['standing'], [Phrase, Tone?]> = {
  new: ['shown after the error', 'info'],
  established: ['shown in advance', 'good'],
  faded: ['faded'],
}

export function Learned() {
  const { showDialog } = usePanel()
  const [count, setCount] = useState(BATCH)
  const query = useQuery('panel/learned', {})
  return (
    <Loaded query={query}>
      {({ enabled, pitfalls, record_count }) => (
        <>
          {!enabled && (
            <p class="notice warn">{t('Learning is off. Nothing new is kept, and agents are not told of this.')}</p>
          )}
          {pitfalls.length + record_count > 0 && (
            <div class="row spread">
              <small>
                {t('Pitfalls: {pitfalls}. Session records, under Sessions: {records}.', {
                  pitfalls: pitfalls.length,
                  records: record_count,
                })}
              </small>
              <Button
                label="Delete all"
                tone="danger"
                onClick={() => showDialog(<Removal action="delete" listed={query.data} />)}
              />
            </div>
          )}
          {pitfalls.length === 0 ? (
            <Empty
              title="No pitfalls yet"
              hint="When an agent’s command fails and a changed form of it works, the pair appears here."
            />
          ) : (
            <ul class="entries" aria-label={t('Learned')}>
              {pitfalls.slice(0, count).map((pitfall) => (
                <Entry key={pitfall.id} pitfall={pitfall} />
              ))}
            </ul>
          )}
          {count < pitfalls.length && <Button label="Show more" onClick={() => setCount(count + BATCH)} />}
        </>
      )}
    </Loaded>
  )
}

function Entry({ pitfall }: { pitfall: Pitfall }) {
  const [standing, tone] = STANDINGS[pitfall.standing]
  const [latest, ...earlier] = pitfall.sightings
  return (
    <li class="stack tight">
      <div class="row">
        <strong>{pitfall.remedy.command.join(' ')}</strong>
        <Badge tone={tone}>{t(standing)}</Badge>
        <small>{t('Sessions: {count}', { count: pitfall.session_count })}</small>
        <Copyable text={pitfall.id} />
      </div>
      {latest && <Sighting sighting={latest} />}
      {earlier.length > 0 && (
        <details>
          <summary>{t('Seen before ({count})', { count: earlier.length })}</summary>
          <div class="stack">
            {earlier.map((sighting, index) => (
              <Sighting key={index} sighting={sighting} />
            ))}
          </div>
        </details>
      )}
      <LearnedActions id={pitfall.id} label={latest?.failed ?? pitfall.id} />
    </li>
  )
}

function Sighting({ sighting }: { sighting: Pitfall['sightings'][number] }) {
  const parts: [Phrase, string][] = [
    ['Failed', sighting.failed],
    ['Error', sighting.error.join('\n')],
    ['Worked', sighting.worked],
  ]
  return (
    <dl>
      {parts.map(([label, text]) => (
        <div key={label}>
          <dt>{t(label)}</dt>
          <dd class="code">{text}</dd>
        </div>
      ))}
      <dt>{t('Session')}</dt>
      <dd>
        <small class="row">
          <span>{formatTime(sighting.at)}</span>
          <code>{sighting.session}</code>
        </small>
      </dd>
    </dl>
  )
}
