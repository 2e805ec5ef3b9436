// The latest sessions, with their summaries and what was recorded of their work.

import { useState } from 'preact/hooks'
import { useQuery } from '../core/backend'
import { formatTime, type Phrase, t } from '../core/language'
import type { SessionEntry } from '../core/methods'
import { usePanel } from '../core/panel'
import { Badge, Button } from '../parts/controls'
import { LearnedActions } from '../parts/removal'
import { Empty, Loaded } from '../parts/states'

const PAGE = 50

export function Sessions() {
  const [offset, setOffset] = useState(0)
  const query = useQuery('panel/sessions', { limit: PAGE, offset })
  return (
    <Loaded query={query}>
      {({ sessions, more }) =>
        offset + sessions.length === 0 ? (
          <Empty
            title="No agent has worked here yet"
            hint="“postil setup” connects an agent. Its sessions then appear here."
          />
        ) : (
          <>
            <ul class="entries" aria-label={t('Sessions')}>
              {sessions.map((session) => (
                <Entry key={session.id} session={session} />
              ))}
            </ul>
            {offset + more > 0 && (
              <div class="row">
                <Button label="Previous" repeats disabled={!offset} onClick={() => setOffset(offset - PAGE)} />
                <Button label="Next" repeats disabled={!more} onClick={() => setOffset(offset + PAGE)} />
              </div>
            )}
          </>
        )
      }
    </Loaded>
  )
}

function Entry({ session }: { session: SessionEntry }) {
  const { tasks } = usePanel().overview
  const { id, started_at, ended_at, summary, task, reads, writes, record } = session
  return (
    <li class="stack tight">
      <div class="row">
        <strong>{formatTime(started_at)}</strong>
        {!ended_at && <Badge tone="good">{t('running')}</Badge>}
        {ended_at && record?.is_mid_turn && <Badge tone="warn">{t('cut short')}</Badge>}
        {record?.branch && <Badge>{t('Branch: {name}', { name: record.branch })}</Badge>}
        {task && tasks[task] && <Badge>{t('Task: {title}', { title: tasks[task] })}</Badge>}
      </div>
      {summary ? <p class="prose">{summary}</p> : !record && <small>{t('No summary.')}</small>}
      {record && <Work record={record} />}
      <small class="row">
        <span>{t('Reads: {count}', { count: reads })}</span>
        <span>{t('Writes: {count}', { count: writes })}</span>
        <code>{id}</code>
        {record && <code>{record.id}</code>}
      </small>
      {record && <LearnedActions id={record.id} label={record.requests[0] ?? id} />}
    </li>
  )
}

function Work({ record }: { record: NonNullable<SessionEntry['record']> }) {
  const files = record.files.map(({ path, symbols }) => {
    const names = Object.keys(symbols).join(', ')
    return names ? `${path} (${names})` : path
  })
  const parts: [Phrase, string[], string?][] = [
    ['Asked', record.requests],
    ['Wrote', [files.join(', ')], 'code'],
    ['Committed', record.commits.map(({ id, subject }) => `${id.slice(0, 7)} ${subject}`), 'code'],
    ['Answered', [record.answer]],
  ]
  return (
    <dl>
      {parts
        .filter(([, texts]) => texts.some(Boolean))
        .map(([label, texts, style]) => (
          <div key={label}>
            <dt>{t(label)}</dt>
            {texts.map((text, index) => (
              <dd key={index} class={style}>
                {text}
              </dd>
            ))}
          </div>
        ))}
    </dl>
  )
}
